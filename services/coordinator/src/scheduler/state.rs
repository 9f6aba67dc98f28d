//! Who gets which slot: the scheduler's decisions, with no I/O and no clock.
//!
//! Batches get their reserve, deep searches share the rest evenly, and batches take what is left.
//! A search that finds the fleet full starts on a worker's spare slot, so that a small request is
//! answered at once and costs nobody their work.

use std::collections::{BTreeSet, HashSet};
use std::time::Instant;

use plygrid_model::TaskId;

use super::batches::{Batches, TicketId};
use super::fleet::{Fleet, SlotId, WorkerId};
use super::leases::{Claimant, Ground, Leases, Search, SearchId, Stage};
use super::reserve::Reserve;
use super::ticket::Loss;
use super::{Census, Outcome};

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
    Batch(TaskId, Loss),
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
        self.move_in(now);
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
            let due = |(engine, avoid)| {
                let (claimant, suits) =
                    (Claimant { owner: None, held: 0 }, self.fleet.suits(engine, avoid));
                let suits = |slot| suits(slot) && !self.fleet.is_spare(slot);
                let due = |ground| self.leases.due(claimant, ground, suits, now);
                due(Ground::FairShare).or_else(|| due(Ground::LongTurnOver))
            };
            let Some((search, lease, _)) = self.batches.wishes().find_map(due) else { break };
            self.leases.revoke(&mut self.fleet, search, lease, now);
            self.batches.start_next(&mut self.fleet, now);
        }
    }

    fn serve_searches(&mut self, now: Instant) {
        // What the neediest search of an engine cannot get, its owner's others at the same stage
        // cannot either, unless it avoids some slots.
        let (mut exhausted, mut passed_over) = (BTreeSet::new(), HashSet::new());
        let kind = |search: &Search| {
            (search.origin.engine.clone(), search.origin.owner.clone(), search.stage(now))
        };
        while let Some((id, search)) = self.leases.neediest(|id, search| {
            // A spare slot stands in for another, and makes no search wider than the fleet.
            search.held() < self.fleet.slots(&search.origin.engine)
                && !exhausted.contains(&kind(search))
                && !passed_over.contains(&id)
        }) {
            let Some((slot, source)) = self.find_slot(search, now) else {
                if search.failed_on.is_empty() {
                    exhausted.insert(kind(search));
                } else {
                    passed_over.insert(id);
                }
                continue;
            };
            self.vacate(source, now);
            self.leases.grant(&mut self.fleet, id, slot, now);
        }
    }

    /// Gives a search that has outgrown a spare slot an ordinary one of the same worker, if one is
    /// due to it. The two slots change roles, so the search goes on and the spare is free again.
    fn move_in(&mut self, now: Instant) {
        for (id, spare) in self.leases.on_spares(&self.fleet, now) {
            let Some(search) = self.leases.get(id) else { continue };
            let suits = |slot: SlotId| slot.worker == spare.worker && slot != spare;
            let free = self.fleet.free_slot_where(&search.origin.engine, suits);
            let batch = || {
                let is_over_quota =
                    self.batches.load().running > self.reserve.quota(self.batch_slots());
                let (task, slot) =
                    self.batches.youngest(Loss::Any, suits, now).filter(|_| is_over_quota)?;
                Some((slot, Source::Batch(task, Loss::Any)))
            };
            let other = || {
                let claimant = Claimant {
                    owner: Some(&search.origin.owner),
                    held: search.held().checked_sub(1)?,
                };
                let (other, lease, slot) =
                    self.leases.due(claimant, Ground::FairShare, suits, now)?;
                Some((slot, Source::Search(other, lease)))
            };
            if let Some((slot, source)) =
                free.map(|slot| (slot, Source::Free)).or_else(batch).or_else(other)
            {
                self.vacate(source, now);
                self.fleet.make_spare(slot);
            }
        }
    }

    fn vacate(&mut self, source: Source, now: Instant) {
        match source {
            Source::Free => {}
            Source::Batch(task, loss) => self.batches.preempt(&mut self.fleet, task, loss),
            Source::Reserve(task) => {
                self.reserve.refund(self.batches.age(task, now).unwrap_or_default());
                self.batches.preempt(&mut self.fleet, task, Loss::Any);
            }
            Source::Search(other, lease) => self.leases.revoke(&mut self.fleet, other, lease, now),
        }
    }

    /// The slot whose taking costs others least, of those that `search` may have at its stage.
    fn find_slot(&self, search: &Search, now: Instant) -> Option<(SlotId, Source)> {
        let (engine, avoid) = (&search.origin.engine, &search.failed_on);
        if let Some(slot) = self.fleet.free_slot(engine, avoid) {
            return Some((slot, Source::Free));
        }
        let suits = self.fleet.suits(engine, avoid);
        let (slots, running) = (self.batch_slots(), self.batches.load().running);
        let beyond = |quota, loss| {
            (running > quota).then(|| self.batches.youngest(loss, &suits, now)).flatten()
        };
        let batch = |loss| {
            beyond(self.reserve.quota(slots), loss)
                .map(|(task, slot)| (slot, Source::Batch(task, loss)))
        };
        let (young_batch, any_batch) = (|| batch(Loss::Slight), || batch(Loss::Any));
        let reserve = || {
            let (task, slot) = beyond(self.reserve.least_quota(slots), Loss::Any)?;
            Some((slot, Source::Reserve(task)))
        };
        let spare = || self.fleet.free_spare(engine, avoid).map(|slot| (slot, Source::Free));
        let claimant = Claimant { owner: Some(&search.origin.owner), held: search.held() };
        let other = |ground, is_spare| {
            let suits = |slot| suits(slot) && self.fleet.is_spare(slot) == is_spare;
            let (other, lease, slot) = self.leases.due(claimant, ground, suits, now)?;
            Some((slot, Source::Search(other, lease)))
        };
        let first_slot = || {
            spare()
                .or_else(young_batch)
                .or_else(|| other(Ground::FairShare, false))
                .or_else(|| other(Ground::FirstTurnOver, true))
        };
        let at_any_cost = || first_slot().or_else(any_batch).or_else(reserve);
        let fair_share = || any_batch().or_else(|| other(Ground::FairShare, false));
        match search.stage(now) {
            // A spare slot that another small request has will soon be free.
            Stage::New if self.fleet.has_spare(engine) => first_slot(),
            Stage::New => at_any_cost(),
            Stage::Overdue => at_any_cost().or_else(|| other(Ground::TurnOver, false)),
            Stage::Starting => young_batch().or_else(|| other(Ground::Cheap, false)),
            Stage::Running => fair_share(),
            Stage::Resting => fair_share().or_else(spare),
            Stage::Displaced => fair_share()
                .or_else(spare)
                .or_else(|| other(Ground::TurnOver, false))
                .or_else(|| other(Ground::TurnOver, true)),
        }
    }
}
