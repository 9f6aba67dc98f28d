//! Detached jobs: batches that go on without their client.
//!
//! Each job has a task that [`supervise`]s it: [`ingest`] cuts its input into parts, and [`lanes`]
//! lease those and analyse them. All that they know is in the job's [`files`], so any coordinator
//! can take over at any moment.

mod chunks;
mod ending;
mod files;
mod ingest;
mod job;
mod lanes;
mod output;
mod part;
mod pieces;
mod progress;
mod service;
mod spec;
mod supervise;
pub(crate) mod unpacking;
mod upload;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::future::join_all;
use plygrid_api::v1;
use plygrid_cache::RedisUrl;
use plygrid_jobs::{FORMAT, QueueError, Queues, Storage, StorageError};
use tonic::Status;

use self::files::Files;
use self::ingest::Readers;
use self::job::Job;
pub(crate) use self::service::JobApi;
pub(crate) use self::spec::Spec;
use crate::Coordinator;
use crate::access::Caller;
use crate::pools::Wish;

/// How often the storage is searched for jobs that another coordinator has accepted.
const SEARCH_EVERY: Duration = Duration::from_secs(10);
const MAX_JOBS: usize = 10_000;
/// Ended jobs count too, and one token must not use up the room of all.
const MAX_JOBS_OF_ONE: usize = 1000;

/// Where and how a coordinator keeps jobs.
#[derive(Clone, Debug)]
pub struct JobSettings {
    pub storage: Storage,
    pub redis: RedisUrl,
    /// How long a silent coordinator keeps its parts.
    pub lease: Duration,
    /// How long a job stays after it has ended, or waits for the rest of its input.
    pub keep: Duration,
    /// What one token's jobs may take in the storage, unless it has a cap of its own.
    pub stored_mb: u64,
}

/// Why a job cannot go on for now.
#[derive(Debug, thiserror::Error)]
enum Trouble {
    #[error(transparent)]
    Storage(#[from] StorageError),
    #[error(transparent)]
    Queue(#[from] QueueError),
    #[error("{0}")]
    Other(String),
}

impl Trouble {
    fn other(cause: impl ToString) -> Self {
        Self::Other(cause.to_string())
    }
}

impl From<Trouble> for Status {
    fn from(trouble: Trouble) -> Self {
        Self::internal(trouble.to_string())
    }
}

/// The jobs that this coordinator knows.
#[derive(Debug)]
pub(crate) struct Jobs {
    settings: JobSettings,
    root: Storage,
    queues: Queues,
    /// Tells this coordinator's leases from those of others, its predecessors included.
    instance: u64,
    known: Mutex<BTreeMap<String, Arc<Job>>>,
    accepting: tokio::sync::Mutex<()>,
    readers: Readers,
}

impl Jobs {
    pub fn new(settings: JobSettings) -> Self {
        let (root, queues) = (
            settings.storage.within(&format!("jobs/v{FORMAT}")),
            Queues::new(settings.redis.clone()),
        );
        let (known, accepting, readers) = Default::default();
        Self { settings, root, queues, instance: fastrand::u64(..), known, accepting, readers }
    }

    /// Takes up every job in the storage, now and as they appear.
    pub async fn take_up(self: Arc<Self>, coordinator: Coordinator) {
        let mut warned = false;
        loop {
            match self.all(&coordinator).await {
                Err(trouble) if !std::mem::replace(&mut warned, true) => {
                    tracing::warn!("cannot look for jobs: {trouble}")
                }
                Err(_) => {}
                Ok(_) => warned = false,
            }
            tokio::time::sleep(SEARCH_EVERY).await;
        }
    }

    /// The jobs that have not ended, and the slots that their unread games could use.
    pub async fn survey(&self) -> (Vec<v1::Job>, Vec<Wish>) {
        let mut open = self.known();
        open.retain(|job| !job.memory().has_ended);
        let (mut jobs, wishes): (Vec<_>, Vec<_>) =
            join_all(open.iter().map(|job| job.survey())).await.into_iter().unzip();
        jobs.retain(|job| job.expires.is_none());
        jobs.sort_by_key(|job| job.created);
        (jobs, wishes.into_iter().flatten().collect())
    }

    async fn all(self: &Arc<Self>, coordinator: &Coordinator) -> Result<Vec<Arc<Job>>, Trouble> {
        let mut first_trouble = Ok(());
        for id in self.root.list("").await?.folders {
            // One damaged job must not hide the others.
            first_trouble = first_trouble.and(self.find(coordinator, &id).await.map(drop));
        }
        first_trouble.map(|()| self.known())
    }

    fn known(&self) -> Vec<Arc<Job>> {
        self.lock().values().cloned().collect()
    }

    async fn find(
        self: &Arc<Self>,
        coordinator: &Coordinator,
        id: &str,
    ) -> Result<Option<Arc<Job>>, Trouble> {
        if let Some(job) = self.lock().get(id) {
            return Ok(Some(Arc::clone(job)));
        }
        let files = Files::new(self.root.within(id));
        let Some(message) = files.read::<v1::JobSpec>(files::SPEC).await? else { return Ok(None) };
        let spec = Spec::try_from(message)
            .map_err(|cause| Trouble::other(format!("job {id}: {cause}")))?;
        let mut known = self.lock();
        let job = known.entry(id.to_owned()).or_insert_with(|| {
            let job = Arc::new(Job::new(id, spec, files, Arc::clone(self), coordinator.clone()));
            tokio::spawn(
                coordinator
                    .shutdown
                    .clone()
                    .run_until_cancelled_owned(supervise::run(Arc::clone(&job))),
            );
            job
        });
        Ok(Some(Arc::clone(job)))
    }

    /// Stores a job under `id`, unless there is one.
    async fn store(&self, id: &str, spec: &Spec, caller: &Caller) -> Result<(), Status> {
        let others: Vec<_> = self.known().into_iter().filter(|job| job.id != id).collect();
        let is_open_and_theirs =
            |job: &&Arc<Job>| job.spec.message.owner == *caller.name && !job.memory().has_ended;
        let open = others.iter().filter(is_open_and_theirs).count();
        if let Some(most) = caller.caps.jobs.filter(|most| open >= most.get() as usize) {
            return Err(Status::resource_exhausted(format!(
                "the token {} is at its cap on unfinished jobs, {most}",
                caller.name
            )));
        }
        if !caller.sees_all()
            && others.iter().filter(|job| job.spec.message.owner == *caller.name).count()
                >= MAX_JOBS_OF_ONE
        {
            return Err(Status::resource_exhausted(format!(
                "the token {} has {MAX_JOBS_OF_ONE} jobs that have not expired",
                caller.name
            )));
        }
        if others.len() >= MAX_JOBS {
            return Err(Status::resource_exhausted(format!("there are {MAX_JOBS} jobs")));
        }
        for file in &spec.message.stored_files {
            if self.settings.storage.size(file).await.map_err(Trouble::from)?.is_none() {
                return Err(Status::invalid_argument(format!(
                    "spec.stored_files: {file} is not in the storage"
                )));
            }
        }
        Ok(Files::new(self.root.within(id)).begin(&spec.message).await?)
    }

    /// Refuses `more` bytes of input to a token whose jobs would then take too much room.
    fn check_room(&self, caller: &Caller, more: u64) -> Result<(), Status> {
        let most = caller.caps.stored_mb.map_or(self.settings.stored_mb, u64::from);
        let is_theirs = |job: &&Arc<Job>| job.spec.message.owner == *caller.name;
        let held: u64 = self.lock().values().filter(is_theirs).map(|job| job.files.bytes()).sum();
        if held.saturating_add(more) <= most.saturating_mul(1 << 20) {
            return Ok(());
        }
        Err(Status::resource_exhausted(format!(
            "there is no room for this input: your jobs may store {most} MB, and have {} MB; \
             room comes free as they end and expire",
            held >> 20
        )))
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<String, Arc<Job>>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
