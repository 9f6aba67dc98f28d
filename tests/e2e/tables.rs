//! Tables, filters and the other ways to shape an output.

use std::collections::HashMap;
use std::fs::{self, File};

use parquet::file::reader::{FileReader, SerializedFileReader};
use serde_json::json;

use crate::harness::{FAMOUS, Sandbox};

const QUICK: &str = "--engine builtin --depth 4 --cache off";
const GAMES: &str = "[White \"=HYPERLINK(\\\"x\\\")\"]\n[Black \"Doe, J\"]\n[WhiteElo \"?\"]\n[BlackElo \"2100\"]\n\n\
    1. f3 {[%clk 1:02:03.5]} e5 2. g4 Qh4# 0-1\n\n[White \"Bad\"]\n\n1. e5 *\n";

fn csv_rows(sandbox: &Sandbox, name: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(sandbox.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

fn parquet_rows(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let reader = SerializedFileReader::new(File::open(sandbox.path(name)).unwrap()).unwrap();
    reader.get_row_iter(None).unwrap().map(|row| row.unwrap().to_string()).collect()
}

#[test]
fn csv_has_a_row_for_each_move_and_tables_beside_it() {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", GAMES);
    sandbox.run(&format!("analyse in.pgn {QUICK} -o out.csv")).exits(3);
    let moves = csv_rows(&sandbox, "out.csv");
    let cells = |row: usize, names: &str| {
        names.split(' ').map(|name| moves[row][name].as_str()).collect::<Vec<_>>().join("|")
    };
    assert_eq!(moves.len(), 4);
    assert_eq!(
        cells(0, "white black white_elo black_elo clock phase"),
        "'=HYPERLINK(\"x\")|Doe, J||2100|3723.5|opening"
    );
    assert_eq!(
        cells(2, "ply move_number side san eval_cp eval_mate verdict"),
        "3|2|white|g4||-1|blunder"
    );
    assert_eq!(csv_rows(&sandbox, "out.games.csv")[0]["white_blunders"], "1");
    let reject = &csv_rows(&sandbox, "out.rejects.csv")[0];
    assert_eq!(
        [&reject["game"], &reject["line"], &reject["message"]],
        ["1", "10", "1. e5 is illegal"]
    );
}

#[test]
fn parquet_is_typed_and_leaves_text_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", GAMES);
    sandbox.run(&format!("analyse in.pgn {QUICK} -o out.parquet")).exits(3);
    let moves = parquet_rows(&sandbox, "out.parquet");
    for cell in
        ["white: \"=HYPERLINK", "white_elo: null, black_elo: 2100", "eval_cp: null, eval_mate: -1"]
    {
        assert!(moves[2].contains(cell), "{}", moves[2]);
    }
    assert_eq!(parquet_rows(&sandbox, "out.rejects.parquet").len(), 1);
}

#[test]
fn a_folder_gets_numbered_parts_and_a_later_run_leaves_none_behind() {
    let sandbox = Sandbox::new();
    sandbox.write("many.pgn", "1. e4 *\n\n".repeat(1001));
    sandbox.run("analyse many.pgn --engine builtin --depth 1 -o out/").exits(0);
    assert_eq!(parquet_rows(&sandbox, "out/moves/part-000000.parquet").len(), 1000);
    assert!(parquet_rows(&sandbox, "out/games/part-000001.parquet")[0].starts_with("{game: 1000,"));
    assert_eq!(sandbox.json("out/plygrid.json")["parts"], 2);

    sandbox.write("out/notes.txt", "mine");
    sandbox.run(&format!("analyse famous.pgn {QUICK} -o out --format pgn")).exits(0);
    let mut names: Vec<_> = fs::read_dir(sandbox.path("out"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    names.sort();
    assert_eq!(names, ["notes.txt", "part-000000.pgn", "plygrid.json"]);

    sandbox.run("analyse out/part-000000.pgn -o out").exits(2).says("would overwrite an input");

    fs::remove_file(sandbox.path("out/plygrid.json")).unwrap();
    sandbox.run("analyse famous.pgn -o out/").exits(1).says("but is none");
}

#[test]
fn a_folder_can_be_input_and_output_and_loses_none_of_the_users_files() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path("db/games")).unwrap();
    let own = ["db/games/mine.pgn", "db/part-2.pgn"];
    own.iter().for_each(|name| sandbox.write(name, "1. e4 *"));
    for format in ["pgn", "csv", "pgn"] {
        sandbox
            .run(&format!("analyse db {QUICK} -o db --format {format}"))
            .exits(0)
            .says("2 games");
    }
    assert_eq!(own.map(|name| sandbox.read(name)), ["1. e4 *"; 2]);
}

#[test]
fn filters_choose_games_and_plies() {
    let sandbox = Sandbox::new();
    let run = |flags: &str| {
        sandbox
            .run(&format!("analyse famous.pgn {QUICK} --format jsonl {flags}"))
            .exits(0)
            .json_lines()
    };
    let indices =
        |flags| run(flags).iter().map(|game| game["index"].as_u64().unwrap()).collect::<Vec<_>>();
    assert_eq!(indices("--player fischer --player MORPHY"), [1, 2]);
    assert_eq!(indices("--since 1858-06 --until 1956"), [1, 2]);

    let (whole, part) = (run(""), run("--plies 34-40"));
    let plies = |game: usize| {
        part[game]["moves"].as_array().unwrap().iter().map(|m| m["ply"].clone()).collect::<Vec<_>>()
    };
    assert_eq!([0, 1, 3].map(|game| plies(game).len()), [7, 0, 4]);
    assert_eq!(
        (&plies(0)[0], &part[0]["moves"][0]["fen"]),
        (&json!(34), &whole[0]["moves"][33]["fen"])
    );
    let pgn = sandbox.run(&format!("analyse famous.pgn {QUICK} --plies 2-2 --games 1")).output();
    assert!(pgn.contains("1. e4 e5 { [%eval") && pgn.matches("[%eval").count() == 1, "{pgn}");
}

#[test]
fn evaluations_can_come_without_prose_and_openings_get_their_names() {
    let sandbox = Sandbox::new();
    sandbox.write("names.tsv", "eco\tname\tpgn\nC41\tPhilidor Defence\t1. e4 e5 2. Nf3 d6\n");
    let pgn = sandbox
        .run(&format!("analyse famous.pgn {QUICK} --evals-only --openings names.tsv"))
        .output();
    assert!(pgn.contains("[%eval") && !pgn.contains("was best") && !pgn.contains('('));
    assert_eq!(pgn.matches("[ECO \"C41\"]\n[Opening \"Philidor Defence\"]").count(), 1);
}

#[test]
fn the_closing_table_starts_with_the_most_frequent_player() {
    let sandbox = Sandbox::new();
    let fool = "[White \"Zed\"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n";
    sandbox.write("in.pgn", format!("{FAMOUS}\n{fool}{fool}"));
    let run = sandbox.run(&format!("analyse in.pgn {QUICK}")).exits(0);
    let first = run.stderr.lines().skip_while(|line| !line.starts_with("Player")).nth(1).unwrap();
    let cells: Vec<_> = first.split_whitespace().collect();
    assert!(
        cells[..2] == ["Zed", "2"] && cells[4].ends_with("/2") && cells[5] == "0/0/0",
        "{first}"
    );
}
