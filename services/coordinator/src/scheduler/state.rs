//! Who gets which slot: the scheduler's decisions, with no I/O and no clock.
//!
//! Batches get their reserve, position searches share the rest evenly, and batches take what is left.
//! A search that finds the fleet full starts on a worker's spare slot, so that a small request is
//! answered at once and costs nobody their work.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use plygrid_model::{EngineId, TaskId};

use super::batches::{Batches, TicketId};
use super::fleet::{Fleet, SlotId, WorkerId};
use super::leases::{Claimant, Leases, Reason, Search, SearchId, Stage};
use super::reserve::Reserve;
use super::spread::{PeerSlots, Spread};
use super::ticket::Loss;
use super::{Census, Outcome};

/// How long a worker that is retired for the sake of an even spread has for its tasks.
const RETIRING_TIME: Duration = Duration::from_secs(30);

#[derive(Debug, Default)]
pub(super) struct State {
    pub fleet: Fleet,
    pub batches: Batches,
    pub leases: Leases,
    reserve: Reserve,
    spread: Spread,
    last_tick: Option<Instant>,
}

/// Where a slot for a position search can come from.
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
        let retired = self.fleet.dismiss(now);
        retired.iter().for_each(|&worker| self.leave(worker, now));
        let have_moved = self.fleet.forget_moved(now);
        self.promote_spares(now);
        self.batches.hurry_rounds(now);
        self.allot(now);
        self.batches.race_stragglers(&mut self.fleet, now);
        readmitted || have_moved || !retired.is_empty()
    }

    /// Retires the workers that `peers` should have, and says whether there are any.
    pub fn spread(&mut self, peers: &PeerSlots, now: Instant) -> bool {
        if self.fleet.has_retiring() {
            self.spread.wait(now);
            return false;
        }
        let chosen = self.spread.decide(&self.fleet.members(), peers, now);
        chosen.iter().for_each(|&worker| self.fleet.retire(worker, now + RETIRING_TIME));
        !chosen.is_empty()
    }

    /// Gives every slot that it can to whom it is due.
    pub fn allot(&mut self, now: Instant) {
        if !self.leases.is_empty() {
            self.fill_reserve(now);
            self.serve_searches(now);
        }
        while self.batches.start_next(&mut self.fleet, now) {}
    }

    pub fn census(&self, now: Instant) -> Census {
        let mut census = Census {
            workers: self.fleet.describe(),
            counts: self.fleet.counts,
            ..Census::default()
        };
        for (engine, load) in self.batches.loads().chain(self.leases.loads(now)) {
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
        let quota = self.reserve.quota(self.batch_slots());
        let load = self.batches.load();
        for _ in 0..quota.saturating_sub(load.running).min(load.waiting) {
            if self.batches.start_next(&mut self.fleet, now) {
                continue;
            }
            let due = |(engine, avoid)| {
                let claimant = Claimant { owner: None, held: 0 };
                let suits = self.fleet.suits(engine, avoid);
                let suits = |slot| suits(slot) && !self.fleet.is_spare(slot);
                let due = |reason| self.leases.due(claimant, reason, suits, now);
                due(Reason::FairShare).or_else(|| due(Reason::LongTurnOver))
            };
            let Some((search, lease, _)) = self.batches.waiting().find_map(due) else { break };
            self.leases.revoke(&mut self.fleet, search, lease, now);
            self.batches.start_next(&mut self.fleet, now);
        }
    }

    fn serve_searches(&mut self, now: Instant) {
        // If one search finds no slot, neither will any other of the same engine, owner and stage.
        // That does not hold for a search that avoids the slots on which it has failed.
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
    fn promote_spares(&mut self, now: Instant) {
        for (id, spare) in self.leases.on_spares(&self.fleet, now) {
            let Some(search) = self.leases.get(id) else { continue };
            let suits = |slot: SlotId| slot.worker == spare.worker && slot != spare;
            // It gives up the spare slot for the one that it gets.
            let finder = SlotFinder::new(self, search, search.held().saturating_sub(1), suits, now);
            if let Some((slot, source)) = finder.free().or_else(|| finder.fair_share()) {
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
    fn find_slot(&self, search: &Search, now: Instant) -> Option<Candidate> {
        let suits = self.fleet.suits(&search.origin.engine, &search.failed_on);
        let finder = SlotFinder::new(self, search, search.held(), suits, now);
        finder.free().or_else(|| finder.at_stage(search.stage(now)))
    }
}

/// A slot that a search could have, and what has to make way.
type Candidate = (SlotId, Source);

/// Looks for a slot for one search, among those that `suits` accepts.
struct SlotFinder<'a, F> {
    state: &'a State,
    engine: &'a EngineId,
    claimant: Claimant<'a>,
    suits: F,
    now: Instant,
}

impl<'a, F: Fn(SlotId) -> bool> SlotFinder<'a, F> {
    fn new(state: &'a State, search: &'a Search, held: usize, suits: F, now: Instant) -> Self {
        let claimant = Claimant { owner: Some(&search.origin.owner), held };
        Self { state, engine: &search.origin.engine, claimant, suits, now }
    }

    /// For a search that has found no free slot.
    fn at_stage(&self, stage: Stage) -> Option<Candidate> {
        let first_slot = || {
            (self.free_spare())
                .or_else(|| self.batch(Loss::Slight))
                .or_else(|| self.lease(Reason::FairShare))
                .or_else(|| self.spare_lease(Reason::FirstTurnOver))
        };
        let at_any_cost =
            || first_slot().or_else(|| self.batch(Loss::Any)).or_else(|| self.reserve());
        match stage {
            // A spare slot that another small request has will soon be free.
            Stage::New if self.state.fleet.has_spare(self.engine) => first_slot(),
            Stage::New => at_any_cost(),
            Stage::Overdue => at_any_cost().or_else(|| self.lease(Reason::TurnOver)),
            Stage::Starting => self.batch(Loss::Slight).or_else(|| self.lease(Reason::Cheap)),
            Stage::Running => self.fair_share(),
            Stage::Resting => self.fair_share().or_else(|| self.free_spare()),
            Stage::Displaced => (self.fair_share())
                .or_else(|| self.free_spare())
                .or_else(|| self.lease(Reason::TurnOver))
                .or_else(|| self.spare_lease(Reason::TurnOver)),
        }
    }

    fn free(&self) -> Option<Candidate> {
        Some((self.state.fleet.free_slot_where(self.engine, &self.suits)?, Source::Free))
    }

    fn free_spare(&self) -> Option<Candidate> {
        Some((self.state.fleet.free_spare_where(self.engine, &self.suits)?, Source::Free))
    }

    fn fair_share(&self) -> Option<Candidate> {
        self.batch(Loss::Any).or_else(|| self.lease(Reason::FairShare))
    }

    fn batch(&self, loss: Loss) -> Option<Candidate> {
        let (task, slot) = self.task_beyond(Reserve::quota, loss)?;
        Some((slot, Source::Batch(task, loss)))
    }

    fn reserve(&self) -> Option<Candidate> {
        let (task, slot) = self.task_beyond(Reserve::least_quota, Loss::Any)?;
        Some((slot, Source::Reserve(task)))
    }

    /// The youngest batch task, if batches hold more slots than their `quota`.
    fn task_beyond(
        &self,
        quota: fn(Reserve, usize) -> usize,
        loss: Loss,
    ) -> Option<(TaskId, SlotId)> {
        let State { batches, reserve, .. } = self.state;
        let is_beyond = batches.load().running > quota(*reserve, self.state.batch_slots());
        is_beyond.then(|| batches.youngest(loss, &self.suits, self.now))?
    }

    fn lease(&self, reason: Reason) -> Option<Candidate> {
        self.lease_where(reason, |slot| !self.state.fleet.is_spare(slot))
    }

    fn spare_lease(&self, reason: Reason) -> Option<Candidate> {
        self.lease_where(reason, |slot| self.state.fleet.is_spare(slot))
    }

    fn lease_where(&self, reason: Reason, accepts: impl Fn(SlotId) -> bool) -> Option<Candidate> {
        let suits = |slot| (self.suits)(slot) && accepts(slot);
        let (search, lease, slot) =
            self.state.leases.due(self.claimant, reason, suits, self.now)?;
        Some((slot, Source::Search(search, lease)))
    }
}
