//! Every coordinator reports the whole cluster, and its metrics only itself.

use serde_json::{Value, json};

use super::Cluster;
use crate::harness::{FAMOUS, metric};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR+w+KQkq+-+0+1";

#[test]
fn status_is_of_the_whole_cluster_and_metrics_are_each_coordinators_own() {
    let cluster = Cluster::new();
    let [first, second] = cluster.pair("--slots 0 --pool main=builtin");
    let _workers = [(&first, 1), (&second, 2)].map(|(coordinator, slots)| {
        cluster.worker(&coordinator.url, &format!("--pool main --slots {slots} --name w{slots}"))
    });
    cluster.sandbox.run(&format!("position --depth 5 --server {}", first.url)).exits(0);
    let _search = cluster
        .sandbox
        .spawn(&format!("position --moves e4 --infinite --cache off --server {}", first.url));

    for (coordinator, other, slots) in [(&first, &second, 1), (&second, &first, 2)] {
        coordinator.await_answer("/api/status", "all slots are busy", |status| {
            status["busy_slots"] == 3 && status["engines"][0]["running_tasks"] == 3
        });
        let status = coordinator.get("/api/status");
        let each = |list: &str, field: &str| -> Value {
            status[list].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
        };
        assert_eq!(each("coordinators", "address"), json!([coordinator.url, other.url]));
        assert_eq!(each("coordinators", "slots"), json!([slots, 3 - slots]));
        assert_eq!(each("workers", "slots"), json!([slots, 3 - slots]));
        assert_eq!((each("engines", "slots"), each("pools", "slots")), (json!([3]), json!([3])));
        assert_eq!(status["cache"]["misses"], 1);
        assert_eq!(metric(&coordinator.url, "slots{pool=\"main\"}"), Some(slots.into()));
    }
    assert_eq!(second.get(&format!("/api/cloud-eval?fen={START}"))["depth"], 5);
    let text = cluster.sandbox.run(&format!("status --server {}", second.url)).output();
    assert!(
        text.contains("of 3 slots") && text.contains(&format!("{}  serving  1", first.url)),
        "{text}"
    );

    second.process.signal("STOP");
    assert_eq!(first.get("/api/status")["slots"], 1);
}

#[test]
fn a_request_that_waits_on_one_coordinator_is_demand_on_all() {
    let cluster = Cluster::new();
    let [first, second] = cluster.pair("--slots 0 --pool main=builtin");
    let _search = cluster.sandbox.spawn(&format!("position --depth 3 --server {}", first.url));
    for coordinator in [&first, &second] {
        coordinator.await_answer("/api/demand/main", "it counts", |it| it["demand_slots"] == 1);
    }
}

#[test]
fn a_job_counts_once_and_a_pause_through_one_coordinator_stops_all() {
    let cluster = Cluster::new();
    let pair = cluster.pair("--slots 0 --pool main=builtin");
    cluster.sandbox.write("in.pgn", format!("{FAMOUS}\n").repeat(2));
    let id = cluster.job(&pair[0], "submit in.pgn --depth 99 --cache off --part-games 1");
    for coordinator in &pair {
        // Two runners on each coordinator wait for a first worker.
        coordinator.await_answer("/api/demand/main", "no game is begun", |demand| {
            demand["demand_slots"] == 8 * 11 + 4
        });
    }

    // One coordinator does not begin all eight games, and no task ever ends.
    let _workers = pair.each_ref().map(|it| cluster.worker(&it.url, "--pool main --slots 1"));
    for coordinator in &pair {
        coordinator.await_answer("/api/status", "the tasks are all the demand", |status| {
            let tasks = |name: &str| status["engines"][0][name].as_u64().unwrap_or(0);
            let demand = tasks("running_tasks") + tasks("waiting_tasks");
            status["busy_slots"] == 2 && status["pools"][0]["demand_slots"] == demand
        });
        assert_eq!(coordinator.get("/api/status")["jobs"].as_array().unwrap().len(), 1);
    }

    cluster.job(&pair[1], &format!("pause {id}"));
    for coordinator in &pair {
        assert_eq!(coordinator.get(&format!("/api/jobs/{id}"))["state"], "paused");
        coordinator.await_answer("/api/status", "nothing runs", |status| {
            status["busy_slots"] == 0 && status["pools"][0]["demand_slots"] == 0
        });
    }
    cluster.job(&pair[0], &format!("resume {id}"));
    pair[1].await_answer("/api/status", "it runs again", |status| status["busy_slots"] == 2);
}
