//! A job's life: it is worked on unless it is paused, tidied when it ends, and deleted later.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use plygrid_api::Backoff;
use plygrid_api::v1::JobState;
use tokio::time::{sleep, timeout};

use super::job::{Hand, Job, now};
use super::{Trouble, files, ingest, lanes};

/// How often the files are read for what another coordinator may have changed.
const LOOK_EVERY: Duration = Duration::from_secs(2);

pub(super) async fn run(job: Arc<Job>) {
    let expires = loop {
        match watch(&job, |state| state != JobState::Paused).await {
            Some(expires) => break expires,
            None => tokio::select! {
                never = work(&job) => match never {},
                _ = watch(&job, |state| state != JobState::Running) => {}
            },
        }
        let mut memory = job.memory();
        memory.troubles.clear();
        memory.under_way.clear();
    };
    persist(&job, Hand::Ingest, || tidy(&job)).await;
    sleep(Duration::from_secs(expires.saturating_sub(now()).try_into().unwrap_or(0))).await;
    persist(&job, Hand::Ingest, || delete(&job)).await;
    job.jobs.lock().remove(&job.id);
}

/// Waits for a state that is `wanted`, and returns when the job expires if it has ended.
async fn watch(job: &Job, wanted: impl Fn(JobState) -> bool) -> Option<i64> {
    let mut changed = job.changed.subscribe();
    loop {
        // While the files cannot be read, the job's status says so and its work keeps trying.
        if let Ok(status) = job.stored_status().await {
            if wanted(status.state()) {
                return status.expires;
            }
            let waited =
                Duration::from_secs(now().saturating_sub(status.created).try_into().unwrap_or(0));
            if status.next_chunk.is_some() && waited > job.jobs.settings.keep {
                let _ = job.end(JobState::Cancelled, "its upload was never finished").await;
            }
        }
        let _ = timeout(LOOK_EVERY, changed.changed()).await;
    }
}

async fn work(job: &Arc<Job>) -> Infallible {
    let lanes =
        (0..lanes::MOST).map(|lane| persist(job, Hand::Lane(lane), move || lanes::run(job, lane)));
    tokio::join!(persist(job, Hand::Ingest, || ingest::run(job)), join_all(lanes));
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
    for folder in [files::CHUNKS, files::INPUT] {
        job.files.storage.clear(folder).await?;
    }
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
