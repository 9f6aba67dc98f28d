//! The work that a coordinator hands to a slot.

use std::fmt;

use crate::{Limit, MoveText};

/// Names one attempt at a piece of work, so that a late or repeated answer can be dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(pub u64);

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A chess position in transit: a FEN and the moves that led on from it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChessPosition {
    pub fen: String,
    pub moves: Vec<MoveText>,
}

/// One search of one position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    pub position: ChessPosition,
    pub limit: Limit,
}

/// One slot's part in a deep search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Share {
    /// The root moves to choose from. Never empty.
    pub only: Vec<MoveText>,
    /// How many of the best of them to score.
    pub lines: usize,
    pub limit: Limit,
    /// Whether the hash is cleared first.
    pub fresh: bool,
}

/// What a slot is asked to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Work {
    /// Clear the hash, then find the best line of each position in turn, on one thread. With a node
    /// or depth limit, the answer depends on nothing but the run and the engine's identity.
    Run(Vec<Search>),
    /// Search one position on all of the slot's threads, and report on the way.
    Share(ChessPosition, Share),
}
