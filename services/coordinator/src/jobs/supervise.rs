//! A job's life: it is worked on unless it is paused, tidied when it ends, and deleted later.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use backon::Retryable;
use futures_util::future::BoxFuture;
use plygrid_api::{BACKOFF, JobState, JobStatus};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::job::{Job, JobTask};
use super::runner::{self, MAX_RUNNERS};
use super::spec::JobWork;
use super::status::until;
use super::{deep, ending, files, ingest, output, tree};
use crate::error::{Error, Result};

/// How often the files are read for what another coordinator may have changed.
const LOOK_EVERY: Duration = Duration::from_secs(2);
/// The same for an upload that has stalled, of which there can be thousands.
const LOOK_AT_STALLED_EVERY: Duration = Duration::from_secs(10);

/// Boxed, because a job can start on another: the one whose tree it copies.
pub(super) fn run(job: Arc<Job>) -> BoxFuture<'static, ()> {
    Box::pin(async move {
        tokio::select! {
            () = live(Arc::clone(&job)) => {}
            never = tree::forget_when_idle(&job) => match never {},
        }
    })
}

async fn live(job: Arc<Job>) {
    // The count only serves a cap, and a storage that fails here fails what follows too.
    let _ = job.files.measure().await;
    let mut status = wait_for(&job, |_| true).await;
    let expires = loop {
        if let Some(expires) = status.expires {
            break expires;
        }
        let state = status.state;
        let mut runners = JoinSet::new();
        status = tokio::select! {
            never = act(&job, state, &mut runners) => match never {},
            next = wait_for(&job, |next| next.state != state || next.has_ended()) => next,
        };
        runners.shutdown().await;
        job.is_at_rest.send_replace(false);
        let mut memory = job.memory();
        memory.errors.clear();
        memory.under_way.clear();
        memory.is_leased = false;
    };
    keep_trying(&job, JobTask::Main, || tidy(&job)).await;
    sleep(until(expires)).await;
    keep_trying(&job, JobTask::Main, || delete(&job)).await;
    job.jobs.lock().remove(&job.id);
}

/// Waits for a status that is `wanted`.
async fn wait_for(job: &Job, wanted: impl Fn(&JobStatus) -> bool) -> JobStatus {
    let mut changed = job.changed.subscribe();
    loop {
        // While the files cannot be read, the job's status says so and its work keeps trying.
        if let Ok(status) = job.stored_status().await {
            if wanted(&status) {
                return status;
            }
            let is_open = matches!(status.state, JobState::Running | JobState::Paused);
            if is_open && status.next_chunk.is_some() {
                let _ = job.cancel_if_abandoned(status.created).await;
            }
        }
        let pause = if job.is_upload_stalled() { LOOK_AT_STALLED_EVERY } else { LOOK_EVERY };
        let _ = timeout(pause, changed.changed()).await;
    }
}

/// Does all that there is to do in a state. The `runners` are tasks of their own, to use all cores.
async fn act(job: &Arc<Job>, state: JobState, runners: &mut JoinSet<()>) -> Infallible {
    match (state, job.spec.check_can_run(&job.context().engines)) {
        (JobState::Running, Ok(())) => match &job.spec.work {
            JobWork::Games(_) => {
                for n in 0..MAX_RUNNERS {
                    let job = Arc::clone(job);
                    runners.spawn(async move {
                        keep_trying(&job, JobTask::Runner(n), || runner::run(&job, n)).await;
                    });
                }
                keep_trying(job, JobTask::Main, || ingest::run(job)).await;
            }
            JobWork::Deep(spec) => keep_trying(job, JobTask::Main, || deep::run(job, spec)).await,
        },
        (JobState::Running, Err(error)) => {
            keep_trying(job, JobTask::Main, || ending::end(job, JobState::Failed, &error.cause))
                .await;
        }
        (JobState::Paused, _) => {
            if job.games().is_ok() {
                keep_trying(job, JobTask::Main, || output::publish_unfinished(job)).await;
            }
            job.is_at_rest.send_replace(true);
        }
        _ => keep_trying(job, JobTask::Main, || ending::complete(job)).await,
    }
    std::future::pending().await
}

/// Tries `work` until it succeeds, with its error in the job's status meanwhile.
async fn keep_trying<F: Future<Output = Result<()>>>(
    job: &Job,
    task: JobTask,
    work: impl Fn() -> F,
) {
    let mut logged = String::new();
    let note = |error: &Error, _| {
        let reason = error.to_string();
        if logged != reason {
            tracing::warn!(job = job.id, "the job waits: {reason}");
            logged.clone_from(&reason);
        }
        job.memory().errors.insert(task, reason);
    };
    // These pauses never run out, so there is no last error.
    let _ = work.retry(BACKOFF).notify(note).await;
    job.memory().errors.remove(&task);
}

async fn tidy(job: &Job) -> Result<()> {
    // A tree is read from its upload and its pieces for as long as it is kept.
    if job.games().is_ok() {
        for folder in [files::CHUNKS, files::INPUT, files::SEGMENTS] {
            job.files.storage.clear(folder).await?;
        }
    }
    job.files.measure().await?;
    job.input_queue.delete().await?;
    job.queue.delete().await
}

/// The spec goes last but for the mark of the end, so that a job half deleted is still expired.
async fn delete(job: &Job) -> Result<()> {
    let storage = &job.files.storage;
    for folder in [files::OUTPUT, files::RESULTS, files::DONE, files::SEGMENTS, files::CHUNKS] {
        storage.clear(folder).await?;
    }
    storage.delete(files::SPEC).await?;
    Ok(storage.clear("").await?)
}
