//! Slots lent to deep searches.
//!
//! A deep search does not queue tasks. It says how many slots it could use, and runs one task after
//! another on those that it is lent, so that each keeps its hash.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use plygrid_model::{EngineId, Evaluation, TaskId};

use super::fleet::{Fleet, SlotId, WorkerId};
use super::owners::Owners;
use super::{EngineLoad, LeaseEvent, Origin, Outcome, Owner, Plan, WRONG_MOVES};

/// When slots are too few, searches take turns. A turn doubles each time that it runs out, so that
/// a search that has to start again gets further.
const FIRST_TURN: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SearchId(u64);

/// One loan of one slot. It rises with time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LeaseId(pub u64);

#[derive(Debug)]
pub(super) struct Search {
    pub origin: Origin,
    pub failed_on: Vec<SlotId>,
    wanted: usize,
    /// Whether it has yet to get its first slot.
    pub is_new: bool,
    leases: BTreeMap<LeaseId, Lease>,
    pub turn: Duration,
    /// When it got its first slot, or since when it has had none.
    since: Instant,
}

#[derive(Clone, Copy, Debug)]
struct Lease {
    slot: SlotId,
    task: Option<TaskId>,
}

impl Search {
    pub fn held(&self) -> usize {
        self.leases.len()
    }
}

/// Whoever wants a slot that a search holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Claimant<'a> {
    /// `None` for the batches' reserve.
    pub owner: Option<&'a Owner>,
    pub held: usize,
    pub patience: Duration,
}

#[derive(Debug, Default)]
pub(super) struct Leases {
    searches: BTreeMap<SearchId, Search>,
    tasks: HashMap<TaskId, (SearchId, LeaseId)>,
    events: Vec<(SearchId, LeaseId, LeaseEvent)>,
    owners: Owners,
}

impl Leases {
    pub fn open(&mut self, fleet: &mut Fleet, origin: Origin, now: Instant) -> SearchId {
        let (id, (failed_on, leases)) = (SearchId(fleet.next_id()), Default::default());
        let search = Search {
            origin,
            failed_on,
            wanted: 0,
            is_new: true,
            leases,
            turn: FIRST_TURN,
            since: now,
        };
        self.searches.insert(id, search);
        id
    }

    pub fn close(&mut self, fleet: &mut Fleet, id: SearchId, now: Instant) {
        while let Some((&lease, _)) = self.searches.get(&id).and_then(|s| s.leases.last_key_value())
        {
            self.end(fleet, id, lease, now);
        }
        self.searches.remove(&id);
    }

    /// Does what a search has decided. What it says of leases that have ended since is void.
    pub fn follow(&mut self, fleet: &mut Fleet, id: SearchId, plan: Plan, now: Instant) {
        for lease in plan.distrust {
            if let Some(search) = self.searches.get_mut(&id)
                && let Some(&Lease { slot, .. }) = search.leases.get(&lease)
            {
                fleet.note_failure(slot.worker, &search.origin.engine, WRONG_MOVES, now);
                search.failed_on.push(slot);
                self.end(fleet, id, lease, now);
            }
        }
        for lease in plan.release {
            self.end(fleet, id, lease, now);
        }
        let Some(search) = self.searches.get_mut(&id) else { return };
        search.wanted = plan.wanted;
        for (lease_id, work) in plan.run {
            if let Some(lease) =
                search.leases.get_mut(&lease_id).filter(|lease| lease.task.is_none())
            {
                let task = fleet.assign(lease.slot, search.origin.clone(), Arc::new(work));
                lease.task = Some(task);
                self.tasks.insert(task, (id, lease_id));
            }
        }
    }

    pub fn lose(&mut self, fleet: &mut Fleet, worker: WorkerId, now: Instant) {
        let all = self.searches.iter().flat_map(|(&id, s)| s.leases.iter().map(move |l| (id, l)));
        let lost = all.filter(|(_, (_, lease))| lease.slot.worker == worker);
        for (id, lease) in lost.map(|(id, (&lease, _))| (id, lease)).collect::<Vec<_>>() {
            self.end(fleet, id, lease, now);
            self.events.push((id, lease, LeaseEvent::Lost));
        }
    }

    /// The lease on which `worker` is running `task`, if there is one.
    pub fn running(&self, worker: WorkerId, task: TaskId) -> Option<(SearchId, LeaseId)> {
        let theirs = |(id, lease): &&_| self.searches[id].leases[lease].slot.worker == worker;
        self.tasks.get(&task).filter(theirs).copied()
    }

    pub fn progress(&mut self, (id, lease): (SearchId, LeaseId), found: Evaluation) {
        self.events.push((id, lease, LeaseEvent::Progress(found)));
    }

    pub fn report(
        &mut self,
        fleet: &mut Fleet,
        (id, lease_id): (SearchId, LeaseId),
        outcome: Outcome,
        now: Instant,
    ) {
        let Some(search) = self.searches.get_mut(&id) else { return };
        let Some(lease) = search.leases.get_mut(&lease_id) else { return };
        lease.task.take().and_then(|task| self.tasks.remove(&task));
        let slot = lease.slot;
        let event = match outcome {
            Ok(found) => {
                fleet.note_success(slot.worker);
                LeaseEvent::Finished(found)
            }
            Err(cause) => {
                fleet.note_failure(slot.worker, &search.origin.engine, &cause, now);
                search.failed_on.push(slot);
                // The search decides whether to try again, when it has heard of this.
                search.wanted = search.wanted.min(search.leases.len() - 1);
                self.end(fleet, id, lease_id, now);
                LeaseEvent::Failed(cause)
            }
        };
        self.events.push((id, lease_id, event));
    }

    pub fn take_events(&mut self) -> Vec<(SearchId, LeaseId, LeaseEvent)> {
        std::mem::take(&mut self.events)
    }

    pub fn is_empty(&self) -> bool {
        self.searches.is_empty()
    }

    pub fn loads(&self) -> impl Iterator<Item = (&EngineId, EngineLoad)> {
        self.searches.values().map(|search| {
            let (running, waiting) = (search.held(), search.wanted.saturating_sub(search.held()));
            (&search.origin.engine, EngineLoad { running, waiting })
        })
    }

    /// Of the searches that could use another slot: those of the owner with the fewest, of those
    /// the one with the fewest, and then the one that has waited longest.
    pub fn neediest(
        &self,
        eligible: impl Fn(SearchId, &Search) -> bool,
    ) -> Option<(SearchId, &Search)> {
        let all = self.searches.iter().map(|(&id, search)| (id, search));
        all.filter(|&(id, search)| search.held() < search.wanted && eligible(id, search))
            .min_by_key(|(_, search)| {
                (self.owners.standing(&search.origin.owner), search.held(), search.since)
            })
    }

    pub fn grant(&mut self, fleet: &mut Fleet, id: SearchId, slot: SlotId, now: Instant) {
        let Some(search) = self.searches.get_mut(&id) else { return };
        if search.leases.is_empty() {
            (search.since, search.is_new) = (now, false);
        }
        let lease = LeaseId(fleet.next_id());
        fleet.set_taken(slot, true);
        self.owners.take_slot(&search.origin.owner);
        search.leases.insert(lease, Lease { slot, task: None });
        self.events.push((id, lease, LeaseEvent::Granted));
    }

    /// A lease that is due to `claimant`: the newest of whoever has most, if that leaves them no
    /// worse off than the claimant, or one that has been held for a turn by those who have more.
    /// The shorter of the two turns counts, so that nobody waits out an old search's.
    pub fn spare(
        &self,
        claimant: Claimant<'_>,
        suits: impl Fn(SlotId) -> bool,
        now: Instant,
    ) -> Option<(SearchId, LeaseId, SlotId)> {
        let held_by = |owner| self.owners.standing(owner).held;
        let can_spare = |search: &Search| {
            let (theirs, ours) = match claimant.owner {
                Some(owner) if *owner != search.origin.owner => {
                    (self.owners.standing(&search.origin.owner).held, held_by(owner))
                }
                _ => (search.held(), claimant.held),
            };
            let turn_is_over = now - search.since >= search.turn.min(claimant.patience);
            theirs >= ours + 2 || (claimant.held == 0 && theirs > ours && turn_is_over)
        };
        let offers = self.searches.iter().filter(|(_, search)| can_spare(search));
        let offers = offers.filter_map(|(&id, search)| {
            let (&lease, &Lease { slot, .. }) =
                search.leases.iter().rfind(|(_, l)| suits(l.slot))?;
            Some((
                (
                    self.owners.standing(&search.origin.owner).held,
                    search.held(),
                    now - search.since,
                ),
                (id, lease, slot),
            ))
        });
        offers.max().map(|(_, offer)| offer)
    }

    /// Takes a slot back from a search that still wants it.
    pub fn revoke(&mut self, fleet: &mut Fleet, id: SearchId, lease: LeaseId, now: Instant) {
        if let Some(search) = self.searches.get_mut(&id).filter(|search| search.held() == 1)
            && now - search.since >= search.turn
        {
            search.turn *= 2;
        }
        fleet.tally.preempted += 1;
        self.end(fleet, id, lease, now);
        self.events.push((id, lease, LeaseEvent::Lost));
    }

    fn end(&mut self, fleet: &mut Fleet, id: SearchId, lease: LeaseId, now: Instant) {
        let Some(search) = self.searches.get_mut(&id) else { return };
        let Some(Lease { slot, task }) = search.leases.remove(&lease) else { return };
        self.owners.give_back_slot(&search.origin.owner);
        if search.leases.is_empty() {
            search.since = now;
        }
        if task.and_then(|task| self.tasks.remove(&task)).is_some() {
            fleet.cancel(slot);
        }
        fleet.set_taken(slot, false);
    }
}
