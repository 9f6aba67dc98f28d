//! The cache in the shape of Lichess's API.

use serde_json::{Value, json};

use super::Server;
use crate::harness::Sandbox;

const CLOUD: &str = "/api/cloud-eval";

fn asking(fen: &str, more: &str) -> String {
    format!("--get --data-urlencode 'fen={fen}' -d '{more}'")
}

fn search(server: &Server, fen: &str, flags: &str) -> Value {
    server
        .sandbox
        .run(&format!("position '{fen}' --json {flags} --server {}", server.url))
        .last_update()
}

#[test]
fn a_position_analysed_over_grpc_is_served_with_castling_as_king_takes_rook() {
    let server = Server::start("--cache cache.sqlite");
    // Castling and Rf1 both mate.
    let fen = "4rkr1/4p1p1/8/8/8/8/4P1P1/4K2R w K - 0 1";
    server.refuses(CLOUD, &asking(fen, ""), 404, "the cache has no evaluation");
    let searched = search(&server, fen, "--depth 6 --multipv 2 --width 1");
    let castling = searched["lines"]
        .as_array()
        .unwrap()
        .iter()
        .position(|line| line["move"] == "e1g1")
        .unwrap();
    let answer = server.json(CLOUD, &asking(fen, "multiPv=2"));
    assert_eq!(answer["pvs"][castling], json!({"moves": "e1h1", "mate": 1}));
    assert_eq!(
        answer.as_object().unwrap().keys().collect::<Vec<_>>(),
        ["depth", "fen", "knodes", "pvs"]
    );
    assert_eq!((&answer["fen"], &answer["depth"]), (&json!(fen), &searched["depth"]));
    assert_eq!(server.json(CLOUD, &asking(fen, ""))["pvs"].as_array().unwrap().len(), 1);
    assert_eq!(server.json(CLOUD, &asking(fen, "multiPv=3")), answer);
    assert_eq!(
        server.json("/api/status", "")["cache"],
        json!({"up": true, "hits": 3, "misses": 2})
    );
}

#[test]
fn scores_are_whites_and_a_position_is_found_however_it_is_written() {
    let server = Server::start("--cache cache.sqlite");
    let board = "rnb1kbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR";
    let searched = search(&server, &format!("{board} b KQkq - 0 1"), "--nodes 20000 --width 1");
    assert!(searched["eval"]["cp"].as_i64().unwrap() > 500);
    for fen in [format!("{board} b KQkq e3 3 17"), format!("{board}_b_KQkq_-")] {
        let answer = server.json(CLOUD, &asking(&fen, "variant=standard&other=1"));
        assert_eq!(answer["pvs"][0]["cp"], searched["eval"]["cp"]);
        assert_eq!(answer["knodes"], searched["nodes"].as_u64().unwrap().div_ceil(1000));
    }
    server.refuses(CLOUD, &asking(&format!("{board} b KQkq - 99 80"), ""), 404, "the cache has no");
    server.refuses(CLOUD, &asking(board, ""), 400, "fen: malformed FEN");
    server.refuses(CLOUD, &asking(board, "variant=atomic"), 400, "variant: unknown value");
}

#[test]
fn the_best_engine_that_has_a_word_answers_even_without_workers_and_after_a_restart() {
    let sandbox = Sandbox::new();
    let (process, url) = sandbox.serve("--slots 0 --cache cache.sqlite");
    let worker = sandbox.worker(&url, "--slots 1 --engine builtin --engine stockfish");
    let (server, fen) = (Server { process, url, sandbox }, "4k3/pppp4/8/8/8/8/PPPP4/4K3 w - - 0 1");
    let depth = |more| server.json(CLOUD, &asking(fen, more))["depth"].clone();
    search(&server, fen, "--engine builtin --depth 5");
    assert_eq!(depth(""), 5);
    search(&server, fen, "--engine stockfish --depth 4");
    server.refuses(CLOUD, &asking(fen, "engine=lc0"), 404, "no worker has offered such an engine");
    drop(worker);
    server.process.await_stderr("worker left", 1);
    assert_eq!([depth(""), depth("engine=builtin")], [4, 5]);

    let Server { process, sandbox, .. } = server;
    drop(process);
    let (process, url) = sandbox.serve("--slots 0 --cache cache.sqlite");
    let server = Server { process, url, sandbox };
    let depth = |more| server.json(CLOUD, &asking(fen, more))["depth"].clone();
    assert_eq!([depth(""), depth("engine=builtin"), depth("engine=stockfish")], [4, 5, 4]);
}
