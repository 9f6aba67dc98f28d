//! Judges a game's moves and players from the evaluations of its positions, as Lichess does.

use plygrid_model::{MoveText, Score, WhiteScore};

/// What is known about one position of a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assessment {
    /// For the side to move.
    pub score: Score,
    /// The engine's best line, all legal. Empty after checkmate and stalemate.
    pub pv: Vec<MoveText>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Inaccuracy,
    Mistake,
    Blunder,
}

/// The analysis of one ply. Moves are in UCI as users expect it for the game's castling mode.
#[derive(Clone, Debug, PartialEq)]
pub struct MoveReview {
    pub san: String,
    pub uci: MoveText,
    /// The position after the move.
    pub fen: String,
    /// The evaluation before the move.
    pub before: WhiteScore,
    /// The evaluation after the move, or `None` if it mates.
    pub eval: Option<WhiteScore>,
    /// The engine's best line before the move.
    pub pv: Vec<MoveText>,
    /// The mover's loss in points of win percentage, to one decimal and never negative.
    pub loss: f64,
    pub verdict: Option<Verdict>,
    /// Whether a slightly different search could well give another verdict.
    pub uncertain: bool,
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
}

/// The analysis of a game's main line.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    pub moves: Vec<MoveReview>,
    pub white: PlayerReview,
    pub black: PlayerReview,
}
