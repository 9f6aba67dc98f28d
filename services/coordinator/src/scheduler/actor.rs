//! The one task that owns the scheduler's state, feeds it events and carries out its decisions.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::{Duration, Instant};

use plygrid_model::{EngineId, TaskId, Work};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;

use super::fleet::WorkerId;
use super::state::{RequestId, State, TicketId};
use super::{Offer, Order, Outcome, WorkerSpec};

const TICK: Duration = Duration::from_millis(100);

/// Tells the actor, by being dropped, that its holder is gone. Unlike a command, that cannot be
/// forgotten and needs no room in the inbox.
pub(super) type Tether = oneshot::Sender<Infallible>;

#[derive(Debug)]
pub(super) enum Command {
    Join {
        spec: WorkerSpec,
        outbox: mpsc::Sender<Order>,
        reply: oneshot::Sender<(WorkerId, Tether)>,
    },
    Report {
        worker: WorkerId,
        task: TaskId,
        outcome: Outcome,
    },
    Open {
        engine: EngineId,
        reply: oneshot::Sender<(RequestId, Tether)>,
    },
    Submit {
        request: RequestId,
        work: Work,
        reply: oneshot::Sender<Outcome>,
    },
}

enum Gone {
    Worker(WorkerId),
    Request(RequestId),
}

struct Actor {
    state: State,
    outboxes: HashMap<WorkerId, mpsc::Sender<Order>>,
    replies: HashMap<TicketId, oneshot::Sender<Outcome>>,
    tethers: JoinSet<Gone>,
    offers: watch::Sender<Vec<Offer>>,
}

pub(super) async fn run(mut inbox: mpsc::Receiver<Command>, offers: watch::Sender<Vec<Offer>>) {
    let mut actor = Actor {
        state: State::default(),
        outboxes: HashMap::new(),
        replies: HashMap::new(),
        tethers: JoinSet::new(),
        offers,
    };
    let mut ticks = tokio::time::interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            command = inbox.recv() => match command {
                Some(command) => actor.obey(command),
                None => return,
            },
            Some(Ok(gone)) = actor.tethers.join_next() => actor.forget(gone),
            _ = ticks.tick() => actor.tick(),
        }
        actor.dispatch();
    }
}

impl Actor {
    // A reply that cannot be sent means that its caller is gone, which its tether reports.
    fn obey(&mut self, command: Command) {
        match command {
            Command::Join { spec, outbox, reply } => {
                let id = self.state.join(spec);
                self.outboxes.insert(id, outbox);
                self.offers.send_replace(self.state.offers());
                let _ = reply.send((id, self.tether(Gone::Worker(id))));
            }
            Command::Report { worker, task, outcome } => {
                if let Some((ticket, outcome)) =
                    self.state.report(worker, task, outcome, Instant::now())
                    && let Some(reply) = self.replies.remove(&ticket)
                {
                    let _ = reply.send(outcome);
                }
            }
            Command::Open { engine, reply } => {
                let id = self.state.open(engine);
                let _ = reply.send((id, self.tether(Gone::Request(id))));
            }
            Command::Submit { request, work, reply } => {
                if let Some(ticket) = self.state.submit(request, work) {
                    self.replies.insert(ticket, reply);
                }
            }
        }
    }

    fn tick(&mut self) {
        for (ticket, _) in self.replies.extract_if(|_, reply| reply.is_closed()) {
            self.state.retire(ticket);
        }
        if self.state.tick(Instant::now()) {
            self.offers.send_replace(self.state.offers());
        }
    }

    fn tether(&mut self, gone: Gone) -> Tether {
        let (tether, dropped) = oneshot::channel();
        self.tethers.spawn(async move {
            let Err(_) = dropped.await;
            gone
        });
        tether
    }

    fn forget(&mut self, gone: Gone) {
        match gone {
            Gone::Worker(worker) => {
                self.outboxes.remove(&worker);
                self.state.leave(worker);
                self.offers.send_replace(self.state.offers());
            }
            Gone::Request(request) => {
                for ticket in self.state.close(request) {
                    self.replies.remove(&ticket);
                }
            }
        }
    }

    fn dispatch(&mut self) {
        loop {
            let mut deaf = Vec::new();
            for (worker, order) in self.state.dispatch(Instant::now()) {
                if self.outboxes.get(&worker).is_some_and(|outbox| outbox.try_send(order).is_err())
                {
                    deaf.push(worker);
                }
            }
            if deaf.is_empty() {
                return;
            }
            deaf.into_iter().for_each(|worker| self.forget(Gone::Worker(worker)));
        }
    }
}
