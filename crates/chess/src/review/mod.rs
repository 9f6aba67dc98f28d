//! Judges a game's moves and players from the evaluations of its positions.
//!
//! Verdicts and accuracy are Lichess's. To those, `reason` adds why a move is bad, `doubt` whether
//! a deeper search may disagree, and `praise` which moves were hard to find.

mod accuracy;
mod assessment;
mod doubt;
mod hindsight;
mod judge;
mod pooling;
mod praise;
mod reason;
#[cfg(test)]
mod tests;
mod verdict;

pub use plygrid_model::Verdict;
use plygrid_model::{MoveText, Nodes, Reused, Side, WhiteScore, WhiteWdl};

use self::accuracy::drop_in_chances;
pub use self::accuracy::{loss, move_accuracy};
pub use self::assessment::{Aftermath, Assessment};
pub use self::hindsight::look_back;
pub use self::praise::Praise;
pub(crate) use self::praise::merit;
pub use self::reason::Reason;
pub(crate) use self::reason::shown;
pub use self::verdict::is_equally_good;
pub(crate) use self::verdict::{chances, verdict_between};
use crate::puzzle::{self, Puzzle};
use crate::{Mainline, Ply};

/// A line is shown for so many plies, unless it ends in mate.
pub const LINE_PLIES: usize = 12;

/// The analysis of one ply. Moves are in UCI as users expect it for the game's castling mode.
#[derive(Clone, Debug, PartialEq)]
pub struct MoveReview {
    pub san: String,
    pub uci: MoveText,
    pub fen_before: String,
    /// The position after the move.
    pub fen: String,
    /// The evaluation before the move.
    pub before: WhiteScore,
    /// The evaluation after the move, or `None` if it mates.
    pub eval: Option<WhiteScore>,
    /// Of the position after the move.
    pub outlook: Outlook,
    /// The engine's best line before the move.
    pub pv: Vec<MoveText>,
    /// The best lines before the move, if the batch asked for several.
    pub lines: Vec<RankedLine>,
    /// The mover's loss in points of win percentage, to one decimal and never negative.
    pub loss: f64,
    /// The same in centipawns. `None` in a review that was stored without it.
    pub cp_loss: Option<u32>,
    /// What the move took by the game's clocks.
    pub seconds: Option<f64>,
    pub verdict: Option<Verdict>,
    /// Whether a deeper search could well judge otherwise.
    pub uncertain: bool,
    /// Of a verdict.
    pub reason: Option<Reason>,
    pub praise: Option<Praise>,
}

/// What stands behind an evaluation. A position that the rules settle has no search.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outlook {
    pub depth: Option<u32>,
    pub nodes: Option<Nodes>,
    pub wdl: Option<WhiteWdl>,
}

/// One of a position's best lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RankedLine {
    pub eval: WhiteScore,
    /// Never empty.
    pub pv: Vec<MoveText>,
}

/// One player's figures. Accuracy and ACPL are `None` without an evaluated move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PlayerReview {
    /// In percent, to one decimal.
    pub accuracy: Option<f64>,
    pub acpl: Option<u32>,
    pub inaccuracy: u32,
    pub mistake: u32,
    pub blunder: u32,
    pub choices: Choices,
}

/// How often a player agreed with the engine, after the opening and with more than one legal move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    pub moves: u64,
    pub first: u64,
    /// `None` unless three lines were searched.
    pub top_three: Option<u64>,
}

/// The analysis of a position on its own.
#[derive(Clone, Debug, PartialEq)]
pub struct PositionReview {
    pub fen: String,
    /// `None` for a checkmate.
    pub eval: Option<WhiteScore>,
    pub outlook: Outlook,
    pub pv: Vec<MoveText>,
    pub lines: Vec<RankedLine>,
}

/// The analysis of a game's main line.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    /// How many plies at the start of the game come before `moves`.
    pub skipped: usize,
    pub moves: Vec<MoveReview>,
    /// Of a game without moves, its start.
    pub position: Option<Box<PositionReview>>,
    pub white: PlayerReview,
    pub black: PlayerReview,
    pub reused: Reused,
    /// In the order of the game, if the batch asked for them.
    pub puzzles: Vec<Puzzle>,
}

impl Review {
    /// Whether it has the moves of `game`, and counts and puzzles that such a game can have.
    pub fn is_of(&self, game: &Mainline) -> bool {
        let Some(played) = game.plies().get(self.skipped..) else { return false };
        let fits = |(reviewed, ply): (&MoveReview, &Ply)| reviewed.uci == ply.uci(game.mode());
        let is_possible = |player: PlayerReview| {
            let Choices { moves, first, top_three } = player.choices;
            moves.max(first).max(top_three.unwrap_or_default()) <= played.len() as u64
        };
        self.moves.len() <= played.len()
            && self.moves.iter().zip(played).all(fits)
            && [self.white, self.black].into_iter().all(is_possible)
            && puzzle::are_of(&self.puzzles, game)
    }
}

impl MoveReview {
    /// The move's place among the `lines`, from 1.
    pub fn rank(&self) -> Option<u32> {
        (1..).zip(&self.lines).find(|(_, line)| line.pv[0] == self.uci).map(|(rank, _)| rank)
    }

    /// The engine's choice for `mover`, and then the other `lines` that are as good.
    pub fn best_moves(&self, mover: Side) -> impl Iterator<Item = MoveText> {
        // `before` has been corrected by its neighbours, so lines are compared only with lines.
        let score = move |line: &RankedLine| line.eval.seen_by(mover);
        let best = self.lines.first().map(score);
        let is_equal =
            move |line: &&RankedLine| best.is_some_and(|best| is_equally_good(best, score(line)));
        let equal = self.lines.iter().filter(is_equal).map(|line| line.pv[0]);
        self.pv.first().copied().into_iter().chain(equal)
    }
}

impl PlayerReview {
    pub(crate) fn count(&mut self, verdict: Option<Verdict>) {
        match verdict {
            Some(Verdict::Inaccuracy) => self.inaccuracy += 1,
            Some(Verdict::Mistake) => self.mistake += 1,
            Some(Verdict::Blunder) => self.blunder += 1,
            None => {}
        }
    }
}

impl Choices {
    /// From 0 to 1, to three decimals.
    pub fn first_share(self) -> Option<f64> {
        self.share(self.first)
    }

    pub fn top_three_share(self) -> Option<f64> {
        self.share(self.top_three?)
    }

    fn share(self, count: u64) -> Option<f64> {
        (self.moves > 0).then(|| (1000.0 * count as f64 / self.moves as f64).round() / 1000.0)
    }

    /// Adds those of another move or game.
    pub fn add(&mut self, other: Self) {
        self.top_three = match (self.moves, other.moves) {
            (0, _) => other.top_three,
            (_, 0) => self.top_three,
            _ => self.top_three.zip(other.top_three).map(|(own, other)| own + other),
        };
        self.moves += other.moves;
        self.first += other.first;
    }
}

pub fn to_one_decimal(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
