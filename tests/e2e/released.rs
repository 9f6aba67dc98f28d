//! A cache and a checkpoint that release 53f9d60 wrote open whole.
//!
//! Both are of `two.pgn`, by the engine that [`sandbox`] sets up. The cache also has a timed search
//! of 1. d4, and one of an empty Go board each by the built-in engine and by KataGo.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::harness::{Sandbox, get};

const GAMES: &str = include_str!("../released/two.pgn");

/// A folder with the cache, and with `./sample`, a UCI engine whose name no release changes.
fn sandbox() -> Sandbox {
    let (sandbox, binary) = (Sandbox::new(), env!("CARGO_BIN_EXE_plygrid"));
    let rename = "while read -r line; do case $line in 'id name '*) line='id name Sample 1';; esac; \
                  echo \"$line\"; done";
    sandbox.write("sample", format!("#!/bin/sh\n'{binary}' uci | {rename}\n"));
    fs::set_permissions(sandbox.path("sample"), Permissions::from_mode(0o755)).unwrap();
    sandbox.write("c.db", include_bytes!("../released/cache.sqlite"));
    sandbox.write("two.pgn", GAMES);
    sandbox
}

#[test]
fn every_record_of_the_cache_is_listed_and_exported_once_beside_newer_ones() {
    let sandbox = sandbox();
    let stats = sandbox.run("cache stats --json --cache c.db").last_update();
    assert_eq!((&stats["positions"], &stats["damaged"]), (&json!(13), &json!(0)));
    assert!(stats["groups"].to_string().contains("KataGo"));

    let export = || {
        let lines = sandbox.run("cache export --cache c.db").exits(0).json_lines();
        let mut fens: Vec<_> = lines.iter().map(|line| line["fen"].to_string()).collect();
        fens.sort();
        fens
    };
    let before = export();
    assert_eq!(before.len(), 11);
    sandbox.run("analyse two.pgn --engine ./sample --nodes 500 --cache c.db").exits(0);
    assert_eq!(export(), before);
}

#[test]
fn its_searches_answer_by_what_they_reached_and_never_an_exact_batch() {
    let sandbox = sandbox();
    let position = |limit: &str| -> Value {
        let request = format!("position --moves d4 {limit} --engine ./sample --cache c.db --json");
        sandbox.run(&request).exits(0).json_lines().remove(0)
    };
    let reached = position("--nodes 275000");
    assert_eq!((&reached["final"], &reached["nodes"]), (&json!(true), &json!(275_652)));
    assert_eq!(position("--movetime 100")["final"], false);

    let analyse = |flags: &str| {
        let run =
            format!("analyse two.pgn --engine ./sample --nodes 1000 --summary s.json {flags}");
        (sandbox.run(&run).output(), sandbox.json("s.json")["cache_hits"].as_u64().unwrap())
    };
    assert!(analyse("--cache c.db --reuse deeper").1 >= 9);
    assert_eq!(analyse("--cache c.db"), analyse("--cache off"));

    let go = sandbox
        .run("position --size 9 --method rave --playouts 300 --cache c.db --json")
        .last_update();
    assert_eq!(go["cached"], true);
}

#[test]
fn cloud_eval_answers_from_it_without_a_worker() {
    let sandbox = sandbox();
    let (_server, url) = sandbox.serve("--slots 0 --cache c.db");
    let fen = "rnbqkbnr/pppppppp/8/8/3P4/8/PPP1PPPP/RNBQKBNR_b_KQkq_-";
    let (status, answer) = get(&format!("{url}/api/cloud-eval?fen={fen}"), "");
    assert!(status == 200 && answer.contains("\"depth\":16"), "{answer}");
}

#[test]
fn the_checkpoint_goes_on_and_selects_the_games_that_it_did() {
    let sandbox = sandbox();
    fs::create_dir(sandbox.path("out.pgn.checkpoint")).unwrap();
    for (name, bytes) in [
        ("manifest.json", include_bytes!("../released/checkpoint/manifest.json").as_slice()),
        ("part-000000", include_bytes!("../released/checkpoint/part-000000")),
    ] {
        sandbox.write(&format!("out.pgn.checkpoint/{name}"), bytes);
    }
    sandbox.write("in.pgn", format!("{GAMES}[White \"Joanna\"]\n\n1. d4 *\n"));
    let mut command = sandbox
        .command("analyse - --player ann --engine ./sample --nodes 2000 --cache off -o out.pgn");
    let run = sandbox.start(command.stdin(File::open(sandbox.path("in.pgn")).unwrap())).wait();
    run.exits(0).says("Resuming").says("Analysed 3 games");
    assert!(sandbox.read("out.pgn").starts_with(include_str!("../released/two-analysed.pgn")));
}

#[test]
fn a_checkpoint_of_the_builtin_engine_goes_on_with_the_new_one_and_each_game_names_its_own() {
    let sandbox = Sandbox::new();
    let manifest = include_str!("../released/checkpoint/manifest.json");
    let mut manifest: Value = serde_json::from_str(manifest).unwrap();
    manifest["settings"]["the engine"] = json!("plygrid 0.1.0; revision 4; hash 16 MB");
    fs::create_dir(sandbox.path("out.pgn.checkpoint")).unwrap();
    sandbox.write("out.pgn.checkpoint/manifest.json", manifest.to_string());
    let part = include_bytes!("../released/checkpoint/part-000000");
    sandbox.write("out.pgn.checkpoint/part-000000", part);
    sandbox.write("in.pgn", format!("{GAMES}[White \"Joanna\"]\n\n1. d4 *\n"));
    let mut command = sandbox
        .command("analyse - --player ann --engine builtin --nodes 2000 --cache off -o out.pgn");
    let run = sandbox.start(command.stdin(File::open(sandbox.path("in.pgn")).unwrap())).wait();
    run.exits(0).says("Resuming");
    let output = sandbox.read("out.pgn");
    let credits = output.lines().filter(|line| line.contains("plygrid 0.1.0"));
    assert!(credits.map(|line| line.contains("revision")).eq([false, false, true]), "{output}");
}
