//! Playouts and tree search in Go and chess.

use serde_json::Value;

use crate::harness::{Sandbox, metric};

const GO: &str = "position --size 9 --moves 'E5 C4' --json";

#[test]
fn playouts_give_the_same_counts_on_any_fleet_even_one_that_loses_a_worker() {
    let sandbox = Sandbox::new();
    let playouts = format!("{GO} --method playouts --playouts 40000 --seed 7 --cache off");
    let alone = sandbox.run(&format!("{playouts} --slots 1")).last_update();
    assert_eq!(
        (&alone["playouts"], alone["lines"].as_array().unwrap().len()),
        (&40_000.into(), 80)
    );

    let (_server, url) = sandbox.serve("--slots 0 --cache off");
    let workers =
        [1, 2].map(|slots| sandbox.worker(&url, &format!("--engine builtin --slots {slots}")));
    workers[0].signal("STOP");
    let run = sandbox.spawn(&format!("{playouts} --server {url}"));
    run.await_stdout("playouts", 1);
    workers[0].signal("KILL");
    assert_eq!(run.wait().last_update()["lines"], alone["lines"]);
    assert_ne!(
        sandbox.run(&playouts.replace("seed 7", "seed 8")).last_update()["lines"],
        alone["lines"]
    );
}

#[test]
fn more_playouts_build_on_the_cached_ones() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--engine builtin --slots 2 --cache cache.db");
    let run = |flags: &str| {
        sandbox.run(&format!("{GO} --method playouts --server {url} {flags}")).exits(0).json_lines()
    };
    let first = run("--playouts 8000").pop().unwrap();
    let again = run("--playouts 8000");
    assert_eq!(
        (again.len(), &again[0]["cached"], &again[0]["lines"]),
        (1, &Value::Bool(true), &first["lines"])
    );

    let before = metric(&url, "nodes_total").unwrap();
    let mut more = run("--playouts 12000");
    assert!(more[0]["playouts"].as_u64() > Some(6000), "{}", more[0]["playouts"]);
    assert!((4000.0..6000.0).contains(&(metric(&url, "nodes_total").unwrap() - before)));
    assert_eq!(
        more.pop().unwrap()["lines"],
        run("--playouts 12000 --cache off").pop().unwrap()["lines"]
    );
}

#[test]
fn tree_search_over_slots_sees_who_is_ahead_and_is_cached() {
    let sandbox = Sandbox::new();
    let wall = "'E5 E6 D6 E7 F6 E8 D7 A1 F7 A2 D8 A3 F8 B1'";
    for (method, playouts) in [("mcts", 600), ("rave", 6000)] {
        let search = format!(
            "position --size 9 --moves {wall} --method {method} --slots 3 --multipv 2 --json"
        );
        let update = sandbox.run(&format!("{search} --playouts {playouts}")).last_update();
        assert_eq!([&update["slots"], &update["playouts"]], [3, playouts]);
        let (eval, lines) = (&update["eval"], update["lines"].as_array().unwrap());
        assert!(eval["win"].as_f64() > Some(0.8) && eval["lead"].as_f64() > Some(10.0), "{update}");
        assert!(lines.len() == 2 && lines[0]["pv"].as_array().unwrap().len() > 1, "{update}");
        let fewer = sandbox.run(&format!("{search} --playouts 100")).last_update();
        assert_eq!(fewer["lines"], update["lines"]);
    }

    let table = sandbox
        .run(&format!("position --size 9 --moves {wall} --only 'pass A9' --playouts 200"))
        .output();
    assert!(
        table.contains("Black to move; Chinese rules, komi 7.5") && table.contains("  1  A9"),
        "{table}"
    );
}

#[test]
fn a_fortress_that_the_search_scores_as_won_is_drawn_in_playouts_and_a_win_is_won() {
    let sandbox = Sandbox::new();
    let run = |fen: &str, flags: &str| {
        sandbox.run(&format!("position '{fen}' --engine builtin --json {flags}")).last_update()
    };
    let fortress = "4k3/8/8/p1p1p1p1/P1P1P1P1/8/P7/1B2KB2 w - - 0 1";
    assert!(run(fortress, "--depth 12")["eval"]["cp"].as_i64() > Some(300));
    assert!(run(fortress, "--method playouts --playouts 40")["eval"]["draw"].as_f64() > Some(0.9));

    let won = run("4k3/8/8/8/8/8/8/q3K3 w - - 0 1", "--method playouts --playouts 12");
    assert!(won["eval"]["black"].as_f64() > Some(0.9), "{won}");
    let random =
        run("4k3/8/8/8/8/8/8/q3K3 w - - 0 1", "--method playouts --playouts 300 --uniform");
    assert!(random["eval"]["draw"].as_f64() > Some(0.5), "{random}");
}

#[test]
fn what_a_game_or_an_engine_cannot_do_is_named() {
    let sandbox = Sandbox::new();
    for (flags, message) in [
        ("--size 20", "the size 20 is not supported"),
        ("--size 9 --moves 'E5 E5'", "--moves: ply 2: E5 is occupied"),
        ("--size 9 --only K1", "--only: K1 is off the board"),
        ("--game go --rules tibetan", "expected one of chinese, japanese, aga"),
        ("--game go --komi 6.3", "not a multiple of 0.5"),
        ("--game go --method search", "Go has mcts, rave and playouts"),
        ("--game go --nodes 5", "not nodes or a depth"),
        ("--game chess --size 9", "--size is for Go"),
        ("--method mcts", "chess has search and playouts"),
        ("--playouts 5", "need --method playouts"),
        ("--game tictactoe ooo......", "x moves first"),
        ("--game tictactoe --moves 'a1 a1'", "a1 is taken"),
    ] {
        sandbox.run(&format!("position {flags}")).exits(2).says(message);
    }
    sandbox.run("position --size 9 --engine stockfish").exits(1).says("stockfish cannot play Go");
    let (_server, url) = sandbox.serve("--engine stockfish --slots 1 --cache off");
    sandbox
        .run(&format!("position --size 9 --server {url}"))
        .exits(1)
        .says("an engine that can play Go");
}
