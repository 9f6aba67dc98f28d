//! Keeps a planner and the slots that it has leased in step, with no I/O.

use std::collections::BTreeMap;

use plygrid_plan::{Planner, SlotKey, TaskLength};
use tokio::time::Instant;

use super::request::Request;
use crate::scheduler::{LeaseEvent, LeaseId, MAX_FAILURES, Plan, WRONG_MOVES, gave_up};

pub(super) struct LeasedSlots<'a> {
    request: &'a Request,
    pub planner: Box<dyn Planner>,
    /// Each with the start of its task, unless it is idle.
    slots: BTreeMap<LeaseId, Option<Instant>>,
    /// Leases whose answer made no sense, of which the scheduler is yet to hear.
    distrusted: Vec<LeaseId>,
    failures: Vec<String>,
    /// How many slots the scheduler takes the search to want, if that is known.
    wanted: Option<usize>,
    /// When the first slot came: time spent waiting for one is not search time.
    pub started: Option<Instant>,
    /// The most that it has had at once.
    pub most: usize,
    /// Whether the search has lost some of its time, as by losing its last slot.
    pub was_stalled: bool,
}

impl<'a> LeasedSlots<'a> {
    pub fn new(request: &'a Request, planner: Box<dyn Planner>) -> Self {
        Self {
            request,
            planner,
            slots: BTreeMap::new(),
            distrusted: Vec::new(),
            failures: Vec::new(),
            wanted: None,
            started: None,
            most: 0,
            was_stalled: false,
        }
    }

    pub fn count(&self) -> usize {
        self.slots.len()
    }

    pub fn record(&mut self, lease: LeaseId, event: LeaseEvent, now: Instant) {
        let slot = SlotKey(lease.0);
        match event {
            LeaseEvent::Granted => {
                self.started.get_or_insert(now);
                self.slots.insert(lease, None);
            }
            // It was given back while this event was on its way.
            _ if !self.slots.contains_key(&lease) => {}
            LeaseEvent::Progress(found) => {
                if self.request.are_legal(found.lines.iter().map(|line| &line.pv[..])) {
                    self.planner.progress(slot, &found);
                }
            }
            LeaseEvent::Finished(found) => {
                let took = now - self.slots.insert(lease, None).flatten().unwrap_or(now);
                if !(self.request.are_legal(found.lines())
                    && self.planner.finish(slot, found, took))
                {
                    self.distrusted.push(lease);
                    self.fail(lease, WRONG_MOVES.to_owned());
                }
            }
            LeaseEvent::Suspended => self.was_stalled = true,
            LeaseEvent::Failed(cause) => self.fail(lease, cause),
            LeaseEvent::Lost => self.lose(lease),
        }
    }

    fn fail(&mut self, lease: LeaseId, cause: String) {
        self.failures.push(cause);
        // The scheduler lends no other slot in its place until it is asked again.
        self.wanted = None;
        self.lose(lease);
    }

    fn lose(&mut self, lease: LeaseId) {
        self.slots.remove(&lease);
        self.planner.lose(SlotKey(lease.0));
        self.was_stalled |= self.slots.is_empty();
    }

    /// Finds tasks for idle slots, and gives back those of no use. `None` if nothing has changed.
    pub fn plan(&mut self, now: Instant) -> Option<Plan> {
        let mut plan = Plan { distrust: std::mem::take(&mut self.distrusted), ..Plan::default() };
        let count = self.count();
        let is_wanted = self.planner.wanted() > 0;
        let elapsed = now - self.started.unwrap_or(now);
        self.slots.retain(|&lease, task_began| {
            let slot = SlotKey(lease.0);
            let is_of_use = if task_began.is_some() {
                // An endless search that has its proof keeps its answer, but needs no slot.
                is_wanted
            } else if let Some(work) = self.planner.next_task(slot, count, elapsed) {
                *task_began = Some(now);
                plan.run.push((lease, work));
                true
            } else {
                self.planner.task_length() == TaskLength::Short
            };
            if !is_of_use {
                self.planner.lose(slot);
                plan.release.push(lease);
            }
            is_of_use
        });
        self.most = self.most.max(self.count());
        // After so many failures, only the slots that have worked so far are trusted.
        plan.wanted = if self.failures.len() >= MAX_FAILURES {
            self.count()
        } else {
            self.planner.wanted().min(self.request.width())
        };
        let has_changed = self.wanted.replace(plan.wanted) != Some(plan.wanted);
        (has_changed || !plan.run.is_empty() || !plan.release.is_empty()).then_some(plan)
    }

    /// Why the search cannot go on, if it cannot.
    pub fn failure(&self) -> Option<String> {
        let is_hopeless = self.failures.len() >= MAX_FAILURES && self.slots.is_empty();
        self.failures.last().filter(|_| is_hopeless).map(|cause| gave_up(cause))
    }
}
