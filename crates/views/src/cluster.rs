//! A cluster's status.

use plygrid_api::{
    CacheStatus, ClusterStatus, CoordinatorStatus, EngineStatus, PoolStatus, WorkerStatus,
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::job::Job;

#[derive(Debug, Serialize, ToSchema)]
pub struct Status<'a> {
    busy_slots: u32,
    /// `null` if it is off.
    cache: Option<CacheStatus>,
    /// The one that answers comes first. Empty if it has no peers.
    coordinators: &'a [CoordinatorStatus],
    engines: &'a [EngineStatus],
    /// Those that have not ended, as far as the token may see them.
    jobs: Vec<Job<'a>>,
    pools: &'a [PoolStatus],
    slots: u32,
    version: &'a str,
    workers: &'a [WorkerStatus],
}

impl<'a> From<&'a ClusterStatus> for Status<'a> {
    fn from(status: &'a ClusterStatus) -> Self {
        Self {
            busy_slots: status.busy_slots(),
            cache: status.cache,
            coordinators: &status.coordinators,
            engines: &status.engines,
            jobs: status.jobs.iter().map(Job::from).collect(),
            pools: &status.pools,
            slots: status.slots(),
            version: &status.version,
            workers: &status.workers,
        }
    }
}
