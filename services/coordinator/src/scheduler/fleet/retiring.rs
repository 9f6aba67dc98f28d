//! Workers that get nothing new, and are sent away once their tasks have ended.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use plygrid_model::{EngineId, EngineInfo};

use super::{Fleet, Worker, WorkerId};
use crate::scheduler::Order;
use crate::scheduler::spread::Member;

/// A retired worker's engines stay on offer for so long, without slots. Until it has joined a
/// peer, a request for them then waits and is not refused.
const MOVING_TIME: Duration = Duration::from_secs(5);

#[derive(Debug, Default)]
pub(super) struct Retirements {
    /// When each retiring worker goes, whatever it is running.
    pub deadlines: HashMap<WorkerId, Instant>,
    /// The deadline for workers that are yet to join, once all have to go.
    pub of_all: Option<Instant>,
    moving: HashMap<EngineId, (EngineInfo, Instant)>,
}

impl Retirements {
    pub fn moving_engines(&self) -> impl Iterator<Item = &EngineInfo> {
        self.moving.values().map(|(engine, _)| engine)
    }
}

impl Fleet {
    pub fn members(&self) -> Vec<Member<'_, WorkerId>> {
        let members = self.workers.iter().map(|(&id, worker)| Member {
            id,
            slots: worker.spec.slots as usize,
            busy_slots: worker.busy_slots() as usize,
            engines: worker.spec.engines.iter().map(|engine| &engine.id).collect(),
            // Elsewhere, one that is set aside would fail its tasks all over again.
            can_move: worker.spec.can_move && !self.set_aside.contains_key(&id),
        });
        members.collect()
    }

    /// Takes a worker out of service for good, unless it has nowhere else to go.
    pub fn retire(&mut self, id: WorkerId, deadline: Instant) {
        if self.workers.get(&id).is_some_and(|worker| worker.spec.can_move) {
            self.withdraw(id);
            self.set_aside.remove(&id);
            let known = self.retirements.deadlines.entry(id).or_insert(deadline);
            *known = deadline.min(*known);
        }
    }

    pub fn retire_all(&mut self, deadline: Instant) {
        self.retirements.of_all = Some(deadline);
        for id in Vec::from_iter(self.workers.keys().copied()) {
            self.retire(id, deadline);
        }
    }

    pub fn is_retiring(&self, id: WorkerId) -> bool {
        self.retirements.deadlines.contains_key(&id)
    }

    pub fn has_retiring(&self) -> bool {
        !self.retirements.deadlines.is_empty()
    }

    /// Sends away the retiring workers that are idle or out of time, and returns them.
    pub fn dismiss(&mut self, now: Instant) -> Vec<WorkerId> {
        let Retirements { deadlines, moving, .. } = &mut self.retirements;
        let is_idle = |worker: &Worker| !worker.taken.contains(&true);
        let due = deadlines.extract_if(|id, until| *until <= now || is_idle(&self.workers[id]));
        let due = Vec::from_iter(due.map(|(id, _)| id));
        for id in &due {
            let spec = &self.workers[id].spec;
            tracing::info!(worker = spec.name, "worker retired");
            for engine in &spec.engines {
                moving.insert(engine.id.clone(), (engine.clone(), now + MOVING_TIME));
            }
            self.orders.push((*id, Order::Retire));
        }
        due
    }

    /// Says whether that may have changed the offers.
    pub fn forget_moved(&mut self, now: Instant) -> bool {
        self.retirements.moving.extract_if(|_, (_, until)| *until <= now).count() > 0
    }
}
