//! Counts the votes for the best moves.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use plygrid_model::{Evaluation, Line, MoveText, Score};

/// A move is worth the mean of its backers' scores, and this many centipawns more for each doubling
/// of their number.
const AGREEMENT: f64 = 12.0;
/// A slot that has passed a move over holds it to be no better than its own choice. It joins that
/// mean with this weight, which catches the moves that only some slots have seen refuted.
const DISSENT: f64 = 0.3;
/// Scores that are no further apart say much the same.
const NEAR: i32 = 100;

/// One slot's choice among some of the moves.
#[derive(Clone, Copy, Debug)]
pub struct Ballot<'a> {
    pub among: &'a [MoveText],
    pub line: &'a Line,
    pub depth: u32,
}

impl Ballot<'_> {
    /// Its centipawns, unless it is shallower than `depth` or has found a mate.
    fn vote(&self, depth: u32) -> Option<i32> {
        if let Score::Cp(cp) = self.line.score { (self.depth >= depth).then_some(cp) } else { None }
    }
}

/// What the ballots make of a move. Better ones compare greater.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Standing {
    /// Every move loses, and no slot has said how soon this one does.
    Overtaken(Score),
    Lost(Score),
    /// The lead has found no longer defence.
    LostByTheLead(Score),
    /// Another slot has ruled out the lead's move, but cannot speak for all moves.
    Doubted(Score),
    Backed(f64),
    Won(Score),
}

/// As many winning lines as the `lead` has, best first and each with its depth. It has chosen among
/// all `moves`. `voters` below `depth` count only for what they have proved.
pub fn count<'a>(
    lead: &'a Evaluation,
    moves: &'a [MoveText],
    voters: &[Ballot<'a>],
    depth: u32,
) -> Vec<(Line, u32)> {
    let leads = Vec::from_iter(lead.lines.iter().enumerate().map(|(rank, line)| {
        let among = if rank == 0 { moves } else { &line.pv[..1] };
        Ballot { among, line, depth: lead.depth }
    }));
    let (mut backers, mut refuted) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
    let mut dissent = BTreeMap::<_, Vec<_>>::new();
    for &ballot in leads.iter().chain(voters) {
        let choice = ballot.line.root_move();
        backers.entry(choice).or_default().push(ballot);
        if let Some(cp) = ballot.vote(depth).filter(|_| !is_lost(&ballot)) {
            let passed_over = ballot.among.iter().filter(|&&m| m != choice);
            passed_over.for_each(|m| dissent.entry(m).or_default().push(cp));
        }
        if is_lost(&ballot) {
            refuted.extend(ballot.among.iter().map(|&m| (m, ballot.line.score)));
        }
    }
    let judge = |(m, ballots): (&MoveText, &Vec<Ballot<'a>>)| {
        let own = leads.iter().copied().find(|ballot| ballot.line.root_move() == *m);
        let highest = |keep: fn(&Ballot) -> bool| {
            ballots.iter().copied().filter(keep).min_by_key(|it| Reverse((it.line.score, it.depth)))
        };
        let standing =
            |name: fn(Score) -> Standing| move |it: Ballot<'a>| (name(it.line.score), it);
        let dissent = dissent.get(m).map_or(&[][..], Vec::as_slice);
        let unrefuted =
            || (!refuted.contains_key(m)).then(|| tally(ballots, dissent, depth, lead.depth))?;
        let is_all_lost = refuted.len() == moves.len();
        (highest(|ballot| ballot.line.score.is_proven_win()).map(standing(Standing::Won)))
            .or_else(unrefuted)
            .or_else(|| own.filter(is_lost).map(standing(Standing::LostByTheLead)))
            .or_else(|| own.filter(|_| !is_all_lost).map(standing(Standing::Doubted)))
            .or_else(|| highest(is_lost).map(standing(Standing::Lost)))
            .or_else(|| own.map(standing(Standing::Overtaken)))
    };
    let mut ranked = Vec::from_iter(backers.iter().filter_map(judge));
    let rank = |&(standing, it): &(Standing, Ballot)| (standing, it.depth, it.line == lead.best());
    ranked.sort_by(|a, b| rank(b).partial_cmp(&rank(a)).expect("a merit is a number"));

    let mut winners: Vec<(Line, u32)> = Vec::new();
    for (_, ballot) in ranked.into_iter().take(leads.len()) {
        let (m, above) = (ballot.line.root_move(), winners.last().map(|(line, _)| line.score));
        winners.push(match (above, refuted.get(&m)) {
            // All that is known of it is that it loses no more slowly than its group's best move.
            (Some(_), Some(&lost)) if !ballot.line.score.is_proven() => {
                (Line::new(lost, vec![m]), ballot.depth)
            }
            _ => {
                let speaker = above.and_then(|above| modest(&backers[&m], ballot, above, depth));
                let Ballot { line, depth, .. } = speaker.unwrap_or(ballot);
                (line.clone(), depth)
            }
        });
    }
    winners.sort_by_key(|(line, _)| Reverse(line.score));
    winners
}

/// Lines are listed by their scores. If a move's `speaker` would put it above one with more merit,
/// another of its `backers` may speak for it, whose score is near and no higher than that `ceiling`.
fn modest<'a>(
    backers: &[Ballot<'a>],
    speaker: Ballot<'a>,
    ceiling: Score,
    depth: u32,
) -> Option<Ballot<'a>> {
    let high = speaker.line.score.estimate().filter(|_| speaker.line.score > ceiling)?;
    let is_near = |cp: i32| high.saturating_sub(cp) <= NEAR;
    let agrees = |it: &Ballot| {
        it.depth >= depth
            && it.line.score <= ceiling
            && it.line.score.estimate().is_some_and(is_near)
    };
    backers.iter().copied().filter(agrees).max_by_key(|it| it.line.score)
}

/// The merit of a move that has these `ballots` and these scores of `dissent`, and the ballot that
/// speaks for it: of those as deep as the lead, the most typical.
fn tally<'a>(
    ballots: &[Ballot<'a>],
    dissent: &[i32],
    depth: u32,
    lead_depth: u32,
) -> Option<(Standing, Ballot<'a>)> {
    let votes = || ballots.iter().filter_map(|ballot| Some((*ballot, ballot.vote(depth)?)));
    let (count, sum) = (votes().count() as f64, votes().map(|(_, cp)| f64::from(cp)).sum::<f64>());
    let mean = sum / count;
    let (speaker, _) = votes().min_by_key(|&(ballot, cp)| {
        (Reverse(ballot.depth.min(lead_depth)), cp.abs_diff(mean as i32), Reverse(ballot.depth))
    })?;
    let against: f64 = dissent.iter().map(|&cp| f64::from(cp).min(mean)).sum();
    let worth = (sum + DISSENT * against) / (count + DISSENT * dissent.len() as f64);
    Some((Standing::Backed(worth + AGREEMENT * count.log2()), speaker))
}

fn is_lost(ballot: &Ballot) -> bool {
    (-ballot.line.score).is_proven_win()
}
