//! One interface to the built-in engine, UCI engines and KataGo.
//!
//! [`Installed::find`] locates an engine and inspects it once. Each slot's thread then owns a
//! [`Driver`], which answers any [`Query`] whatever its engine honours, and whose process is
//! watched, restarted after a failure and never left behind. What the rules or the endgame
//! tables know for certain overrules any engine. [`LocalTrees`] run a tree search by themselves.
//! Everything here blocks.

mod builtin;
mod checksum;
mod error;
mod exact;
mod installed;
mod katago;
mod local_trees;
mod process;
mod query;
mod settings;
mod steps;
mod uci;

use std::sync::atomic::AtomicBool;

use plygrid_games::Position;
use plygrid_model::{Evaluation, Found, SearchStep};

pub use builtin::{EVAL_FILE, EVALUATION, EVALUATIONS};
pub use error::{EngineError, Fault};
pub use installed::Installed;
pub use local_trees::{LocalTrees, RoundError, Rounds};
pub use query::Query;
pub use settings::{KataGoFiles, Settings, Timeouts};

/// One running engine. After [`EngineError::Failed`], the next call starts a new process.
pub trait Driver: Send {
    /// Forgets all earlier searches. From here on, single-threaded searches with a node or depth
    /// limit give the same results on every driver of the same engine, unless it plays at random.
    fn clear(&mut self) -> Result<(), EngineError>;

    /// Searches until the limit or the greatest depth is reached, or `stop` is set. It may end
    /// sooner once every line is a mate that more depth would not change.
    ///
    /// `report` sees results on the way, though not every depth of a fast search. A stopped search
    /// returns its best so far, or [`EngineError::Stopped`] if it has nothing.
    fn search(
        &mut self,
        query: &Query,
        stop: &AtomicBool,
        report: &mut dyn FnMut(&Evaluation),
    ) -> Result<Evaluation, EngineError>;

    /// Carries out a step, unless `stop` is set first.
    fn step(
        &mut self,
        position: &Position,
        step: &SearchStep,
        stop: &AtomicBool,
    ) -> Result<Found, EngineError>;
}
