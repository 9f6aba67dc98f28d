//! Scores, limits, lines and tasks: the words that every part of plygrid shares.
//!
//! Nothing here knows the rules of a game or does any I/O. Moves and positions are text that a
//! game's own crate validates.

mod curve;
mod engine;
mod engine_id;
mod evaluation;
mod flaw;
mod game;
mod limit;
mod notation;
mod notes;
mod ownership;
mod run;
mod score;
mod statistics;
mod task;
mod verdict;
mod wdl;

pub use curve::Curve;
pub use engine::{Capabilities, Capability, EngineInfo, Preference};
pub use engine_id::EngineId;
pub use evaluation::{Evaluation, Line};
pub use flaw::Flaw;
pub use game::{Ending, GameKind, Method};
pub use limit::{Effort, Limit, Nodes, Reuse, Reused};
pub use notation::{InvalidMoveText, MoveText};
pub use notes::{Fork, Notes, Shape, ShapeColour, ShapeKind};
pub use ownership::Ownership;
pub use run::{Finding, Run, RunKind, Search};
pub use score::{Score, Side, WhiteScore};
pub use statistics::{Branch, Candidate, Code, Solution, Statistics, Sums, Tally, Value};
pub use task::{
    Basis, ChessPosition, EncodedPosition, Found, Growth, Place, Policy, SearchStep, Share, TaskId,
    Work,
};
pub use verdict::Verdict;
pub use wdl::{Wdl, WhiteWdl};
