//! One piece of a batch's work, and what its attempts have been through.

use std::sync::Arc;
use std::time::{Duration, Instant};

use plygrid_model::{TaskId, Work};

use super::batches::BatchId;
use super::fleet::SlotId;
use super::{Failure, MAX_FAILURES, TaskMeter, gave_up};

/// How long a ticket waits for an engine that works on no worker.
const OUTAGE_PATIENCE: Duration = Duration::from_secs(10);
/// An engine that is down says so every second. After this much silence, it has worked meanwhile.
const OUTAGE_GAP: Duration = Duration::from_secs(4);
/// One that hangs as it starts takes longer, so that each attempt looks like an outage of its own.
const MAX_OUTAGES: usize = 5;

/// What a search may make a task give up. Each happens to a ticket at most once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Loss {
    /// Less than a first turn.
    Slight,
    Any,
}

#[derive(Clone, Copy, Debug)]
struct Outage {
    began: Instant,
    last_seen: Instant,
    /// Counts from 1.
    number: usize,
}

#[derive(Debug)]
pub(super) struct Ticket {
    pub batch: BatchId,
    pub work: Arc<Work>,
    pub tasks: Vec<TaskId>,
    pub failed_on: Vec<SlotId>,
    /// The most that it has lost to a search.
    pub lost: Option<Loss>,
    /// The failures that were this work's own.
    failures: usize,
    /// The last time that its engine did not work at all.
    outage: Option<Outage>,
    pub meter: TaskMeter,
}

impl Ticket {
    pub fn new(batch: BatchId, work: Arc<Work>, meter: TaskMeter) -> Self {
        Self {
            batch,
            work,
            tasks: Vec::new(),
            failed_on: Vec::new(),
            lost: None,
            failures: 0,
            outage: None,
            meter,
        }
    }

    /// Takes note of a failure on `slot`, and returns the last one if there is no use in going on.
    pub fn fail(&mut self, failure: Failure, slot: SlotId, now: Instant) -> Option<Failure> {
        // A ticket comes back to a worker only when it has been on all others.
        let is_back = self.failed_on.iter().any(|other| other.worker == slot.worker);
        self.failed_on.push(slot);
        if let Failure::Task(cause) = failure {
            self.failures += 1;
            self.outage = None;
            return (self.failures >= MAX_FAILURES).then(|| Failure::Task(gave_up(&cause)));
        }
        let outage = match self.outage {
            Some(last) if now - last.last_seen < OUTAGE_GAP => Outage { last_seen: now, ..last },
            last => Outage {
                began: now,
                last_seen: now,
                number: last.map_or(1, |last| last.number + 1),
            },
        };
        self.outage = Some(outage);
        let is_hopeless = now - outage.began >= OUTAGE_PATIENCE || outage.number >= MAX_OUTAGES;
        (is_back && is_hopeless).then_some(failure)
    }
}
