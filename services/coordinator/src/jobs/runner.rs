//! Leases a job's parts one after another, analyses them and stores the results.

use std::sync::Arc;
use std::time::Duration;

use backon::BackoffBuilder;
use plygrid_api::{BACKOFF, Cost, EngineLabel, JobSize, JobState};
use plygrid_model::EngineId;
use tokio::time::timeout;
use tracing::Instrument;
use tracing::field::Empty;

use super::encoding::Stored;
use super::files::{self, numbered};
use super::job::{Job, JobTask};
use super::{ending, handover, output, part, progress};
use crate::batch::Analyser;
use crate::error::{Error, Result};
use crate::scheduler::Offer;
use crate::slots::games_in_flight;

/// How many parts of one job may be under way. Runners beyond the second wait for a large fleet.
pub(super) const MAX_RUNNERS: usize = 32;
/// How often a runner without parts looks for new ones, though nothing has woken it.
const LOOK_FOR_INPUT_EVERY: Duration = Duration::from_secs(30);

/// What a job has left to do.
enum Remaining {
    Nothing,
    Parts,
    /// All the parts so far are done, and the input goes on.
    Input,
}

pub(super) async fn run(job: &Arc<Job>, runner: usize) -> Result<()> {
    wait_until_needed(job, runner).await?;
    // Boxed, so that the many runners that are never needed stay small.
    Box::pin(work(job, runner)).await
}

async fn work(job: &Arc<Job>, runner: usize) -> Result<()> {
    let task = JobTask::Runner(runner);
    let holder = format!("{:016x}-{runner}", job.jobs.instance);
    let lapse = job.jobs.settings.lease;
    let mut changed = job.changed.subscribe();
    let mut idle = BACKOFF.build();
    loop {
        wait_until_needed(job, runner).await?;
        let unfinished = handover::before_claim(job).await;
        let mut lease = job.queue.claim(&holder, lapse).await?;
        let mut pause = idle.next().unwrap_or(LOOK_FOR_INPUT_EVERY);
        if lease.is_none() {
            match reconcile(job).await? {
                Remaining::Nothing => return ending::end(job, JobState::Done, "").await,
                Remaining::Parts => lease = job.queue.claim(&holder, lapse).await?,
                Remaining::Input => pause = LOOK_FOR_INPUT_EVERY,
            }
        }
        let Some(lease) = lease else {
            drop(unfinished);
            job.memory().errors.remove(&task);
            let _ = timeout(pause, changed.changed()).await;
            continue;
        };
        idle = BACKOFF.build();
        let span = tracing::info_span!(parent: None, "part", job = job.id, part = lease.part, trace_id = Empty);
        let finishing = Box::pin(finish_part(job, task, lease.part));
        let finished = tokio::select! {
            finished = finishing.instrument(job.trace.adopt(span)) => finished.map(|()| true),
            () = job.queue.hold(&lease, lapse) => Ok(false),
            () = handover::overdue(job) => Ok(false),
        };
        job.memory().under_way.remove(&task);
        if job.context().leaving.has_begun() && !matches!(finished, Ok(true)) {
            match handover::give_up(job, &job.queue, &lease, unfinished).await {}
        }
        if finished? {
            progress::count(job, lease.part).await?;
            job.files.storage.clear(&numbered(files::SEGMENTS, lease.part)).await?;
            job.queue.release(&lease).await?;
        }
    }
}

/// A runner is needed while those before it cannot fill the fleet. One more is always at work, so
/// that its part fills the fleet while another part's last games finish.
async fn wait_until_needed(job: &Job, runner: usize) -> Result<()> {
    let games_before = runner.saturating_sub(1) * job.games()?.games_in_a_part as usize;
    let is_needed = |offers: &Vec<Offer>| {
        let slots = offers.iter().map(|offer| offer.slots).max().unwrap_or(0);
        games_before == 0 || (slots > 0 && games_in_flight(slots) > games_before)
    };
    let mut offers = job.context().scheduler.offers();
    if !is_needed(&offers.borrow()) {
        job.memory().errors.remove(&JobTask::Runner(runner));
    }
    offers.wait_for(is_needed).await.map(drop).map_err(Error::internal)
}

/// Makes the queue agree with the storage, whatever Redis has lost.
async fn reconcile(job: &Job) -> Result<Remaining> {
    let size = job.files.read::<JobSize>(files::SIZE).await?;
    let input = job.files.numbers(files::INPUT).await?;
    let done = job.files.numbers(files::DONE).await?;
    if size.is_some_and(|size| done.len() as u64 == size.parts) {
        return Ok(Remaining::Nothing);
    }
    progress::count_missing(job, &done).await?;
    let open = Vec::from_iter(input.difference(&done).copied());
    job.queue.add(&open).await?;
    Ok(if open.is_empty() { Remaining::Input } else { Remaining::Parts })
}

/// Every step can have been taken before, by a coordinator that died or by one that still lives.
async fn finish_part(job: &Arc<Job>, task: JobTask, part: u64) -> Result<()> {
    let engine = pinned_engine(job, None).await?;
    let name = numbered(files::RESULTS, part);
    let mut cost = Cost::default();
    if !job.files.has(&name).await? {
        let games = part::analyse(job, task, part, analyser(job, engine).await?).await?;
        cost = games.cost;
        job.files.create(&name, games.into_part()?).await?;
    }
    output::publish(job, part, cost).await
}

impl Job {
    /// The newer engine that takes over from `pinned`. A tree or a search has none, since it would
    /// mix two engines' scores in one result.
    pub(super) fn successor(&self, pinned: &EngineId) -> Option<EngineId> {
        self.games().ok().and_then(|_| self.context().engines.successor(pinned))
    }
}

/// The job's engine, which is chosen once. An earlier tree may ask for an `identity`.
pub(super) async fn pinned_engine(job: &Job, identity: Option<&EngineId>) -> Result<EngineLabel> {
    if !job.files.has(files::ENGINE).await? {
        let (capability, name, named) = job.spec.engine();
        let successor = named.and_then(|it| job.successor(it));
        let identity = identity.or(successor.as_ref()).or(named);
        let chosen = job.context().engines.choose(capability, name, identity, None).await?;
        job.files.create(files::ENGINE, EngineLabel::from(&chosen).encode()).await?;
    }
    job.files.require(files::ENGINE).await
}

async fn analyser(job: &Job, engine: EngineLabel) -> Result<Arc<Analyser>> {
    let mut shared = job.analyser.lock().await;
    let identity = job.successor(&engine.id).unwrap_or(engine.id);
    if let Some(analyser) = shared.upgrade().filter(|it| it.engine.id.continues(&identity)) {
        return Ok(analyser);
    }
    let mut settings = job.settings()?.clone();
    (settings.engine, settings.identity) = (engine.name, Some(identity));
    let analyser =
        Arc::new(Analyser::open_for_parts(job.context(), &job.spec.owner, &settings).await?);
    job.memory().analysis = analyser.progress.clone();
    *shared = Arc::downgrade(&analyser);
    Ok(analyser)
}
