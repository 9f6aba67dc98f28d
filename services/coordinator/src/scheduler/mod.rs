//! Moves tasks to slots, whatever game they are about.
//!
//! [`state`] decides, as a plain function of events and the time; [`actor`] is the one task that
//! owns it and acts on its decisions; and the handles here talk to that task.

mod actor;
mod batches;
mod census;
mod fleet;
mod lateness;
mod leases;
mod owners;
mod progress;
mod reserve;
mod spread;
mod state;
#[cfg(test)]
pub(crate) mod tests;
mod ticket;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use plygrid_api::Trace;
use plygrid_model::{EngineId, EngineInfo, Evaluation, Found, TaskId, Work};
use tokio::sync::{mpsc, oneshot, watch};

use self::actor::{Command, DropSignal};
use self::batches::BatchId;
pub(crate) use self::census::{Census, Load, TaskCounts};
use self::fleet::WorkerId;
pub(crate) use self::leases::LeaseId;
use self::leases::SearchId;
pub(crate) use self::progress::{Meter, Progress, TaskMeter};
pub(crate) use self::spread::PeerSlots;
use crate::error::{Error, Result};

/// How often engines may crash or hang on one piece of work.
pub(crate) const MAX_FAILURES: usize = 3;

pub(crate) const WRONG_MOVES: &str = "it answered with the wrong moves";

pub(crate) fn gave_up(last_cause: &str) -> String {
    format!("the engine failed {MAX_FAILURES} times: {last_cause}")
}

/// What a worker announces.
#[derive(Clone, Debug)]
pub(crate) struct WorkerSpec {
    pub name: String,
    pub pool: String,
    pub slots: u32,
    /// Whether it has one more slot, after those, for searches that find no other.
    pub has_spare: bool,
    pub engines: Vec<EngineInfo>,
    /// Whether it dials in, and so can go to another coordinator. One in this process cannot.
    pub can_move: bool,
}

/// The name of a token. Slots are shared by owner first, and then by request.
pub(crate) type Owner = Arc<str>;

/// Whose request it is, and on which engine it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub engine: EngineId,
    pub owner: Owner,
    pub trace: Trace,
}

impl Origin {
    /// For a request that is made in the current span.
    pub fn new(engine: &EngineId, owner: &Owner) -> Self {
        Self { engine: engine.clone(), owner: Arc::clone(owner), trace: Trace::current() }
    }
}

/// What a batch loses by a task that is late.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    /// Little, as it has other work. A second attempt can wait for a slot that is free.
    Steady,
    /// Soon all of its slots, as its next tasks depend on the oldest. A second attempt goes first.
    Rounds,
}

impl Pace {
    /// Second attempts would take a tree past a cap on its slots.
    pub fn of_tree(most_slots: u32) -> Self {
        if most_slots == u32::MAX { Self::Rounds } else { Self::Steady }
    }
}

/// An engine, and how many slots can run it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Offer {
    pub engine: EngineInfo,
    pub slots: usize,
}

/// How many slots are on offer for `engine`.
pub(crate) fn slots_for(offers: &[Offer], engine: &EngineId) -> usize {
    offers.iter().find(|offer| offer.engine.id == *engine).map_or(0, |offer| offer.slots)
}

/// What a worker is told.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Assign {
        task: TaskId,
        slot: u32,
        origin: Origin,
        work: Arc<Work>,
    },
    Cancel {
        slot: u32,
    },
    /// The last order: it is to dial again, in the hope of another coordinator.
    Retire,
}

/// A task's answer, or why its engine gave none.
pub(crate) type Outcome = Result<Found, Failure>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    /// The engine crashed or hung on this task, and works on others.
    Task(String),
    /// The engine does not start, or fails on any position.
    Engine(String),
}

impl Failure {
    fn cause(&self) -> &str {
        let (Self::Task(cause) | Self::Engine(cause)) = self;
        cause
    }
}

/// What a worker says of a task that is still running.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TaskUpdate {
    /// What a share has found so far.
    Found(Evaluation),
    /// How many of a run's searches have ended.
    Searched(u64),
    /// A timed share stood still for a part of its time.
    Suspended,
}

/// What a position search hears about one of its leases.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LeaseEvent {
    /// The slot is idle, and waits for a [`Plan`].
    Granted,
    Progress(Evaluation),
    /// The running task has lost a part of its time.
    Suspended,
    /// The slot is idle again.
    Finished(Found),
    /// The engine crashed or hung, which ends the lease.
    Failed(String),
    /// The worker is gone, or the slot is due to somebody else.
    Lost,
}

/// What a position search does with its idle slots, and how many it could use in all.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub run: Vec<(LeaseId, Work)>,
    pub release: Vec<LeaseId>,
    /// Leases to end as failures, because their answers made no sense.
    pub distrust: Vec<LeaseId>,
    pub wanted: usize,
}

/// Its calls fail only once its task has ended, which happens when the process does.
#[derive(Clone, Debug)]
pub(crate) struct Scheduler {
    commands: mpsc::Sender<Command>,
    offers: watch::Receiver<Vec<Offer>>,
    slots: Arc<AtomicUsize>,
}

impl Scheduler {
    pub fn start() -> Self {
        let (commands, inbox) = mpsc::channel(1024);
        let (publish, offers) = watch::channel(Vec::new());
        let slots = Arc::default();
        tokio::spawn(actor::run(inbox, publish, Arc::clone(&slots)));
        Self { commands, offers, slots }
    }

    /// The slots of all connected workers.
    pub fn slots(&self) -> usize {
        self.slots.load(Ordering::Relaxed)
    }

    /// The engines that workers offer, as they change.
    pub fn offers(&self) -> watch::Receiver<Vec<Offer>> {
        self.offers.clone()
    }

    /// Adds a worker to the fleet for as long as the link lives.
    pub async fn join(&self, spec: WorkerSpec) -> Result<(WorkerLink, mpsc::Receiver<Order>)> {
        // A worker that lets this many orders pile up is not reading them, and is dropped.
        let (outbox, orders) = mpsc::channel(1024 + 4 * spec.slots as usize);
        let (id, _drop_signal) = self.ask(|reply| Command::Join { spec, outbox, reply }).await?;
        Ok((WorkerLink { id, scheduler: self.clone(), _drop_signal }, orders))
    }

    /// The workers and the load at this moment.
    pub async fn census(&self) -> Result<Census> {
        self.ask(Command::Census).await
    }

    /// Retires some workers, if we have clearly more slots than these `peers`.
    pub async fn spread(&self, peers: PeerSlots) -> Result<()> {
        self.tell(Command::Spread(peers)).await
    }

    /// Retires every worker that can move, now and as it joins. Their tasks get `time` to end.
    pub async fn retire_all(&self, time: Duration) -> Result<()> {
        self.tell(Command::RetireAll(time)).await
    }

    /// Opens a queue of batch work.
    pub async fn open_batch(&self, origin: Origin, pace: Pace) -> Result<BatchQueue> {
        let (id, _drop_signal) =
            self.ask(|reply| Command::OpenBatch { origin, pace, reply }).await?;
        Ok(BatchQueue { id, scheduler: self.clone(), _drop_signal })
    }

    /// Opens a position search's claim to slots.
    pub async fn open_search(&self, origin: Origin) -> Result<Claim> {
        let (listener, events) = mpsc::channel(4096);
        let open = |reply| Command::OpenSearch { origin, listener, reply };
        let (id, _drop_signal) = self.ask(open).await?;
        Ok(Claim { id, events, scheduler: self.clone(), _drop_signal })
    }

    async fn tell(&self, command: Command) -> Result<()> {
        self.commands.send(command).await.map_err(|_| Error::shutting_down())
    }

    async fn ask<T>(&self, command: impl FnOnce(oneshot::Sender<T>) -> Command) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.tell(command(reply)).await?;
        answer.await.map_err(|_| Error::shutting_down())
    }
}

/// A worker's place in the fleet. Dropping it gives the worker's tasks to others.
#[derive(Debug)]
pub(crate) struct WorkerLink {
    id: WorkerId,
    scheduler: Scheduler,
    _drop_signal: DropSignal,
}

impl WorkerLink {
    pub async fn progress(&self, task: TaskId, update: TaskUpdate) -> Result<()> {
        self.scheduler.tell(Command::Progress { worker: self.id, task, update }).await
    }

    pub async fn report(&self, task: TaskId, outcome: Outcome) -> Result<()> {
        self.scheduler.tell(Command::Report { worker: self.id, task, outcome }).await
    }
}

/// A batch's way to the slots. Dropping it cancels its tasks.
#[derive(Debug)]
pub(crate) struct BatchQueue {
    id: BatchId,
    scheduler: Scheduler,
    _drop_signal: DropSignal,
}

impl BatchQueue {
    /// Has `work` done, on as many slots as that takes. It fails only if engines keep failing on it.
    pub async fn run(&self, work: Arc<Work>, meter: TaskMeter) -> Result<Outcome> {
        self.scheduler.ask(|reply| Command::Submit { batch: self.id, work, meter, reply }).await
    }
}

/// A position search's claim to a fair share of the slots. Dropping it frees them.
#[derive(Debug)]
pub(crate) struct Claim {
    id: SearchId,
    events: mpsc::Receiver<(LeaseId, LeaseEvent)>,
    scheduler: Scheduler,
    _drop_signal: DropSignal,
}

impl Claim {
    /// `plan` is called once it can be sent, so that none is lost if this is cancelled.
    pub async fn follow(&self, plan: impl FnOnce() -> Plan) -> Result<()> {
        let room = self.scheduler.commands.reserve().await.map_err(|_| Error::shutting_down())?;
        room.send(Command::Follow { search: self.id, plan: plan() });
        Ok(())
    }

    /// Waits for events, and returns all that have come. It is safe to cancel.
    pub async fn events(&mut self) -> Result<Vec<(LeaseId, LeaseEvent)>> {
        let mut events = Vec::new();
        let count = self.events.recv_many(&mut events, self.events.max_capacity()).await;
        if count == 0 { Err(Error::shutting_down()) } else { Ok(events) }
    }
}
