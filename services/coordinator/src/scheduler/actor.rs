//! The one task that owns the scheduler's state, feeds it events and carries out its decisions.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use plygrid_model::{TaskId, Work};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;

use super::batches::{BatchId, TicketId};
use super::fleet::WorkerId;
use super::leases::SearchId;
use super::state::State;
use super::{
    Census, LeaseEvent, LeaseId, Offer, Order, Origin, Outcome, Pace, PeerSlots, Plan, TaskMeter,
    TaskUpdate, WorkerSpec,
};

const TICK: Duration = Duration::from_millis(100);

/// Tells the actor, by being dropped, that its holder is gone. Unlike a command, that cannot be
/// forgotten and needs no room in the inbox.
pub(super) type DropSignal = oneshot::Sender<Infallible>;

type Reply<Id> = oneshot::Sender<(Id, DropSignal)>;
type Listener = mpsc::Sender<(LeaseId, LeaseEvent)>;

#[derive(Debug)]
pub(super) enum Command {
    Join { spec: WorkerSpec, outbox: mpsc::Sender<Order>, reply: Reply<WorkerId> },
    Progress { worker: WorkerId, task: TaskId, update: TaskUpdate },
    Report { worker: WorkerId, task: TaskId, outcome: Outcome },
    OpenBatch { origin: Origin, pace: Pace, reply: Reply<BatchId> },
    Submit { batch: BatchId, work: Arc<Work>, meter: TaskMeter, reply: oneshot::Sender<Outcome> },
    OpenSearch { origin: Origin, listener: Listener, reply: Reply<SearchId> },
    Follow { search: SearchId, plan: Plan },
    Census(oneshot::Sender<Census>),
    Spread(PeerSlots),
    RetireAll(Duration),
}

/// The holder of a handle on the scheduler.
enum Peer {
    Worker(WorkerId),
    Batch(BatchId),
    Search(SearchId),
}

#[derive(Default)]
struct Actor {
    state: State,
    outboxes: HashMap<WorkerId, mpsc::Sender<Order>>,
    replies: HashMap<TicketId, oneshot::Sender<Outcome>>,
    listeners: HashMap<SearchId, Listener>,
    departures: JoinSet<Peer>,
    offers: watch::Sender<Vec<Offer>>,
    slots: Arc<AtomicUsize>,
}

pub(super) async fn run(
    mut inbox: mpsc::Receiver<Command>,
    offers: watch::Sender<Vec<Offer>>,
    slots: Arc<AtomicUsize>,
) {
    let mut actor = Actor { offers, slots, ..Actor::default() };
    let mut ticks = tokio::time::interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            command = inbox.recv() => match command {
                Some(command) => actor.handle(command, Instant::now()),
                None => return,
            },
            Some(Ok(peer)) = actor.departures.join_next() => actor.forget(peer, Instant::now()),
            _ = ticks.tick() => actor.tick(Instant::now()),
        }
        actor.dispatch(Instant::now());
    }
}

impl Actor {
    // A reply that cannot be sent means that its caller is gone, which its drop signal reports.
    fn handle(&mut self, command: Command, now: Instant) {
        let State { fleet, batches, leases, .. } = &mut self.state;
        match command {
            Command::Join { spec, outbox, reply } => {
                let id = fleet.join(spec);
                self.outboxes.insert(id, outbox);
                self.publish_offers();
                let _ = reply.send((id, self.drop_signal(Peer::Worker(id))));
            }
            Command::Progress { worker, task, update } => {
                match (leases.running(worker, task), update) {
                    (Some(lease), TaskUpdate::Found(found)) => {
                        leases.tell(lease, LeaseEvent::Progress(found))
                    }
                    (Some(lease), TaskUpdate::Suspended) => {
                        leases.tell(lease, LeaseEvent::Suspended)
                    }
                    (_, TaskUpdate::Searched(count)) => batches.count(task, count),
                    (None, _) => {}
                }
            }
            Command::Report { worker, task, outcome } => {
                if let Some((ticket, outcome)) = self.state.report(worker, task, outcome, now)
                    && let Some(reply) = self.replies.remove(&ticket)
                {
                    let _ = reply.send(outcome);
                }
            }
            Command::OpenBatch { origin, pace, reply } => {
                let id = batches.open(fleet, origin, pace);
                let _ = reply.send((id, self.drop_signal(Peer::Batch(id))));
            }
            Command::Submit { batch, work, meter, reply } => {
                if let Some(ticket) = batches.submit(fleet, batch, work, meter) {
                    self.replies.insert(ticket, reply);
                }
            }
            Command::OpenSearch { origin, listener, reply } => {
                let id = leases.open(fleet, origin, now);
                self.listeners.insert(id, listener);
                let _ = reply.send((id, self.drop_signal(Peer::Search(id))));
            }
            Command::Follow { search, plan } => leases.follow(fleet, search, plan, now),
            Command::Census(reply) => _ = reply.send(self.state.census(now)),
            Command::Spread(peers) => {
                if self.state.spread(&peers, now) {
                    self.publish_offers();
                }
            }
            Command::RetireAll(time) => {
                fleet.retire_all(now + time);
                self.publish_offers();
            }
        }
    }

    fn tick(&mut self, now: Instant) {
        for (ticket, _) in self.replies.extract_if(|_, reply| reply.is_closed()) {
            self.state.batches.retire(&mut self.state.fleet, ticket);
        }
        if self.state.tick(now) {
            self.publish_offers();
        }
    }

    fn publish_offers(&self) {
        self.slots.store(self.state.fleet.connected_slots(), Ordering::Relaxed);
        self.offers.send_replace(self.state.fleet.offers());
    }

    fn drop_signal(&mut self, peer: Peer) -> DropSignal {
        let (signal, dropped) = oneshot::channel();
        self.departures.spawn(async move {
            let Err(_) = dropped.await;
            peer
        });
        signal
    }

    fn forget(&mut self, peer: Peer, now: Instant) {
        let State { fleet, batches, leases, .. } = &mut self.state;
        match peer {
            Peer::Worker(worker) => {
                self.outboxes.remove(&worker);
                self.state.leave(worker, now);
                self.publish_offers();
            }
            Peer::Batch(batch) => {
                for ticket in batches.close(fleet, batch) {
                    self.replies.remove(&ticket);
                }
            }
            Peer::Search(search) => {
                self.listeners.remove(&search);
                leases.close(fleet, search, now);
            }
        }
    }

    /// The actor waits for nobody: whoever does not take what is sent is dropped.
    fn dispatch(&mut self, now: Instant) {
        loop {
            self.state.allot(now);
            let mut stalled = Vec::new();
            for (worker, order) in self.state.fleet.take_orders() {
                if self.outboxes.get(&worker).is_some_and(|to| to.try_send(order).is_err()) {
                    stalled.push(Peer::Worker(worker));
                }
            }
            for (search, lease, event) in self.state.leases.take_events() {
                let Some(to) = self.listeners.get(&search) else { continue };
                // Later progress replaces earlier, so it must not crowd out what cannot be missed.
                let crowded = to.capacity() < to.max_capacity() / 2;
                let dispensable = crowded && matches!(event, LeaseEvent::Progress(_));
                if !dispensable && to.try_send((lease, event)).is_err() {
                    stalled.push(Peer::Search(search));
                }
            }
            if stalled.is_empty() {
                return;
            }
            stalled.into_iter().for_each(|peer| self.forget(peer, now));
        }
    }
}
