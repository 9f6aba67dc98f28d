//! Leases a job's parts one after another, analyses them and stores the results.

use std::sync::Arc;
use std::time::Duration;

use plygrid_api::v1::JobState;
use plygrid_api::{Backoff, BatchSettings, v1};
use plygrid_jobs::Lease;
use plygrid_model::EngineId;
use prost::Message;
use tokio::time::{sleep, timeout};
use tracing::Instrument;
use tracing::field::Empty;

use super::files::{self, numbered};
use super::job::{Hand, Job};
use super::{Trouble, ending, output, part, progress};
use crate::batch::{Analyser, games_in_flight};
use crate::engines;
use crate::scheduler::Offer;

/// How many parts of one job may be under way. Lanes beyond the second wait for a large fleet.
pub(super) const MOST: usize = 32;
/// How often a lane without parts looks for those that another coordinator has cut.
const LOOK_FOR_INPUT_EVERY: Duration = Duration::from_secs(30);

/// What a job has left to do.
enum Left {
    Nothing,
    Parts,
    /// All the parts so far are done, and the input goes on.
    Input,
}

pub(super) async fn run(job: &Job, lane: usize) -> Result<(), Trouble> {
    needed(job, lane).await?;
    // Boxed, so that the many lanes that are never needed stay small.
    Box::pin(work(job, lane)).await
}

async fn work(job: &Job, lane: usize) -> Result<(), Trouble> {
    let (hand, holder) = (Hand::Lane(lane), format!("{:016x}-{lane}", job.jobs.instance));
    let (lapse, mut changed, mut idle) =
        (job.jobs.settings.lease, job.changed.subscribe(), Backoff::default());
    loop {
        needed(job, lane).await?;
        let (mut lease, mut pause) = (job.queue.claim(&holder, lapse).await?, idle.next_pause());
        if lease.is_none() {
            match reconcile(job).await? {
                Left::Nothing => return ending::end(job, JobState::Done, "").await,
                Left::Parts => lease = job.queue.claim(&holder, lapse).await?,
                Left::Input => pause = LOOK_FOR_INPUT_EVERY,
            }
        }
        let Some(lease) = lease else {
            job.memory().troubles.remove(&hand);
            let _ = timeout(pause, changed.changed()).await;
            continue;
        };
        idle = Backoff::default();
        let span = tracing::info_span!(parent: None, "part", job = job.id, part = lease.part, trace_id = Empty);
        let finishing = Box::pin(finish_part(job, hand, lease.part));
        let finished = tokio::select! {
            finished = finishing.instrument(job.trace.adopt(span)) => finished.map(|()| true),
            () = hold(job, &lease, lapse) => Ok(false),
        };
        job.memory().under_way.remove(&hand);
        if finished? {
            progress::count(job, lease.part).await?;
            job.files.storage.clear(&numbered(files::PIECES, lease.part)).await?;
            job.queue.release(&lease).await?;
        }
    }
}

/// Waits until the lanes before this one cannot fill the fleet. One more than can is kept open, so
/// that a part fills it while another's last games finish.
async fn needed(job: &Job, lane: usize) -> Result<(), Trouble> {
    let before = lane.saturating_sub(1) * job.spec.games_in_a_part as usize;
    let is_needed = |offers: &Vec<Offer>| {
        let slots = offers.iter().map(|offer| offer.slots).max().unwrap_or(0);
        before == 0 || (slots > 0 && games_in_flight(slots) > before)
    };
    let mut offers = job.coordinator.scheduler.offers();
    if !is_needed(&offers.borrow()) {
        job.memory().troubles.remove(&Hand::Lane(lane));
    }
    offers.wait_for(is_needed).await.map(drop).map_err(Trouble::other)
}

/// Makes the queue agree with the storage, whatever Redis has lost.
async fn reconcile(job: &Job) -> Result<Left, Trouble> {
    let size = job.files.read::<v1::JobSize>(files::SIZE).await?;
    let (input, done) =
        (job.files.numbers(files::INPUT).await?, job.files.numbers(files::DONE).await?);
    if size.is_some_and(|size| done.len() as u64 == size.parts) {
        return Ok(Left::Nothing);
    }
    for &part in done.difference(&job.queue.counted().await?) {
        progress::count(job, part).await?;
    }
    let open = Vec::from_iter(input.difference(&done).copied());
    job.queue.add(&open).await?;
    Ok(if open.is_empty() { Left::Input } else { Left::Parts })
}

/// Renews a lease until it turns out to be somebody else's. Without Redis the work goes on: the
/// storage takes only the first result anyway.
async fn hold(job: &Job, lease: &Lease, lapse: Duration) {
    loop {
        sleep(lapse / 3).await;
        if job.queue.renew(lease).await.is_ok_and(|ours| !ours) {
            return;
        }
    }
}

/// Every step can have been taken before, by a coordinator that died or by one that still lives.
async fn finish_part(job: &Job, hand: Hand, part: u64) -> Result<(), Trouble> {
    let engine = pinned_engine(job).await?;
    let (name, mut cost) = (numbered(files::RESULTS, part), plygrid_api::Cost::default());
    if !job.files.has(&name).await? {
        let finished = part::analyse(job, hand, part, &*analyser(job, &engine).await?).await?;
        cost = finished.cost;
        job.files.create(&name, finished.into_part()?).await?;
    }
    output::publish(job, part, cost).await
}

async fn pinned_engine(job: &Job) -> Result<v1::Engine, Trouble> {
    if job.files.storage.size(files::ENGINE).await?.is_none() {
        let BatchSettings { engine, identity, .. } = &job.spec.settings;
        let chosen = engines::choose(
            &job.coordinator,
            job.spec.settings.skill(),
            engine,
            identity.as_ref(),
            None,
        )
        .await;
        let chosen = chosen.map_err(|status| Trouble::other(status.message()))?;
        job.files.create(files::ENGINE, v1::Engine::from(&chosen).encode_to_vec()).await?;
    }
    job.files.expect(files::ENGINE).await
}

async fn analyser(job: &Job, engine: &v1::Engine) -> Result<Arc<Analyser>, Trouble> {
    let mut shared = job.analyser.lock().await;
    if let Some(analyser) = shared.upgrade() {
        return Ok(analyser);
    }
    let mut settings = job.spec.settings.clone();
    settings.engine.clone_from(&engine.name);
    settings.identity = Some(EngineId::new(engine.identity.as_str()));
    let owner = job.spec.message.owner.as_str().into();
    let opened = Analyser::open(&job.coordinator, &owner, &settings, None).await;
    let analyser = Arc::new(opened.map_err(|status| Trouble::other(status.to_string()))?);
    job.memory().analysis = analyser.progress.clone();
    *shared = Arc::downgrade(&analyser);
    Ok(analyser)
}
