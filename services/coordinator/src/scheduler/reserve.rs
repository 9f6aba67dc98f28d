//! The quarter of the slots' time that batches keep however many position searches there are.
//!
//! Of eight slots that is simply two. On a small fleet a quarter is less than one slot, so batches
//! take turns: the time that they are owed adds up as a debt, and they get a slot until it is paid.

use std::time::Duration;

use super::Load;

const SHARE: f64 = 0.25;
/// In slot-seconds. A short search never runs up this much, and so has every slot.
const DEBT_DUE: f64 = 1.0;
/// Up to this debt, a new search may have even the slot that is repaying it.
const DEBT_OVERDUE: f64 = 30.0;

/// The account of all batches.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reserve {
    /// In slot-seconds; negative when a long run has overpaid.
    debt: f64,
    repaying: bool,
}

impl Reserve {
    /// How many of `slots` batches may hold against position searches.
    pub fn quota(self, slots: usize) -> usize {
        let share = SHARE * slots as f64;
        (if self.repaying { share.ceil() } else { share.floor() }) as usize
    }

    /// How many they may hold against a new search that can get a slot nowhere else.
    pub fn least_quota(self, slots: usize) -> usize {
        Self { repaying: self.repaying && self.debt >= DEBT_OVERDUE, ..self }.quota(slots)
    }

    /// Takes back the payment of a run that was interrupted after `time`.
    pub fn refund(&mut self, time: Duration) {
        self.debt += time.as_secs_f64();
    }

    /// Books a stretch of time. `contested` says whether there were position searches in it.
    pub fn book(&mut self, time: Duration, slots: usize, load: Load, contested: bool) {
        let due = (SHARE * slots as f64).min((load.running + load.waiting) as f64);
        let debt = self.debt + (due - load.running as f64) * time.as_secs_f64();
        self.debt = if contested { debt } else { debt.max(0.0) };
        self.repaying = self.debt >= DEBT_DUE || (self.repaying && (contested || self.debt > 0.0));
    }

    /// Repayment ends only between runs: an interrupted one would have been no payment at all.
    pub fn run_ended(&mut self) {
        self.repaying &= self.debt > 0.0;
    }
}
