//! A coordinator and workers in separate processes, and what happens when they fail.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use plygrid_testkit::{free_port, program};

use crate::harness::{FAMOUS, Sandbox};

const COORDINATE_ONLY: &str = "--slots 0 --cache off";

fn same_bytes_on_any_fleet(engine: &str, nodes: u32) {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", format!("{FAMOUS}\n").repeat(4));
    let analyse = format!("analyse in.pgn --engine {engine} --nodes {nodes} --cache off");
    let alone = sandbox.run(&format!("{analyse} --slots 1")).output();
    assert_eq!(sandbox.run(&format!("{analyse} --slots 2")).output(), alone);

    let (server, url) = sandbox.serve(COORDINATE_ONLY);
    let workers = [(); 3].map(|()| sandbox.worker(&url, &format!("--slots 1 --engine {engine}")));
    let run = sandbox.spawn(&format!("{analyse} --server {url}"));
    run.await_stdout("[Event", 4);
    workers[0].signal("KILL");
    assert_eq!(run.wait().output(), alone);
    server.await_stderr("worker left", 1);
}

#[test]
fn the_built_in_engine_gives_the_same_bytes_on_any_fleet() {
    same_bytes_on_any_fleet("builtin", 5000);
}

#[test]
fn stockfish_gives_the_same_bytes_on_any_fleet() {
    same_bytes_on_any_fleet("stockfish", 1500);
}

#[test]
fn a_frozen_worker_does_not_hold_up_the_output() {
    let sandbox = Sandbox::new();
    let analyse = "analyse famous.pgn --engine builtin --nodes 2000 --cache off";
    let (_server, url) = sandbox.serve("--slots 1 --engine builtin --cache off");
    let frozen = sandbox.worker(&url, "--slots 1 --engine builtin");
    frozen.signal("STOP");
    assert_eq!(
        sandbox.run(&format!("{analyse} --server {url}")).output(),
        sandbox.run(analyse).output()
    );
}

#[test]
fn a_batch_waits_out_a_fleet_of_none() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve(COORDINATE_ONLY);
    let first = sandbox.worker(&url, "--slots 1 --engine builtin");
    first.signal("STOP");
    let run = sandbox.spawn(&format!("analyse famous.pgn --nodes 500 --server {url}"));
    run.await_stderr("Analysing", 1);
    drop(first);
    run.await_stderr("waiting for one", 1);
    let _second = sandbox.worker(&url, "--slots 1 --engine builtin");
    run.wait().exits(0).says("Analysed 4 games");
}

#[test]
fn processes_start_in_any_order_and_a_worker_outlives_its_coordinator() {
    let (sandbox, address) = (Sandbox::new(), format!("127.0.0.1:{}", free_port()));
    let worker = sandbox.spawn(&format!("worker --server {address} --engine builtin"));
    worker.await_stderr("no connection", 1);
    for life in 1..=2 {
        let server = sandbox.spawn(&format!("serve --listen {address} {COORDINATE_ONLY}"));
        let mut client =
            sandbox.command(&format!("analyse famous.pgn --nodes 100 --server {address}"));
        sandbox.start(client.env("PLYGRID_SLOTS", "1")).wait().exits(0);
        worker.await_stderr("working for", life);
        server.signal("TERM");
        server.wait().exits(0);
    }
    worker.signal("TERM");
    worker.wait().exits(0);
    let run = sandbox.run(&format!("analyse famous.pgn --server {address}"));
    run.exits(1).says(&format!("no connection to the coordinator at http://{address}"));
}

#[test]
fn a_client_that_leaves_frees_the_slots() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 1 --cache off");
    let endless = sandbox.spawn(&format!("analyse famous.pgn --depth 99 --server {url}"));
    endless.await_stderr("Analysing", 1);
    let next = sandbox.spawn(&format!("analyse famous.pgn --nodes 100 --server {url}"));
    next.await_stderr("Analysing", 1);
    drop(endless);
    next.wait().exits(0).says("Analysed 4 games");
}

#[test]
fn an_engine_that_is_not_on_offer_is_answered_with_those_that_are() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 1 --cache off");
    let run = sandbox.run(&format!("analyse famous.pgn --engine lc0 --server {url}"));
    run.exits(1).says("on offer: builtin (plygrid").says("stockfish (Stockfish");
}

/// Stockfish, but one that quits when it is given a position that matches `pattern`.
pub fn allergic_engine(sandbox: &Sandbox, pattern: &str) {
    let script = format!(
        "#!/bin/sh\nwhile read -r line; do\n\
         case $line in {pattern}) echo quit; exit;; esac; echo \"$line\"\n\
         done | {}\n",
        program("stockfish").display()
    );
    sandbox.write("allergic", script);
    fs::set_permissions(sandbox.path("allergic"), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_game_that_crashes_the_engine_fails_alone() {
    let sandbox = Sandbox::new();
    allergic_engine(&sandbox, "*1n1Rkb1r*|*1n2kb1r*");
    let run = sandbox.run("analyse famous.pgn --engine ./allergic --nodes 100").exits(3);
    run.says("famous.pgn:14: game 2: the engine failed 3 times").says("Analysed 3 games");
}

#[test]
fn an_engine_that_fails_every_game_ends_the_run() {
    let sandbox = Sandbox::new();
    allergic_engine(&sandbox, "*7P/PPPPPPP1*");
    sandbox.write("in.pgn", "1. h3 *\n\n".repeat(50));
    let run = sandbox.run("analyse in.pgn --engine ./allergic --nodes 100 -o out.pgn");
    run.exits(1).says("giving up after 10 games in a row");
    let run = sandbox.run("analyse in.pgn --engine ./allergic --nodes 100 -o out.pgn --games 2");
    run.exits(1).says("no game could be analysed");
    assert!(!sandbox.path("out.pgn").exists());
}

/// Stockfish, but one that neither starts nor searches while there is a file named `down`.
pub fn flaky_engine(sandbox: &Sandbox) {
    let script = format!(
        "#!/bin/sh\nwhile read -r line; do\n\
         if [ -e down ]; then echo quit; exit; fi; echo \"$line\"\n\
         done | {}\n",
        program("stockfish").display()
    );
    sandbox.write("flaky", script);
    fs::set_permissions(sandbox.path("flaky"), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn an_engine_that_is_down_for_a_while_costs_no_game() {
    let sandbox = Sandbox::new();
    flaky_engine(&sandbox);
    let analyse = "analyse famous.pgn --nodes 500 --cache off";
    let (server, url) = sandbox.serve("--slots 2 --engine ./flaky --cache off");
    let undisturbed = sandbox.run(&format!("{analyse} --server {url}")).output();
    sandbox.write("down", "");
    let run = sandbox.spawn(&format!("{analyse} --server {url}"));
    server.await_stderr("a task failed", 6);
    fs::remove_file(sandbox.path("down")).unwrap();
    assert_eq!(run.wait().output(), undisturbed);
}

#[test]
fn engines_that_died_while_they_were_idle_cost_no_game() {
    let sandbox = Sandbox::new();
    let script = format!("#!/bin/sh\necho $$ >> pids\nexec {}\n", program("stockfish").display());
    sandbox.write("mortal", script);
    fs::set_permissions(sandbox.path("mortal"), Permissions::from_mode(0o755)).unwrap();
    let (_server, url) = sandbox.serve("--slots 3 --engine ./mortal --cache off");
    sandbox.run(&format!("analyse famous.pgn --nodes 200 --server {url}")).exits(0);
    let kill = format!("kill -KILL {}", sandbox.read("pids").replace('\n', " "));
    std::process::Command::new("sh").args(["-c", &kill]).output().unwrap();
    sandbox.write("one.fen", "4k3/pppp4/8/8/8/8/PPPP4/4K3 w - - 0 1\n");
    sandbox.run(&format!("analyse one.fen --nodes 200 --server {url}")).exits(0);
}
