//! Which work runs on which slot: the scheduler's decisions, with no I/O and no clock.
//!
//! A request submits *tickets*. Each attempt at a ticket is a *task*, and there may be several:
//! after a lost worker, after an engine's failure, or side by side when one is overdue.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use plygrid_model::{EngineId, TaskId, Work};

use super::fleet::{Fleet, SlotId, WorkerId};
use super::{Offer, Order, Outcome, WorkerSpec};

const MAX_FAILURES: usize = 3;
/// A task is overdue after this many times what its request's tasks usually take, plus the margin.
const OVERDUE_FACTOR: u32 = 3;
const OVERDUE_MARGIN: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RequestId(u64);

/// Rises in the order of submission, which is the order in which a request's tickets are served.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TicketId(u64);

#[derive(Debug)]
struct Request {
    engine: EngineId,
    waiting: BTreeSet<TicketId>,
    running: BTreeSet<TaskId>,
    /// The last task that it was given. Among equals, the request served longest ago goes next.
    last_served: Option<TaskId>,
    /// A moving average of how long its tasks take.
    usual_time: Option<Duration>,
}

#[derive(Debug)]
struct Ticket {
    request: RequestId,
    work: Arc<Work>,
    tasks: Vec<TaskId>,
    failed_on: Vec<SlotId>,
}

#[derive(Clone, Copy, Debug)]
struct Task {
    ticket: TicketId,
    slot: SlotId,
    started: Instant,
}

#[derive(Debug, Default)]
pub(super) struct State {
    fleet: Fleet,
    requests: BTreeMap<RequestId, Request>,
    tickets: HashMap<TicketId, Ticket>,
    tasks: HashMap<TaskId, Task>,
    orders: Vec<(WorkerId, Order)>,
    last_id: u64,
}

impl State {
    pub fn join(&mut self, spec: WorkerSpec) -> WorkerId {
        self.fleet.join(spec)
    }

    /// Losing a worker is no failure of its tasks: they wait for another, however often it happens.
    pub fn leave(&mut self, worker: WorkerId) {
        for task in self.fleet.leave(worker) {
            if let Some(task) = self.end(task) {
                self.requeue(task.ticket);
            }
        }
    }

    pub fn offers(&self) -> Vec<Offer> {
        self.fleet.offers()
    }

    pub fn open(&mut self, engine: EngineId) -> RequestId {
        let id = RequestId(self.next_id());
        let (waiting, running) = Default::default();
        let request = Request { engine, waiting, running, last_served: None, usual_time: None };
        self.requests.insert(id, request);
        id
    }

    /// Cancels a request and returns its unfinished tickets.
    pub fn close(&mut self, id: RequestId) -> BTreeSet<TicketId> {
        let Some(request) = self.requests.remove(&id) else { return BTreeSet::new() };
        let mut tickets = request.waiting;
        tickets.extend(request.running.iter().map(|task| self.tasks[task].ticket));
        tickets.iter().for_each(|&ticket| self.retire(ticket));
        tickets
    }

    /// Queues work, unless its request has been closed.
    pub fn submit(&mut self, request: RequestId, work: Work) -> Option<TicketId> {
        let id = TicketId(self.next_id());
        self.requests.get_mut(&request)?.waiting.insert(id);
        let work = Arc::new(work);
        self.tickets.insert(id, Ticket { request, work, tasks: Vec::new(), failed_on: Vec::new() });
        Some(id)
    }

    /// Takes a worker's word on a task. Returns the ticket and its outcome if that settles it.
    pub fn report(
        &mut self,
        worker: WorkerId,
        task: TaskId,
        outcome: Outcome,
        now: Instant,
    ) -> Option<(TicketId, Outcome)> {
        self.tasks.get(&task).filter(|task| task.slot.worker == worker)?;
        let task = self.end(task)?;
        let ticket = self.tickets.get_mut(&task.ticket)?;
        let request = self.requests.get_mut(&ticket.request)?;
        match &outcome {
            Ok(_) => {
                let took = now - task.started;
                let usual = request.usual_time.unwrap_or(took);
                request.usual_time = Some((usual * 7 + took) / 8);
                self.fleet.note_success(worker);
            }
            Err(cause) => {
                tracing::warn!("a task failed on worker {}: {cause}", self.fleet.name(worker));
                self.fleet.note_failure(worker, &request.engine, now);
                ticket.failed_on.push(task.slot);
                if ticket.failed_on.len() < MAX_FAILURES {
                    self.requeue(task.ticket);
                    return None;
                }
            }
        }
        self.retire(task.ticket);
        let gave_up = |cause| format!("the engine failed {MAX_FAILURES} times: {cause}");
        Some((task.ticket, outcome.map_err(gave_up)))
    }

    /// Makes the decisions that depend on time alone, and says whether the offers may have changed.
    pub fn tick(&mut self, now: Instant) -> bool {
        let readmitted = self.fleet.readmit(now);
        self.fill_free_slots(now);
        // A slot that is still free has nothing better to do than race a straggler.
        for task in self.overdue(now) {
            let ticket = &self.tickets[&task.ticket];
            let avoid = [ticket.failed_on.as_slice(), &[task.slot]].concat();
            let engine = &self.requests[&ticket.request].engine;
            if let Some(slot) = self.fleet.free_slot(engine, &avoid) {
                self.start(task.ticket, slot, now);
            }
        }
        readmitted
    }

    /// Gives waiting work to free slots, and returns all that workers have to be told.
    pub fn dispatch(&mut self, now: Instant) -> Vec<(WorkerId, Order)> {
        self.fill_free_slots(now);
        std::mem::take(&mut self.orders)
    }

    fn fill_free_slots(&mut self, now: Instant) {
        while let Some((ticket, slot)) = self.next_placement() {
            self.start(ticket, slot, now);
        }
    }

    /// The oldest ticket that can run now, of the request that holds the fewest slots.
    fn next_placement(&self) -> Option<(TicketId, SlotId)> {
        let placement = |request: &Request| {
            request.waiting.iter().find_map(|&id| {
                Some((id, self.fleet.free_slot(&request.engine, &self.tickets[&id].failed_on)?))
            })
        };
        self.requests
            .values()
            .filter(|r| !r.waiting.is_empty() && self.fleet.has_free_slot(&r.engine))
            .filter_map(|r| Some(((r.running.len(), r.last_served), placement(r)?)))
            .min()
            .map(|(_, placement)| placement)
    }

    fn overdue(&self, now: Instant) -> Vec<Task> {
        let mut overdue = Vec::new();
        for request in self.requests.values().filter(|r| self.fleet.has_free_slot(&r.engine)) {
            let Some(usual) = request.usual_time else { continue };
            let tasks = request.running.iter().map(|task| self.tasks[task]);
            overdue.extend(tasks.filter(|task| {
                now - task.started > usual * OVERDUE_FACTOR + OVERDUE_MARGIN
                    && self.tickets[&task.ticket].tasks.len() == 1
            }));
        }
        overdue
    }

    fn start(&mut self, id: TicketId, slot: SlotId, now: Instant) {
        let task = TaskId(self.next_id());
        let ticket = self.tickets.get_mut(&id).expect("only live tickets are started");
        let request = self.requests.get_mut(&ticket.request).expect("tickets end with requests");
        request.waiting.remove(&id);
        request.running.insert(task);
        request.last_served = Some(task);
        ticket.tasks.push(task);
        self.tasks.insert(task, Task { ticket: id, slot, started: now });
        self.fleet.set_task(slot, Some(task));
        let (engine, work) = (request.engine.clone(), Arc::clone(&ticket.work));
        self.orders.push((slot.worker, Order::Assign { task, slot: slot.index, engine, work }));
    }

    /// Forgets a task and frees its slot.
    fn end(&mut self, id: TaskId) -> Option<Task> {
        let task = self.tasks.remove(&id)?;
        self.fleet.set_task(task.slot, None);
        let ticket = self.tickets.get_mut(&task.ticket)?;
        ticket.tasks.retain(|&other| other != id);
        if let Some(request) = self.requests.get_mut(&ticket.request) {
            request.running.remove(&id);
        }
        Some(task)
    }

    /// Lets a ticket wait again, unless another attempt at it is still running.
    fn requeue(&mut self, id: TicketId) {
        if let Some(ticket) = self.tickets.get(&id).filter(|ticket| ticket.tasks.is_empty())
            && let Some(request) = self.requests.get_mut(&ticket.request)
        {
            request.waiting.insert(id);
        }
    }

    /// Forgets a ticket and stops the attempts at it.
    pub fn retire(&mut self, id: TicketId) {
        let tasks = self.tickets.get(&id).map(|ticket| ticket.tasks.clone()).unwrap_or_default();
        for task in tasks {
            if let Some(Task { slot, .. }) = self.end(task) {
                self.orders.push((slot.worker, Order::Cancel { slot: slot.index }));
            }
        }
        if let Some(ticket) = self.tickets.remove(&id)
            && let Some(request) = self.requests.get_mut(&ticket.request)
        {
            request.waiting.remove(&id);
        }
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }
}
