//! A game with a bad move is analysed up to it and reported, in every format.

use serde_json::{Value, json};

use crate::harness::Sandbox;

const QUICK: &str = "--engine builtin --nodes 200 --cache off";
pub const FLAWED: &str = "[White \"Cut\"]\n[Black \"Short\"]\n\n1. e4 e5 2. Nf3 Nc6\n3. Ke3 d6 1-0\n\n\
    [White \"Whole\"]\n[Black \"Game\"]\n\n1. d4 (1. d5 d6) d5 2. c4 e6 *\n";
const FAULT: &str = "3. Ke3 is illegal";
const WARNING: &str = "in a variation, 1. d5 is illegal; it stays as text";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", FLAWED);
    sandbox
}

/// What JSON Lines say of [`FLAWED`], as `in.pgn`.
#[track_caller]
pub fn assert_is_reported(games: &[Value]) {
    let flaw = |line, message| json!({"file": "in.pgn", "line": line, "message": message});
    assert_eq!(games[0]["error"], flaw(5, FAULT));
    assert_eq!(
        (&games[1]["error"], &games[1]["warnings"]),
        (&Value::Null, &json!([flaw(10, WARNING)]))
    );
    assert!(games.iter().all(|game| game["moves"].as_array().unwrap().len() == 4));
}

#[test]
fn a_fault_is_reported_with_the_moves_before_it_and_keeps_the_game_from_the_players() {
    let sandbox = sandbox();
    let run = sandbox.run(&format!("analyse in.pgn {QUICK} --format jsonl --summary sum.json"));
    let run = run.exits(3).says(&format!("in.pgn:5: game 1: {FAULT}"));
    let run = run.says(&format!("in.pgn:10: game 2: {WARNING}")).says("Whole");
    assert_is_reported(&run.json_lines());
    assert!(!run.stderr.contains("Short"), "{}", run.stderr);
    let summary = sandbox.json("sum.json");
    assert_eq!(["games", "rejected", "partial"].map(|name| summary[name].as_u64()), [Some(1); 3]);

    sandbox.run(&format!("analyse in.pgn {QUICK} -o stored.jsonl")).exits(3);
    assert_eq!(sandbox.read("stored.jsonl"), run.stdout);
    let checked = sandbox.run("check in.pgn").exits(3).says(FAULT).says(WARNING);
    assert_eq!(checked.stdout, "1 game with 4 plies, 1 rejected\n");
}

#[test]
fn the_output_keeps_what_was_not_played_and_reads_back_the_same() {
    let sandbox = sandbox();
    sandbox.run(&format!("analyse in.pgn {QUICK} -o out.pgn")).exits(3);
    let output = sandbox.read("out.pgn");
    let text = output.replace('\n', " ");
    assert!(text.contains("] 3. Ke3 d6 }") && text.contains("] (1. d5 d6) }"), "{output}");
    let again = sandbox.run(&format!("analyse out.pgn {QUICK}")).exits(3).says(FAULT).says(WARNING);
    assert_eq!(again.stdout, output);
}

#[test]
fn the_tables_and_the_report_have_the_game_and_its_fault() {
    let sandbox = sandbox();
    sandbox.run(&format!("analyse in.pgn {QUICK} -o out.csv")).exits(3);
    assert_eq!(sandbox.read("out.csv").lines().count(), 1 + 8);
    assert!(sandbox.read("out.rejects.csv").contains(&format!("0,in.pgn,5,{FAULT}")));
    let games = sandbox.read("out.games.csv");
    assert!(games.contains(FAULT) && games.contains(&format!("line 10: {WARNING}")), "{games}");

    let report = sandbox.run(&format!("analyse in.pgn {QUICK} --format html")).exits(3).stdout;
    assert!(
        [FAULT, WARNING, "\"name\":\"Whole\",\"games\""].iter().all(|text| report.contains(text))
    );
    assert!(!report.contains("\"name\":\"Cut\",\"games\""));
}

#[test]
fn a_game_of_go_is_reviewed_up_to_its_fault_too() {
    let sandbox = Sandbox::new();
    sandbox.write("in.sgf", "(;SZ[9]KM[7]PB[Cut]PW[Short];B[ee];W[cc]\n;B[cc];W[gg])");
    let run = sandbox.run("analyse in.sgf --engine builtin --playouts 20 --cache off -o out.jsonl");
    assert!(!run.exits(3).says("in.sgf:2: game 1").stderr.contains("Short"));
    let game = sandbox.json("out.jsonl");
    assert_eq!((game["moves"].as_array().unwrap().len(), &game["error"]["line"]), (2, &json!(2)));
}

#[test]
fn a_position_is_taken_from_a_game_and_never_from_past_its_fault() {
    let sandbox = sandbox();
    let search =
        |args: &str| sandbox.run(&format!("position {args} {QUICK} --slots 1 --threads 1 --json"));
    let typed = search("--moves '1. e2-e4 e5!? 2.Nf3'").last_update();
    assert_eq!(search("in.pgn --move 3").last_update()["lines"], typed["lines"]);
    assert_eq!(search("in.pgn --move 2 --moves Nf3").last_update()["lines"], typed["lines"]);
    search("in.pgn").exits(1).says(FAULT).says("--move 4 gives");
    search("famous.pgn --move 999").exits(2).says("famous.pgn has");
    search("missing.pgn").exits(1).says("cannot read missing.pgn");
    let mate = search("https://lichess.org/analysis/k7/8/1K6/8/8/8/8/7R_w_-_-_0_1").last_update();
    assert_eq!(mate["lines"][0]["move"], "h1h8");
}

#[test]
fn players_are_found_by_whole_words_and_an_empty_choice_is_named() {
    let sandbox = Sandbox::new();
    let names = ["Tál, Mihail", "Rozentalis, E", "Tal, M."];
    sandbox
        .write("in.pgn", names.map(|name| format!("[White \"{name}\"]\n\n1. e4 *\n\n")).concat());
    let check = |flags: &str| sandbox.run(&format!("check in.pgn {flags}")).exits(0);
    assert!(check("--player TAL").stdout.starts_with("2 games"));
    let full = check("--player 'Mihail Tal'").says("1 game is left out that --player \"Tal, M.\"");
    assert!(full.stdout.starts_with("1 game "));
    check("--player Rozen --since 1960").says("no game matches --player \"Rozen\" --since 1960");
    sandbox.run(&format!("analyse in.pgn {QUICK} --min-rating 9")).says("no game matches");
}

#[test]
fn a_foreign_file_is_named_whatever_the_flags_are_for() {
    let sandbox = Sandbox::new();
    sandbox
        .write("game.gib", "\\HS\n\\[GAMEBLACKNAME=a (1D)\\]\n\\HE\n\\GS\nSTO 0 2 1 3 3\n\\GE\n");
    for limit in ["--nodes 100", "--playouts 10"] {
        let run = sandbox.run(&format!("analyse game.gib --engine builtin --cache off {limit}"));
        run.exits(3).says("Tygem").says("convert it to SGF");
    }
    sandbox.run("position game.gib").exits(1).says("Tygem");
}
