//! The workers, their slots, and which of those are free for which engine.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use plygrid_model::{EngineId, TaskId};

use super::{Offer, WorkerSpec};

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
    tasks: Vec<Option<TaskId>>,
    failures_in_a_row: u32,
}

/// The workers in service that offer one engine.
#[derive(Debug, Default)]
struct Pool {
    workers: BTreeSet<WorkerId>,
    slots: usize,
    free: BTreeSet<SlotId>,
}

#[derive(Debug, Default)]
pub(super) struct Fleet {
    workers: BTreeMap<WorkerId, Worker>,
    pools: HashMap<EngineId, Pool>,
    /// Workers that are in no pool until the time given.
    set_aside: HashMap<WorkerId, Instant>,
    joined: u64,
}

impl Fleet {
    pub fn join(&mut self, spec: WorkerSpec) -> WorkerId {
        self.joined += 1;
        let id = WorkerId(self.joined);
        let engines: Vec<_> = spec.engines.iter().map(|engine| engine.id.as_str()).collect();
        tracing::info!(worker = spec.name, slots = spec.slots, ?engines, "worker joined");
        let tasks = vec![None; spec.slots as usize];
        self.workers.insert(id, Worker { spec, tasks, failures_in_a_row: 0 });
        self.enlist(id);
        id
    }

    /// Removes a worker and returns the tasks that it was running.
    pub fn leave(&mut self, id: WorkerId) -> Vec<TaskId> {
        self.withdraw(id);
        self.set_aside.remove(&id);
        let Some(worker) = self.workers.remove(&id) else { return Vec::new() };
        let tasks: Vec<_> = worker.tasks.into_iter().flatten().collect();
        tracing::info!(worker = worker.spec.name, unfinished = tasks.len(), "worker left");
        tasks
    }

    pub fn offers(&self) -> Vec<Offer> {
        let mut offers = BTreeMap::new();
        for engine in self.workers.values().flat_map(|worker| &worker.spec.engines) {
            let slots = self.pools.get(&engine.id).map_or(0, |pool| pool.slots);
            let offer = || Offer { engine: engine.clone(), slots };
            offers.entry((&engine.name, &engine.id)).or_insert_with(offer);
        }
        offers.into_values().collect()
    }

    pub fn name(&self, id: WorkerId) -> &str {
        self.workers.get(&id).map_or("gone", |worker| &worker.spec.name)
    }

    pub fn has_free_slot(&self, engine: &EngineId) -> bool {
        self.pools.get(engine).is_some_and(|pool| !pool.free.is_empty())
    }

    /// A free slot for `engine` that is as unlike those in `avoid` as the fleet allows: on another
    /// worker if there is one, else another slot. It is worth waiting for such a slot.
    pub fn free_slot(&self, engine: &EngineId, avoid: &[SlotId]) -> Option<SlotId> {
        let pool = self.pools.get(engine)?;
        let untried = |worker: WorkerId| avoid.iter().all(|slot| slot.worker != worker);
        let tried_slots: BTreeSet<_> =
            avoid.iter().filter(|slot| pool.workers.contains(&slot.worker)).collect();
        let mut free = pool.free.iter().copied();
        if pool.workers.iter().any(|&worker| untried(worker)) {
            free.find(|slot| untried(slot.worker))
        } else if tried_slots.len() < pool.slots {
            free.find(|slot| !avoid.contains(slot))
        } else {
            free.next()
        }
    }

    /// Records what a slot is running, or that it is free.
    pub fn set_task(&mut self, slot: SlotId, task: Option<TaskId>) {
        let Some(worker) = self.workers.get_mut(&slot.worker) else { return };
        worker.tasks[slot.index as usize] = task;
        for engine in &worker.spec.engines {
            let Some(pool) = self.pools.get_mut(&engine.id) else { continue };
            if task.is_none() && pool.workers.contains(&slot.worker) {
                pool.free.insert(slot);
            } else {
                pool.free.remove(&slot);
            }
        }
    }

    pub fn note_success(&mut self, id: WorkerId) {
        if let Some(worker) = self.workers.get_mut(&id) {
            worker.failures_in_a_row = 0;
        }
    }

    /// Sets a worker aside if it fails everything and another can do its work. The only worker
    /// stays, so that requests fail with its error rather than wait for ever.
    pub fn note_failure(&mut self, id: WorkerId, engine: &EngineId, now: Instant) {
        let Some(worker) = self.workers.get_mut(&id) else { return };
        worker.failures_in_a_row += 1;
        let replaceable = |pool: &Pool| pool.workers.contains(&id) && pool.workers.len() > 1;
        if worker.failures_in_a_row >= FAILURES_TO_SET_ASIDE
            && self.pools.get(engine).is_some_and(replaceable)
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
            let pool = self.pools.entry(engine.id.clone()).or_default();
            if pool.workers.insert(id) {
                pool.slots += worker.tasks.len();
                let free = (0..).zip(&worker.tasks).filter(|(_, task)| task.is_none());
                pool.free.extend(free.map(|(index, _)| SlotId { index, worker: id }));
            }
        }
    }

    fn withdraw(&mut self, id: WorkerId) {
        let Some(worker) = self.workers.get(&id) else { return };
        for engine in &worker.spec.engines {
            let Some(pool) = self.pools.get_mut(&engine.id) else { continue };
            if pool.workers.remove(&id) {
                pool.slots -= worker.tasks.len();
                for index in 0..worker.spec.slots {
                    pool.free.remove(&SlotId { index, worker: id });
                }
            }
        }
        self.pools.retain(|_, pool| !pool.workers.is_empty());
    }
}
