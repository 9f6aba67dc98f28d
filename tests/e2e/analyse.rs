//! What `plygrid analyse` writes.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::harness::{FAMOUS, Sandbox, famous_and_flush};

const QUICK: &str = "--engine builtin --nodes 2000 --cache off";
const FOOLS_MATE: &str = "[White \"Fool\"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n";

#[test]
fn every_move_but_a_mate_is_evaluated_and_the_engine_is_named() {
    let sandbox = Sandbox::new();
    let run = sandbox
        .run("analyse famous.pgn --nodes 1000 --effort even -o out.pgn --summary summary.json");
    run.exits(0).says("Analysing with Stockfish").says("Analysed 4 games");
    let output = sandbox.read("out.pgn");
    assert_eq!(output.matches("[%eval").count(), 45 + 33 + 82 + 37 - 3);
    assert_eq!(output.matches("[AnalysisEngine \"Stockfish").count(), 4);
    assert_eq!(output.matches("[AnalysisEffort \"1000 nodes").count(), 4);
    assert!(output.contains("{ The Opera Game. }"));
    let summary = sandbox.json("summary.json");
    assert_eq!((&summary["games"], &summary["rejected"]), (&json!(4), &json!(0)));
    assert_eq!(summary["positions"], 198);
    assert!(summary["nodes"].as_u64().unwrap() > 100_000);
}

#[test]
fn json_lines_judge_the_blunder_from_whites_view() {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", FOOLS_MATE);
    for engine in ["builtin", "stockfish"] {
        let args = format!("analyze in.pgn --engine {engine} --depth 6 --format jsonl");
        let game = &sandbox.run(&args).exits(0).json_lines()[0];
        assert_eq!((&game["index"], &game["tags"]), (&json!(0), &json!({"White": "Fool"})));
        let (blunder, mate) = (&game["moves"][2], &game["moves"][3]);
        assert_eq!((&blunder["ply"], &blunder["uci"]), (&json!(3), &json!("g2g4")));
        assert_eq!(blunder["fen"], "rnbqkbnr/pppp1ppp/8/4p3/6P1/5P2/PPPPP2P/RNBQKBNR b KQkq - 0 2");
        assert_eq!(
            (&blunder["eval"], &blunder["verdict"]),
            (&json!({"mate": -1}), &json!("blunder"))
        );
        assert_eq!((&mate["eval"], &mate["best"]), (&json!(null), &json!("d8h4")));
        assert_eq!((&game["white"]["blunder"], &game["black"]["blunder"]), (&json!(1), &json!(0)));
    }
}

#[test]
fn castling_is_written_as_each_variant_has_it() {
    let sandbox = Sandbox::new();
    let game = |tags: &str, moves: &str| format!("{tags}\n\n{moves} *\n\n");
    let standard = game("[FEN \"8/8/8/8/8/5k2/8/4K2R w K - 0 1\"]", "1. O-O+ Ke2");
    let chess960 = "[Variant \"Chess960\"]\n[FEN \"1k6/8/8/8/8/8/8/1RK5 b B - 0 9\"]";
    let chess960 = game(chess960, "9... Ka8 10. O-O-O");
    sandbox.write("in.pgn", standard + &chess960);
    for engine in ["builtin", "stockfish"] {
        let args = format!("analyse in.pgn --engine {engine} --depth 5 --format jsonl");
        let games = sandbox.run(&args).exits(0).json_lines();
        assert_eq!(games[0]["moves"][0]["uci"], "e1g1");
        assert_eq!(games[1]["moves"][1]["uci"], "c1b1");
        assert_eq!(games[1]["moves"][1]["fen"], "k7/8/8/8/8/8/8/2KR4 b - - 2 10");
    }
}

#[test]
fn a_game_that_ends_on_a_repetition_ends_level() {
    let sandbox = Sandbox::new();
    let moves = "1. Qa2+ Kf8 2. Qa1 Kg8 3. Qa2+ Kf8 4. Qa1 Kg8";
    sandbox.write("in.pgn", format!("[FEN \"6k1/8/8/8/8/8/8/QK6 w - - 0 1\"]\n\n{moves} 1/2-1/2"));
    for engine in ["builtin", "stockfish"] {
        let args = format!("analyse in.pgn --engine {engine} --depth 6 --format jsonl");
        let last = &sandbox.run(&args).exits(0).json_lines()[0]["moves"][7];
        assert_eq!((&last["eval"], &last["verdict"]), (&json!({"cp": 0}), &json!(null)));
    }
}

#[test]
fn an_absurd_move_counter_does_not_turn_the_score_round() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in.pgn", "[FEN \"6k1/8/8/8/8/8/P7/QK6 w - - 4000000000 1\"]\n\n1. Qb2 Kf8 2. a4 *");
    let games = sandbox.run("analyse in.pgn --depth 4 --format jsonl").exits(0).json_lines();
    assert!(games[0]["moves"][1]["eval"]["cp"].as_i64().unwrap() >= 0, "{games:?}");
}

#[test]
fn binary_data_between_games_is_reported() {
    let sandbox = Sandbox::new();
    let binary: Vec<u8> = (0..200).map(|byte| byte % 9).collect();
    let game = FAMOUS.as_bytes();
    sandbox.write("in.pgn", [game, &binary, b"\n", game, &binary].concat());
    let run = sandbox.run(&format!("analyse in.pgn {QUICK}")).exits(3);
    run.says("binary data").says("Analysed 8 games").says("2 rejected");
}

#[test]
fn adaptive_effort_skips_forced_moves_and_sees_a_mate_by_hindsight() {
    let sandbox = Sandbox::new();
    let run = |effort| {
        let args = format!(
            "analyse famous.pgn --engine builtin --nodes 100 --cache off --format jsonl --summary s.json --effort {effort}"
        );
        (sandbox.run(&args).exits(0).json_lines(), sandbox.json("s.json"))
    };
    let ((even, all), (adaptive, fewer)) = (run("even"), run("adaptive"));
    assert!(fewer["positions"].as_u64() < all["positions"].as_u64());
    // 20... Na6 allows the mate in 3 that Anderssen went on to give.
    assert_eq!(adaptive[0]["moves"][39]["eval"], json!({"mate": 3}));
    assert!(even[0]["moves"][39]["eval"]["cp"].is_i64());
    for reviewed in adaptive.iter().flat_map(|game| game["moves"].as_array().unwrap()) {
        let loss = reviewed["loss"].as_f64().unwrap();
        let is_near = (4.0..5.5).contains(&loss) && reviewed["best"] != reviewed["uci"];
        assert!(!is_near || reviewed["uncertain"] == true, "{reviewed}");
        assert!(
            loss > 3.0 || reviewed["verdict"].is_string() || reviewed["uncertain"] == false,
            "{reviewed}"
        );
    }
}

#[test]
fn analysing_our_own_output_gives_the_same_bytes() {
    let sandbox = Sandbox::new();
    // The copies are searched at the same moment, and race for the cache.
    sandbox.write("in.pgn", format!("{FAMOUS}\n{}", FAMOUS.replace("17. Rd8#", "")));
    for cache in ["off", "cache.db"] {
        let flags = format!("--engine builtin --nodes 2000 --cache {cache}");
        sandbox.run(&format!("analyse in.pgn {flags} -o once.pgn")).exits(0);
        assert_eq!(
            sandbox.run(&format!("analyse once.pgn {flags}")).output(),
            sandbox.read("once.pgn")
        );
    }
}

#[test]
fn games_with_evaluations_can_be_kept_untouched() {
    let sandbox = Sandbox::new();
    let evaluated = "[White \"A\"]\n\n1.e4 {[%eval 9.99]}   e5 *";
    sandbox.write("in.pgn", format!("{evaluated}\n\n{FOOLS_MATE}"));
    let keep = format!("analyse in.pgn {QUICK} --existing-evals keep");
    let output = sandbox.run(&keep).says("1 kept").output();
    assert!(output.starts_with(evaluated) && output.contains("[%eval #-1]"), "{output}");
    let kept = &sandbox.run(&format!("{keep} --format jsonl")).json_lines()[0];
    assert_eq!((&kept["moves"][0]["eval"], &kept["engine"]), (&json!({"cp": 999}), &json!(null)));
    assert!(!sandbox.run(&format!("analyse in.pgn {QUICK}")).output().contains("9.99"));
}

#[test]
fn a_bad_game_is_reported_and_copied_and_its_neighbours_go_on() {
    let sandbox = Sandbox::new();
    let illegal = "[White \"B\"]\n\n{ First }\n1. Ke3   Nc6 *";
    let atomic = "[Variant \"Atomic\"]\n\n1. e4 *";
    sandbox.write("in.pgn", format!("{FOOLS_MATE}\n{illegal}\n\n{atomic}\n\n{FOOLS_MATE}"));
    let run = sandbox.run(&format!("analyse in.pgn {QUICK}")).exits(3);
    let run = run.says("in.pgn:8: game 2: 1. Ke3 is illegal").says("in.pgn:10: game 3:");
    assert!(run.stdout.contains(illegal) && run.stdout.contains(atomic));
    assert_eq!(run.stdout.matches("[%eval #-1]").count(), 2);

    let games =
        sandbox.run(&format!("analyse in.pgn {QUICK} --format jsonl")).exits(3).json_lines();
    let error = json!({"file": "in.pgn", "line": 8, "message": "1. Ke3 is illegal"});
    assert_eq!(games[1], json!({"index": 1, "error": error}));
    assert_eq!(games[3]["index"], 3);
}

#[test]
fn games_are_counted_over_all_files() {
    let run = Sandbox::new()
        .run(&format!("analyse famous.pgn famous.pgn {QUICK} --games 6 --format jsonl"));
    let games = run.exits(0).json_lines();
    assert_eq!((games.len(), &games[5]["index"]), (6, &json!(5)));
    assert_eq!(games[5]["tags"]["White"], "Morphy, Paul");
}

#[test]
fn standard_input_is_answered_before_it_ends() {
    let sandbox = Sandbox::new();
    let mut run =
        sandbox.start(sandbox.command(&format!("analyse - {QUICK}")).stdin(Stdio::piped()));
    let mut input = run.child.stdin.take().unwrap();
    input.write_all(famous_and_flush().as_bytes()).unwrap();
    run.await_stdout("Be7#", 1);
    drop(input);
    run.wait().exits(0).says("Analysed 4 games");
}

#[test]
fn an_engine_without_chess960_rejects_only_those_games() {
    let sandbox = Sandbox::new();
    let chess960 =
        "[Variant \"Chess960\"]\n[FEN \"1k6/8/8/8/8/8/8/1RK5 b B - 0 9\"]\n\n9... Ka8 *\n";
    sandbox.write("in.pgn", format!("{chess960}\n{FOOLS_MATE}"));
    let run = sandbox.run("analyse in.pgn --engine toga2 --depth 3").exits(3);
    assert!(run.says("cannot play Chess960").stdout.contains("[%eval #-1]"));
}

#[test]
fn wrong_usage_is_told_apart_from_failure() {
    let sandbox = Sandbox::new();
    for (args, code, message) in [
        ("famous.pgn --nodes 0", 2, "--nodes"),
        ("famous.pgn -o out.doc", 2, "extension .doc"),
        ("famous.pgn --slots 0", 2, "--slots 0"),
        ("famous.pgn --server 127.0.0.1:1 --cache file.db", 2, "does not go with --server"),
        ("famous.pgn --server 127.0.0.1:1 --engine /bin/sh", 2, "not a path"),
        ("missing.pgn", 1, "cannot read missing.pgn"),
        ("famous.pgn --engine nonesuch", 1, "\"nonesuch\" not found"),
        ("famous.pgn -o no/such/folder.pgn", 1, "cannot write no/such/folder.pgn"),
    ] {
        sandbox.run(&format!("analyse {args}")).exits(code).says(message);
    }
}

#[test]
fn a_password_is_never_repeated() {
    let run = Sandbox::new().run("analyse famous.pgn --redis redis://:sesame@127.0.0.1:x").exits(2);
    assert!(!run.stderr.contains("sesame"));
}

#[test]
fn a_dead_position_is_a_draw_whatever_the_engine_says() {
    let sandbox = Sandbox::new();
    let (knight, wall) =
        ("8/8/8/3k4/8/8/8/K1N5 w - -", "8/2k5/8/p1p1p1p1/P1P1P1P1/8/4B3/4K3 w - -");
    sandbox.write("dead.fen", format!("{knight}\n{wall}\n"));
    let games = sandbox.run("analyse dead.fen --nodes 2000 --format jsonl").exits(0).json_lines();
    assert_eq!([&games[0]["eval"]["cp"], &games[1]["eval"]["cp"]], [0, 0]);
    for fen in [knight, wall] {
        let found = sandbox.run(&format!("position '{fen}' --nodes 2000 --multipv 2 --json"));
        let lines = &found.last_update()["lines"];
        assert_eq!([&lines[0]["eval"]["cp"], &lines[1]["eval"]["cp"]], [0, 0]);
    }
}

#[test]
fn nobody_errs_in_a_won_ending_when_the_search_first_sees_the_mate() {
    let sandbox = Sandbox::new();
    let moves =
        "Qd1 Ke4 Kb2 Ke5 Kc3 Kf5 Qe2 Kg5 Kd4 Kf5 Qe5+ Kg6 Ke4 Kf7 Kf5 Kg8 Qe7 Kh8 Kg6 Kg8 Qg7#";
    sandbox.write("queen.pgn", format!("[FEN \"8/8/8/4k3/8/8/8/K6Q w - - 0 1\"]\n\n{moves} 1-0\n"));
    for flags in
        ["stockfish --nodes 5000", "builtin --nodes 5000", "stockfish --depth 9 --effort even"]
    {
        let output = sandbox.run(&format!("analyse queen.pgn --engine {flags}")).output();
        assert!(output.contains("%eval #") && !output.contains("was best"), "{output}");
    }
}

#[test]
fn lc0_gets_fewer_nodes_unless_a_limit_is_named_and_the_output_says_how_many() {
    let sandbox = Sandbox::new();
    // The script's own choice, so that no verdict asks for longer lines.
    sandbox.write("in.pgn", "1. f3 *");
    let lc0 = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/drivers/tests/engines/lc0.sh");
    let analyse = format!("analyse in.pgn --engine {lc0} --effort even --summary s.json");
    for (flag, nodes) in [("", 400), ("--nodes 100000", 100_000)] {
        let output = sandbox.run(&format!("{analyse} {flag}")).exits(0).output();
        assert!(output.contains(&format!("\"{nodes} nodes")), "{output}");
        assert_eq!(sandbox.json("s.json")["nodes"], 2 * nodes);
    }
}
