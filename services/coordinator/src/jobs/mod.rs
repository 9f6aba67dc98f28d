//! Detached jobs: batches, trees and long searches that go on without their client.
//!
//! Each job has a task that [`supervise`]s it. For games, [`ingest`] cuts the input into parts, and
//! each [`runner`] leases one part after another and analyses it. A [`tree`] and a [`search`] are
//! [`deep`] jobs, which are one part each. All that a job knows is in its [`files`], so any
//! coordinator can take over at any moment. The [`queue`] in Redis only says who works on which
//! part, and can be rebuilt from the [`storage`].

mod chunks;
mod create;
mod creation_lock;
mod deep;
mod encoding;
mod ending;
mod exclusive;
mod files;
mod handover;
mod ingest;
mod job;
mod output;
mod part;
mod progress;
mod queue;
mod runner;
mod search;
mod segments;
mod shares;
mod spec;
mod status;
mod storage;
mod supervise;
mod tree;
mod upload;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::stream::{self, StreamExt};
use plygrid_api::{EncodedSpec, JobStatus};
use plygrid_cache::RedisUrl;

pub(crate) use self::chunks::Chunk;
pub(crate) use self::create::ReceivedChunk;
use self::files::Files;
use self::ingest::Readers;
pub(crate) use self::job::Job;
use self::queue::Queues;
use self::shares::PeerShares;
pub use self::spec::GamesSpec;
pub(crate) use self::spec::{DeepQuery, JobSpec, part_format, part_formats};
pub use self::storage::{Storage, StorageError};
use crate::access::Caller;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::pools::SlotDemand;
use crate::position::Positions;

/// The version of all that jobs store, which is part of every path and key.
const FORMAT: u32 = 1;
const ID_BYTES: usize = 8;
/// How often the storage is searched for jobs that another coordinator has accepted.
const SEARCH_EVERY: Duration = Duration::from_secs(10);
/// How many statuses a listing reads at once.
const LISTED_AT_ONCE: usize = 16;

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

/// The jobs that this coordinator knows.
#[derive(Debug)]
pub(crate) struct Jobs {
    context: Context,
    positions: Positions,
    settings: JobSettings,
    root: Storage,
    queues: Queues,
    /// Tells this coordinator's leases from those of others, its predecessors included.
    instance: u64,
    known: Mutex<BTreeMap<String, Arc<Job>>>,
    /// Jobs are created one at a time, or several could pass a cap together.
    creating: tokio::sync::Mutex<()>,
    readers: Readers,
    peer_shares: PeerShares,
}

impl Jobs {
    /// Takes up every job in the storage, now and as they appear.
    pub fn start(context: Context, positions: Positions, settings: JobSettings) -> Arc<Self> {
        let jobs = Arc::new(Self {
            root: settings.storage.within(&format!("jobs/v{FORMAT}")),
            queues: Queues::new(settings.redis.clone()),
            instance: fastrand::u64(..),
            known: Mutex::default(),
            creating: tokio::sync::Mutex::default(),
            readers: Readers::default(),
            peer_shares: PeerShares::default(),
            context,
            positions,
            settings,
        });
        jobs.spawn(Arc::clone(&jobs).keep_searching());
        jobs
    }

    pub async fn get(self: &Arc<Self>, caller: &Caller, id: &str) -> Result<Arc<Job>> {
        let job = self.find_by_id(id).await?;
        // Others' jobs look like none, so that their ids cannot be tried out.
        job.filter(|job| caller.sees_job_of(&job.spec.owner)).ok_or_else(|| {
            let message = format!("there is no job {id:.40}; it may have expired");
            Error::new(ErrorKind::NotFound, message)
        })
    }

    /// The jobs that `caller` may see, oldest first.
    pub async fn list(self: &Arc<Self>, caller: &Caller) -> Result<Vec<JobStatus>> {
        let searched = self.search().await;
        let mut jobs = self.known();
        // Without the storage, the known jobs still say what is wrong.
        if jobs.is_empty() {
            searched?;
        }
        jobs.retain(|job| caller.sees_job_of(&job.spec.owner));
        let statuses = stream::iter(jobs).map(|job| async move { job.status().await });
        let mut statuses: Vec<_> = statuses.buffered(LISTED_AT_ONCE).collect().await;
        statuses.sort_by_key(|status| status.created);
        Ok(statuses)
    }

    /// The jobs that have not ended, and the slots that their unread games could use.
    pub async fn unfinished(&self) -> (Vec<JobStatus>, Vec<SlotDemand>) {
        let mut jobs = self.known();
        jobs.retain(|job| !job.memory().has_ended);
        let (mut statuses, demands): (Vec<_>, Vec<_>) =
            join_all(jobs.iter().map(|job| job.recent_status())).await.into_iter().unzip();
        statuses.retain(|status| !status.has_ended());
        statuses.sort_by_key(|status| status.created);
        (statuses, demands.into_iter().flatten().collect())
    }

    async fn keep_searching(self: Arc<Self>) {
        let mut has_warned = false;
        loop {
            let searched = self.search().await;
            if let (Err(error), false) = (&searched, has_warned) {
                tracing::warn!("cannot look for jobs: {error}");
            }
            has_warned = searched.is_err();
            tokio::time::sleep(SEARCH_EVERY).await;
        }
    }

    async fn search(self: &Arc<Self>) -> Result<()> {
        let mut first_error = Ok(());
        for id in self.root.list("").await?.folders {
            // One damaged job must not hide the others.
            first_error = first_error.and(self.find(&id).await.map(drop));
        }
        first_error
    }

    /// For an `id` that has come from outside.
    async fn find_by_id(self: &Arc<Self>, id: &str) -> Result<Option<Arc<Job>>> {
        let is_id = id.len() == 2 * ID_BYTES && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_id { self.find(id).await } else { Ok(None) }
    }

    /// Starts work on the job if it is new to this coordinator.
    async fn find(self: &Arc<Self>, id: &str) -> Result<Option<Arc<Job>>> {
        if let Some(job) = self.lock().get(id) {
            return Ok(Some(Arc::clone(job)));
        }
        let files = Files::new(self.root.within(id));
        let Some(encoded) = files.read::<EncodedSpec>(files::SPEC).await? else { return Ok(None) };
        let job = Job::new(id, encoded, files, Arc::clone(self))?;
        let mut known = self.lock();
        let job = known.entry(id.to_owned()).or_insert_with(|| {
            let job = Arc::new(job);
            self.spawn(supervise::run(Arc::clone(&job)));
            job
        });
        Ok(Some(Arc::clone(job)))
    }

    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.context.shutdown.clone().run_until_cancelled_owned(work));
    }

    fn known(&self) -> Vec<Arc<Job>> {
        self.lock().values().cloned().collect()
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<String, Arc<Job>>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
