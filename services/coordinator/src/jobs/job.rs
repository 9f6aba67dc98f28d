//! One job: what its tasks share, and what a user can do to it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use plygrid_api::{BatchSettings, EncodedSpec, JobKind, JobState, JobStatus, Trace, TreeQuery};
use tokio::sync::{RwLock, watch};
use tokio::time::timeout;

use super::files::{self, Files};
use super::part::UnderWay;
use super::progress::Progress;
use super::queue::Queue;
use super::shares::REFRESH_PATIENCE;
use super::spec::JobWork;
use super::tree::HeldTree;
use super::upload::Upload;
use super::{GamesSpec, JobSpec, Jobs, encoding, ending, output};
use crate::batch::Analyser;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::pools::SlotDemand;
use crate::scheduler;

/// How long a call to pause waits for the job's output to have all its finished games.
const PAUSE_PATIENCE: Duration = Duration::from_secs(10);

/// A task of a job, which can fail and try again on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum JobTask {
    /// Cuts the input, and does all that is left once the runners have stopped.
    Main,
    Runner(usize),
}

#[derive(Debug)]
pub(crate) struct Job {
    pub id: String,
    pub spec: JobSpec,
    pub(super) files: Files,
    pub(super) queue: Queue,
    /// Its one part is the cutting of the input.
    pub(super) input_queue: Queue,
    pub(super) jobs: Arc<Jobs>,
    /// Wakes the job's tasks when its files have changed, before their next look.
    pub(super) changed: watch::Sender<()>,
    /// As [`Self::stored_status`] last found it.
    pub(super) upload: watch::Sender<Upload>,
    /// Whether it is paused, its runners have stopped and its output is up to date.
    pub(super) is_at_rest: watch::Sender<bool>,
    /// Held to read while games are counted for a user, and to write while the last are kept.
    pub(super) closing: RwLock<()>,
    /// Of the call that made the job, if that came to this coordinator.
    pub(super) trace: Trace,
    /// The runners share one for as long as any works, and so queue as one batch.
    pub(super) analyser: tokio::sync::Mutex<Weak<Analyser>>,
    /// Held by the part whose games are being begun.
    pub(super) start_turn: Arc<tokio::sync::Mutex<()>>,
    pub(super) tree: Arc<tokio::sync::Mutex<Option<HeldTree>>>,
    memory: Mutex<Memory>,
}

/// What only makes the status more telling, and may be lost.
#[derive(Debug, Default)]
pub(super) struct Memory {
    /// What the files said when they were last read.
    pub stored_status: JobStatus,
    pub recent_status: Option<(Instant, JobStatus, Option<SlotDemand>)>,
    pub progress: Option<Progress>,
    /// Why each task that is trying again has failed.
    pub errors: BTreeMap<JobTask, String>,
    pub under_way: BTreeMap<JobTask, UnderWay>,
    /// The runners' games that are being analysed.
    pub analysis: scheduler::Progress,
    /// How many parts of the input have been cut.
    pub parts_cut: u64,
    /// Whether this coordinator holds the lease of a tree or a search.
    pub is_leased: bool,
    pub has_ended: bool,
}

impl Job {
    pub(super) fn new(id: &str, spec: EncodedSpec, files: Files, jobs: Arc<Jobs>) -> Result<Self> {
        let invalid = |cause| Error::internal(format_args!("job {id}: {cause}"));
        let spec = encoding::with_basis(spec);
        let has_output = spec.kind() == JobKind::Games;
        let output = has_output.then(|| files.storage.within(files::OUTPUT).to_string());
        let output = output.unwrap_or_default();
        let status = JobStatus { id: id.to_owned(), spec, output, ..JobStatus::default() };
        Ok(Self {
            id: id.to_owned(),
            spec: JobSpec::decode(status.spec.clone()).map_err(invalid)?,
            files,
            queue: jobs.queues.of(id),
            input_queue: jobs.queues.of(&format!("{id}:input")),
            jobs,
            changed: watch::Sender::default(),
            upload: watch::Sender::default(),
            is_at_rest: watch::Sender::default(),
            closing: RwLock::default(),
            trace: Trace::current(),
            analyser: tokio::sync::Mutex::default(),
            start_turn: Arc::default(),
            tree: Arc::default(),
            memory: Mutex::new(Memory { stored_status: status, ..Memory::default() }),
        })
    }

    pub async fn cancel(&self) -> Result<JobStatus> {
        ending::end(self, JobState::Cancelled, "a user has cancelled it").await?;
        self.context().peers.refresh_job(&self.id, REFRESH_PATIENCE).await;
        Ok(self.status().await)
    }

    pub async fn pause(&self) -> Result<JobStatus> {
        self.check_not_ended().await?;
        self.files.create(files::PAUSED, Vec::new()).await?;
        self.wake();
        let peers = self.context().peers.refresh_job(&self.id, PAUSE_PATIENCE);
        let (has_peers, ()) = tokio::join!(peers, self.come_to_rest());
        if has_peers && self.games().is_ok() {
            // Each has published what it found stored, and the last to write may have found least.
            let _ = timeout(PAUSE_PATIENCE, output::publish_unfinished(self)).await;
        }
        Ok(self.status().await)
    }

    /// Follows what a peer has done to the job's files.
    pub(super) async fn catch_up(&self) -> Result<()> {
        self.wake();
        self.memory().recent_status = None;
        if self.files.has(files::PAUSED).await? && ending::of(self).await?.is_none() {
            self.come_to_rest().await;
        }
        Ok(())
    }

    async fn come_to_rest(&self) {
        let _ = timeout(PAUSE_PATIENCE, self.is_at_rest.subscribe().wait_for(|&rests| rests)).await;
    }

    pub async fn resume(&self) -> Result<JobStatus> {
        self.check_not_ended().await?;
        self.files.storage.delete(files::PAUSED).await?;
        self.wake();
        self.context().peers.refresh_job(&self.id, REFRESH_PATIENCE).await;
        Ok(self.status().await)
    }

    async fn check_not_ended(&self) -> Result<()> {
        match ending::of(self).await? {
            Some(_) => Err(self.refusal(ErrorKind::Precondition, "has ended")),
            None => Ok(()),
        }
    }

    /// `job ID has ended`
    pub fn refusal(&self, kind: ErrorKind, predicate: impl std::fmt::Display) -> Error {
        Error::new(kind, format_args!("job {} {predicate}", self.id))
    }

    /// The spec of a job that analyses games.
    pub fn games(&self) -> Result<&GamesSpec> {
        match &self.spec.work {
            JobWork::Games(games) => Ok(games),
            JobWork::Deep(_) => Err(self.refusal(ErrorKind::Precondition, "has no games")),
        }
    }

    pub fn settings(&self) -> Result<&BatchSettings> {
        Ok(&self.games()?.batch.settings)
    }

    pub(super) fn tree_query(&self) -> Result<&TreeQuery> {
        self.spec.tree().ok_or_else(|| self.refusal(ErrorKind::Precondition, "has no tree"))
    }

    pub(super) fn context(&self) -> &Context {
        &self.jobs.context
    }

    /// Tells the job's tasks that its files have changed.
    pub(super) fn wake(&self) {
        self.changed.send_replace(());
    }

    pub(super) fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
