//! When a batch's task is late enough to be run a second time.

use std::collections::BTreeSet;
use std::time::Duration;

use super::fleet::SlotId;

/// A task is overdue after this many times what its batch's tasks usually take, plus the margin.
const OVERDUE_FACTOR: u32 = 3;
const OVERDUE_MARGIN: Duration = Duration::from_secs(1);
/// The same in halves for a task that other work waits for.
const LATE_HALVES: u32 = 3;
const LATE_MARGIN: Duration = Duration::from_millis(20);

#[derive(Debug, Default)]
pub(super) struct Lateness {
    /// A moving average of how long the batch's tasks take.
    usual: Option<Duration>,
    /// The slots whose last task was overtaken by a later attempt.
    laggards: BTreeSet<SlotId>,
}

impl Lateness {
    /// Takes note of a task that has ended on `slot`, before the earlier attempts on `overtaken`.
    pub fn note(&mut self, slot: SlotId, took: Duration, overtaken: impl Iterator<Item = SlotId>) {
        self.usual = Some((self.usual.unwrap_or(took) * 7 + took) / 8);
        self.laggards.remove(&slot);
        self.laggards.extend(overtaken);
    }

    /// Forgets the laggards that are gone, so that they do not pile up as workers come and go.
    pub fn retain(&mut self, is_there: impl Fn(SlotId) -> bool) {
        self.laggards.retain(|&slot| is_there(slot));
    }

    pub fn lags(&self, slot: SlotId) -> bool {
        self.laggards.contains(&slot)
    }

    pub fn is_overdue(&self, age: Duration) -> bool {
        self.usual.is_some_and(|usual| age > usual * OVERDUE_FACTOR + OVERDUE_MARGIN)
    }

    /// A laggard's task is late from its start, until that slot is the first to end one again.
    pub fn is_late(&self, slot: SlotId, age: Duration) -> bool {
        self.lags(slot)
            || self.usual.is_some_and(|usual| age > usual * LATE_HALVES / 2 + LATE_MARGIN)
    }
}
