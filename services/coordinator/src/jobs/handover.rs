//! Passes a job's leases on when this coordinator leaves, so that nobody waits for them to lapse.

use std::convert::Infallible;
use std::time::Duration;

use tokio::time::sleep;

use super::Job;
use super::queue::{Lease, Queue};
use crate::leaving::Unfinished;

/// How long work under a lease has to store what it has finished.
const LAST_SAVE: Duration = Duration::from_secs(2);

/// Never returns on a coordinator that is leaving, which takes no more leases.
pub(super) async fn before_claim(job: &Job) -> Unfinished {
    let leaving = &job.context().leaving;
    if leaving.has_begun() {
        std::future::pending::<()>().await;
    }
    leaving.unfinished()
}

/// Work notices the hand-over itself, unless it is waiting for a worker or the storage.
pub(super) async fn overdue(job: &Job) {
    job.context().leaving.begun().await;
    sleep(LAST_SAVE).await;
}

/// Never returns, since the job is now the others' to run.
pub(super) async fn give_up(
    job: &Job,
    queue: &Queue,
    lease: &Lease,
    unfinished: Unfinished,
) -> Infallible {
    if let Err(error) = queue.give_up(lease).await {
        tracing::warn!(job = job.id, part = lease.part, "the lease has to lapse: {error}");
    }
    drop(unfinished);
    std::future::pending().await
}
