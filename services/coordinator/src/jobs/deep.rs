//! What a tree and a long search have in common as jobs. Each is a single part, which one
//! coordinator leases, and each keeps what it has reached in the file `headway`.

use std::sync::Arc;
use std::time::Duration;

use plygrid_api::{JobState, JobStatus};
use tokio::time::sleep;

use super::encoding::Stored;
use super::queue::Lease;
use super::spec::{DeepQuery, DeepSpec};
use super::{Job, ending, files, handover, runner, search, tree};
use crate::error::{ErrorKind, Result};

/// How often what has been found is stored.
pub(super) const SAVE_EVERY: Duration = Duration::from_secs(1);
/// However long leases last, one that has been given up is found this soon.
const CLAIM_EVERY: Duration = Duration::from_millis(1500);

pub(super) async fn run(job: &Arc<Job>, spec: &DeepSpec) -> Result<()> {
    let work = async || match &spec.query {
        DeepQuery::Tree(query) => Box::pin(tree::grow(job, query, spec.most_slots)).await,
        DeepQuery::Position(query) => Box::pin(search::run(job, query)).await,
    };
    loop {
        match leased(job, work()).await? {
            Some(Ok(())) => return ending::end(job, JobState::Done, "").await,
            // A fault in the request will not pass.
            Some(Err(error)) if error.kind == ErrorKind::Invalid => {
                return ending::end(job, JobState::Failed, &error.to_string()).await;
            }
            Some(Err(error)) => return Err(error),
            None => {}
        }
    }
}

/// Does `work` once the job's lease is ours. `None` if another coordinator takes it over meanwhile.
async fn leased<T>(job: &Job, work: impl Future<Output = T>) -> Result<Option<T>> {
    let (mut lease, unfinished) = loop {
        let unfinished = handover::before_claim(job).await;
        match claim(job).await? {
            Some(lease) => break (lease, unfinished),
            None => drop(unfinished),
        }
        sleep(CLAIM_EVERY.min(job.jobs.settings.lease / 10)).await;
        job.memory().errors.clear();
    };
    let lost = async {
        loop {
            runner::hold(job, &lease).await;
            // Redis may only have forgotten the lease, which is no reason to start again.
            match claim(job).await {
                Ok(None) => return,
                Ok(Some(again)) => lease = again,
                Err(_) => {}
            }
        }
    };
    job.memory().is_leased = true;
    let result = tokio::select! {
        result = work => Some(result),
        () = lost => None,
        () = handover::overdue(job) => None,
    };
    job.memory().is_leased = false;
    if job.context().leaving.has_begun() {
        match handover::give_up(job, &lease, unfinished).await {}
    }
    Ok(result)
}

async fn claim(job: &Job) -> Result<Option<Lease>> {
    job.queue.add(&[0]).await?;
    job.queue.claim(&format!("{:016x}", job.jobs.instance), job.jobs.settings.lease).await
}

/// Stores the fields of `headway` that a tree or a search fills in.
pub(super) async fn publish(job: &Job, headway: JobStatus) -> Result<()> {
    job.files.replace(files::HEADWAY, headway.encode()).await?;
    job.memory().errors.clear();
    Ok(())
}

/// What was last published, if anything.
pub(super) async fn headway(job: &Job) -> Result<JobStatus> {
    Ok(job.files.read(files::HEADWAY).await?.unwrap_or_default())
}
