//! The tree of openings and the report on a player, of an uploaded file.

use serde_json::json;

use super::Server;
use crate::harness::{FAMOUS, Sandbox};

fn server() -> Server {
    Server::within(Sandbox::new(), "--cache off")
}

fn analyse(sandbox: &Sandbox, output: &str) {
    let flags = "--engine builtin --nodes 500 --cache off";
    sandbox.run(&format!("analyse famous.pgn {flags} -o {output}")).exits(0);
}

#[test]
fn openings_are_those_of_the_command_with_each_position_and_the_rejected_games() {
    let server = server();
    let games = format!("{FAMOUS}\n\n1. e4 e4 *\n");
    server.sandbox.write("in.zst", zstd::encode_all(games.as_bytes(), 1).unwrap());
    let tree = server.json("/api/openings?moves=e4&depth=3&min_games=1", "--data-binary @in.zst");
    let printed = server.sandbox.run("openings in.zst --moves e4 --depth 3 --min-games 1 --json");
    assert_eq!(tree, printed.json_lines()[0]);
    let after = server.post("/api/board", &json!({"moves": ["e4", "e5"]}));
    assert_eq!(tree["moves"][0]["fen"], after["played"][1]["fen"]);
    assert_eq!(tree["rejected"], 1);
    let own = server.json("/api/openings?player=Morphy&colour=white", "--data-binary @in.zst");
    assert_eq!([&own["games"], &own["white"]], [1, 1]);
}

#[test]
fn a_report_is_that_of_the_command_and_its_view_lists_the_games() {
    let server = server();
    let sandbox = &server.sandbox;
    let path = |format| format!("/api/report?player=Morphy&format={format}");
    for file in ["out.html", "out.jsonl", "out.pgn"] {
        analyse(sandbox, file);
        sandbox.run(&format!("report {file} --player Morphy -o report.json")).exits(0);
        let report = server.json(&path("json"), &format!("--data-binary @{file}"));
        assert_eq!(report, sandbox.json("report.json"), "{file}");
    }
    sandbox.run("report out.pgn --player Morphy -o report.html").exits(0);
    assert!(server.text(&path("html"), "--data-binary @out.pgn") == sandbox.read("report.html"));
    let view = server.json(&path("view"), "--data-binary @out.pgn");
    assert_eq!(view["report"], sandbox.json("report.json"));
    let game = &view["games"][0];
    assert_eq!(json!([game["side"], game["points"]]), json!(["white", 1.0]));
    assert_eq!(game["index"], view["report"]["places"][0][0]);
}

#[test]
fn the_name_of_an_upload_does_not_lead_to_a_table_on_the_coordinators_disk() {
    let server = server();
    analyse(&server.sandbox, "out.csv");
    server.sandbox.write("out.games.csv", "this is no table");
    server.sandbox.run("report out.csv --player Morphy --json").says("lacks its columns");
    let report = server.json("/api/report?player=Morphy&name=out.csv", "--data-binary @out.csv");
    assert_eq!([&report["games"], &report["rejected"]], [1, 0]);
}

#[test]
fn a_question_that_a_file_cannot_answer_is_refused_with_the_cause() {
    let server = server();
    analyse(&server.sandbox, "out.parquet");
    server.sandbox.write("large.zst", zstd::encode_all(&vec![b'\n'; 129 << 20][..], 1).unwrap());
    let famous = "--data-binary @famous.pgn";
    for (path, args, status, error) in [
        ("openings?player=Morphy", famous, 400, "colour: a player has one tree as White"),
        ("openings?depth=61", famous, 400, "depth: it is from 1 to 60"),
        ("openings?moves=e4,e4", famous, 400, "moves: e4 is illegal"),
        ("openings?nodes=1", famous, 400, "nodes: unknown field"),
        ("openings", "-X POST", 400, "body: the file is empty"),
        ("openings", "-d '1. e5 *'", 400, "body: no game can be read: upload:1"),
        ("openings", "-d '(;SZ[9];B[aa])'", 400, "body: these are games of Go"),
        ("openings", "--data-binary @out.parquet", 400, "body: no game can be read: upload:1"),
        ("openings", "--data-binary @large.zst", 413, "body: it is over 128 MiB when unpacked"),
        ("openings", "-d x -H 'Content-Length: 67108865'", 413, "body: it is over 64 MiB"),
        ("report", famous, 400, "player: a report needs the name of a player"),
        ("report?player=Nobody", famous, 400, "body: no game matches"),
        ("report?player=Morphy", famous, 400, "body: none of these games has evaluations"),
    ] {
        server.refuses(&format!("/api/{path}"), args, status, error);
    }
}
