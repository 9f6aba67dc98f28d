//! The state of the cluster at one moment: for people, for Prometheus and for autoscalers.

mod sum;

use plygrid_api::{CacheStatus, ClusterStatus, CoordinatorStatus, EngineStatus, PoolStatus};

use crate::access::Caller;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::peers::Figures;
use crate::scheduler::{Census, TaskCounts, slots_for};
use crate::services::Services;

/// With the jobs that `caller` may see.
pub(crate) async fn status(services: &Services, caller: &Caller) -> Result<ClusterStatus> {
    let (own, _) = own_figures(&services.context).await?;
    let mut status = measure(services, own).await;
    status.jobs.retain(|job| caller.sees_job_of(job.spec.owner()));
    Ok(status)
}

/// In the OpenMetrics format. They are this coordinator's own, so that they can be summed over all,
/// except for the pools' demand and the jobs, which are no coordinator's.
pub(crate) async fn metrics(services: &Services) -> Result<String> {
    let (own, counts) = own_figures(&services.context).await?;
    let ClusterStatus { coordinators, pools, jobs, .. } = measure(services, own.clone()).await;
    let status = ClusterStatus { coordinators, pools, jobs, ..own.status };
    Ok(services.context.metrics.render(&status, counts))
}

pub(crate) async fn pool(services: &Services, name: &str) -> Result<PoolStatus> {
    let (own, _) = own_figures(&services.context).await?;
    measure(services, own).await.pools.into_iter().find(|pool| pool.name == name).ok_or_else(|| {
        Error::new(ErrorKind::NotFound, "there is no such pool; `plygrid serve --pool` names them")
    })
}

/// Work on borrowed slots is in the figures of their lender alone.
pub(crate) async fn own_figures(context: &Context) -> Result<(Figures, TaskCounts)> {
    let census = context.scheduler.census().await?;
    let [hits, misses] = context.metrics.lookups();
    let status = ClusterStatus {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        engines: engines(context, &census),
        workers: census.workers,
        cache: context.cache.is_up().map(|up| CacheStatus { up, hits, misses }),
        ..ClusterStatus::default()
    };
    Ok((Figures { status, waiting: context.pools.waiting_requests() }, census.counts))
}

/// The whole cluster's status.
async fn measure(services: &Services, mut all: Figures) -> ClusterStatus {
    let context = &services.context;
    let unfinished = async {
        match &services.jobs {
            Some(jobs) => jobs.unfinished().await,
            None => Default::default(),
        }
    };
    let ((jobs, unqueued), peers) = tokio::join!(unfinished, context.peers.figures());
    let mut coordinators = Vec::new();
    if !peers.is_empty() {
        coordinators.push(describe(&services.advertised, context.leaving.has_begun(), Some(&all)));
    }
    for (peer, figures) in peers {
        coordinators.push(describe(&peer.address, peer.presence.is_leaving, figures.as_ref()));
        sum::add(&mut all, figures.unwrap_or_default());
    }
    let Figures { status, waiting } = all;
    let pools = context.pools.status(&status, [waiting, unqueued].concat());
    ClusterStatus { coordinators, pools, jobs, ..status }
}

fn describe(address: &str, leaving: bool, figures: Option<&Figures>) -> CoordinatorStatus {
    let silent = CoordinatorStatus { address: address.to_owned(), leaving, ..Default::default() };
    let Some(Figures { status, .. }) = figures else { return silent };
    CoordinatorStatus {
        answered: true,
        version: status.version.clone(),
        workers: status.workers.len() as u32,
        slots: status.slots(),
        busy_slots: status.busy_slots(),
        ..silent
    }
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
