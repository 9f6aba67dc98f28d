//! The stored form of an exploration: its entries, one after another in postcard.
//!
//! The log says what was decided, and not why. It therefore opens the same way even if a later
//! release would have chosen other moves. Variants may be added at the end, and nothing reordered.

use plygrid_model::{MoveText, Score};
use serde::{Deserialize, Serialize};

use crate::settings::Settings;
use crate::tree::Id;

#[derive(Debug, thiserror::Error)]
pub enum DamagedLog {
    #[error("the tree has format {0}, and this plygrid knows {known}", known = crate::FORMAT)]
    Format(u32),
    #[error("the tree's log is damaged: {0}")]
    Content(String),
}

impl DamagedLog {
    pub(crate) fn new(cause: impl ToString) -> Self {
        Self::Content(cause.to_string())
    }
}

/// The start of a log, after the number of its format.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    pub settings: Settings,
    /// The line below which the tree grows, and the moves to follow at its end.
    pub line: Vec<MoveText>,
    pub only: Vec<MoveText>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Entry {
    /// A round was planned.
    Round(Vec<Action>),
    /// The search of the action with this number has ended. Actions count on from round to round.
    Answer { action: u64, found: Found },
    /// The oldest round under way has joined the tree.
    Join,
    /// The tree has been growing for so long.
    Elapsed { millis: u64 },
}

/// One change to the tree.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Action {
    /// Search the root.
    Start,
    /// Search the new position after a move.
    Add { from: Id, m: MoveText },
    /// Search the moves that a position does not list yet.
    Widen { at: Id },
    /// A move leads to a position that the tree has, or will have by then.
    Link { from: Id, m: MoveText, to: Id },
    /// A move ends the game.
    End { from: Id, m: MoveText, is_mate: bool },
}

impl Action {
    pub fn is_search(self) -> bool {
        matches!(self, Self::Start | Self::Add { .. } | Self::Widen { .. })
    }

    pub fn adds_position(self) -> bool {
        matches!(self, Self::Start | Self::Add { .. })
    }

    /// The move that it follows.
    pub fn step(self) -> Option<(Id, MoveText)> {
        match self {
            Self::Start | Self::Widen { .. } => None,
            Self::Add { from, m } | Self::Link { from, m, .. } | Self::End { from, m, .. } => {
                Some((from, m))
            }
        }
    }
}

/// What a tree keeps of a search.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Found {
    pub m: MoveText,
    #[serde(with = "StoredScore")]
    pub score: Score,
    pub depth: u32,
    pub nodes: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Score")]
enum StoredScore {
    Cp(i32),
    Mate(u16),
    Mated(u16),
}

pub(crate) fn append(log: &mut Vec<u8>, value: &impl Serialize) {
    *log = postcard::to_extend(value, std::mem::take(log)).expect("a list takes any bytes");
}

/// Takes one value off the front of `log`.
pub(crate) fn next<'a, T: Deserialize<'a>>(log: &mut &'a [u8]) -> Result<T, DamagedLog> {
    let (value, rest) = postcard::take_from_bytes(log).map_err(DamagedLog::new)?;
    *log = rest;
    Ok(value)
}
