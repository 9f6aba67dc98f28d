//! Coordinators that pass workers and work to each other, and report as one cluster.

mod spreading;
mod status;
mod stopping;

use plygrid_testkit::{RedisServer, Relay, wait_until};
use serde_json::Value;

use crate::harness::{Process, Sandbox, get, metric};

struct Cluster {
    sandbox: Sandbox,
    redis: RedisServer,
    /// In front of the coordinators, as a Kubernetes Service is.
    service: Relay,
}

struct Coordinator {
    process: Process,
    url: String,
}

impl Cluster {
    fn new() -> Self {
        Self { sandbox: Sandbox::new(), redis: RedisServer::start(), service: Relay::to(0) }
    }

    fn route_to(&self, urls: &[&str]) {
        let port = |url: &&str| url.rsplit(':').next().unwrap().parse().unwrap();
        self.service.point_at_each(urls.iter().map(port));
    }

    /// Unless `flags` say otherwise, its leases never lapse within a test.
    fn coordinator(&self, flags: &str) -> Coordinator {
        let redis = self.redis.url();
        let lease = if flags.contains("--job-lease") { "" } else { "--job-lease 1h" };
        let flags = format!("--redis {redis} --storage store {lease} {flags}");
        let (process, url) = self.sandbox.serve(&flags);
        Coordinator { process, url }
    }

    /// Two that have found each other. The service leads to the first.
    fn pair(&self, flags: &str) -> [Coordinator; 2] {
        let pair = [(); 2].map(|()| self.coordinator(flags));
        pair.iter().for_each(|coordinator| coordinator.await_metric("peers", 1));
        self.route_to(&[&pair[0].url]);
        pair
    }

    fn worker(&self, url: &str, flags: &str) -> Process {
        self.sandbox.worker(url, &format!("--engine builtin {flags}"))
    }

    fn job(&self, through: &Coordinator, args: &str) -> String {
        self.sandbox.run(&format!("job {args} --server {}", through.url)).output().trim().to_owned()
    }
}

impl Coordinator {
    fn get(&self, path: &str) -> Value {
        let (status, body) = get(&format!("{}{path}", self.url), "");
        assert_eq!(status, 200, "{body}");
        serde_json::from_str(&body).unwrap()
    }

    #[track_caller]
    fn await_answer(&self, path: &str, what: &str, holds: impl Fn(&Value) -> bool) {
        wait_until(what, || holds(&self.get(path)));
    }

    #[track_caller]
    fn await_metric(&self, series: &str, value: u32) {
        let what = format!("{series} is {value}");
        wait_until(&what, || metric(&self.url, series) == Some(value.into()));
    }

    #[track_caller]
    fn await_workers(&self, count: u32) {
        self.await_metric("workers{pool=\"\"}", count);
    }
}
