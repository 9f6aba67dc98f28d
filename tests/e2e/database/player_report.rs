use std::process::Command;

use serde_json::Value;

use super::{QUICK, random_games};
use crate::harness::Sandbox;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn report(sandbox: &Sandbox, input: &str) -> Value {
    sandbox
        .run(&format!("report {input} --player 'a player' --json"))
        .exits(0)
        .json_lines()
        .remove(0)
}

#[test]
fn every_format_gives_the_same_report_and_sql_over_the_tables_the_same_figures() {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", random_games(12, 90));
    let outputs = ["out.pgn", "out.jsonl", "out.csv", "out.parquet", "parts/", "out.html"];
    for output in outputs {
        sandbox.run(&format!("analyse in.pgn --engine builtin --nodes 500 -o {output}")).exits(0);
    }
    let [pgn, others @ ..] = outputs.map(|output| report(&sandbox, output));
    assert!(pgn["themes"]["allowed"][0]["games"].as_u64() > Some(3), "{}", pgn["themes"]);
    others.iter().for_each(|other| assert_eq!(*other, pgn));
    sandbox.write("report.json", pgn.to_string());
    let mut python = Command::new(format!("{ROOT}/target/venv/bin/python"));
    python.arg(format!("{ROOT}/tests/e2e/database/report_sql.py"));
    let compared =
        sandbox.start(python.args(["out.csv", "report.json"]).current_dir(sandbox.path("")));
    assert!(compared.wait().output().ends_with("figures agree\n"));

    sandbox.write("cut.html", sandbox.read("out.html").replacen("id=\"game-", "", 1));
    sandbox.run("report cut.html --player player --json").exits(3).says("holds 11 of its 12 games");
}

#[test]
fn a_table_that_was_worked_on_loses_no_game_in_silence() {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", random_games(6, 8));
    sandbox.run(&format!("analyse in.pgn {QUICK} -o out.csv")).exits(0);
    let run = |arguments: &str| sandbox.run(&format!("report {arguments} --player player --json"));
    run("out.csv --tag Termination!=Normal").says("tables have no tag Termination");
    let expected = report(&sandbox, "out.csv");

    let table = sandbox.read("out.csv");
    let (names, rows) = table.split_once('\n').unwrap();
    let rows = Vec::from_iter(rows.lines());
    let write =
        |name, rows: Vec<&str>| sandbox.write(name, format!("{names}\n{}", rows.join("\n")));
    write("back.csv", rows.rchunks(8).flatten().copied().collect());
    assert_eq!(report(&sandbox, "back.csv")["score"], expected["score"]);
    write("twice.csv", rows.repeat(2));
    assert_eq!(report(&sandbox, "twice.csv")["games"], 12);
    write("mixed.csv", (0..48).map(|at| rows[at % 6 * 8 + at / 6]).collect());
    run("mixed.csv").exits(3).says("row 8: this is the middle of a game");

    sandbox.write("marks.csv", table.replace(",1500,", ",\"1,500\","));
    assert!(expected["expected"].is_number());
    assert_eq!(report(&sandbox, "marks.csv")["expected"], expected["expected"]);

    sandbox.write("stale.csv", &table);
    sandbox.write("stale.games.csv", sandbox.read("out.games.csv").replace("Other", "Player"));
    let stale = run("stale.csv").exits(0).says("the table of games beside it has other games");
    assert_eq!(stale.json_lines()[0]["score"], expected["score"]);

    let mut rows = Vec::from_iter(sandbox.read("out.csv").lines().map(|row| format!("{row}\n")));
    rows.remove(5);
    sandbox.write("cut.csv", rows.concat());
    sandbox.run("report cut.csv --player player --json").exits(3).says("row 6: ply 5 is missing");
}

/// Games of one move between equals, in which the player has White and makes these points.
fn games(opening: &str, results: impl IntoIterator<Item = &'static str>) -> String {
    let game = |result| {
        format!("[White \"A Player\"][Opening \"{opening}\"]\n\n1. e4 {{[%eval 0.2]}} {result}\n\n")
    };
    results.into_iter().map(game).collect()
}

#[test]
fn a_difference_is_a_finding_only_beyond_its_noise() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let mut by_chance = |opening: usize| {
        games(&format!("Opening {opening}"), (0..20).map(|_| ["1-0", "0-1"][rng.usize(..2)]))
    };
    let noise: String = (0..30).map(&mut by_chance).collect();
    sandbox.write("noise.pgn", &noise);
    assert_eq!(report(&sandbox, "noise.pgn")["findings"], Value::Array(Vec::new()));

    sandbox.write("weak.pgn", noise + &games("Bad Gambit: Any Line", ["0-1"; 20]));
    let findings = &report(&sandbox, "weak.pgn")["findings"];
    assert_eq!(findings.as_array().unwrap().len(), 1);
    assert_eq!(findings[0]["title"], "Below par as White in the Bad Gambit");
    assert_eq!((&findings[0]["games"], &findings[0]["places"][0][0]), (&20.into(), &600.into()));
}

#[test]
fn a_report_says_what_it_lacks() {
    let sandbox = Sandbox::new();
    sandbox
        .run("report famous.pgn --player Morphy -o r.html")
        .exits(1)
        .says("run `plygrid analyse`");
    sandbox.run(&format!("analyse famous.pgn {QUICK} -o out.jsonl")).exits(0);
    sandbox
        .run("report out.jsonl --player Morfy -o r.html")
        .exits(1)
        .says("nearest names are \"Morphy");
    sandbox.run("report out.jsonl --player Morphy -o r.pdf").exits(2).says(".html or");
    sandbox.write("go.sgf", "(;SZ[9]PB[Morphy];B[aa])");
    sandbox
        .run("report go.sgf --player Morphy -o r.html")
        .exits(1)
        .says("this command is for chess");
    assert!(!sandbox.path("r.html").exists());
}
