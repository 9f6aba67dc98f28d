//! What Prometheus scrapes: counts kept here, and gauges read off a [`ClusterStatus`].

use std::collections::BTreeMap;
use std::time::Duration;

use plygrid_api::{ClusterStatus, Cost, JobState, WorkerStatus};
use plygrid_model::Nodes;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::scheduler::TaskCounts;

type Labelled<M> = Family<[(&'static str, &'static str); 1], M>;

#[derive(Clone, Debug)]
pub(crate) struct Metrics {
    nodes: Counter,
    games: Counter,
    lookups: Labelled<Counter>,
    requests: Family<[(&'static str, String); 2], Counter>,
    first_answer: Labelled<Histogram>,
    duration: Labelled<Histogram>,
}

impl Default for Metrics {
    fn default() -> Self {
        let seconds = || {
            Labelled::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 12)))
        };
        let (nodes, games, lookups, requests) = Default::default();
        Self { nodes, games, lookups, requests, first_answer: seconds(), duration: seconds() }
    }
}

impl Metrics {
    /// Notes how long a call took to its first message.
    pub fn call_answered(&self, route: &'static str, after: Duration) {
        self.first_answer.get_or_create(&[("route", route)]).observe(after.as_secs_f64());
    }

    pub fn call_ended(&self, route: &'static str, code: String, after: Duration) {
        self.duration.get_or_create(&[("route", route)]).observe(after.as_secs_f64());
        self.requests.get_or_create(&[("route", route.to_owned()), ("code", code)]).inc();
    }

    pub fn searched(&self, nodes: Nodes) {
        self.nodes.inc_by(nodes.0);
    }

    pub fn looked_up(&self, hits: u64, misses: u64) {
        for (result, count) in [("hit", hits), ("miss", misses)] {
            self.lookups.get_or_create(&[("result", result)]).inc_by(count);
        }
    }

    /// The hits and the misses so far.
    pub fn lookups(&self) -> [u64; 2] {
        ["hit", "miss"]
            .map(|result| self.lookups.get(&[("result", result)]).map_or(0, |count| count.get()))
    }

    pub fn analysed_game(&self, cost: Cost, used_cache: bool) {
        self.games.inc();
        self.searched(cost.nodes);
        if used_cache {
            self.looked_up(cost.cache_hits, cost.positions - cost.cache_hits);
        }
    }

    pub fn render(&self, status: &ClusterStatus, counts: TaskCounts) -> String {
        let mut registry = Registry::with_prefix("plygrid");
        let Self { nodes, games, lookups, requests, first_answer, duration } = self.clone();
        registry.register("nodes", "Nodes searched for finished games and searches", nodes);
        registry.register("games", "Games analysed", games);
        registry.register("cache_lookups", "Positions looked up", lookups);
        registry.register("requests", "Calls that have ended", requests);
        registry.register("first_answer_seconds", "From a call to its first message", first_answer);
        registry.register("request_duration_seconds", "From a call to its end", duration);
        register_counts(&mut registry, counts);
        register_gauges(&mut registry, status);
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry)
            .expect("a string takes any text");
        text
    }
}

fn register_counts(registry: &mut Registry, counts: TaskCounts) {
    let (finished, retries) = (Counter::<u64>::default(), Labelled::<Counter>::default());
    finished.inc_by(counts.finished);
    let TaskCounts { failed, lost, preempted, overdue, .. } = counts;
    for (reason, count) in
        [("failed", failed), ("lost", lost), ("preempted", preempted), ("overdue", overdue)]
    {
        retries.get_or_create(&[("reason", reason)]).inc_by(count);
    }
    registry.register("tasks", "Tasks finished", finished);
    registry.register("task_retries", "Tasks that had to be started again", retries);
}

fn register_gauges(registry: &mut Registry, status: &ClusterStatus) {
    if let Some(cache) = status.cache {
        let gauge = Gauge::<i64>::default();
        gauge.set(cache.up.into());
        registry.register("cache_up", "Whether the cache can be reached", gauge);
    }
    let peers = Gauge::<i64>::default();
    peers.set(status.coordinators.len().saturating_sub(1) as i64);
    registry.register("peers", "Other coordinators that this one shares workers with", peers);
    let mut gauge = |name, help, label: &'static str, values: Vec<(&str, u64)>| {
        let family = Family::<[(&str, String); 1], Gauge>::default();
        for (value, count) in values {
            // Peers choose these names, and the encoder escapes nothing.
            let value = value.replace(['"', '\\', '\n'], "_");
            family.get_or_create(&[(label, value)]).inc_by(count.cast_signed());
        }
        registry.register(name, help, family);
    };
    let by_pool = |count: fn(&WorkerStatus) -> u32| {
        let mut sums: BTreeMap<_, _> =
            status.pools.iter().map(|pool| (pool.name.as_str(), 0)).collect();
        for worker in &status.workers {
            *sums.entry(worker.pool.as_deref().unwrap_or_default()).or_default() +=
                u64::from(count(worker));
        }
        if sums.is_empty() { vec![("", 0)] } else { Vec::from_iter(sums) }
    };
    gauge("workers", "Workers connected", "pool", by_pool(|_| 1));
    gauge("slots", "Slots of those workers", "pool", by_pool(|worker| worker.slots));
    gauge("slots_busy", "Slots at work", "pool", by_pool(|worker| worker.busy_slots));
    let demand = status.pools.iter().map(|pool| (pool.name.as_str(), pool.demand_slots));
    gauge(
        "pool_demand_slots",
        "Slots that the whole cluster's waiting and running work could use",
        "pool",
        demand.collect(),
    );
    let queue = status.engines.iter().map(|load| (load.engine.name.as_str(), load.waiting_tasks));
    gauge("tasks_waiting", "Tasks that wait for a slot", "engine", queue.collect());
    let jobs = |state| status.jobs.iter().filter(|job| job.state == state).count() as u64;
    gauge(
        "jobs",
        "The whole cluster's jobs that have not ended",
        "state",
        vec![("running", jobs(JobState::Running)), ("paused", jobs(JobState::Paused))],
    );
}
