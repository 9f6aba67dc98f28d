//! Trees, long searches and lists of positions.

use plygrid_testkit::RedisServer;
use serde_json::{Value, json};

use super::{Server, lines};

/// Starts a job, and follows it to its end.
fn finish(server: &Server, path: &str, body: &Value) -> (String, Value) {
    let job = format!("/api/jobs/{}", server.post(path, body)["id"].as_str().unwrap());
    let last = lines(&server.text(&format!("{job}/watch"), "")).pop().unwrap();
    assert_eq!(last["state"], "done", "{last}");
    (job, last)
}

#[test]
fn a_tree_is_started_followed_read_and_grown() {
    let redis = RedisServer::start();
    let server = Server::start(&format!("--redis {} --storage store", redis.url()));
    let asked =
        json!({"moves": ["e4"], "nodes": 1000, "positions": 25, "side": "black", "time": "1h"});
    let (job, last) = finish(&server, "/api/trees", &asked);
    assert_eq!((&last["kind"], &last["tree"]["positions"]), (&json!("tree"), &json!(25)));

    let best = last["tree"]["lines"][0]["pv"][0].as_str().unwrap();
    let near = server.json(&format!("{job}/tree?moves={best}&plies=0"), "");
    assert_eq!(near["positions"][0]["eval"], last["tree"]["lines"][0]["eval"]);
    assert_eq!(near["positions"].as_array().unwrap().len(), 1);
    server.refuses(
        &format!("{job}/tree?moves=h5,h4,Rh6"),
        "",
        404,
        "moves: the tree does not have",
    );
    server.refuses(&format!("{job}/tree?moves=e4,e4"), "", 400, "moves: e4 is illegal");
    assert!(server.text(&format!("{job}/result?format=pgn"), "").contains("\n1. e4 1... "));
    server.refuses(&format!("{job}/result?format=csv"), "", 400, "format: a tree is json or pgn");

    let (grown, _) = finish(
        &server,
        "/api/trees",
        &json!({"from": last["id"], "moves": ["h5"], "positions": 30}),
    );
    let tree = server.json(&format!("{grown}/result"), "");
    assert_eq!((&tree["limit"]["nodes"], &tree["side"]), (&json!(1000), &json!("black")));
    server.json(&format!("{grown}/tree?moves=h5"), "");
    for (body, status, error) in [
        (json!({"positions": 5_000_001}), 400, "positions: a tree has 5000000 at most"),
        (json!({"fen": "8/8/8/8/8/8/8/8 w - -"}), 400, "fen: impossible position"),
        (json!({"from": last["id"], "moves": ["e4", "e4"]}), 400, "moves: e4 is illegal"),
        (json!({"from": "0123456789abcdef"}), 404, "from: there is no job"),
    ] {
        server.refuses("/api/trees", &format!("-d '{body}'"), status, error);
    }
}

#[test]
fn a_search_of_any_game_goes_on_without_its_client() {
    let redis = RedisServer::start();
    let server = Server::start(&format!("--redis {} --storage store", redis.url()));
    for position in
        [json!({"moves": ["f3", "e5", "g4"], "depth": 6}), json!({"size": 9, "playouts": 500})]
    {
        let (job, last) = finish(&server, "/api/searches", &json!({"position": position}));
        assert_eq!(last["best"]["final"], true);
        assert_eq!(server.json(&format!("{job}/result"), ""), last["best"]);
        server.refuses(&format!("{job}/tree"), "", 409, "job ");
    }
}

#[test]
fn each_position_of_a_list_is_answered_once_and_a_bad_one_is_named() {
    let server = Server::start("--cache off");
    let positions = json!([
        {"moves": ["f3", "e5", "g4"]},
        {"moves": ["f3", "e5", "g4", "Qh4"]},
        {"size": 9, "playouts": 300},
        {"grid": "xx.oo...."},
        {"multipv": 2, "depth": 4},
    ]);
    let body = json!({"positions": positions, "depth": 6});
    let mut answers = lines(&server.text("/api/positions", &format!("-d '{body}'")));
    answers.sort_by_key(|answer| answer["index"].as_u64());
    assert!(answers.iter().zip(0..).all(|(it, index)| it["index"] == index && it["final"] == true));
    assert_eq!(answers[0]["eval"], json!({"mate": -1}));
    assert_eq!(answers[1]["ending"], "checkmate");
    assert_eq!((&answers[2]["playouts"], &answers[4]["depth"]), (&json!(300), &json!(4)));

    for (list, status, error) in [
        (json!([{}, {"moves": ["e5"]}]), 400, "positions[1].moves[0]: e5 is illegal"),
        (json!([{"infinite": true}]), 400, "positions[0].infinite"),
        (json!([{"engine": "none"}]), 409, "no worker offers"),
        (json!(vec![json!({}); 1001]), 413, "positions: a list has 1000 at most"),
    ] {
        server.refuses(
            "/api/positions",
            &format!("-d '{}'", json!({"positions": list})),
            status,
            error,
        );
    }
}
