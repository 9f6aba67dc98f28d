//! The state of the cluster at one moment: for people, for Prometheus and for autoscalers.

use plygrid_api::{CacheStatus, ClusterStatus, EngineStatus, PoolStatus};

use crate::access::Caller;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::scheduler::{Census, TaskCounts, slots_for};
use crate::services::Services;

/// With the jobs that `caller` may see.
pub(crate) async fn status(services: &Services, caller: &Caller) -> Result<ClusterStatus> {
    let (mut status, _) = measure(services).await?;
    status.jobs.retain(|job| caller.sees_job_of(job.spec.owner()));
    Ok(status)
}

/// In the OpenMetrics format.
pub(crate) async fn metrics(services: &Services) -> Result<String> {
    let (status, counts) = measure(services).await?;
    Ok(services.context.metrics.render(&status, counts))
}

pub(crate) async fn pool(services: &Services, name: &str) -> Result<PoolStatus> {
    let (status, _) = measure(services).await?;
    status.pools.into_iter().find(|pool| pool.name == name).ok_or_else(|| {
        Error::new(ErrorKind::NotFound, "there is no such pool; `plygrid serve --pool` names them")
    })
}

async fn measure(services: &Services) -> Result<(ClusterStatus, TaskCounts)> {
    let context = &services.context;
    let (jobs, unqueued) = match &services.jobs {
        Some(jobs) => jobs.unfinished().await,
        None => Default::default(),
    };
    let census = context.scheduler.census().await?;
    let [hits, misses] = context.metrics.lookups();
    let status = ClusterStatus {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        engines: engines(context, &census),
        pools: context.pools.status(&census, unqueued),
        workers: census.workers,
        jobs,
        cache: context.cache.is_up().map(|up| CacheStatus { up, hits, misses }),
    };
    Ok((status, census.counts))
}

/// Those on offer, and then those that work waits for.
fn engines(context: &Context, census: &Census) -> Vec<EngineStatus> {
    let offers = context.scheduler.offers().borrow().clone();
    let offered = offers.iter().map(|offer| offer.engine.clone());
    let awaited = (census.loads.keys())
        .filter(|&id| offers.iter().all(|offer| offer.engine.id != *id))
        .filter_map(|id| context.pools.engine(id));
    let statuses = offered.chain(awaited).map(|engine| {
        let load = census.loads.get(&engine.id).copied().unwrap_or_default();
        EngineStatus {
            engine: (&engine).into(),
            slots: slots_for(&offers, &engine.id) as u64,
            running_tasks: load.running as u64,
            waiting_tasks: load.waiting as u64,
        }
    });
    statuses.collect()
}
