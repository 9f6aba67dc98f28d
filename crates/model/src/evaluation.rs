//! What a search found.

use crate::{MoveText, Nodes, Score, Wdl};

/// One root move, its score for the side to move, and the play expected after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub score: Score,
    /// The principal variation, starting with the root move. Never empty.
    pub pv: Vec<MoveText>,
    /// The engine's own forecast, if it gives one.
    pub wdl: Option<Wdl>,
}

impl Line {
    pub fn new(score: Score, pv: Vec<MoveText>) -> Self {
        Self { score, pv, wdl: None }
    }

    pub fn root_move(&self) -> MoveText {
        self.pv[0]
    }
}

/// The result of searching a position that has a legal move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evaluation {
    /// The deepest iteration that the lines come from.
    pub depth: u32,
    pub nodes: Nodes,
    /// Best first, each with a different root move. Never empty.
    pub lines: Vec<Line>,
}

impl Evaluation {
    pub fn best(&self) -> &Line {
        &self.lines[0]
    }
}
