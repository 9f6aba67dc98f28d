//! Keeps a planner and its leased slots in step, with no I/O.

use std::collections::BTreeMap;

use plygrid_model::{Found, Statistics, Work};
use plygrid_plan::{Planner, SlotKey};
use tokio::time::Instant;

use super::question::Question;
use crate::scheduler::{LeaseEvent, LeaseId, MAX_FAILURES, Plan, WRONG_MOVES, gave_up};

pub(super) struct Crew<'a> {
    pub question: &'a Question,
    pub planner: Box<dyn Planner>,
    /// Each with the start of its probe, unless it is idle.
    slots: BTreeMap<LeaseId, Option<Instant>>,
    /// Leases whose worker talked nonsense.
    disgraced: Vec<LeaseId>,
    failures: Vec<String>,
    pub most_slots: usize,
    /// The playouts that the slots have been asked for.
    pub playouts: u64,
}

impl<'a> Crew<'a> {
    pub fn new(question: &'a Question, known: Option<Statistics>) -> Self {
        let (slots, disgraced, failures) = Default::default();
        Self {
            question,
            planner: question.planner(known),
            slots,
            disgraced,
            failures,
            most_slots: 0,
            playouts: 0,
        }
    }

    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    pub fn hear(&mut self, lease: LeaseId, event: LeaseEvent, now: Instant) {
        match event {
            LeaseEvent::Granted => _ = self.slots.insert(lease, None),
            LeaseEvent::Progress(_) | LeaseEvent::Suspended => {}
            LeaseEvent::Finished(found) => {
                let Some(started) = self.slots.get_mut(&lease).and_then(Option::take) else {
                    return;
                };
                if !(self.is_legal(&found)
                    && self.planner.finish(SlotKey(lease.0), found, now - started))
                {
                    self.disgraced.push(lease);
                    self.hear(lease, LeaseEvent::Failed(WRONG_MOVES.to_owned()), now);
                }
            }
            LeaseEvent::Failed(cause) => {
                self.failures.push(cause);
                self.hear(lease, LeaseEvent::Lost, now);
            }
            LeaseEvent::Lost => {
                self.slots.remove(&lease);
                self.planner.lose(SlotKey(lease.0));
            }
        }
    }

    fn is_legal(&self, found: &Found) -> bool {
        match found {
            Found::Statistics(found) => {
                found.candidates.iter().all(|found| self.question.admits(&found.pv))
            }
            Found::Solutions(all) => all.iter().all(|found| self.question.admits(&found.pv)),
            Found::Evaluations(_) => false,
        }
    }

    /// Finds work for idle slots, or says why the search cannot go on.
    pub fn plan(&mut self, now: Instant) -> Result<Plan, String> {
        let width = self.question.query.width.map_or(usize::MAX, |width| width.get() as usize);
        let mut plan = Plan {
            distrust: std::mem::take(&mut self.disgraced),
            wanted: self.planner.wanted().min(width),
            ..Plan::default()
        };
        // After three failures, only the slots that have worked so far are trusted.
        if let Some(cause) = self.failures.last().filter(|_| self.failures.len() >= MAX_FAILURES) {
            plan.wanted =
                Some(self.slots()).filter(|&slots| slots > 0).ok_or_else(|| gave_up(cause))?;
        }
        let slots = self.slots();
        self.most_slots = self.most_slots.max(slots);
        for (&lease, started) in self.slots.iter_mut().filter(|(_, started)| started.is_none()) {
            if let Some(probe) = self.planner.next_probe(SlotKey(lease.0), slots) {
                *started = Some(now);
                self.playouts += probe.playouts();
                plan.run.push((lease, Work::Probe(self.question.in_transit.clone(), probe)));
            }
        }
        Ok(plan)
    }
}
