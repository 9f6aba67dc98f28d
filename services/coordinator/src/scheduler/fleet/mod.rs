//! The workers, their slots, which of those are free for which engine, and what they are told.

mod retiring;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use plygrid_api::WorkerStatus;
use plygrid_model::{EngineId, TaskId, Work};

use self::retiring::Retirements;
use super::{Offer, Order, Origin, TaskCounts, WorkerSpec};

/// Failures in a row after which the worker is suspected rather than the positions.
const FAILURES_TO_SET_ASIDE: u32 = 8;
const SET_ASIDE_FOR: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct WorkerId(u64);

/// Ordered by index first, so that taking the lowest free slots spreads work over machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SlotId {
    pub index: u32,
    pub worker: WorkerId,
}

#[derive(Debug)]
struct Worker {
    spec: WorkerSpec,
    /// For each slot, the spare one included.
    taken: Vec<bool>,
    /// The index of the slot that is the spare one now. Without a spare, no slot has it.
    spare: u32,
    failures_in_a_row: u32,
}

impl Worker {
    fn busy_slots(&self) -> u32 {
        (0..).zip(&self.taken).map(|(index, &taken)| u32::from(taken && index != self.spare)).sum()
    }
}

/// The workers in service that offer one engine.
#[derive(Debug, Default)]
struct EngineGroup {
    workers: BTreeSet<WorkerId>,
    slots: usize,
    free: BTreeSet<SlotId>,
    /// Spare slots count neither in `slots` nor in `free`.
    free_spares: BTreeSet<SlotId>,
}

impl EngineGroup {
    fn free_list(&mut self, is_spare: bool) -> &mut BTreeSet<SlotId> {
        if is_spare { &mut self.free_spares } else { &mut self.free }
    }
}

#[derive(Debug, Default)]
pub(super) struct Fleet {
    workers: BTreeMap<WorkerId, Worker>,
    groups: HashMap<EngineId, EngineGroup>,
    /// Workers that are in no group until the time given.
    set_aside: HashMap<WorkerId, Instant>,
    retirements: Retirements,
    orders: Vec<(WorkerId, Order)>,
    last_id: u64,
    pub counts: TaskCounts,
}

impl Fleet {
    /// A number that nothing else in the scheduler has, and that is higher than all before it.
    pub fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn join(&mut self, spec: WorkerSpec) -> WorkerId {
        let id = WorkerId(self.next_id());
        let engines: Vec<_> = spec.engines.iter().map(|engine| engine.id.as_str()).collect();
        tracing::info!(
            worker = spec.name,
            slots = spec.slots,
            engines = engines.join(", "),
            "worker joined"
        );
        let taken = vec![false; spec.slots as usize + usize::from(spec.has_spare)];
        self.workers.insert(id, Worker { spare: spec.slots, spec, taken, failures_in_a_row: 0 });
        self.enlist(id);
        if let Some(deadline) = self.retirements.of_all {
            self.retire(id, deadline);
        }
        id
    }

    pub fn leave(&mut self, id: WorkerId) {
        self.withdraw(id);
        self.set_aside.remove(&id);
        self.retirements.deadlines.remove(&id);
        if let Some(worker) = self.workers.remove(&id) {
            let unfinished = worker.busy_slots();
            self.counts.lost += u64::from(unfinished);
            tracing::info!(worker = worker.spec.name, unfinished, "worker left");
        }
    }

    pub fn has(&self, worker: WorkerId) -> bool {
        self.workers.contains_key(&worker)
    }

    pub fn offers(&self) -> Vec<Offer> {
        let mut offers = BTreeMap::new();
        let present = self.workers.values().flat_map(|worker| &worker.spec.engines);
        for engine in present.chain(self.retirements.moving_engines()) {
            let slots = self.slots(&engine.id);
            let offer = || Offer { engine: engine.clone(), slots };
            offers.entry((&engine.name, &engine.id)).or_insert_with(offer);
        }
        offers.into_values().collect()
    }

    pub fn describe(&self) -> Vec<WorkerStatus> {
        let describe = |(id, worker): (&WorkerId, &Worker)| WorkerStatus {
            name: worker.spec.name.clone(),
            pool: Some(worker.spec.pool.clone()).filter(|pool| !pool.is_empty()),
            slots: worker.spec.slots,
            busy_slots: worker.busy_slots(),
            engines: worker.spec.engines.iter().map(Into::into).collect(),
            set_aside: self.set_aside.contains_key(id),
        };
        self.workers.iter().map(describe).collect()
    }

    /// How many slots in service can run `engine`.
    pub fn slots(&self, engine: &EngineId) -> usize {
        self.groups.get(engine).map_or(0, |group| group.slots)
    }

    /// Those of retiring workers count until they have gone, as they are nowhere else yet.
    pub fn connected_slots(&self) -> usize {
        self.workers.values().map(|worker| worker.spec.slots as usize).sum()
    }

    /// How many slots in service can run any of `engines`.
    pub fn slots_for_any(&self, engines: &BTreeSet<&EngineId>) -> usize {
        if engines.len() <= 1 {
            return engines.first().map_or(0, |engine| self.slots(engine));
        }
        let groups = engines.iter().filter_map(|&engine| self.groups.get(engine));
        let workers: BTreeSet<_> = groups.flat_map(|group| &group.workers).collect();
        workers.into_iter().map(|id| self.workers[id].spec.slots as usize).sum()
    }

    pub fn has_free_slot(&self, engine: &EngineId) -> bool {
        self.groups.get(engine).is_some_and(|group| !group.free.is_empty())
    }

    /// Tells which slots can run `engine` and are as unlike those in `avoid` as the fleet allows:
    /// on another worker if there is one, else another slot. It is worth waiting for those.
    pub fn suits(&self, engine: &EngineId, avoid: &[SlotId]) -> impl Fn(SlotId) -> bool {
        let group = self.groups.get(engine);
        let untried = |worker: WorkerId| avoid.iter().all(|slot| slot.worker != worker);
        let in_group =
            move |slot: SlotId| group.is_some_and(|group| group.workers.contains(&slot.worker));
        let other_worker = group.is_some_and(|group| group.workers.iter().any(|&id| untried(id)));
        let tried: BTreeSet<_> = avoid.iter().filter(|&&slot| in_group(slot)).collect();
        let other_slot = tried.len() < self.slots(engine);
        move |slot| {
            in_group(slot)
                && if other_worker {
                    untried(slot.worker)
                } else {
                    !(other_slot && avoid.contains(&slot))
                }
        }
    }

    pub fn free_slot(&self, engine: &EngineId, avoid: &[SlotId]) -> Option<SlotId> {
        self.free_slot_where(engine, self.suits(engine, avoid))
    }

    pub fn free_slot_where(
        &self,
        engine: &EngineId,
        suits: impl Fn(SlotId) -> bool,
    ) -> Option<SlotId> {
        self.groups.get(engine)?.free.iter().copied().find(|&slot| suits(slot))
    }

    pub fn free_spare_where(
        &self,
        engine: &EngineId,
        suits: impl Fn(SlotId) -> bool,
    ) -> Option<SlotId> {
        self.groups.get(engine)?.free_spares.iter().copied().find(|&slot| suits(slot))
    }

    pub fn has_spare(&self, engine: &EngineId) -> bool {
        let has_spare = |id| self.workers[id].spec.has_spare;
        self.groups.get(engine).is_some_and(|group| group.workers.iter().any(has_spare))
    }

    pub fn is_spare(&self, slot: SlotId) -> bool {
        self.workers.get(&slot.worker).is_some_and(|worker| slot.index == worker.spare)
    }

    /// Makes a free slot its worker's spare one, and the spare one an ordinary one. Nothing that
    /// runs there is disturbed.
    pub fn make_spare(&mut self, slot: SlotId) {
        self.set_taken(slot, true);
        if let Some(worker) = self.workers.get_mut(&slot.worker) {
            worker.spare = slot.index;
        }
        self.set_taken(slot, false);
    }

    /// Marks a slot as taken or free.
    pub fn set_taken(&mut self, slot: SlotId, taken: bool) {
        let Some(worker) = self.workers.get_mut(&slot.worker) else { return };
        worker.taken[slot.index as usize] = taken;
        for engine in &worker.spec.engines {
            let Some(group) = self.groups.get_mut(&engine.id) else { continue };
            let is_free = !taken && group.workers.contains(&slot.worker);
            let free = group.free_list(slot.index == worker.spare);
            if is_free {
                free.insert(slot);
            } else {
                free.remove(&slot);
            }
        }
    }

    /// Takes a slot and has it run `work`.
    pub fn assign(&mut self, slot: SlotId, origin: Origin, work: Arc<Work>) -> TaskId {
        let task = TaskId(self.next_id());
        self.set_taken(slot, true);
        self.orders.push((slot.worker, Order::Assign { task, slot: slot.index, origin, work }));
        task
    }

    /// Has a slot stop what it is running.
    pub fn cancel(&mut self, slot: SlotId) {
        self.orders.push((slot.worker, Order::Cancel { slot: slot.index }));
    }

    pub fn take_orders(&mut self) -> Vec<(WorkerId, Order)> {
        std::mem::take(&mut self.orders)
    }

    pub fn note_success(&mut self, id: WorkerId) {
        self.counts.finished += 1;
        if let Some(worker) = self.workers.get_mut(&id) {
            worker.failures_in_a_row = 0;
        }
    }

    /// Sets a worker aside if it fails everything and another can do its work. The only worker
    /// stays, so that requests fail with its error rather than wait for ever.
    pub fn note_failure(&mut self, id: WorkerId, engine: &EngineId, cause: &str, now: Instant) {
        let Some(worker) = self.workers.get_mut(&id) else { return };
        tracing::warn!("a task failed on worker {}: {cause}", worker.spec.name);
        self.counts.failed += 1;
        worker.failures_in_a_row += 1;
        let replaceable =
            |group: &EngineGroup| group.workers.contains(&id) && group.workers.len() > 1;
        if worker.failures_in_a_row >= FAILURES_TO_SET_ASIDE
            && self.groups.get(engine).is_some_and(replaceable)
        {
            tracing::warn!(
                worker = worker.spec.name,
                "a worker failed {} tasks in a row and is set aside for {SET_ASIDE_FOR:?}",
                worker.failures_in_a_row
            );
            self.withdraw(id);
            self.set_aside.insert(id, now + SET_ASIDE_FOR);
        }
    }

    /// Gives workers whose time aside is over another chance, and says whether there were any.
    pub fn readmit(&mut self, now: Instant) -> bool {
        let due: Vec<_> = self.set_aside.extract_if(|_, until| *until <= now).collect();
        due.iter().for_each(|&(id, _)| self.enlist(id));
        !due.is_empty()
    }

    fn enlist(&mut self, id: WorkerId) {
        let Some(worker) = self.workers.get(&id) else { return };
        for engine in &worker.spec.engines {
            let group = self.groups.entry(engine.id.clone()).or_default();
            if group.workers.insert(id) {
                group.slots += worker.spec.slots as usize;
                for (index, _) in (0..).zip(&worker.taken).filter(|(_, taken)| !**taken) {
                    group.free_list(index == worker.spare).insert(SlotId { index, worker: id });
                }
            }
        }
    }

    fn withdraw(&mut self, id: WorkerId) {
        let Some(worker) = self.workers.get(&id) else { return };
        for engine in &worker.spec.engines {
            let Some(group) = self.groups.get_mut(&engine.id) else { continue };
            if group.workers.remove(&id) {
                group.slots -= worker.spec.slots as usize;
                for index in 0..=worker.spec.slots {
                    group.free_list(index == worker.spare).remove(&SlotId { index, worker: id });
                }
            }
        }
        self.groups.retain(|_, group| !group.workers.is_empty());
    }
}
