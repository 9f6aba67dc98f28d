//! A batch's task in chess, and its answer.

use crate::{ChessPosition, Evaluation, Limit, MoveText, Nodes, Score};

/// Positions of one game that a slot searches in turn, from a cleared hash and on one thread. With
/// node or depth limits, the answer depends on nothing but the run and the engine's identity.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Run {
    /// From the last position to the first.
    pub searches: Vec<Search>,
    /// How many of the best moves each search scores.
    pub lines: usize,
    /// The batch's limit, by which any further searches are sized.
    pub mean: Limit,
    pub kind: RunKind,
}

/// What a slot does once it has searched each position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RunKind {
    /// Nothing.
    #[default]
    Bare,
    /// It lengthens the short lines that a verdict may show.
    Plain,
    /// Before that, it spends the `reserve` where a verdict or praise hangs on it.
    Adaptive { reserve: Nodes },
}

/// The first search of one position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    pub position: ChessPosition,
    pub limit: Limit,
    /// The move with which the game went on, if the slot is to know.
    pub played: Option<MoveText>,
    /// The moves to choose from; empty means all.
    pub only: Vec<MoveText>,
}

impl Search {
    /// A search of all moves.
    pub fn new(position: ChessPosition, limit: Limit) -> Self {
        Self { position, limit, played: None, only: Vec::new() }
    }
}

/// What a run has found of one position. Scores are for the side to move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Of its last search, with the nodes of all.
    pub evaluation: Evaluation,
    /// The score of the search before that, if there was one.
    pub earlier: Option<Score>,
    /// The score of the best move other than the one played, if that was looked for.
    pub rival: Option<Score>,
    /// All nodes that went on it, with those for its rival and its line.
    pub spent: Nodes,
}

impl From<Evaluation> for Finding {
    fn from(evaluation: Evaluation) -> Self {
        Self { spent: evaluation.nodes, evaluation, earlier: None, rival: None }
    }
}
