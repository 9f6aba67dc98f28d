//! Pools that scale from zero, and processes that come and go like pods.

use std::time::Duration;

use plygrid_api::v1::analysis_service_client::AnalysisServiceClient;
use plygrid_api::{Address, v1};
use plygrid_testkit::{RedisServer, free_port, wait_until};
use serde_json::Value;
use tonic::{Code, Request};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::harness::{FAMOUS, Sandbox, get};

#[track_caller]
fn await_demand(url: &str, pool: &str, holds: impl Fn(u64) -> bool) {
    wait_until("the demand is right", || {
        let answer: Value =
            serde_json::from_str(&get(&format!("{url}/api/demand/{pool}"), "").1).unwrap();
        holds(answer["demand_slots"].as_u64().unwrap())
    });
}

#[test]
fn a_request_raises_the_demand_on_the_pool_of_its_engine_and_waits_for_it() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 0 --cache off --pool own=builtin,fish=stockfish");
    let _own = sandbox.worker(&url, "--pool own --engine builtin --slots 1");
    let position = sandbox.spawn(&format!("position --depth 3 --server {url}"));
    position.await_stderr("Waiting for a worker", 1);
    await_demand(&url, "fish", |slots| slots == 1);
    await_demand(&url, "own", |slots| slots == 0);
    let _fish = sandbox.worker(&url, "--pool fish --engine stockfish --slots 1");
    assert!(position.wait().output().contains("Stockfish"));
    await_demand(&url, "fish", |slots| slots == 0);

    let batch =
        sandbox.spawn(&format!("analyse famous.pgn --engine builtin --depth 99 --server {url}"));
    await_demand(&url, "own", |slots| slots > 10);
    drop(batch);
    await_demand(&url, "own", |slots| slots == 0);
    sandbox.run(&format!("position --engine lc0 --server {url}")).exits(1).says("on offer");
}

#[tokio::test]
async fn a_request_waits_no_longer_than_its_deadline() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 0 --cache off --pool own=builtin");
    let mut client =
        AnalysisServiceClient::new(url.parse::<Address>().unwrap().connection().unwrap());
    let mut request = Request::new(v1::AnalysePositionRequest::default());
    request.set_timeout(Duration::from_millis(300));
    let code = client.analyse_position(request).await.unwrap_err().code();
    // On a busy machine the client's own timer comes first, which tonic reports as a cancel.
    assert!(matches!(code, Code::DeadlineExceeded | Code::Cancelled), "{code}");
    await_demand(&url, "own", |slots| slots == 0);
}

#[test]
fn a_jobs_unread_games_are_demand_unless_it_is_paused_or_the_pool_has_another_engine() {
    let (sandbox, redis) = (Sandbox::new(), RedisServer::start());
    sandbox.write("in.pgn", format!("{FAMOUS}\n").repeat(25));
    let (_server, url) =
        sandbox.serve(&format!("--slots 0 --redis {} --pool own=builtin", redis.url()));
    let job = |args: &str| sandbox.run(&format!("job {args} --server {url}")).output();
    let id = job("submit in.pgn --depth 99 --part-games 10");
    await_demand(&url, "own", |slots| slots >= 1100);
    assert!(job("list").contains("no worker of the pool own has come yet"));
    job(&format!("pause {id}"));
    await_demand(&url, "own", |slots| slots == 0);
    job(&format!("resume {id}"));

    let first = sandbox.worker(&url, "--pool own --engine builtin --slots 1");
    wait_until("the engine is pinned", || job("list --json").contains("hash 16 MB"));
    drop(first);
    await_demand(&url, "own", |slots| slots >= 400);
    let _upgraded = sandbox.worker(&url, "--pool own --engine builtin --slots 1 --hash 8");
    await_demand(&url, "own", |slots| slots == 0);
    let status = job("list");
    assert!(
        status.contains("paused") && status.contains("hash 16 MB") && status.contains("hash 8 MB"),
        "{status}"
    );
}

#[tokio::test]
async fn a_worker_is_ready_while_it_has_a_coordinator_and_a_search_outlasts_a_restart() {
    let (sandbox, port, health) =
        (Sandbox::new(), free_port(), format!("127.0.0.1:{}", free_port()));
    let _worker = sandbox.spawn(&format!(
        "worker --server 127.0.0.1:{port} --engine builtin --slots 1 --health {health}"
    ));
    let mut probe = HealthClient::new(health.parse::<Address>().unwrap().connection().unwrap());
    let mut await_health = async |service: &str, wanted| {
        for _ in 0..6000 {
            let checked = probe.check(HealthCheckRequest { service: service.to_owned() }).await;
            if checked.is_ok_and(|answer| answer.get_ref().status() == wanted) {
                return;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        panic!("{service:?} never became {wanted:?}");
    };
    await_health("", ServingStatus::Serving).await;
    await_health("ready", ServingStatus::NotServing).await;

    let serve = format!("serve --listen 127.0.0.1:{port} --slots 0 --cache off");
    let server = sandbox.spawn(&serve);
    await_health("ready", ServingStatus::Serving).await;
    let search =
        sandbox.spawn(&format!("position --movetime 3000 --json --server 127.0.0.1:{port}"));
    search.await_stdout("depth", 1);
    server.signal("TERM");
    server.wait().exits(0);
    await_health("ready", ServingStatus::NotServing).await;
    let _server = sandbox.spawn(&serve);
    assert_eq!(
        search.wait().exits(0).says("shutting down").json_lines().last().unwrap()["final"],
        true
    );
}
