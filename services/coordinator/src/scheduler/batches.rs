//! Batch work: a queue for each request, retries, and races against stragglers.
//!
//! A request submits *tickets*. Each attempt at a ticket is a *task*, and there may be several:
//! after a lost slot, after an engine's failure, or side by side when one is overdue.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use plygrid_model::{EngineId, TaskId, Work};

use super::fleet::{Fleet, SlotId, WorkerId};
use super::lateness::Lateness;
use super::leases::FIRST_TURN;
use super::owners::Owners;
use super::ticket::{Loss, Ticket};
use super::{Load, Origin, Outcome, Pace, TaskMeter};

/// At a late ticket of work in rounds, at once and beside those on slots that are known to lag.
const MOST_ATTEMPTS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct BatchId(u64);

/// Rises in the order of submission, which is the order in which a request's tickets are served.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TicketId(u64);

#[derive(Debug)]
struct Batch {
    origin: Origin,
    pace: Pace,
    waiting: BTreeSet<TicketId>,
    running: BTreeSet<TaskId>,
    /// The last task that it was given. Among equals, the request served longest ago goes next.
    last_served: Option<TaskId>,
    lateness: Lateness,
}

#[derive(Clone, Copy, Debug)]
struct Task {
    ticket: TicketId,
    slot: SlotId,
    started: Instant,
}

impl Task {
    fn loss(&self, now: Instant) -> Loss {
        if now - self.started < FIRST_TURN { Loss::Slight } else { Loss::Any }
    }
}

#[derive(Debug, Default)]
pub(super) struct Batches {
    batches: BTreeMap<BatchId, Batch>,
    tickets: HashMap<TicketId, Ticket>,
    tasks: HashMap<TaskId, Task>,
    owners: Owners,
}

impl Batches {
    pub fn open(&mut self, fleet: &mut Fleet, origin: Origin, pace: Pace) -> BatchId {
        let id = BatchId(fleet.next_id());
        let (waiting, running, lateness) = Default::default();
        self.batches
            .insert(id, Batch { origin, pace, waiting, running, last_served: None, lateness });
        id
    }

    /// Cancels a batch and returns its unfinished tickets.
    pub fn close(&mut self, fleet: &mut Fleet, id: BatchId) -> BTreeSet<TicketId> {
        let Some(batch) = self.batches.get(&id) else { return BTreeSet::new() };
        let mut tickets = batch.waiting.clone();
        tickets.extend(batch.running.iter().map(|task| self.tasks[task].ticket));
        tickets.iter().for_each(|&ticket| self.retire(fleet, ticket));
        self.batches.remove(&id);
        tickets
    }

    /// Queues work, unless its batch has been closed.
    pub fn submit(
        &mut self,
        fleet: &mut Fleet,
        batch: BatchId,
        work: Arc<Work>,
        meter: TaskMeter,
    ) -> Option<TicketId> {
        let id = TicketId(fleet.next_id());
        self.batches.get_mut(&batch)?.waiting.insert(id);
        self.tickets.insert(id, Ticket::new(batch, work, meter));
        Some(id)
    }

    /// Losing a worker is no failure of its tasks: they wait for another, however often it happens.
    pub fn lose(&mut self, fleet: &mut Fleet, worker: WorkerId) {
        let lost = self.tasks.iter().filter(|(_, task)| task.slot.worker == worker);
        for id in lost.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.interrupt(fleet, id);
        }
    }

    /// Takes a worker's word on a task. Returns the ticket and its outcome if that settles it.
    pub fn report(
        &mut self,
        fleet: &mut Fleet,
        (worker, id): (WorkerId, TaskId),
        outcome: Outcome,
        now: Instant,
    ) -> Option<(TicketId, Outcome)> {
        self.tasks.get(&id).filter(|task| task.slot.worker == worker)?;
        let task = self.end(fleet, id)?;
        let ticket = self.tickets.get_mut(&task.ticket)?;
        let batch = self.batches.get_mut(&ticket.batch)?;
        let outcome = match outcome {
            Ok(found) => {
                let earlier = ticket.tasks.iter().filter(|&&other| other < id);
                let overtaken = earlier.map(|other| self.tasks[other].slot);
                batch.lateness.note(task.slot, now - task.started, overtaken);
                if ticket.tasks.iter().any(|&other| other < id) {
                    batch.lateness.retain(|slot| fleet.has(slot.worker));
                }
                fleet.note_success(worker);
                ticket.meter.reach(u64::MAX);
                Ok(found)
            }
            Err(failure) => {
                fleet.note_failure(worker, &batch.origin.engine, failure.cause(), now);
                let Some(last) = ticket.fail(failure, task.slot, now) else {
                    self.requeue(task.ticket);
                    return None;
                };
                Err(last)
            }
        };
        self.retire(fleet, task.ticket);
        Some((task.ticket, outcome))
    }

    /// Takes a worker's word that so many of a task's searches have ended.
    pub fn count(&mut self, task: TaskId, searches: u64) {
        if let Some(ticket) =
            self.tasks.get(&task).and_then(|task| self.tickets.get_mut(&task.ticket))
        {
            ticket.meter.reach(searches);
        }
    }

    /// How long a task has been running, if it is one of a batch.
    pub fn age(&self, task: TaskId, now: Instant) -> Option<Duration> {
        Some(now - self.tasks.get(&task)?.started)
    }

    pub fn load(&self) -> Load {
        let waiting = self.batches.values().map(|batch| batch.waiting.len()).sum();
        Load { running: self.tasks.len(), waiting }
    }

    pub fn loads(&self) -> impl Iterator<Item = (&EngineId, Load)> {
        self.batches.values().map(|Batch { origin, running, waiting, .. }| {
            (&origin.engine, Load { running: running.len(), waiting: waiting.len() })
        })
    }

    pub fn engines(&self) -> BTreeSet<&EngineId> {
        self.batches.values().map(|batch| &batch.origin.engine).collect()
    }

    /// Starts the oldest ticket that has a free slot, for the owner that holds the fewest and
    /// its batch that does. Says whether there was one.
    pub fn start_next(&mut self, fleet: &mut Fleet, now: Instant) -> bool {
        let placement = |batch: &Batch| {
            let slot = |id| fleet.free_slot(&batch.origin.engine, &self.tickets[id].failed_on);
            batch.waiting.iter().find_map(|id| Some((*id, slot(id)?)))
        };
        let rank = |batch: &Batch| {
            (self.owners.standing(&batch.origin.owner), batch.running.len(), batch.last_served)
        };
        let next = (self.batches.values())
            .filter(|batch| !batch.waiting.is_empty() && fleet.has_free_slot(&batch.origin.engine))
            .filter_map(|batch| Some((rank(batch), placement(batch)?)))
            .min();
        next.map(|(_, (ticket, slot))| self.start(fleet, ticket, slot, now)).is_some()
    }

    /// For each batch that has tickets waiting, its engine and the slots that one of them avoids.
    pub fn waiting(&self) -> impl Iterator<Item = (&EngineId, &[SlotId])> {
        let newest = self.batches.values().filter_map(|batch| Some((batch, batch.waiting.last()?)));
        newest.map(|(batch, id)| (&batch.origin.engine, self.tickets[id].failed_on.as_slice()))
    }

    /// Of the tasks on suitable slots that may be made to suffer `loss`, the one that has done least.
    pub fn youngest(
        &self,
        loss: Loss,
        suits: impl Fn(SlotId) -> bool,
        now: Instant,
    ) -> Option<(TaskId, SlotId)> {
        let may_stop = |task: &Task| {
            suits(task.slot)
                && task.loss(now) <= loss
                && self.tickets[&task.ticket].lost < Some(loss)
        };
        let youngest_of = |batch: &Batch| {
            let mut tasks = batch.running.iter().rev().map(|id| (*id, self.tasks[id]));
            tasks.find(|(_, task)| may_stop(task)).map(|(id, task)| (id, task.slot))
        };
        self.batches.values().filter_map(youngest_of).max()
    }

    /// Stops a task for a search that may cause `loss`.
    pub fn preempt(&mut self, fleet: &mut Fleet, id: TaskId, loss: Loss) {
        if let Some(ticket) =
            self.tasks.get(&id).and_then(|task| self.tickets.get_mut(&task.ticket))
        {
            ticket.lost = Some(loss);
        }
        fleet.counts.preempted += 1;
        self.interrupt(fleet, id);
    }

    /// Stops a task and frees its slot. Its run starts again later, and nothing is lost but time.
    fn interrupt(&mut self, fleet: &mut Fleet, id: TaskId) {
        if let Some(task) = self.end(fleet, id) {
            fleet.cancel(task.slot);
            self.requeue(task.ticket);
        }
    }

    /// Queues the late tickets of work in rounds once more, before that work runs out behind them.
    /// As the oldest, they get the next slots.
    pub fn hurry_rounds(&mut self, now: Instant) {
        for batch in self.batches.values_mut().filter(|batch| batch.pace == Pace::Rounds) {
            let is_late = |id: &TaskId| {
                let Task { slot, started, .. } = self.tasks[id];
                batch.lateness.is_late(slot, now - started)
            };
            let late = Vec::from_iter(batch.running.iter().copied().filter(is_late));
            let (waiting, running) = (batch.waiting.len(), batch.running.len());
            // Where many are late, it is the searches that have grown longer.
            if waiting >= 2 * running || (waiting > 0 && 4 * late.len() > running) {
                continue;
            }
            batch.waiting.extend(late.iter().map(|id| self.tasks[id].ticket).filter(|ticket| {
                let attempts = &self.tickets[ticket].tasks;
                let hopeful =
                    attempts.iter().filter(|id| !batch.lateness.lags(self.tasks[id].slot));
                hopeful.count() < MOST_ATTEMPTS && attempts.iter().all(is_late)
            }));
        }
    }

    /// Runs overdue tasks a second time, on slots that have nothing better to do.
    pub fn race_stragglers(&mut self, fleet: &mut Fleet, now: Instant) {
        let mut overdue = Vec::new();
        for batch in self.batches.values().filter(|batch| fleet.has_free_slot(&batch.origin.engine))
        {
            let tasks = batch.running.iter().map(|task| self.tasks[task]);
            overdue.extend(tasks.filter(|task| {
                batch.lateness.is_overdue(now - task.started)
                    && self.tickets[&task.ticket].tasks.len() == 1
            }));
        }
        for task in overdue {
            let ticket = &self.tickets[&task.ticket];
            let avoid = [ticket.failed_on.as_slice(), &[task.slot]].concat();
            if let Some(slot) = fleet.free_slot(&self.batches[&ticket.batch].origin.engine, &avoid)
            {
                self.start(fleet, task.ticket, slot, now);
            }
        }
    }

    fn start(&mut self, fleet: &mut Fleet, id: TicketId, slot: SlotId, now: Instant) {
        let ticket = self.tickets.get_mut(&id).expect("only live tickets are started");
        let batch = self.batches.get_mut(&ticket.batch).expect("tickets end with their batch");
        let task = fleet.assign(slot, batch.origin.clone(), Arc::clone(&ticket.work));
        batch.waiting.remove(&id);
        batch.running.insert(task);
        self.owners.take_slot(&batch.origin.owner);
        batch.last_served = Some(task);
        fleet.counts.overdue += u64::from(!ticket.tasks.is_empty());
        ticket.tasks.push(task);
        self.tasks.insert(task, Task { ticket: id, slot, started: now });
    }

    /// Forgets a task and frees its slot.
    fn end(&mut self, fleet: &mut Fleet, id: TaskId) -> Option<Task> {
        let task = self.tasks.remove(&id)?;
        fleet.set_taken(task.slot, false);
        let ticket = self.tickets.get_mut(&task.ticket)?;
        ticket.tasks.retain(|&other| other != id);
        if let Some(batch) = self.batches.get_mut(&ticket.batch) {
            batch.running.remove(&id);
            self.owners.give_back_slot(&batch.origin.owner);
        }
        Some(task)
    }

    /// Lets a ticket wait again, unless another attempt at it is still running.
    fn requeue(&mut self, id: TicketId) {
        if let Some(ticket) = self.tickets.get(&id).filter(|ticket| ticket.tasks.is_empty())
            && let Some(batch) = self.batches.get_mut(&ticket.batch)
        {
            batch.waiting.insert(id);
        }
    }

    /// Forgets a ticket and stops the attempts at it.
    pub fn retire(&mut self, fleet: &mut Fleet, id: TicketId) {
        let tasks = self.tickets.get(&id).map(|ticket| ticket.tasks.clone()).unwrap_or_default();
        for task in tasks {
            if let Some(task) = self.end(fleet, task) {
                fleet.cancel(task.slot);
            }
        }
        if let Some(ticket) = self.tickets.remove(&id)
            && let Some(batch) = self.batches.get_mut(&ticket.batch)
        {
            batch.waiting.remove(&id);
        }
    }
}
