//! `plygrid explore`, on this machine and as a job.

mod faults;
mod jobs;

use std::process::Command;

use plygrid_testkit::{program, wait_until};
use serde_json::{Value, json};

use crate::cluster::allergic_engine;
use crate::harness::Sandbox;

const WORK: &str = "--engine builtin --nodes 2000 --width 3";

fn size(tree: &Value) -> usize {
    tree["positions"].as_array().unwrap().len()
}

#[test]
fn a_tree_is_the_same_on_any_slots_and_with_any_cache() {
    let sandbox = Sandbox::new();
    let explore = |flags: &str| {
        sandbox
            .run(&format!("explore --moves e4 {WORK} --positions 60 --format json {flags}"))
            .output()
    };
    let first = explore("--slots 1 --cache off");
    for flags in ["--slots 3 --cache off", "--slots 2", "--slots 1 --threads 2"] {
        assert_eq!(explore(flags), first, "{flags}");
    }
    let tree: Value = serde_json::from_str(&first).unwrap();
    assert_eq!((size(&tree), &tree["format"], &tree["width"]), (60, &json!(1), &json!(3)));
    assert!(tree["nodes"].as_u64().unwrap() > 100 * 2000);

    let last = &tree["positions"][59];
    let ask = format!(
        "position '{}' --engine builtin --nodes 2000 --json",
        last["fen"].as_str().unwrap()
    );
    let known = sandbox.run(&ask).last_update();
    assert_eq!((&known["cached"], &known["eval"]), (&json!(true), &last["own"]));
}

#[test]
fn the_pgn_opens_in_another_program_and_the_leading_lines_are_shown() {
    let sandbox = Sandbox::new();
    let run = sandbox.run(&format!("explore {WORK} --positions 80 -o tree.pgn")).exits(0);
    run.says("80 positions").says("  #     Eval  Line");
    assert!(!sandbox.path("tree.pgn.checkpoint").exists());
    let read =
        Command::new(program("pgn-extract")).arg("-r").arg(sandbox.path("tree.pgn")).output();
    let report = String::from_utf8(read.unwrap().stderr).unwrap();
    assert!(report.contains("1 game matched") && !report.contains("Failed"), "{report}");
    assert!(sandbox.read("tree.pgn").matches("[%eval ").count() >= 79);
}

#[test]
fn stockfish_finds_the_perpetual_check_and_the_mate() {
    let sandbox = Sandbox::new();
    let explore = |fen: &str| {
        let flags = "--engine stockfish --nodes 5000 --positions 30 --cache off";
        sandbox.run(&format!("explore '{fen}' {flags}")).output().replace('\n', " ")
    };
    let drawn = explore("6k1/6p1/8/7Q/8/8/rq6/7K w - - 0 1");
    assert!(drawn.contains("1. Qe8+ { [%eval 0.00] }") && drawn.contains("Repeats the"), "{drawn}");
    let won = explore("4kb1r/p2n1ppp/4q3/4p1B1/4P3/1Q6/PPP2PPP/2KR4 w k - 0 16");
    assert!(won.contains("16. Qb8+ { [%eval #1] }") && won.contains("17. Rd8#"), "{won}");
}

#[test]
fn ctrl_c_writes_the_tree_and_the_same_command_goes_on() {
    let sandbox = Sandbox::new();
    let command = format!("explore {WORK} --cache off -o tree.json");
    let running = sandbox.spawn(&command);
    let log = sandbox.path("tree.json.checkpoint/tree");
    wait_until("the tree grows", || log.metadata().is_ok_and(|log| log.len() > 3000));
    sandbox.run(&command).exits(1).says("another run is writing this output");
    running.signal("INT");
    running.wait().exits(130).says("the same command goes on");
    let goal = size(&sandbox.json("tree.json")) + 40;

    let other = sandbox.run(&format!("{command} --shape deep")).exits(1);
    other.says("--shape was \"balanced\" and is now \"deep\"; --restart starts afresh");
    sandbox.run(&format!("{command} --moves e4")).exits(1).says("another position");
    sandbox.run(&format!("{command} --positions {goal}")).exits(0).says("Resuming with");
    let calm = sandbox.run(&format!("explore {WORK} --positions {goal} --format json")).output();
    assert_eq!(sandbox.read("tree.json"), calm);
}

#[test]
fn a_position_that_crashes_the_engine_is_named_and_the_tree_so_far_is_written() {
    let sandbox = Sandbox::new();
    allergic_engine(&sandbox, "*/8/8/4P3/8/*");
    let run =
        sandbox.run("explore --engine ./allergic --only e4 --nodes 500 --positions 9 -o tree.json");
    run.exits(1).says(" b KQkq ").says("the engine failed 3 times");
    assert_eq!(size(&sandbox.json("tree.json")), 1);
}

#[test]
fn a_tree_runs_for_a_time() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("explore {WORK} --time 300ms -o tree.json")).exits(0);
    assert!(size(&sandbox.json("tree.json")) >= 1);
}

#[test]
fn an_earlier_tree_grows_below_a_line_and_is_converted_without_an_engine() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("explore {WORK} --positions 20 -o tree.json")).exits(0);
    // As PowerShell saves it.
    let utf16 = format!("\u{feff}{}", sandbox.read("tree.json").replace('\n', "\r\n"));
    sandbox.write("tree.json", Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)));
    let grow = "explore --from tree.json --moves '1. a4 h5' --positions 40 --engine builtin";
    sandbox.run(&format!("{grow} -o tree.json")).exits(0).says("2000 nodes for each search");
    let tree = sandbox.json("tree.json");
    assert_eq!(size(&tree), 40);
    assert!(
        tree["positions"][39]["fen"]
            .as_str()
            .unwrap()
            .split('/')
            .nth(6)
            .unwrap()
            .starts_with(['1', '2', '3'])
    );

    let pgn = sandbox.run("explore --from tree.json --positions 1 --engine none").output();
    assert!(pgn.contains("40 positions") && pgn.contains("1... h5"), "{pgn}");
    let mixed = sandbox.run("explore --from tree.json --positions 50 --engine stockfish");
    mixed.exits(2).says("--engine: the tree is by plygrid");
}

#[test]
fn what_cannot_be_explored_is_refused_before_an_engine_starts() {
    let sandbox = Sandbox::new();
    sandbox.write("cut.json", r#"{"positions": [{"fen": "8/8"#);
    for (args, status, message) in [
        ("--positions 5000001", 2, "--positions: a tree has 5000000 at most"),
        ("'8/8/8/8/8/8/8/8 w - -'", 2, "impossible position"),
        ("--moves 'f3 e5 g4 Qh4'", 2, "the game is over"),
        ("--only e5", 2, "--only: e5 is illegal"),
        ("--time 8", 2, "with its unit"),
        ("-o tree.csv", 2, ".json or .pgn"),
        ("--detach -o tree.pgn", 2, "--output does not go with --detach"),
        ("cut.json", 2, "give an earlier tree with --from"),
        ("--from cut.json", 1, "cut.json: this is not a tree in JSON, or it is damaged: EOF"),
        ("--from famous.pgn", 1, "not a tree in JSON"),
    ] {
        sandbox.run(&format!("explore {args} --engine none")).exits(status).says(message);
    }
}
