//! The cache saves searches, and changes no answer.

use std::io::Write;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use plygrid_testkit::{RedisServer, wait_until};
use serde_json::Value;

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
fn deeper_reuse_answers_for_the_same_engine_at_no_more_effort_and_says_so() {
    let sandbox = Sandbox::new();
    nodes(&sandbox, "--engine builtin --nodes 1000");
    let less = "--engine builtin --nodes 500 --reuse deeper";
    assert_eq!(nodes(&sandbox, less), 0);
    let output = sandbox.run(&format!("analyse famous.pgn {less}")).output();
    assert!(output.contains("500 nodes, adaptive, or deeper from the cache ("), "{output}");
    assert_eq!(output.matches(" positions, of up to ").count(), 4, "{output}");
    for other in [
        "builtin --nodes 1000 --effort even",
        "builtin --nodes 2000",
        "builtin --hash 8 --nodes 500",
        "stockfish --nodes 500",
    ] {
        assert!(nodes(&sandbox, &format!("--engine {other} --reuse deeper")) > 0, "{other}");
    }
}

#[test]
fn whatever_the_cache_holds_the_output_is_that_without_one() {
    let redis = RedisServer::start();
    for (engine, store) in
        [("stockfish", "--cache c.db"), ("builtin", &format!("--redis {}", redis.url()))]
    {
        let sandbox = Sandbox::new();
        let analyse = |flags: &str| {
            sandbox
                .run(&format!("analyse famous.pgn --engine {engine} --format jsonl {flags}"))
                .output()
        };
        let plain = analyse("--nodes 2500 --cache off");
        sandbox.run(&format!("position --multipv 3 --depth 9 --engine {engine} {store}")).exits(0);
        analyse(&format!("--nodes 4000 {store}"));
        assert_eq!(analyse(&format!("--nodes 2500 {store} --slots 2")), plain, "{engine}");
        assert_eq!(analyse(&format!("--nodes 2500 {store} --summary warm.json")), plain);
        assert_eq!(sandbox.json("warm.json")["nodes"], 0);
    }
}

#[test]
fn the_same_holds_in_go() {
    let sandbox = Sandbox::new();
    sandbox.write("game.sgf", "(;SZ[9];B[ee];W[cc];B[gc];W[cg];B[dg];W[df])");
    let analyse =
        |flags| sandbox.run(&format!("analyse game.sgf --summary s.json {flags}")).output();
    let plain = analyse("--playouts 200 --cache off");
    assert_ne!(analyse("--playouts 600"), plain);
    assert_eq!([analyse("--playouts 200"), analyse("--playouts 200")], [plain.as_str(); 2]);
    assert_eq!(sandbox.json("s.json")["nodes"], 0);
    assert!(
        analyse("--playouts 400 --reuse deeper").contains("(7 positions, of up to 600 playouts)")
    );
    assert_eq!(sandbox.json("s.json")["nodes"], 0);
}

#[test]
fn games_that_begin_alike_share_their_opening_even_while_they_run_together() {
    let (sandbox, opening) =
        (Sandbox::new(), "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7");
    let shuffle = "Re1 b5 Bb3 d6 c3 O-O h3 Nb8 d4 Nbd7 Nbd2 Bb7 Bc2 Re8 Nf1 Bf8 Ng3 g6";
    let other = "d3 b5 Bb3 d6 a4 Bd7 c3 O-O Nbd2 Na5 Bc2 c5 Re1 Qc7 Nf1 h6 Ng3 Rfe8";
    sandbox.write("famous.pgn", format!("{opening} {shuffle} a4 *\n\n{opening} {other} h3 *\n"));
    nodes(&sandbox, "--engine builtin --nodes 3000 --slots 2");
    // The run in which they part is searched for each.
    assert!(sandbox.json("summary.json")["cache_hits"].as_u64().unwrap() >= 6);
}

fn position(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.run(&format!("position --json --slots 1 --engine stockfish {flags}")).last_update()
}

#[test]
fn a_search_of_many_lines_does_not_answer_for_one_with_the_same_nodes() {
    let (sandbox, request) = (Sandbox::new(), "--moves 'e4 e5' --nodes 30000");
    position(&sandbox, &format!("{request} --multipv 20"));
    assert_eq!(position(&sandbox, request), position(&sandbox, &format!("{request} --cache off")));
}

#[test]
fn one_half_move_clock_does_not_answer_for_another() {
    let sandbox = Sandbox::new();
    let at = |clock, flags| {
        position(&sandbox, &format!("'8/8/8/4k3/8/8/8/K6R w - - {clock} 90' --nodes 5000 {flags}"))
    };
    let late = at(59, "");
    assert_eq!(at(0, ""), at(0, "--cache off"));
    assert_ne!(at(0, "")["eval"], late["eval"]);
}

#[test]
fn a_timed_search_that_was_suspended_counts_only_by_what_it_reached() {
    let sandbox = Sandbox::new();
    let (server, url) = sandbox.serve("--slots 0 --cache c.db");
    let worker = sandbox.worker(&url, "--slots 1 --engine builtin");
    // The worker wakes in time or too late, or it is the coordinator that sleeps.
    for (first, frozen, millis) in
        [("e4", &worker, 500), ("d4", &worker, 1300), ("c4", &server, 1300)]
    {
        let request = format!("position --json --moves {first} --movetime 1000 --server {url}");
        let client = sandbox.spawn(&request);
        client.await_stdout("depth", 1);
        frozen.signal("STOP");
        thread::sleep(Duration::from_millis(millis));
        frozen.signal("CONT");
        client.wait().exits(0);
        let again = sandbox.spawn(&request);
        assert!(again.await_stdout("\n", 1).starts_with(r#"{"final":false"#), "{first}");
    }
}

#[test]
fn a_running_search_has_stored_its_progress_when_it_is_killed() {
    let sandbox = Sandbox::new();
    let search =
        sandbox.spawn("position --infinite --json --engine builtin --slots 1 --cache c.db");
    search.await_stdout("depth", 1);
    wait_until("the search has stored something", || {
        sandbox.run("cache stats --json --cache c.db").last_update()["positions"] == 1
    });
    drop(search);
    let kept = sandbox.run("position --depth 6 --json --engine builtin --cache c.db").last_update();
    assert_eq!(kept["cached"], true);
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
