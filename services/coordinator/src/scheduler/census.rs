//! What the scheduler tells those who watch it.

use std::collections::BTreeMap;

use plygrid_api::WorkerStatus;
use plygrid_model::EngineId;

#[derive(Clone, Debug, Default)]
pub(crate) struct Census {
    pub workers: Vec<WorkerStatus>,
    /// For each engine that a request is open for.
    pub loads: BTreeMap<EngineId, Load>,
    pub counts: TaskCounts,
}

/// In slots: those that are at work, and those that could be put to work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Load {
    pub running: usize,
    pub waiting: usize,
}

/// What has become of tasks since the coordinator started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TaskCounts {
    pub finished: u64,
    /// Their engine crashed or hung.
    pub failed: u64,
    /// Their worker went away.
    pub lost: u64,
    /// Their slot was due to another request.
    pub preempted: u64,
    /// They were started a second time.
    pub overdue: u64,
}
