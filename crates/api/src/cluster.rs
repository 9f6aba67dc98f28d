//! A cluster at one moment. Its parts serialise as `plygrid status --json` shows them.

use plygrid_model::{EngineId, EngineInfo};
use serde::{Serialize, Serializer};
use utoipa::ToSchema;

use crate::JobStatus;

#[derive(Clone, Debug, Default)]
pub struct ClusterStatus {
    /// The release of the coordinator that answers.
    pub version: String,
    /// The one that answers comes first. Empty if it has no peers.
    pub coordinators: Vec<CoordinatorStatus>,
    /// Coordinator by coordinator, in the order in which they joined.
    pub workers: Vec<WorkerStatus>,
    /// Those on offer, and those that work waits for.
    pub engines: Vec<EngineStatus>,
    pub pools: Vec<PoolStatus>,
    /// Those that have not ended.
    pub jobs: Vec<JobStatus>,
    /// `None` if the cache is off.
    pub cache: Option<CacheStatus>,
}

impl ClusterStatus {
    pub fn slots(&self) -> u32 {
        self.workers.iter().map(|worker| worker.slots).sum()
    }

    pub fn busy_slots(&self) -> u32 {
        self.workers.iter().map(|worker| worker.busy_slots).sum()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct CoordinatorStatus {
    /// Where its peers reach it.
    pub address: String,
    /// Whether its figures came in time. If not, they are missing here and from all sums.
    pub answered: bool,
    pub busy_slots: u32,
    /// It has been told to stop, and is handing over.
    pub leaving: bool,
    pub slots: u32,
    pub version: String,
    pub workers: u32,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct WorkerStatus {
    pub busy_slots: u32,
    #[serde(serialize_with = "names")]
    #[schema(value_type = Vec<String>)]
    pub engines: Vec<EngineLabel>,
    pub name: String,
    pub pool: Option<String>,
    /// It has failed task after task, and gets none for a while.
    pub set_aside: bool,
    pub slots: u32,
}

fn names<S: Serializer>(engines: &[EngineLabel], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(engines.iter().map(|engine| &engine.name))
}

/// What an engine is called.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct EngineLabel {
    /// Its name, its version and every setting that changes its results.
    #[serde(rename = "identity", serialize_with = "text")]
    #[schema(value_type = String)]
    pub id: EngineId,
    /// What a request calls it.
    pub name: String,
    #[serde(skip)]
    pub title: String,
}

fn text<S: Serializer>(id: &EngineId, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(id)
}

impl From<&EngineInfo> for EngineLabel {
    fn from(EngineInfo { id, name, title, .. }: &EngineInfo) -> Self {
        Self { id: id.clone(), name: name.clone(), title: title.clone() }
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct EngineStatus {
    #[serde(flatten)]
    pub engine: EngineLabel,
    pub running_tasks: u64,
    /// The slots that can run it. A slot counts for each of its worker's engines.
    pub slots: u64,
    /// Batch tasks in the queue, and further slots that position searches could use.
    pub waiting_tasks: u64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PoolStatus {
    /// The slots that waiting and running work could use.
    pub demand_slots: u64,
    pub engine: String,
    pub name: String,
    pub slots: u64,
}

/// The counts are of positions, since each coordinator started.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct CacheStatus {
    pub hits: u64,
    pub misses: u64,
    /// Whether it can be reached.
    pub up: bool,
}
