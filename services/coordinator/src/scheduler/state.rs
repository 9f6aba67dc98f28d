//! Who gets which slot: the scheduler's decisions, with no I/O and no clock.
//!
//! Batches get their reserve, deep searches share the rest evenly, and batches take what is left.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Instant;

use plygrid_model::{EngineId, TaskId};

use super::Outcome;
use super::batches::{Batches, TicketId};
use super::fleet::{Fleet, SlotId, WorkerId};
use super::leases::{Leases, SearchId};
use super::reserve::Reserve;

#[derive(Debug, Default)]
pub(super) struct State {
    pub fleet: Fleet,
    pub batches: Batches,
    pub leases: Leases,
    reserves: BTreeMap<EngineId, Reserve>,
    last_tick: Option<Instant>,
}

/// Where a slot for a deep search can come from.
enum Source {
    Free,
    Batch(TaskId),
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
        if let Some(reserve) = self.batches.engine_of(task).and_then(|id| self.reserves.get_mut(id))
        {
            reserve.run_ended();
        }
        self.batches.report(&mut self.fleet, (worker, task), outcome, now)
    }

    /// Makes the decisions that depend on time alone, and says whether the offers may have changed.
    pub fn tick(&mut self, now: Instant) -> bool {
        let time = now - self.last_tick.replace(now).unwrap_or(now);
        let (loads, contested) = (self.batches.loads(), !self.leases.is_empty());
        self.reserves.retain(|engine, _| loads.contains_key(engine));
        for (engine, load) in loads {
            let slots = self.fleet.slots(&engine);
            self.reserves.entry(engine).or_default().book(time, slots, load, contested);
        }
        let readmitted = self.fleet.readmit(now);
        self.allot(now);
        self.batches.race_stragglers(&mut self.fleet, now);
        readmitted
    }

    /// Gives every slot that it can to whom it is due.
    pub fn allot(&mut self, now: Instant) {
        if !self.leases.is_empty() {
            self.fill_reserves(now);
            self.serve_searches(now);
        }
        while self.batches.start_next(&mut self.fleet, None, now) {}
    }

    fn quota(&self, engine: &EngineId) -> usize {
        self.reserves.get(engine).copied().unwrap_or_default().quota(self.fleet.slots(engine))
    }

    fn fill_reserves(&mut self, now: Instant) {
        for (engine, load) in self.batches.loads() {
            for _ in 0..self.quota(&engine).saturating_sub(load.running).min(load.waiting) {
                if self.batches.start_next(&mut self.fleet, Some(&engine), now) {
                    continue;
                }
                let avoid = self.batches.least_avoided(&engine).unwrap_or_default();
                let spare = self.leases.spare(0, self.fleet.suits(&engine, avoid), now);
                let Some((search, lease, _)) = spare else { break };
                self.leases.revoke(&mut self.fleet, search, lease, now);
                self.batches.start_next(&mut self.fleet, Some(&engine), now);
            }
        }
    }

    fn serve_searches(&mut self, now: Instant) {
        // What the neediest search of an engine cannot get, the others of that engine cannot either.
        let (mut exhausted, mut passed_over) = (BTreeSet::new(), HashSet::new());
        while let Some((id, search)) = self.leases.neediest(|id, search| {
            !exhausted.contains(&search.engine) && !passed_over.contains(&id)
        }) {
            let Some((slot, source)) =
                self.find_slot(&search.engine, &search.failed_on, search.held(), now)
            else {
                if search.failed_on.is_empty() {
                    exhausted.insert(search.engine.clone());
                } else {
                    passed_over.insert(id);
                }
                continue;
            };
            match source {
                Source::Free => {}
                Source::Batch(task) => self.batches.interrupt(&mut self.fleet, task),
                Source::Search(other, lease) => {
                    self.leases.revoke(&mut self.fleet, other, lease, now)
                }
            }
            self.leases.grant(&mut self.fleet, id, slot, now);
        }
    }

    fn find_slot(
        &self,
        engine: &EngineId,
        avoid: &[SlotId],
        held: usize,
        now: Instant,
    ) -> Option<(SlotId, Source)> {
        if let Some(slot) = self.fleet.free_slot(engine, avoid) {
            return Some((slot, Source::Free));
        }
        let suits = self.fleet.suits(engine, avoid);
        let mut loads = self.batches.loads();
        loads.retain(|engine, load| load.running > self.quota(engine));
        if !loads.is_empty()
            && let Some((task, slot)) =
                self.batches.youngest(|engine, slot| loads.contains_key(engine) && suits(slot))
        {
            return Some((slot, Source::Batch(task)));
        }
        let (search, lease, slot) = self.leases.spare(held, suits, now)?;
        Some((slot, Source::Search(search, lease)))
    }
}
