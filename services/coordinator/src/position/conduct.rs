//! Keeps a split and its leased slots in step, with no I/O.

use std::collections::BTreeMap;
use std::time::Duration;

use plygrid_model::{Evaluation, Found, MoveText, Share, Work};
use plygrid_plan::{Question, SlotKey, Split};

use super::subject::Subject;
use crate::scheduler::{LeaseEvent, LeaseId, MAX_FAILURES, Plan, WRONG_MOVES, gave_up};

enum Slot {
    /// `fresh` until it has had a task: its hash is somebody else's, with their draws in it.
    Idle { fresh: bool },
    /// Choosing among these moves, of which it owes this many lines.
    Busy { only: Vec<MoveText>, lines: usize },
}

pub(super) struct Conductor<'a> {
    subject: &'a Subject,
    pub split: Split,
    slots: BTreeMap<LeaseId, Slot>,
    /// Leases whose worker talked nonsense.
    disgraced: Vec<LeaseId>,
    failures: Vec<String>,
    /// What the scheduler was last told, unless it has had reason to change that.
    wanted: Option<usize>,
    pub most_slots: usize,
    /// Whether it has lost some of its time, by losing its last slot or on a suspended one.
    pub was_stalled: bool,
}

impl<'a> Conductor<'a> {
    pub fn new(subject: &'a Subject, slots_on_offer: usize) -> Self {
        let terms = &subject.terms;
        let width = terms.width.map_or(usize::MAX, |width| width.get() as usize);
        let split = Split::new(Question {
            moves: terms.moves.clone(),
            lines: terms.lines,
            limit: terms.limit,
            slots: slots_on_offer.clamp(1, width),
            width,
            searchmoves: subject.engine.searchmoves,
            multipv: subject.engine.multipv,
        });
        let (slots, disgraced, failures) = Default::default();
        Self {
            subject,
            split,
            slots,
            disgraced,
            failures,
            wanted: None,
            most_slots: 0,
            was_stalled: false,
        }
    }

    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    pub fn hear(&mut self, lease: LeaseId, event: LeaseEvent) {
        let key = SlotKey(lease.0);
        match event {
            LeaseEvent::Granted => _ = self.slots.insert(lease, Slot::Idle { fresh: true }),
            _ if !self.slots.contains_key(&lease) => {}
            LeaseEvent::Progress(found) if self.fits(lease, &found) => {
                self.split.progress(key, &found)
            }
            LeaseEvent::Finished(Found::Evaluations(mut found))
                if found.len() == 1 && self.fits(lease, &found[0]) =>
            {
                self.split.finish(key, found.remove(0));
                self.slots.insert(lease, Slot::Idle { fresh: false });
            }
            LeaseEvent::Progress(_) => {}
            LeaseEvent::Suspended => self.was_stalled = true,
            LeaseEvent::Finished(_) => {
                self.disgraced.push(lease);
                self.hear(lease, LeaseEvent::Failed(WRONG_MOVES.to_owned()));
            }
            LeaseEvent::Failed(cause) => {
                self.failures.push(cause);
                self.wanted = None;
                self.hear(lease, LeaseEvent::Lost);
            }
            LeaseEvent::Lost => {
                self.slots.remove(&lease);
                self.split.lose(key);
                self.was_stalled |= self.slots.is_empty();
            }
        }
    }

    /// Whether `found` is a legal answer to what the slot was asked.
    fn fits(&self, lease: LeaseId, found: &Evaluation) -> bool {
        let Some(Slot::Busy { only, lines }) = self.slots.get(&lease) else { return false };
        self.subject.root.admits(found)
            && found.lines.len() == *lines
            && found.lines.iter().all(|line| only.contains(&line.root_move()))
    }

    /// Finds work for idle slots, and gives up the others. `None` means that nothing has changed.
    pub fn plan(&mut self, elapsed: Duration) -> Option<Plan> {
        let mut plan = Plan { distrust: std::mem::take(&mut self.disgraced), ..Plan::default() };
        self.slots.retain(|&lease, slot| {
            let fresh = match *slot {
                Slot::Idle { fresh } => fresh,
                // An endless search that has its proof keeps its answer, but needs no slot.
                Slot::Busy { .. } if self.split.wanted() == 0 => false,
                Slot::Busy { .. } => return true,
            };
            let Some(share) = self.split.next_task(SlotKey(lease.0), elapsed) else {
                self.split.lose(SlotKey(lease.0));
                plan.release.push(lease);
                return false;
            };
            *slot = Slot::Busy { only: share.only.clone(), lines: share.lines };
            let share = Share { fresh: fresh || share.fresh, ..share };
            plan.run.push((lease, Work::Share((&self.subject.root).into(), share)));
            true
        });
        self.most_slots = self.most_slots.max(self.slots());
        // After three failures, only the slots that have worked so far are trusted.
        let hopeless = self.failures.len() >= MAX_FAILURES;
        plan.wanted = if hopeless { self.slots() } else { self.split.wanted() };
        let changed = self.wanted.replace(plan.wanted) != Some(plan.wanted);
        (changed || !plan.run.is_empty() || !plan.release.is_empty()).then_some(plan)
    }

    /// Why the search cannot go on, if it cannot.
    pub fn failure(&self) -> Option<String> {
        let hopeless = self.failures.len() >= MAX_FAILURES && self.slots.is_empty();
        self.failures.last().filter(|_| hopeless).map(|cause| gave_up(cause))
    }
}
