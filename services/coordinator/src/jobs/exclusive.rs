//! Work on a job that one coordinator at a time does: a tree, a search, or cutting the input.

use std::time::Duration;

use tokio::time::sleep;

use super::queue::{Lease, Queue};
use super::{Job, handover};
use crate::error::Result;

/// However long leases last, one that has been given up is found this soon.
const CLAIM_EVERY: Duration = Duration::from_millis(1500);

/// Does `work` under the one lease of `queue`. `None` if another coordinator has that, or takes it
/// over meanwhile.
pub(super) async fn leased<T>(
    job: &Job,
    queue: &Queue,
    work: impl Future<Output = T>,
) -> Result<Option<T>> {
    let unfinished = handover::before_claim(job).await;
    let Some(mut lease) = claim(job, queue).await? else { return Ok(None) };
    let lost = async {
        loop {
            queue.hold(&lease, job.jobs.settings.lease).await;
            // Redis may only have forgotten the lease, which is no reason to start again.
            match claim(job, queue).await {
                Ok(None) => return,
                Ok(Some(again)) => lease = again,
                Err(_) => {}
            }
        }
    };
    let result = tokio::select! {
        result = work => Some(result),
        () = lost => None,
        () = handover::overdue(job) => None,
    };
    if job.context().leaving.has_begun() {
        match handover::give_up(job, queue, &lease, unfinished).await {}
    }
    Ok(result)
}

/// Lets any coordinator have the lease of work that has stopped for a while.
pub(super) async fn give_up(job: &Job, queue: &Queue) -> Result<()> {
    match claim(job, queue).await? {
        Some(lease) => queue.give_up(&lease).await,
        None => Ok(()),
    }
}

/// Waits until it is worth asking for such a lease again.
pub(super) async fn pause(job: &Job) {
    sleep(CLAIM_EVERY.min(job.jobs.settings.lease / 10)).await;
}

async fn claim(job: &Job, queue: &Queue) -> Result<Option<Lease>> {
    queue.add(&[0]).await?;
    queue.claim(&format!("{:016x}", job.jobs.instance), job.jobs.settings.lease).await
}
