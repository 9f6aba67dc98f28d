//! Counts the votes for the best move.

use plygrid_model::{Line, MoveText, Score};

/// A move is worth the mean of its backers' scores, and this many centipawns more for each doubling
/// of their number. Scores for other moves play no part, however wild they are.
const AGREEMENT: f64 = 14.0;

/// One slot's choice among some of the moves.
#[derive(Clone, Copy, Debug)]
pub struct Ballot<'a> {
    pub among: &'a [MoveText],
    pub line: &'a Line,
    pub depth: u32,
}

/// The winning ballot. `lead` chose among all moves; `voters` below `depth` count only for what
/// they have proved.
pub fn count<'a>(lead: Ballot<'a>, voters: &[Ballot<'a>], depth: u32) -> Ballot<'a> {
    // Reversed, because the last of equals is the maximum and the lead should win ties.
    let all = || voters.iter().copied().rev().chain([lead]);
    let highest = |ballot: &Ballot| (ballot.line.score, ballot.depth);
    if let Some(win) = all().filter(|ballot| is_won(ballot.line.score)).max_by_key(highest) {
        return win;
    }
    let mated = || all().filter(|ballot| matches!(ballot.line.score, Score::Mated(_)));
    let is_refuted = |m: &MoveText| mated().any(|ballot| ballot.among.contains(m));
    if lead.among.iter().all(is_refuted) {
        let longest = || mated().max_by_key(highest).unwrap_or(lead);
        return if lead.line.score.is_mate() { lead } else { longest() };
    }
    let votes: Vec<_> = all()
        .filter(|ballot| ballot.depth >= depth && !is_refuted(&ballot.line.root_move()))
        .filter_map(|ballot| match ballot.line.score {
            Score::Cp(cp) => Some((ballot, f64::from(cp))),
            _ => None,
        })
        .collect();
    let merit = |m: MoveText| {
        let backers = votes.iter().filter(|vote| vote.0.line.root_move() == m);
        let (count, sum) =
            backers.fold((0.0, 0.0), |(count, sum), vote| (count + 1.0, sum + vote.1));
        sum / count + AGREEMENT * f64::log2(count)
    };
    let ranks = votes.iter().map(|vote| (merit(vote.0.line.root_move()), vote.0));
    let winner = ranks.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.depth.cmp(&b.1.depth)));
    winner.map_or(lead, |winner| winner.1)
}

pub fn is_won(score: Score) -> bool {
    score.is_proven() && score > Score::DRAW
}
