//! The storage and the queue of jobs as release 0.1.0 left them.
//!
//! Both jobs in `tests/released/jobs` are of the built-in engine, with `--part-games 2 --format
//! jsonl`. One was done, and the coordinator was killed when the other had two of its four parts.

use std::fs;
use std::process::Command;

use plygrid_testkit::RedisServer;
use serde_json::{Value, json};

use crate::harness::Sandbox;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/jobs");
const FINISHED: &str = "cec212619c29529a";
const RUNNING: &str = "7b394824bd26426a";

/// What analysis has found in each game.
fn findings(games: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let of_move = |m: &Value| json!([m["san"], m["eval"], m["pv"], m["verdict"]]);
    let of_game = |game: Value| {
        let moves = game["moves"].as_array().into_iter().flatten().map(of_move);
        json!([game["index"], game["error"]["message"], Vec::from_iter(moves)])
    };
    games.into_iter().map(of_game).collect()
}

/// The first four games, as the release wrote them.
fn released_findings(id: &str) -> Vec<Value> {
    let read = |part| {
        fs::read_to_string(format!("{SAMPLES}/storage/jobs/v1/{id}/output/part-{part:06}.jsonl"))
    };
    let lines = read(0).unwrap() + &read(1).unwrap();
    findings(lines.lines().map(|line| serde_json::from_str(line).unwrap()))
}

#[test]
fn a_finished_job_opens_whole_and_a_running_one_goes_on_with_its_queue_or_without() {
    for queue in ["queue.rdb", "none.rdb"] {
        let sandbox = Sandbox::new();
        let copied = Command::new("cp").args(["-R", SAMPLES]).arg(sandbox.path("old")).status();
        assert!(copied.unwrap().success());
        let folder = sandbox.path("old").display().to_string();
        let redis = RedisServer::start_with(&["--dir", &folder, "--dbfilename", queue]);
        let flags = format!("--redis {} --storage old/storage --job-lease 1s", redis.url());
        let (_server, url) = sandbox.serve(&format!("--slots 0 {flags}"));
        let job = |args: &str| sandbox.run(&format!("job {args} --server {url}"));
        assert!(job(&format!("status {FINISHED}")).output().contains("done, 4 of 4 games"));
        assert!(job(&format!("status {RUNNING}")).output().contains(" 4 of 8 games"));
        let finished = job(&format!("fetch {FINISHED} --format jsonl")).exits(3).json_lines();
        assert_eq!(findings(finished), released_findings(FINISHED));

        let _worker = sandbox.worker(&url, "--engine builtin --slots 1");
        let games = job(&format!("fetch {RUNNING} --wait --format jsonl")).exits(3).json_lines();
        assert!(games[4..].iter().all(|game| game["moves"][5]["eval"].is_object()));
        let engines = Vec::from_iter(games.iter().filter_map(|game| game["engine"].as_str()));
        let newer = format!("plygrid 0.1.0 revision {}", plygrid_chess_engine::REVISION);
        assert_eq!(engines, [&["plygrid 0.1.0"; 3][..], &[newer.as_str(); 4]].concat());
        let games = findings(games);
        assert_eq!((games.len(), &games[..4]), (8, &released_findings(RUNNING)[..]));
    }
}

/// Nothing of this job had been analysed when it was stored.
#[test]
fn a_job_of_go_goes_on_by_playouts_and_gives_what_the_release_did() {
    let (sandbox, redis) = (Sandbox::new(), RedisServer::start());
    let stored = format!("{SAMPLES}/../go/job/storage");
    let copied = Command::new("cp").args(["-R", &stored]).arg(sandbox.path("old")).status();
    assert!(copied.unwrap().success());
    let flags = format!("--engine builtin --slots 1 --redis {} --storage old", redis.url());
    let (_server, url) = sandbox.serve(&flags);
    let fetched =
        sandbox.run(&format!("job fetch c5b62a03a280e88c --wait --format jsonl --server {url}"));
    assert_eq!(fetched.exits(0).stdout, include_str!("../released/go/job/analysed.jsonl"));
}
