//! The interface between a way to analyse a position and whoever has the slots.

use std::time::Duration;

use plygrid_model::{Evaluation, Found, Nodes, Work};

/// Names a slot, which keeps its hash or its tree until [`Planner::lose`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SlotKey(pub u64);

/// Cuts one search into tasks for slots that come and go, and merges what they find.
///
/// A planner is a function of the events that it is told of: it has no clock and does no I/O. It
/// checks that an answer fits its task. Whether the moves are legal is for its caller to check.
pub trait Planner: Send {
    /// How many slots it could use now, busy ones included. It is 0 once more search cannot help,
    /// and whatever still runs can then be cancelled, even if the search is not done.
    fn wanted(&self) -> usize;

    /// A task for an idle slot, which is one of so many `slots`, `elapsed` after the search began.
    fn next_task(&mut self, slot: SlotKey, slots: usize, elapsed: Duration) -> Option<Work>;

    /// Takes what a running task has found so far, unless that does not fit the task.
    fn progress(&mut self, _slot: SlotKey, _found: &Evaluation) {}

    /// Takes the answer to a task, which `took` so long, and says whether it fits the task. If so,
    /// the slot is idle again.
    fn finish(&mut self, slot: SlotKey, found: Found, took: Duration) -> bool;

    /// Forgets a slot, idle or busy, and its task. What it has reported still counts.
    fn lose(&mut self, slot: SlotKey);

    /// Whether the answer is final.
    fn is_done(&self) -> bool;

    /// All that is known, best move first, once that is anything.
    fn answer(&self) -> Option<Found>;

    /// The depth of the answer, where a greater one is news that should not wait. It never falls.
    fn depth(&self) -> u32 {
        0
    }

    /// What a later request can use, the surest last.
    fn worth_keeping(&self) -> Vec<Found>;

    /// The nodes or playouts that the search has cost.
    fn spent(&self) -> Nodes;

    fn task_length(&self) -> TaskLength {
        TaskLength::Short
    }
}

/// How long a planner's tasks are, which decides how its slots and its time limit are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskLength {
    /// Many short steps. A slot without one is kept for the next, and when the time is up, the
    /// steps under way are dropped.
    Short,
    /// A task may last as long as the search. A slot without one is given back, and as each task
    /// knows the time limit, its answer is waited for.
    Long,
}
