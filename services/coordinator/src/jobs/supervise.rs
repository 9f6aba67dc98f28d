//! A job's life: it is worked on unless it is paused, tidied when it ends, and deleted later.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use plygrid_api::v1::JobState;
use plygrid_api::{Backoff, v1};
use tokio::time::{sleep, timeout};

use super::job::{Hand, Job, now};
use super::{Trouble, ending, files, ingest, lanes, output, upload};

/// How often the files are read for what another coordinator may have changed.
const LOOK_EVERY: Duration = Duration::from_secs(2);
/// The same for an upload that has stalled, of which there can be thousands.
const LOOK_AT_STALLED_EVERY: Duration = Duration::from_secs(10);

pub(super) async fn run(job: Arc<Job>) {
    // The count only serves a cap, and a storage that fails here fails what follows too.
    let _ = job.files.measure().await;
    let mut status = watch(&job, |_| true).await;
    let expires = loop {
        if let Some(expires) = status.expires {
            break expires;
        }
        let state = status.state();
        status = tokio::select! {
            never = act(&job, state) => match never {},
            next = watch(&job, |next| next.state() != state || next.expires.is_some()) => next,
        };
        job.is_at_rest.send_replace(false);
        let mut memory = job.memory();
        memory.troubles.clear();
        memory.under_way.clear();
    };
    persist(&job, Hand::Ingest, || tidy(&job)).await;
    sleep(Duration::from_secs(expires.saturating_sub(now()).try_into().unwrap_or(0))).await;
    persist(&job, Hand::Ingest, || delete(&job)).await;
    job.jobs.lock().remove(&job.id);
}

/// Waits for a status that is `wanted`.
async fn watch(job: &Job, wanted: impl Fn(&v1::Job) -> bool) -> v1::Job {
    let mut changed = job.changed.subscribe();
    loop {
        // While the files cannot be read, the job's status says so and its work keeps trying.
        if let Ok(status) = job.stored_status().await {
            if wanted(&status) {
                return status;
            }
            let is_open = matches!(status.state(), JobState::Running | JobState::Paused);
            if is_open && status.next_chunk.is_some() {
                let _ = upload::give_up_if_lost(job, status.created).await;
            }
        }
        let pause = if upload::is_silent(job) { LOOK_AT_STALLED_EVERY } else { LOOK_EVERY };
        let _ = timeout(pause, changed.changed()).await;
    }
}

/// Does all that there is to do in a state.
async fn act(job: &Arc<Job>, state: JobState) -> Infallible {
    match (state, job.spec.check_can_run()) {
        (JobState::Running, Ok(())) => {
            let lane = |lane| persist(job, Hand::Lane(lane), move || lanes::run(job, lane));
            let lanes = join_all((0..lanes::MOST).map(lane));
            tokio::join!(persist(job, Hand::Ingest, || ingest::run(job)), lanes);
        }
        (JobState::Running, Err(cause)) => {
            persist(job, Hand::Ingest, || ending::end(job, JobState::Failed, &cause)).await;
        }
        (JobState::Paused, _) => {
            persist(job, Hand::Ingest, || output::publish_unfinished(job)).await;
            job.is_at_rest.send_replace(true);
        }
        _ => persist(job, Hand::Ingest, || ending::complete(job)).await,
    }
    std::future::pending().await
}

/// Tries `task` until it succeeds, with its trouble in the job's status meanwhile.
async fn persist<F: Future<Output = Result<(), Trouble>>>(
    job: &Job,
    hand: Hand,
    task: impl Fn() -> F,
) {
    let (mut backoff, mut logged) = (Backoff::default(), String::new());
    while let Err(trouble) = task().await {
        let reason = trouble.to_string();
        if logged != reason {
            tracing::warn!(job = job.id, "the job waits: {reason}");
            logged.clone_from(&reason);
        }
        job.memory().troubles.insert(hand, reason);
        sleep(backoff.next_pause()).await;
    }
    job.memory().troubles.remove(&hand);
}

async fn tidy(job: &Job) -> Result<(), Trouble> {
    for folder in [files::CHUNKS, files::INPUT, files::PIECES] {
        job.files.storage.clear(folder).await?;
    }
    job.files.measure().await?;
    Ok(job.queue.delete().await?)
}

/// The spec goes last but for the mark of the end, so that a job half deleted is still expired.
async fn delete(job: &Job) -> Result<(), Trouble> {
    let storage = &job.files.storage;
    for folder in [files::OUTPUT, files::RESULTS, files::DONE] {
        storage.clear(folder).await?;
    }
    storage.delete(files::SPEC).await?;
    Ok(storage.clear("").await?)
}
