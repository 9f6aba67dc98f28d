//! The cache saves searches, and never costs an answer.

use std::io::Write;
use std::process::Stdio;

use plygrid_testkit::RedisServer;

use crate::harness::{FAMOUS, Sandbox, famous_and_flush};

fn nodes(sandbox: &Sandbox, flags: &str) -> u64 {
    sandbox.run(&format!("analyse famous.pgn --summary summary.json {flags}")).exits(0);
    sandbox.json("summary.json")["nodes"].as_u64().unwrap()
}

#[test]
fn a_second_run_searches_nothing_with_any_store() {
    let redis = RedisServer::start();
    for store in ["", "--cache folder/cache.db", &format!("--redis {}", redis.url())] {
        let (sandbox, flags) = (Sandbox::new(), format!("--nodes 1000 {store}"));
        assert!(nodes(&sandbox, &flags) > 0);
        assert_eq!(nodes(&sandbox, &flags), 0, "{store}");
        let summary = sandbox.json("summary.json");
        assert_eq!(summary["cache_hits"], summary["positions"]);
    }
}

#[test]
fn only_the_same_engine_at_no_more_effort_is_answered() {
    let sandbox = Sandbox::new();
    nodes(&sandbox, "--engine builtin --nodes 1000");
    assert_eq!(nodes(&sandbox, "--engine builtin --nodes 500"), 0);
    for other in [
        "builtin --nodes 1000 --effort even",
        "builtin --nodes 2000",
        "builtin --hash 8 --nodes 500",
        "stockfish --nodes 500",
    ] {
        assert!(nodes(&sandbox, &format!("--engine {other}")) > 0, "{other}");
    }
}

#[test]
fn a_client_can_turn_the_coordinators_cache_off() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--engine builtin --cache cache.db");
    let flags = format!("--server {url} --nodes 500");
    nodes(&sandbox, &flags);
    assert_eq!(nodes(&sandbox, &flags), 0);
    assert!(nodes(&sandbox, &format!("{flags} --cache off")) > 0);
}

#[test]
fn two_runs_share_one_file() {
    let sandbox = Sandbox::new();
    let runs = [(); 2].map(|()| sandbox.spawn("analyse famous.pgn --engine builtin --nodes 5000"));
    let [first, second] = runs.map(|run| run.wait().exits(0));
    assert!(!first.stderr.contains("warning") && !second.stderr.contains("warning"));
    assert_eq!(first.stdout, second.stdout);
}

#[test]
fn losing_redis_halfway_costs_one_warning() {
    let (sandbox, mut redis) = (Sandbox::new(), RedisServer::start());
    let mut command = sandbox.command(&format!("analyse - --nodes 500 --cache {}", redis.url()));
    let mut run = sandbox.start(command.stdin(Stdio::piped()));
    let mut input = run.child.stdin.take().unwrap();
    writeln!(input, "{}", famous_and_flush()).unwrap();
    run.await_stdout("[Event", 3);
    redis.kill();
    writeln!(input, "{FAMOUS}").unwrap();
    drop(input);
    let ended = run.wait().exits(0).says("Analysed 8 games");
    assert_eq!(ended.stderr.matches("warning").count(), 1, "{}", ended.stderr);
}
