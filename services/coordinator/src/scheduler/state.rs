//! Who gets which slot: the scheduler's decisions, with no I/O and no clock.
//!
//! Batches get their reserve, deep searches share the rest evenly, and batches take what is left.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use plygrid_model::TaskId;

use super::batches::{Batches, TicketId};
use super::fleet::{Fleet, SlotId, WorkerId};
use super::leases::{Claimant, Leases, Search, SearchId};
use super::reserve::Reserve;
use super::{Census, Outcome};

/// The longest turn of a search on its last slot while the reserve needs that.
const BATCH_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Default)]
pub(super) struct State {
    pub fleet: Fleet,
    pub batches: Batches,
    pub leases: Leases,
    reserve: Reserve,
    last_tick: Option<Instant>,
}

/// Where a slot for a deep search can come from.
enum Source {
    Free,
    Batch(TaskId),
    /// A task that was repaying the reserve.
    Reserve(TaskId),
    Search(SearchId, super::LeaseId),
}

impl State {
    pub fn leave(&mut self, worker: WorkerId, now: Instant) {
        self.fleet.leave(worker);
        self.batches.lose(&mut self.fleet, worker);
        self.leases.lose(&mut self.fleet, worker, now);
    }

    /// Takes a worker's word on a task. Returns a ticket and its outcome if that settles one.
    pub fn report(
        &mut self,
        worker: WorkerId,
        task: TaskId,
        outcome: Outcome,
        now: Instant,
    ) -> Option<(TicketId, Outcome)> {
        if let Some(lease) = self.leases.running(worker, task) {
            self.leases.report(&mut self.fleet, lease, outcome, now);
            return None;
        }
        if self.batches.age(task, now).is_some() {
            self.reserve.run_ended();
        }
        self.batches.report(&mut self.fleet, (worker, task), outcome, now)
    }

    /// Makes the decisions that depend on time alone, and says whether the offers may have changed.
    pub fn tick(&mut self, now: Instant) -> bool {
        let time = now - self.last_tick.replace(now).unwrap_or(now);
        self.reserve.book(time, self.batch_slots(), self.batches.load(), !self.leases.is_empty());
        let readmitted = self.fleet.readmit(now);
        self.allot(now);
        self.batches.race_stragglers(&mut self.fleet, now);
        readmitted
    }

    /// Gives every slot that it can to whom it is due.
    pub fn allot(&mut self, now: Instant) {
        if !self.leases.is_empty() {
            self.fill_reserve(now);
            self.serve_searches(now);
        }
        while self.batches.start_next(&mut self.fleet, now) {}
    }

    pub fn census(&self) -> Census {
        let mut census =
            Census { workers: self.fleet.describe(), tally: self.fleet.tally, ..Census::default() };
        for (engine, load) in self.batches.loads().chain(self.leases.loads()) {
            let sum = census.loads.entry(engine.clone()).or_default();
            sum.running += load.running;
            sum.waiting += load.waiting;
        }
        census
    }

    /// The slots of which batches keep a quarter. Engines share them, and so share the quarter.
    fn batch_slots(&self) -> usize {
        self.fleet.slots_for_any(&self.batches.engines())
    }

    fn fill_reserve(&mut self, now: Instant) {
        let (quota, load) = (self.reserve.quota(self.batch_slots()), self.batches.load());
        for _ in 0..quota.saturating_sub(load.running).min(load.waiting) {
            if self.batches.start_next(&mut self.fleet, now) {
                continue;
            }
            let spare = |(engine, avoid)| {
                let claimant = Claimant { owner: None, held: 0, patience: BATCH_PATIENCE };
                self.leases.spare(claimant, self.fleet.suits(engine, avoid), now)
            };
            let Some((search, lease, _)) = self.batches.wishes().find_map(spare) else { break };
            self.leases.revoke(&mut self.fleet, search, lease, now);
            self.batches.start_next(&mut self.fleet, now);
        }
    }

    fn serve_searches(&mut self, now: Instant) {
        // What the neediest search of an engine cannot get, its owner's others cannot either,
        // unless it avoids some slots or is waiting for its turn.
        let (mut exhausted, mut passed_over) = (BTreeSet::new(), HashSet::new());
        let kind = |search: &Search| (search.origin.engine.clone(), search.origin.owner.clone());
        while let Some((id, search)) = self
            .leases
            .neediest(|id, search| !exhausted.contains(&kind(search)) && !passed_over.contains(&id))
        {
            let Some((slot, source)) = self.find_slot(search, now) else {
                if search.failed_on.is_empty() && (search.is_new || search.held() > 0) {
                    exhausted.insert(kind(search));
                } else {
                    passed_over.insert(id);
                }
                continue;
            };
            self.fleet.tally.preempted +=
                u64::from(matches!(source, Source::Batch(_) | Source::Reserve(_)));
            match source {
                Source::Free => {}
                Source::Batch(task) => self.batches.interrupt(&mut self.fleet, task),
                Source::Reserve(task) => {
                    self.reserve.refund(self.batches.age(task, now).unwrap_or_default());
                    self.batches.interrupt(&mut self.fleet, task);
                }
                Source::Search(other, lease) => {
                    self.leases.revoke(&mut self.fleet, other, lease, now)
                }
            }
            self.leases.grant(&mut self.fleet, id, slot, now);
        }
    }

    fn find_slot(&self, search: &Search, now: Instant) -> Option<(SlotId, Source)> {
        if let Some(slot) = self.fleet.free_slot(&search.origin.engine, &search.failed_on) {
            return Some((slot, Source::Free));
        }
        let suits = self.fleet.suits(&search.origin.engine, &search.failed_on);
        let (slots, running) = (self.batch_slots(), self.batches.load().running);
        let beyond = |quota| (running > quota).then(|| self.batches.youngest(&suits)).flatten();
        if let Some((task, slot)) = beyond(self.reserve.quota(slots)) {
            return Some((slot, Source::Batch(task)));
        }
        let claimant = Claimant {
            owner: Some(&search.origin.owner),
            held: search.held(),
            patience: search.turn,
        };
        if let Some((other, lease, slot)) = self.leases.spare(claimant, &suits, now) {
            return Some((slot, Source::Search(other, lease)));
        }
        let (task, slot) = beyond(self.reserve.least_quota(slots)).filter(|_| search.is_new)?;
        Some((slot, Source::Reserve(task)))
    }
}
