//! Slots lent to position searches.
//!
//! A position search does not queue tasks. It says how many slots it could use, and runs one task after
//! another on those that it is lent, so that each keeps its hash.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use plygrid_model::{EngineId, TaskId};

use super::fleet::{Fleet, SlotId, WorkerId};
use super::owners::Owners;
use super::{LeaseEvent, Load, Origin, Outcome, Owner, Plan, WRONG_MOVES};

/// When slots are too few, searches take turns, and the first lasts this long. Younger work is
/// cheap to interrupt. A search that has to start again gets a turn twice as long as the time that
/// it lost, so that it ends at last.
pub(super) const FIRST_TURN: Duration = Duration::from_secs(1);
/// Batches are in less of a hurry, and leave a search its last slot for this long.
const LONG_TURN: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SearchId(u64);

/// A search asks an autoscaler for no more than a few slots until it has run for long. Most end
/// before a new worker could start.
const SHORT_DEMAND: usize = 16;
const LONG_SEARCH: Duration = Duration::from_secs(30);

/// One loan of one slot. It rises with time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LeaseId(pub u64);

#[derive(Debug)]
pub(super) struct Search {
    pub origin: Origin,
    pub failed_on: Vec<SlotId>,
    wanted: usize,
    /// When it got its first slot.
    started: Option<Instant>,
    /// After a turn, it lets others have as long before it claims the next.
    rests_until: Instant,
    leases: BTreeMap<LeaseId, Lease>,
    turn: Duration,
    /// Since when it has had a slot, or none.
    since: Instant,
}

#[derive(Clone, Copy, Debug)]
struct Lease {
    slot: SlotId,
    task: Option<TaskId>,
    granted: Instant,
}

/// How far a search has come, which decides what it may take from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// It has just come, and has had no slot yet.
    New,
    /// It has had no slot yet, and has waited a turn.
    Overdue,
    /// It is in its first turn, and may be a small one.
    Starting,
    Running,
    /// It has lost its last slot, and has just had a turn.
    Resting,
    /// It has lost its last slot.
    Displaced,
}

impl Search {
    pub fn held(&self) -> usize {
        self.leases.len()
    }

    pub fn stage(&self, now: Instant) -> Stage {
        match self.started {
            None if now - self.since < FIRST_TURN => Stage::New,
            None => Stage::Overdue,
            Some(_) if self.leases.is_empty() && now < self.rests_until => Stage::Resting,
            Some(_) if self.leases.is_empty() => Stage::Displaced,
            Some(started) if now - started < FIRST_TURN => Stage::Starting,
            Some(_) => Stage::Running,
        }
    }
}

/// Whoever wants a slot that a search holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Claimant<'a> {
    /// `None` for the batches' reserve.
    pub owner: Option<&'a Owner>,
    pub held: usize,
}

/// Why a slot is taken from a search. It always goes to somebody who has fewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    /// The holder is left no worse off, and has hardly used the slot.
    Cheap,
    /// The holder is left no worse off.
    FairShare,
    /// The holder has had its first turn.
    FirstTurnOver,
    /// The holder has had its whole turn.
    TurnOver,
    /// The same, and for long enough that a search with the default limit has ended.
    LongTurnOver,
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
        let id = SearchId(fleet.next_id());
        let search = Search {
            origin,
            failed_on: Vec::new(),
            wanted: 0,
            started: None,
            rests_until: now,
            leases: BTreeMap::new(),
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
        let mut on_retiring = Vec::new();
        for (lease_id, work) in plan.run {
            match search.leases.get_mut(&lease_id).filter(|lease| lease.task.is_none()) {
                Some(lease) if fleet.is_retiring(lease.slot.worker) => on_retiring.push(lease_id),
                Some(lease) => {
                    let task = fleet.assign(lease.slot, search.origin.clone(), Arc::new(work));
                    lease.task = Some(task);
                    self.tasks.insert(task, (id, lease_id));
                }
                None => {}
            }
        }
        for lease in on_retiring {
            self.end(fleet, id, lease, now);
            self.events.push((id, lease, LeaseEvent::Lost));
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

    /// The searches that are past their first turn, each with a spare slot that it holds.
    pub fn on_spares(&self, fleet: &Fleet, now: Instant) -> Vec<(SearchId, SlotId)> {
        let running =
            self.searches.iter().filter(|(_, search)| search.stage(now) == Stage::Running);
        let slots =
            running.flat_map(|(&id, s)| s.leases.values().map(move |lease| (id, lease.slot)));
        slots.filter(|&(_, slot)| fleet.is_spare(slot)).collect()
    }

    pub fn get(&self, id: SearchId) -> Option<&Search> {
        self.searches.get(&id)
    }

    /// The lease on which `worker` is running `task`, if there is one.
    pub fn running(&self, worker: WorkerId, task: TaskId) -> Option<(SearchId, LeaseId)> {
        let theirs = |(id, lease): &&_| self.searches[id].leases[lease].slot.worker == worker;
        self.tasks.get(&task).filter(theirs).copied()
    }

    pub fn tell(&mut self, (id, lease): (SearchId, LeaseId), event: LeaseEvent) {
        self.events.push((id, lease, event));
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
            Err(failure) => {
                let cause = failure.cause().to_owned();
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

    pub fn loads(&self, now: Instant) -> impl Iterator<Item = (&EngineId, Load)> {
        self.searches.values().map(move |search| {
            // One that has never had a slot here may be running on those of other coordinators.
            let is_long = now - search.started.unwrap_or(search.since) >= LONG_SEARCH;
            let wanted = if is_long { search.wanted } else { search.wanted.min(SHORT_DEMAND) };
            let (running, waiting) = (search.held(), wanted.saturating_sub(search.held()));
            (&search.origin.engine, Load { running, waiting })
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
            search.since = now;
            search.started.get_or_insert(now);
        }
        let lease = LeaseId(fleet.next_id());
        fleet.set_taken(slot, true);
        self.owners.take_slot(&search.origin.owner);
        search.leases.insert(lease, Lease { slot, task: None, granted: now });
        self.events.push((id, lease, LeaseEvent::Granted));
    }

    /// A lease that is due to `claimant`: the newest of whoever has most, and among equals of the
    /// search that has least to lose.
    pub fn due(
        &self,
        claimant: Claimant<'_>,
        reason: Reason,
        suits: impl Fn(SlotId) -> bool,
        now: Instant,
    ) -> Option<(SearchId, LeaseId, SlotId)> {
        let held_by = |owner| self.owners.standing(owner).held;
        let offer = |(&id, search): (&SearchId, &Search)| {
            let owned = self.owners.standing(&search.origin.owner).held;
            let (theirs, ours) = match claimant.owner {
                Some(owner) if *owner != search.origin.owner => (owned, held_by(owner)),
                _ => (search.held(), claimant.held),
            };
            let (&lease, &Lease { slot, granted, .. }) =
                search.leases.iter().rfind(|(_, lease)| theirs > ours && suits(lease.slot))?;
            let is_due = match reason {
                Reason::Cheap => theirs >= ours + 2 && now - granted < FIRST_TURN,
                Reason::FairShare => theirs >= ours + 2,
                Reason::FirstTurnOver => search.stage(now) == Stage::Running,
                Reason::TurnOver => now - search.since >= search.turn,
                Reason::LongTurnOver => now - search.since >= search.turn.max(LONG_TURN),
            };
            is_due.then_some(((owned, search.held(), search.since), (id, lease, slot)))
        };
        self.searches.iter().filter_map(offer).max().map(|(_, offer)| offer)
    }

    /// Takes a slot back from a search that still wants it.
    pub fn revoke(&mut self, fleet: &mut Fleet, id: SearchId, lease: LeaseId, now: Instant) {
        if let Some(search) = self.searches.get_mut(&id).filter(|search| search.held() == 1) {
            if !fleet.is_spare(search.leases[&lease].slot) {
                search.rests_until = now + search.turn;
            }
            search.turn = search.turn.max(2 * (now - search.since));
        }
        fleet.counts.preempted += 1;
        self.end(fleet, id, lease, now);
        self.events.push((id, lease, LeaseEvent::Lost));
    }

    fn end(&mut self, fleet: &mut Fleet, id: SearchId, lease: LeaseId, now: Instant) {
        let Some(search) = self.searches.get_mut(&id) else { return };
        let Some(Lease { slot, task, .. }) = search.leases.remove(&lease) else { return };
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
