//! Workers move to a coordinator that has just come.

use super::Cluster;
use crate::harness::{FAMOUS, metric};

#[test]
fn a_new_coordinator_gets_its_share_of_the_workers_and_no_task_is_lost() {
    let cluster = Cluster::new();
    let old = cluster.coordinator("--slots 0");
    cluster.route_to(&[&old.url]);
    let workers = [(); 4].map(|()| cluster.worker(&cluster.service.url(), "--slots 1"));
    cluster.sandbox.write("in.pgn", format!("{}\n", FAMOUS).repeat(500));
    let analyse = format!("analyse in.pgn --nodes 1000 --cache off --server {}", old.url);
    let mut batch = cluster.sandbox.spawn(&analyse);
    old.await_metric("slots_busy{pool=\"\"}", 4);

    let new = cluster.coordinator("--slots 0");
    cluster.route_to(&[&old.url, &new.url]);
    new.await_workers(2);
    old.await_workers(2);
    assert!(batch.is_running());
    assert_eq!(metric(&old.url, "task_retries_total{reason=\"lost\"}"), Some(0.0));
    let logs = workers.map(|worker| worker.stderr()).concat();
    assert!(
        logs.contains("retired by the coordinator") && !logs.contains("no connection"),
        "{logs}"
    );
}

#[test]
fn a_coordinators_own_worker_stays() {
    let cluster = Cluster::new();
    let old = cluster.coordinator("--slots 1 --engine builtin");
    old.await_workers(1);
    cluster.route_to(&[&old.url]);
    let _worker = cluster.worker(&cluster.service.url(), "--slots 1 --name movable");
    let new = cluster.coordinator("--slots 0");
    cluster.route_to(&[&new.url]);
    new.await_workers(1);
    let workers = &new.get("/api/status")["workers"];
    assert_eq!([&workers[0]["name"], &workers[1]["name"]], ["movable", "local"]);
}
