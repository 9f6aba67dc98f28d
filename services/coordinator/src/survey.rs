//! The state of the cluster at one moment, for `ClusterService`, the metrics and autoscalers.

use plygrid_api::v1;
use plygrid_api::v1::cluster_service_server::ClusterService;
use plygrid_model::EngineId;
use tonic::{Request, Response, Status};

use crate::Coordinator;
use crate::access::Caller;
use crate::pools::SlotDemand;
use crate::scheduler::{Census, Load, slots_for};

#[derive(Debug)]
pub(crate) struct Survey {
    pub census: Census,
    pub engines: Vec<v1::EngineStatus>,
    pub pools: Vec<v1::PoolStatus>,
    /// Those that have not ended.
    pub jobs: Vec<v1::Job>,
    pub cache_is_up: Option<bool>,
}

impl Survey {
    pub async fn take(coordinator: &Coordinator) -> Result<Self, Status> {
        let (jobs, wishes) = match &coordinator.jobs {
            Some(jobs) => jobs.survey().await,
            None => Default::default(),
        };
        let census = coordinator.scheduler.census().await?;
        let offers = coordinator.scheduler.offers().borrow().clone();
        let on_offer = |id: &EngineId| offers.iter().any(|offer| offer.engine.id == *id);
        let awaited = census.loads.keys().filter(|&id| !on_offer(id));
        let awaited: Vec<_> = awaited.filter_map(|id| coordinator.pools.engine(id)).collect();
        let engines = offers.iter().map(|offer| &offer.engine).chain(&awaited).map(|engine| {
            let Load { running, waiting } =
                census.loads.get(&engine.id).copied().unwrap_or_default();
            v1::EngineStatus {
                engine: Some(engine.into()),
                slots: slots_for(&offers, &engine.id) as u64,
                running_tasks: running as u64,
                waiting_tasks: waiting as u64,
            }
        });
        let (engines, pools) = (
            engines.collect(),
            coordinator.pools.survey(
                &census,
                wishes.into_iter().map(|(engine, slots)| SlotDemand { engine, slots }).collect(),
                &offers,
            ),
        );
        Ok(Self { census, engines, pools, jobs, cache_is_up: coordinator.cache.is_up() })
    }
}

#[derive(Debug)]
pub(crate) struct Cluster(pub Coordinator);

#[tonic::async_trait]
impl ClusterService for Cluster {
    async fn get_status(
        &self,
        request: Request<v1::GetStatusRequest>,
    ) -> Result<Response<v1::GetStatusResponse>, Status> {
        let caller = Caller::of(&request)?;
        let Survey { census, engines, pools, mut jobs, cache_is_up } =
            Survey::take(&self.0).await?;
        let [hits, misses] = self.0.metrics.lookups();
        jobs.retain(|job| job.spec.as_ref().is_some_and(|spec| caller.sees_job_of(&spec.owner)));
        let version = env!("CARGO_PKG_VERSION").to_owned();
        Ok(Response::new(v1::GetStatusResponse {
            version,
            workers: census.workers,
            engines,
            pools,
            jobs,
            cache: cache_is_up.map(|up| v1::CacheStatus { up, hits, misses }),
        }))
    }
}
