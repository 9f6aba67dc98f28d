//! Counts the votes for the best move.

use plygrid_model::{Line, MoveText, Score};

/// The weight of the vote with the lowest score, in centipawns.
const BASE_WEIGHT: i64 = 14;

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
            Score::Cp(cp) => Some((ballot, i64::from(cp))),
            _ => None,
        })
        .collect();
    let lowest = votes.iter().map(|vote| vote.1).min().unwrap_or(0);
    let weight = |m: MoveText| -> i64 {
        let backers = votes.iter().filter(|vote| vote.0.line.root_move() == m);
        backers.map(|vote| vote.1 - lowest + BASE_WEIGHT).sum()
    };
    let ballots = votes.iter().map(|vote| vote.0);
    ballots.max_by_key(|ballot| (weight(ballot.line.root_move()), ballot.depth)).unwrap_or(lead)
}

/// Whether a score is a fact, which no depth changes into an estimate.
pub fn is_proven(score: Score) -> bool {
    score.is_mate() || score.is_tablebase()
}

pub fn is_won(score: Score) -> bool {
    is_proven(score) && score > Score::DRAW
}
