//! Counts the votes for the best moves.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use plygrid_model::{Evaluation, Line, MoveText, Score};

/// A move is worth the mean of its backers' scores, and this many centipawns more for each doubling
/// of their number. Scores for other moves play no part, however wild they are.
const AGREEMENT: f64 = 12.0;
/// A backer whose score is further below the highest does not count. It has missed the point of the
/// move, and must not drown the slot that alone has seen a combination.
const SPREAD: i32 = 100;

/// One slot's choice among some of the moves.
#[derive(Clone, Copy, Debug)]
pub struct Ballot<'a> {
    pub among: &'a [MoveText],
    pub line: &'a Line,
    pub depth: u32,
}

/// What the ballots make of a move. Better ones compare greater.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Standing {
    /// Every move is mated, and no slot has said how soon this one is.
    Overtaken(Score),
    Lost(Score),
    /// The lead has found no longer defence.
    LostByTheLead(Score),
    /// Another slot has ruled out the lead's move, but cannot speak for all moves.
    Doubted(Score),
    Backed(f64),
    Won(Score),
}

/// As many winning ballots as the `lead` has lines, best first. It has chosen among all `moves`.
/// `voters` below `depth` count only for what they have proved.
pub fn count<'a>(
    lead: &'a Evaluation,
    moves: &'a [MoveText],
    voters: &[Ballot<'a>],
    depth: u32,
) -> Vec<Ballot<'a>> {
    let leads = Vec::from_iter(lead.lines.iter().enumerate().map(|(rank, line)| {
        let among = if rank == 0 { moves } else { &line.pv[..1] };
        Ballot { among, line, depth: lead.depth }
    }));
    let all = || leads.iter().chain(voters).copied();
    let refuted: BTreeSet<_> = all().filter(is_mated).flat_map(|ballot| ballot.among).collect();
    let mut backers = BTreeMap::<_, Vec<_>>::new();
    all().for_each(|ballot| backers.entry(ballot.line.root_move()).or_default().push(ballot));

    let judge = |(m, ballots): (&MoveText, &Vec<Ballot<'a>>)| {
        let own = leads.iter().copied().find(|ballot| ballot.line.root_move() == *m);
        let highest = |keep: fn(&Ballot) -> bool| {
            ballots.iter().copied().filter(keep).min_by_key(|it| Reverse((it.line.score, it.depth)))
        };
        let standing =
            |name: fn(Score) -> Standing| move |it: Ballot<'a>| (name(it.line.score), it);
        let unrefuted = || (!refuted.contains(m)).then(|| tally(ballots, depth, lead.depth))?;
        let is_all_lost = refuted.len() == moves.len();
        (highest(|ballot| is_won(ballot.line.score)).map(standing(Standing::Won)))
            .or_else(unrefuted)
            .or_else(|| own.filter(is_mated).map(standing(Standing::LostByTheLead)))
            .or_else(|| own.filter(|_| !is_all_lost).map(standing(Standing::Doubted)))
            .or_else(|| highest(is_mated).map(standing(Standing::Lost)))
            .or_else(|| own.map(standing(Standing::Overtaken)))
    };
    let mut ranked = Vec::from_iter(backers.iter().filter_map(judge));
    let is_leads = |ballot: &Ballot| ballot.line == lead.best();
    ranked.sort_by(|a, b| {
        let rank =
            |&(standing, ballot): &(Standing, Ballot)| (standing, ballot.depth, is_leads(&ballot));
        rank(b).partial_cmp(&rank(a)).expect("a merit is a number")
    });
    let mut winners = Vec::from_iter(ranked.into_iter().take(leads.len()).map(|it| it.1));
    // Lines are listed by their scores. A move with more merit keeps its place before a rival, if
    // one of the rival's own backers agrees.
    for place in 1..winners.len() {
        let (ceiling, rival) = (winners[place - 1].line.score, winners[place].line);
        let agrees = |it: &&Ballot| {
            let gap =
                it.line.score.estimate().zip(rival.score.estimate()).map(|(low, high)| high - low);
            it.depth >= depth && it.line.score <= ceiling && gap.is_some_and(|gap| gap <= SPREAD)
        };
        let agreeing = backers[&rival.root_move()].iter().filter(agrees);
        if let Some(speaker) =
            agreeing.max_by_key(|it| it.line.score).filter(|_| rival.score > ceiling)
        {
            winners[place] = *speaker;
        }
    }
    winners.sort_by_key(|ballot| Reverse(ballot.line.score));
    winners
}

/// The merit of a move that has these `ballots`, and the one that speaks for it: of those as deep as
/// the lead, the most typical.
fn tally<'a>(
    ballots: &[Ballot<'a>],
    depth: u32,
    lead_depth: u32,
) -> Option<(Standing, Ballot<'a>)> {
    let votes = || {
        ballots.iter().filter(|ballot| ballot.depth >= depth).filter_map(|ballot| {
            if let Score::Cp(cp) = ballot.line.score { Some((*ballot, cp)) } else { None }
        })
    };
    let top = votes().map(|(_, cp)| cp).max()?;
    let counted = || votes().filter(|&(_, cp)| top.saturating_sub(cp) <= SPREAD);
    let count = counted().count() as f64;
    let mean = counted().map(|(_, cp)| f64::from(cp)).sum::<f64>() / count;
    let (speaker, _) = counted().min_by_key(|&(ballot, cp)| {
        (Reverse(ballot.depth.min(lead_depth)), cp.abs_diff(mean as i32), Reverse(ballot.depth))
    })?;
    Some((Standing::Backed(mean + AGREEMENT * count.log2()), speaker))
}

fn is_mated(ballot: &Ballot) -> bool {
    matches!(ballot.line.score, Score::Mated(_))
}

pub fn is_won(score: Score) -> bool {
    score.is_proven() && score > Score::DRAW
}
