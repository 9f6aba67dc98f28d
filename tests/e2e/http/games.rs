//! Files of games.

use std::io::Write;

use serde_json::json;

use super::Server;
use crate::cluster::allergic_engine;
use crate::flawed_games::{FLAWED, assert_is_reported};
use crate::harness::{FAMOUS, Sandbox};

const BROKEN: &str = "[White \"Broken\"]\n\n1. e5 *\n\n";

#[test]
fn every_format_is_what_the_command_writes() {
    let server = Server::start("--cache off");
    server.sandbox.write("games.pgn", format!("{BROKEN}{FAMOUS}"));
    for (query, output, file) in [
        ("", "out.jsonl", "out.jsonl"),
        ("&format=pgn", "out.pgn", "out.pgn"),
        ("&format=html", "out.html", "out.html"),
        ("&format=csv", "out.csv", "out.csv"),
        ("&format=csv&table=rejects", "out.csv", "out.rejects.csv"),
        ("&format=parquet&table=games", "out.parquet", "out.games.parquet"),
    ] {
        let command =
            format!("analyse games.pgn --nodes 500 --games 3 -o {output} --server {}", server.url);
        server.sandbox.run(&command).exits(3);
        server.text(
            &format!("/api/games?nodes=500&games=3&name=games.pgn{query}"),
            "--data-binary @games.pgn -o reply",
        );
        let [ours, theirs] =
            ["reply", file].map(|name| std::fs::read(server.sandbox.path(name)).unwrap());
        assert!(ours == theirs, "{query}");
    }
}

#[test]
fn a_game_comes_with_its_fault_and_its_warnings() {
    let server = Server::start("--cache off");
    server.sandbox.write("in.pgn", FLAWED);
    for route in ["games", "review"] {
        let path = format!("/api/{route}?depth=1&name=in.pgn");
        let reply = server.text(&path, "--data-binary @in.pgn --dump-header head");
        let games: Vec<_> = reply.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_is_reported(&games);
        assert!(server.sandbox.read("head").contains("plygrid-rejected: 1\r"));
    }
}

#[test]
fn a_position_may_be_an_address_and_its_moves_those_of_a_game() {
    let server = Server::start("--cache off");
    let fen = "https://lichess.org/editor/4k3/8/8/8/8/8/8/4K2R_w_K_-_0_1?color=white";
    let board = server.post("/api/board", &json!({"fen": fen, "moves": ["1. 0-0!?", "Ke8-d8"]}));
    assert_eq!(board["played"][1]["fen"], "3k4/8/8/8/8/8/8/5RK1 w - - 2 2");
}

#[test]
fn go_is_known_by_its_looks_even_when_packed() {
    let server = Server::start("--cache off");
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(b"(;SZ[7]CA[ISO-8859-1]PB[Ren\xe9];B[dd];W[cc])").unwrap();
    server.sandbox.write("game", packed.finish().unwrap());
    let game = server.json("/api/games?playouts=50", "--data-binary @game");
    assert_eq!(
        (&game["tags"]["PB"], &game["moves"][1]["move"]),
        (&json!("Ren\u{e9}"), &json!("C5"))
    );
    server.refuses(
        "/api/games?nodes=50",
        "--data-binary @game",
        400,
        "limit: Go is limited by playouts",
    );
    server.refuses("/api/games?format=pgn", "--data-binary @game", 400, "format: Go is written as");
}

#[test]
fn a_game_comes_while_later_ones_are_worked_on() {
    let server = Server::start("--cache off");
    server.sandbox.write("games.pgn", format!("{BROKEN}{FAMOUS}"));
    let client = server.spawn("/api/games?depth=99&name=mine.pgn", "--data-binary @games.pgn");
    let first: serde_json::Value = serde_json::from_str(&client.await_stdout("\n", 1)).unwrap();
    assert_eq!((&first["error"]["file"], &first["error"]["line"]), (&json!("mine.pgn"), &json!(3)));
}

#[test]
fn a_format_without_a_place_for_rejected_games_counts_them_in_its_head() {
    let server = Server::start("--cache off");
    server.sandbox.write("games.pgn", format!("{BROKEN}1. d4 *\n\n{BROKEN}"));
    let reply = server.text("/api/games?depth=1&format=csv", "--data-binary @games.pgn --include");
    assert!(reply.contains("\nplygrid-rejected: 2\r\n"), "{reply}");
}

#[test]
fn an_engine_that_fails_every_game_ends_the_reply_with_an_error() {
    let sandbox = Sandbox::new();
    allergic_engine(&sandbox, "*7P/PPPPPPP1*");
    sandbox.write("games.pgn", "1. h3 *\n\n".repeat(50));
    let (process, url) = sandbox.serve("--engine ./allergic --slots 2 --cache off");
    process.await_stderr("worker joined", 1);
    let server = Server { process, url, sandbox };
    for (games, end) in
        [(50, "giving up after 10 games in a row"), (2, "no game could be analysed")]
    {
        let reply =
            server.text(&format!("/api/games?nodes=100&games={games}"), "--data-binary @games.pgn");
        assert!(reply.lines().last().unwrap().contains(end), "{reply}");
    }
}

#[test]
fn a_request_that_cannot_be_meant_is_refused() {
    let (server, file) = (Server::start("--cache off"), "--data-binary @famous.pgn");
    server.sandbox.write("empty.zst", zstd::encode_all(&b"\n"[..], 1).unwrap());
    server.sandbox.write("large", vec![b'\n'; 9 << 20]);
    for (query, args, status, start) in [
        ("", "-X POST", 400, "body: the file is empty"),
        ("", "-F file=@famous.pgn", 400, "body: expected the file itself"),
        (
            "",
            "--data-binary @large",
            413,
            "body: it is over 8 MiB; a larger file goes to /api/jobs",
        ),
        (
            "format=pgn",
            "-d hello",
            400,
            "body: no game can be read: upload:1: game 1: this is not PGN",
        ),
        ("", "--data-binary @empty.zst", 400, "body: the file holds no games"),
        ("node=5", file, 400, "node: unknown field"),
        ("nodes=many", file, 400, "nodes: expected a whole number"),
        ("depth=101", file, 400, "depth: 101 is not in 1 to 100"),
        ("format=xml", file, 400, "format: expected one of"),
        ("table=games", file, 400, "table: "),
        ("encoding=klingon", file, 400, "encoding: "),
        ("key=k", file, 400, "key: this route has no such parameter"),
    ] {
        server.refuses(&format!("/api/games?{query}"), args, status, start);
    }
}
