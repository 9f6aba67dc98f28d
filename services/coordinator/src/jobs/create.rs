//! Accepts new jobs, within the caps on their number and their size.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt, stream};
use plygrid_api::{JobState, JobStatus, TreeOrigin};
use plygrid_model::Limit;
use ring::digest::{SHA256, digest};

use super::creation_lock::CreationLock;
use super::shares::REFRESH_PATIENCE;
use super::spec::{DeepQuery, JobWork};
use super::{ID_BYTES, Job, JobSpec, Jobs, LISTED_AT_ONCE, encoding, ending, files, tree};
use crate::access::{Caller, Turn};
use crate::error::{Error, ErrorKind, Result};

const MAX_JOBS: usize = 10_000;
/// Ended jobs count too, and one token must not use up the room of all.
const MAX_JOBS_OF_ONE: usize = 1000;
/// Measuring a job lists all its files, so what other coordinators add to it counts this much later.
const MEASURE_EVERY: Duration = Duration::from_secs(10);

/// A chunk's worth of a file that comes in one request. Only the last is shorter.
pub(crate) struct ReceivedChunk {
    pub bytes: Vec<u8>,
    /// Its leave to be in memory until it is stored.
    pub turn: Turn,
}

impl Jobs {
    /// Stores a job, or finds the one that has this `key`. An empty key is nobody's.
    pub async fn create(
        self: &Arc<Self>,
        caller: &Caller,
        key: &str,
        spec: JobSpec,
    ) -> Result<JobStatus> {
        let spec = self.admit(caller, spec).await?;
        spec.check_can_run(&self.context.engines)?;
        if !spec.stored_files().is_empty() && !caller.sees_all() {
            let message = "spec.stored_files: they need a token with the scope all";
            return Err(Error::new(ErrorKind::Forbidden, message));
        }
        let id = id_for(caller, key);
        let spec = spec.newly_made_by(caller);
        let counted = if caller.caps.jobs.is_some() { self.recount(caller).await? } else { None };
        let creating = self.creating.lock().await;
        self.check_count(caller, &id)?;
        if matches!(spec.work, JobWork::Deep(_)) {
            self.check_announced(caller, key, 0).await?;
        }
        self.check_stored_files(&spec).await?;
        self.root.within(&id).create(files::SPEC, spec.encode()).await?;
        let job = self.get(caller, &id).await?;
        drop((creating, counted));
        if !encoding::is_same_request(&job.spec, &spec) {
            let message = format!("job {id} has this key, but another input or other settings");
            return Err(Error::new(ErrorKind::AlreadyExists, message));
        }
        self.context.peers.refresh_job(&id, REFRESH_PATIENCE).await;
        // Where the upload stands must be the storage's word, not a memory of it.
        let next_chunk = job.stored_status().await?.next_chunk;
        Ok(JobStatus { next_chunk, ..job.status().await })
    }

    /// The spec within the caller's caps on effort and slots.
    async fn admit(self: &Arc<Self>, caller: &Caller, mut spec: JobSpec) -> Result<JobSpec> {
        let deep = match &mut spec.work {
            JobWork::Games(games) => {
                return caller.check_effort(games.batch.settings.deepest_limit()).map(|()| spec);
            }
            JobWork::Deep(deep) => deep,
        };
        match &mut deep.query {
            DeepQuery::Position(query) => **query = caller.admit((**query).clone())?,
            DeepQuery::Tree(query) => caller.check_effort(match &query.origin {
                TreeOrigin::Job(id) => tree::check_source(self, caller, id, query).await?,
                TreeOrigin::Position(_) if query.options.limit.is_none() => Limit::BATCH_DEFAULT,
                TreeOrigin::Position(_) | TreeOrigin::Upload => query.options.limit,
            })?,
        }
        Ok(spec)
    }

    /// Creates a job and stores its one file. Without a key, nobody could finish an upload that
    /// breaks off, so its job is cancelled.
    pub async fn submit(
        self: Arc<Self>,
        caller: Caller,
        key: String,
        spec: JobSpec,
        first: ReceivedChunk,
        rest: impl Stream<Item = Result<ReceivedChunk>> + Send + 'static,
    ) -> Result<JobStatus> {
        // A task of its own outlives a client that leaves, and can end the job that it left behind.
        let storing = tokio::spawn(async move {
            let is_resumable = !key.is_empty();
            let job = self.get(&caller, &self.create(&caller, &key, spec).await?.id).await?;
            let stored = job.accept_file(&caller, is_resumable, first, rest).await;
            if let (Err(error), false) = (&stored, is_resumable) {
                let reason = format!("its upload broke off: {error}");
                ending::end(&job, JobState::Cancelled, &reason).await?;
            }
            stored?;
            Ok(job.status().await)
        });
        storing.await?
    }

    /// Refuses an upload of `bytes` that cannot fit, before any of it is sent.
    pub async fn check_announced(
        self: &Arc<Self>,
        caller: &Caller,
        key: &str,
        bytes: u64,
    ) -> Result<()> {
        // What a job has of a repeated upload needs no new room, and is known only chunk by chunk.
        let is_repeat = self.find(&id_for(caller, key)).await?.is_some();
        if is_repeat { Ok(()) } else { self.check_room(caller, bytes, true).await }
    }

    /// Refuses `more` bytes of input to a token whose jobs would then take too much room.
    pub(super) async fn check_room(
        self: &Arc<Self>,
        caller: &Caller,
        more: u64,
        is_first: bool,
    ) -> Result<()> {
        // A token's own cap may be so small that one job which was overlooked would break it.
        let is_exact = is_first && caller.caps.stored_mb.is_some();
        // A storage that fails here fails what follows too, and a damaged job must not stop others.
        if is_exact {
            let _ = self.search().await;
        }
        let measure = move |job: Arc<Job>| async move {
            let _ = match is_exact {
                true => job.files.measure().await,
                false => job.files.measure_after(MEASURE_EVERY).await,
            };
        };
        // A job that has ended needs measuring only if it has just been found.
        let mut changing = self.known();
        changing.retain(|job| job.spec.owner == caller.name);
        changing.retain(|job| !job.memory().has_ended || job.files.bytes() == 0);
        let measuring = stream::iter(changing).for_each_concurrent(LISTED_AT_ONCE, measure);
        if is_exact {
            measuring.await;
        } else {
            // To list a large job takes longer than a chunk should wait.
            tokio::spawn(measuring);
        }

        let most = caller.caps.stored_mb.map_or(self.settings.stored_mb, u64::from);
        let is_theirs = |job: &&Arc<Job>| job.spec.owner == caller.name;
        let held: u64 = self.lock().values().filter(is_theirs).map(|job| job.files.bytes()).sum();
        if held.saturating_add(more) <= most.saturating_mul(1 << 20) {
            return Ok(());
        }
        let message = format!(
            "there is no room for this input: your jobs may store {most} MB, and have {} MB; \
             room comes free as they end and expire",
            held >> 20
        );
        Err(Error::new(ErrorKind::Exhausted, message))
    }

    /// Learns which of the caller's jobs other coordinators have begun and ended. They begin no
    /// more while the lock is held.
    async fn recount(self: &Arc<Self>, caller: &Caller) -> Result<Option<CreationLock>> {
        let Some(redis) = &self.context.limits.redis else { return Ok(None) };
        let lock = CreationLock::take(redis, &caller.name).await?;
        let _ = self.search().await;
        let look = |job: Arc<Job>| async move {
            if job.files.has(files::ENDED).await.unwrap_or(false) {
                job.memory().has_ended = true;
            }
        };
        let mut open = self.known();
        open.retain(|job| job.spec.owner == caller.name && !job.memory().has_ended);
        stream::iter(open).for_each_concurrent(LISTED_AT_ONCE, look).await;
        Ok(lock)
    }

    /// Refuses a job with this `id` if there are too many others.
    fn check_count(&self, caller: &Caller, id: &str) -> Result<()> {
        let mut others = self.known();
        others.retain(|job| job.id != id);
        let theirs = others.iter().filter(|job| job.spec.owner == caller.name);
        let unfinished = theirs.clone().filter(|job| !job.memory().has_ended).count();
        let reached = caller.caps.jobs.filter(|most| unfinished >= most.get() as usize);
        let message = if let Some(most) = reached {
            format!("the token {} is at its cap on unfinished jobs, {most}", caller.name)
        } else if !caller.sees_all() && theirs.count() >= MAX_JOBS_OF_ONE {
            format!("the token {} has {MAX_JOBS_OF_ONE} jobs that have not expired", caller.name)
        } else if others.len() >= MAX_JOBS {
            format!("there are {MAX_JOBS} jobs")
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Exhausted, message))
    }

    async fn check_stored_files(&self, spec: &JobSpec) -> Result<()> {
        for file in spec.stored_files() {
            if self.settings.storage.size(file).await?.is_none() {
                let cause = format!("{file} is not in the storage");
                return Err(Error::invalid("spec.stored_files", cause));
            }
        }
        Ok(())
    }
}

fn id_for(caller: &Caller, key: &str) -> String {
    let key = if key.is_empty() { &fastrand::u128(..).to_string() } else { key };
    let digest = digest(&SHA256, format!("{}:{}{key}", caller.name.len(), caller.name).as_bytes());
    digest.as_ref()[..ID_BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
}
