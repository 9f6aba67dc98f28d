//! Moves tasks to slots, whatever game they are about.
//!
//! [`state`] decides, as a plain function of events and the time; [`actor`] is the one task that
//! owns it and acts on its decisions; and the handles here talk to that task.

mod actor;
mod fleet;
mod state;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

use plygrid_model::{EngineId, EngineInfo, Evaluation, TaskId, Work};
use tokio::sync::{mpsc, oneshot, watch};
use tonic::Status;

use self::actor::{Command, Tether};
use self::fleet::WorkerId;
use self::state::RequestId;
use crate::server::shutting_down;

/// What a worker announces.
#[derive(Clone, Debug)]
pub(crate) struct WorkerSpec {
    pub name: String,
    pub slots: u32,
    pub engines: Vec<EngineInfo>,
}

/// An engine, and how many slots can run it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Offer {
    pub engine: EngineInfo,
    pub slots: usize,
}

/// What a worker is told.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Assign { task: TaskId, slot: u32, engine: EngineId, work: Arc<Work> },
    Cancel { slot: u32 },
}

/// A task's evaluations, or why its engine gave none.
pub(crate) type Outcome = Result<Vec<Evaluation>, String>;

/// The scheduler's task has ended, which happens only when the process does.
#[derive(Debug)]
pub(crate) struct Stopped;

impl From<Stopped> for Status {
    fn from(_: Stopped) -> Self {
        shutting_down()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Scheduler {
    commands: mpsc::Sender<Command>,
    offers: watch::Receiver<Vec<Offer>>,
}

impl Scheduler {
    pub fn start() -> Self {
        let (commands, inbox) = mpsc::channel(1024);
        let (publish, offers) = watch::channel(Vec::new());
        tokio::spawn(actor::run(inbox, publish));
        Self { commands, offers }
    }

    /// The engines that workers offer, as they change.
    pub fn offers(&self) -> watch::Receiver<Vec<Offer>> {
        self.offers.clone()
    }

    /// Adds a worker to the fleet for as long as the link lives.
    pub async fn join(
        &self,
        spec: WorkerSpec,
    ) -> Result<(WorkerLink, mpsc::Receiver<Order>), Stopped> {
        // A worker that lets this many orders pile up is not reading them, and is dropped.
        let (outbox, orders) = mpsc::channel(1024 + 4 * spec.slots as usize);
        let (id, _tether) = self.ask(|reply| Command::Join { spec, outbox, reply }).await?;
        Ok((WorkerLink { id, scheduler: self.clone(), _tether }, orders))
    }

    /// Opens a request, whose tasks all go to `engine`.
    pub async fn open(&self, engine: EngineId) -> Result<Request, Stopped> {
        let (id, _tether) = self.ask(|reply| Command::Open { engine, reply }).await?;
        Ok(Request { id, scheduler: self.clone(), _tether })
    }

    async fn tell(&self, command: Command) -> Result<(), Stopped> {
        self.commands.send(command).await.map_err(|_| Stopped)
    }

    async fn ask<T>(
        &self,
        command: impl FnOnce(oneshot::Sender<T>) -> Command,
    ) -> Result<T, Stopped> {
        let (reply, answer) = oneshot::channel();
        self.tell(command(reply)).await?;
        answer.await.map_err(|_| Stopped)
    }
}

/// A worker's place in the fleet. Dropping it gives the worker's tasks to others.
#[derive(Debug)]
pub(crate) struct WorkerLink {
    id: WorkerId,
    scheduler: Scheduler,
    _tether: Tether,
}

impl WorkerLink {
    pub async fn report(&self, task: TaskId, outcome: Outcome) -> Result<(), Stopped> {
        self.scheduler.tell(Command::Report { worker: self.id, task, outcome }).await
    }
}

/// A client's claim to a fair share of the slots. Dropping it cancels its tasks.
#[derive(Debug)]
pub(crate) struct Request {
    id: RequestId,
    scheduler: Scheduler,
    _tether: Tether,
}

impl Request {
    /// Has `work` done, on as many slots as that takes. It fails only if engines keep failing on it.
    pub async fn run(&self, work: Work) -> Result<Outcome, Stopped> {
        self.scheduler.ask(|reply| Command::Submit { request: self.id, work, reply }).await
    }
}
