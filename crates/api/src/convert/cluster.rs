//! Conversions for a cluster's status.

use plygrid_model::EngineId;

use crate::{
    CacheStatus, ClusterStatus, CoordinatorStatus, EngineLabel, EngineStatus, PoolStatus,
    WorkerStatus, v1,
};

fn each<T: Into<U>, U>(items: Vec<T>) -> Vec<U> {
    items.into_iter().map(Into::into).collect()
}

impl From<ClusterStatus> for v1::GetStatusResponse {
    fn from(status: ClusterStatus) -> Self {
        let worker = |worker: WorkerStatus| v1::WorkerStatus {
            name: worker.name,
            pool: worker.pool.unwrap_or_default(),
            slots: worker.slots,
            busy_slots: worker.busy_slots,
            engines: each(worker.engines),
            set_aside: worker.set_aside,
        };
        let engine = |EngineStatus { engine, slots, running_tasks, waiting_tasks }| {
            v1::EngineStatus { engine: Some(engine.into()), slots, running_tasks, waiting_tasks }
        };
        let pool = |PoolStatus { name, engine, slots, demand_slots }| v1::PoolStatus {
            name,
            engine,
            slots,
            demand_slots,
        };
        let cache = |CacheStatus { up, hits, misses }| v1::CacheStatus { up, hits, misses };
        Self {
            version: status.version,
            coordinators: each(status.coordinators),
            workers: status.workers.into_iter().map(worker).collect(),
            engines: status.engines.into_iter().map(engine).collect(),
            pools: status.pools.into_iter().map(pool).collect(),
            jobs: each(status.jobs),
            cache: status.cache.map(cache),
        }
    }
}

impl From<v1::GetStatusResponse> for ClusterStatus {
    fn from(status: v1::GetStatusResponse) -> Self {
        let worker = |worker: v1::WorkerStatus| WorkerStatus {
            name: worker.name,
            pool: Some(worker.pool).filter(|pool| !pool.is_empty()),
            slots: worker.slots,
            busy_slots: worker.busy_slots,
            engines: each(worker.engines),
            set_aside: worker.set_aside,
        };
        let engine = |v1::EngineStatus { engine, slots, running_tasks, waiting_tasks }| {
            let engine = engine.unwrap_or_default().into();
            EngineStatus { engine, slots, running_tasks, waiting_tasks }
        };
        let pool = |v1::PoolStatus { name, engine, slots, demand_slots }| PoolStatus {
            name,
            engine,
            slots,
            demand_slots,
        };
        let cache = |v1::CacheStatus { up, hits, misses }| CacheStatus { up, hits, misses };
        Self {
            version: status.version,
            coordinators: each(status.coordinators),
            workers: status.workers.into_iter().map(worker).collect(),
            engines: status.engines.into_iter().map(engine).collect(),
            pools: status.pools.into_iter().map(pool).collect(),
            jobs: each(status.jobs),
            cache: status.cache.map(cache),
        }
    }
}

impl From<CoordinatorStatus> for v1::CoordinatorStatus {
    fn from(status: CoordinatorStatus) -> Self {
        let CoordinatorStatus { address, answered, leaving, version, workers, slots, busy_slots } =
            status;
        Self { address, answered, leaving, version, workers, slots, busy_slots }
    }
}

impl From<v1::CoordinatorStatus> for CoordinatorStatus {
    fn from(status: v1::CoordinatorStatus) -> Self {
        let v1::CoordinatorStatus {
            address,
            answered,
            leaving,
            version,
            workers,
            slots,
            busy_slots,
        } = status;
        Self { address, answered, leaving, version, workers, slots, busy_slots }
    }
}

impl From<EngineLabel> for v1::Engine {
    fn from(EngineLabel { name, title, id }: EngineLabel) -> Self {
        Self { name, title, identity: id.to_string() }
    }
}

impl From<v1::Engine> for EngineLabel {
    fn from(v1::Engine { name, title, identity }: v1::Engine) -> Self {
        Self { name, title, id: EngineId::new(identity) }
    }
}
