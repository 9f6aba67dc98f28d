//! Trees that grow while their client watches.

use plygrid_testkit::wait_until;
use serde_json::json;

use super::{Server, lines};
use crate::harness::Sandbox;

#[test]
fn a_watched_tree_is_the_one_that_the_command_grows() {
    let server = Server::start("--cache off");
    let asked =
        json!({"moves": ["e4"], "nodes": 1000, "positions": 40, "width": 2, "shape": "deep"});
    let growth = lines(&server.text("/api/explore", &format!("-d '{asked}'")));
    let (last, earlier) = growth.split_last().unwrap();
    assert!(earlier.iter().all(|line| line["final"] == false));
    assert!(
        earlier.iter().all(|line| line.get("pgn").is_some() == line.get("positions").is_some())
    );
    assert_eq!(earlier[0]["positions"][0]["fen"], last["positions"][0]["fen"]);
    assert_eq!((&last["final"], &last["tree"]["positions"]), (&json!(true), &json!(40)));

    let flags = "--moves e4 --nodes 1000 --positions 40 --width 2 --shape deep --cache off";
    for file in ["tree.json", "tree.pgn"] {
        server.sandbox.run(&format!("explore --engine builtin {flags} -o {file}")).exits(0);
    }
    let tree = server.sandbox.json("tree.json");
    assert_eq!((&last["positions"], &last["nodes"]), (&tree["positions"], &tree["nodes"]));
    assert_eq!(last["pgn"], server.sandbox.read("tree.pgn"));
}

#[test]
fn a_timed_tree_is_sent_whole_only_when_it_has_grown_by_a_quarter() {
    let server = Server::start("--cache off");
    let growth = lines(&server.text("/api/explore", r#"-d '{"time": "5s", "nodes": 2000}'"#));
    let (last, earlier) = growth.split_last().unwrap();
    assert!((4..=11).contains(&earlier.len()) && last["final"] == true, "{}", earlier.len());
    let mut sent = 0;
    for line in earlier {
        let size = line["tree"]["positions"].as_u64().unwrap() as usize;
        let whole = line["positions"].as_array().map(Vec::len);
        assert_eq!(whole, (4 * size >= 5 * sent).then_some(size));
        sent = whole.unwrap_or(sent);
    }
}

#[test]
fn a_watched_tree_ends_when_its_client_leaves() {
    let server = Server::start("--cache off");
    let client = server.spawn("/api/explore", r#"-d '{"time": "1h", "movetime": 100}'"#);
    client.await_stdout("\"final\":false", 2);
    assert!(server.busy_slots() > 0);
    drop(client);
    wait_until("the slots are free", || server.busy_slots() == 0);
}

#[test]
fn a_watched_tree_keeps_within_its_size_the_caps_and_the_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("tokens.toml", "[a]\ntoken = 'a'\nscope = 'jobs'\nmax_nodes = 1000\n");
    let server = Server::within(sandbox, "--cache off --tokens tokens.toml --tree-memory 1");
    let args = |body| format!("--oauth2-bearer a -d '{body}'");
    for (body, status, error) in [
        (json!({"nodes": 10}), 400, "positions: give the tree a size, or a time"),
        (json!({"positions": 100_001}), 400, "positions: a tree of over 100000 positions"),
        (json!({"positions": 9, "key": "k"}), 400, "key: only a job has one"),
        (json!({"positions": 9, "from": "0123456789abcdef"}), 400, "from: only a job"),
        (json!({"positions": 9}), 403, "limit: the token a may ask for up to 1000 nodes"),
        (json!({"positions": 9, "nodes": 10, "width": 4096}), 429, "the coordinator's trees need"),
    ] {
        server.refuses("/api/explore", &args(body), status, error);
    }
    let grow = |size| {
        let body = json!({"positions": size, "nodes": 10});
        lines(&server.text("/api/explore", &args(body))).pop().unwrap()
    };
    assert!(grow(1000)["error"].as_str().unwrap().ends_with("--tree-memory, 1 MB"));
    assert_eq!(grow(200)["tree"]["positions"], 200);
}
