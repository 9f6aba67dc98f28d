//! A coordinator that is told to stop hands over, and clients go on after one that is killed.

use std::io::Write;
use std::process::Stdio;

use plygrid_api::Address;
use plygrid_testkit::{free_port, wait_until};
use serde_json::Value;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::{Cluster, Coordinator};
use crate::harness::{FAMOUS, Process, get, metric, padding};

impl Cluster {
    /// As Kubernetes deletes a pod: the service leads elsewhere, and the process gets its signal.
    fn stop(&self, going: &Coordinator, staying: &Coordinator, signal: &str) {
        self.route_to(&[&staying.url]);
        going.process.signal(signal);
    }

    fn client(&self, args: &str) -> Process {
        self.sandbox.spawn(&format!("{args} --server {}", self.service.url()))
    }
}

#[tokio::test]
async fn a_stopping_coordinator_is_alive_but_not_ready_and_answers_until_a_second_signal() {
    let cluster = Cluster::new();
    let [going, staying] = cluster.pair("--slots 0 --stop-grace 1h");
    let worker = cluster.worker(&cluster.service.url(), "--slots 1");
    let mut probe = HealthClient::new(going.url.parse::<Address>().unwrap().connection().unwrap());
    let mut health = async |service: &str| {
        let checked = probe.check(HealthCheckRequest { service: service.to_owned() }).await;
        checked.unwrap().get_ref().status()
    };
    let status = |path| get(&format!("{}{path}", going.url), "").0;
    assert_eq!((health("ready").await, status("/readyz")), (ServingStatus::Serving, 200));

    // The service is slow to learn of it, so that the worker is refused once.
    cluster.route_to(&[&going.url, &staying.url]);
    going.process.signal("TERM");
    staying.await_workers(1);
    assert!(!worker.stderr().contains("no connection"), "{}", worker.stderr());
    assert_eq!((health("ready").await, status("/readyz")), (ServingStatus::NotServing, 503));
    assert_eq!((health("").await, status("/healthz")), (ServingStatus::Serving, 200));
    let post = r#"--include --json '{"depth": 3}'"#;
    let (code, reply) = get(&format!("{}/api/position", going.url), post);
    assert!(code == 200 && reply.contains("connection: close"), "{reply}");
    assert_eq!(staying.get("/api/status")["coordinators"][1]["leaving"], true);

    going.process.signal("TERM");
    going.process.wait().exits(0);
}

#[test]
fn a_coordinator_whose_peers_are_all_leaving_stops_at_once() {
    let cluster = Cluster::new();
    let [first, last] = cluster.pair("--slots 0 --stop-grace 1h");
    first.process.signal("TERM");
    last.await_answer("/api/status", "it knows", |it| it["coordinators"][1]["leaving"] == true);
    last.process.signal("TERM");
    assert!(!last.process.wait().exits(0).stderr.contains("handing over"));
    first.process.wait().exits(0).says("handing over");
}

#[test]
fn an_open_call_finishes_on_borrowed_slots_and_then_the_coordinator_ends() {
    let cluster = Cluster::new();
    let [going, staying] = cluster.pair("--slots 0 --stop-grace 50s");
    let _worker = cluster.worker(&cluster.service.url(), "--slots 1");
    cluster.sandbox.write("in.pgn", format!("{FAMOUS}\n").repeat(10));
    let work = "analyse in.pgn --engine builtin --nodes 1000 --cache off";
    let batch = cluster.client(work);
    going.await_metric("slots_busy{pool=\"\"}", 1);
    cluster.stop(&going, &staying, "TERM");

    let batch = batch.wait().exits(0);
    assert!(!batch.stderr.contains("no connection"), "{}", batch.stderr);
    assert_eq!(batch.stdout, cluster.sandbox.run(work).output());
    assert!(metric(&staying.url, "tasks_total") > Some(0.0));
    assert_eq!(metric(&staying.url, "games_total"), Some(0.0));
    going.process.wait().exits(0).says("handed over");
}

#[test]
fn jobs_go_on_elsewhere_without_waiting_for_their_leases() {
    let cluster = Cluster::new();
    let going = cluster.coordinator("--slots 0");
    cluster.route_to(&[&going.url]);
    let _worker = cluster.worker(&cluster.service.url(), "--slots 1");
    // Each job is one part, and outlasts the test.
    cluster.sandbox.write("in.pgn", format!("{FAMOUS}\n").repeat(250));
    let jobs = [("job submit in.pgn", "/games_done"), ("explore --detach", "/tree/positions")];
    let jobs = jobs.map(|(command, figure)| {
        let id = cluster.client(&format!("{command} --nodes 1000 --cache off")).wait().output();
        (format!("/api/jobs/{}", id.trim()), figure)
    });
    let stored = |job: &Value, figure| job.pointer(figure).and_then(Value::as_u64).unwrap_or(0);
    for (path, figure) in &jobs {
        going.await_answer(path, "it has begun", |job| stored(job, figure) > 0);
    }

    let staying = cluster.coordinator("--slots 0");
    going.await_metric("peers", 1);
    cluster.stop(&going, &staying, "TERM");
    going.process.wait().exits(0).says("handed over");
    for (path, figure) in &jobs {
        let before = stored(&staying.get(path), figure);
        staying.await_answer(path, "it goes on", |job| stored(job, figure) > before);
    }
}

/// Calls that are open on a coordinator when it ends.
fn clients_go_on_after(signal: &str) {
    let cluster = Cluster::new();
    let [going, staying] = cluster.pair("--slots 0 --stop-grace 200ms");
    let worker = cluster.worker(&cluster.service.url(), "--slots 2");
    cluster.sandbox.write("in.pgn", format!("{FAMOUS}\n").repeat(5));
    let works = [
        "analyse in.pgn --engine builtin --nodes 1000 --cache off",
        "explore --engine builtin --nodes 1000 --positions 40 --width 2 --cache off",
    ];
    // Nothing can finish until the coordinator has gone.
    worker.signal("STOP");
    let clients = works.map(|work| cluster.client(work));
    let position = cluster.client("position --engine builtin --depth 6 --json");
    for route in ["AnalysisService/AnalyseGames", "SearchService"] {
        going.await_metric(
            &format!("first_answer_seconds_count{{route=\"plygrid.v1.{route}\"}}"),
            1,
        );
    }
    wait_until("the search is open", || going.get("/api/status")["cache"]["misses"] == 1);
    cluster.stop(&going, &staying, signal);
    going.process.wait();
    worker.signal("CONT");

    for (client, work) in clients.into_iter().zip(works) {
        let output = client.wait().says("no connection").output();
        assert_eq!(output, cluster.sandbox.run(work).output());
    }
    assert_eq!(position.wait().last_update()["depth"], 6);
}

#[test]
fn clients_go_on_after_the_grace_has_run_out() {
    clients_go_on_after("TERM");
}

#[test]
fn clients_go_on_after_a_coordinator_is_killed() {
    clients_go_on_after("KILL");
}

#[test]
fn a_request_whose_first_call_is_lost_is_made_again() {
    let cluster = Cluster::new();
    let coordinator = cluster.coordinator("--slots 1 --engine builtin");
    let gone = format!("http://127.0.0.1:{}", free_port());
    for command in ["status", "position --depth 2", "explore --nodes 100 --positions 2", "job list"]
    {
        cluster.route_to(&[&gone, &gone, &coordinator.url]);
        cluster.client(command).wait().exits(0);
    }
}

#[test]
fn an_upload_and_a_waiting_fetch_go_on_after_a_coordinator_is_killed() {
    let cluster = Cluster::new();
    let [going, staying] = cluster.pair("--slots 0 --job-lease 2s");
    let work = "--engine builtin --nodes 1000 --cache off";
    let submit = format!("job submit - --key k {work} --server {}", cluster.service.url());
    let mut command = cluster.sandbox.command(&submit);
    let mut submit = cluster.sandbox.start(command.stdin(Stdio::piped()));
    let mut input = submit.child.stdin.take().unwrap();
    let games = format!("{FAMOUS}\n{}", padding(5 << 20));
    input.write_all(games.as_bytes()).unwrap();
    going.await_answer("/api/status", "the job is there", |it| it["jobs"][0].is_object());
    let id = going.get("/api/status")["jobs"][0]["id"].as_str().unwrap().to_owned();
    let fetch = cluster.client(&format!("job fetch {id} --wait"));
    fetch.await_stderr("no worker", 1);

    cluster.stop(&going, &staying, "KILL");
    drop(input);
    assert_eq!(submit.wait().output().trim(), id);
    let _worker = cluster.worker(&cluster.service.url(), "--slots 1");
    let expected = cluster.sandbox.run(&format!("analyse famous.pgn {work}")).output();
    assert_eq!(fetch.wait().output(), expected);
}
