//! One position: its analysis, its stream, and what the rules say of it.

use std::process::Command;

use plygrid_testkit::{free_port, program, wait_until};
use serde_json::{Value, json};

use super::Server;
use crate::harness::Sandbox;

const STREAM: &str = "/api/position/stream";
const ENDLESS: &str = r#"-d '{"infinite": true}'"#;

#[test]
fn an_answer_is_that_of_the_command() {
    let server = Server::start("--cache off");
    for (body, flags) in [
        (
            json!({"moves": ["e4", "c7c5"], "depth": 5, "width": 1}),
            "--moves 'e4 c5' --depth 5 --width 1",
        ),
        (
            json!({"method": "playouts", "playouts": 24, "seed": 7, "only": ["e4", "d4"]}),
            "--method playouts --playouts 24 --seed 7 --only 'e4 d4'",
        ),
        (
            json!({"size": 7, "komi": 0.5, "moves": ["D4"], "method": "playouts", "playouts": 500, "multipv": 3}),
            "--size 7 --komi 0.5 --moves D4 --method playouts --playouts 500 --multipv 3",
        ),
        (
            json!({"size": 9, "handicap": 2, "method": "playouts", "playouts": 500}),
            "--size 9 --handicap 2 --method playouts --playouts 500",
        ),
        (json!({"grid": "x...o....", "multipv": "all"}), "x...o.... --multipv all"),
    ] {
        let command =
            server.sandbox.run(&format!("position --json {flags} --server {}", server.url));
        let answer = server.post("/api/position", &body);
        assert_eq!(
            (&answer["final"], &answer["lines"]),
            (&json!(true), &command.last_update()["lines"])
        );
    }
    let mate = server.post("/api/position", &json!({"moves": ["f3", "e5", "g4"], "depth": 3}));
    assert_eq!(
        mate["lines"],
        json!([{"move": "d8h4", "eval": {"mate": -1}, "pv": ["d8h4"], "san": ["Qh4#"]}])
    );
}

#[test]
fn a_fault_names_the_field_as_it_was_sent() {
    let server = Server::start("--cache off");
    for (body, start) in [
        (r#"{"fen": "8/8/8/8/8/8/8/K7 w - -"}"#, "fen: impossible position: a king is missing"),
        (r#"{"moves": ["e4", "e4"]}"#, "moves[1]: e4 is illegal"),
        (r#"{"size": 9, "moves": ["E5", "E5"]}"#, "moves[1]: "),
        (r#"{"handicap": 10}"#, "handicap: "),
        (r#"{"movetime": 0}"#, "movetime: 0 is not in 1 to"),
        (r#"{"depth": "deep"}"#, "depth: invalid type"),
        (r#"{"depth": null}"#, "depth: it is null"),
        (r#"{"dept": 3}"#, "dept: unknown field"),
        (r#"{"game": "go", "fen": "x"}"#, "game: fen and chess960 are for chess"),
        (r#"{"infinite": true}"#, "infinite: such a search has no last answer"),
        ("{} {}", "body: trailing characters"),
        ("depth=3", "body: expected a JSON object"),
    ] {
        server.refuses("/api/position", &format!("-d '{body}'"), 400, start);
    }
    server.refuses("/api/position?depth=3", "-d {}", 400, "query: ");
    server.refuses("/api/position", r#"-d '{"engine": "lc0"}'"#, 409, "no worker offers");
    server.refuses("/api/position", "", 405, "this route takes no GET");
    server.sandbox.write("large", " ".repeat(300 << 10));
    for framing in ["", "-H 'transfer-encoding: chunked'"] {
        server.refuses(
            "/api/position",
            &format!("--data-binary @large {framing}"),
            413,
            "body: it is over 256 KiB",
        );
    }
}

#[test]
fn a_stream_deepens_and_ends_with_one_final_update() {
    let server = Server::start("--cache off");
    let updates =
        server.spawn(STREAM, r#"-d '{"depth": 12, "width": 1}'"#).wait().exits(0).json_lines();
    let (last, others) = updates.split_last().unwrap();
    assert_eq!((&last["final"], &last["depth"]), (&json!(true), &json!(12)));
    assert!(!others.is_empty() && others.iter().all(|update| update["final"] == false));
    assert!(updates.is_sorted_by_key(|update| update["depth"].as_u64()));
}

#[test]
fn a_client_that_leaves_frees_its_slots() {
    let server = Server::start("--cache off");
    for (path, args) in [
        (STREAM, ENDLESS),
        ("/api/position", r#"-d '{"depth": 99}'"#),
        ("/api/games?depth=99", "--data-binary @famous.pgn"),
    ] {
        let client = server.spawn(path, args);
        wait_until("it is worked on", || server.busy_slots() > 0);
        drop(client);
        wait_until("the work stops", || server.busy_slots() == 0);
    }
}

#[test]
fn a_stream_that_is_cut_short_says_so() {
    let sandbox = Sandbox::new();
    let entry = |name| format!("[{name}]\ntoken = '{name}'\nscope = 'positions'\n");
    sandbox.write("tokens.toml", entry("kept") + &entry("revoked"));
    let server = Server::within(sandbox, "--cache off --tokens tokens.toml");
    let [kept, revoked] = ["kept", "revoked"].map(|token| {
        let client = server.spawn(STREAM, &format!("{ENDLESS} --oauth2-bearer {token}"));
        client.await_stdout("depth", 1);
        client
    });
    server.sandbox.write("tokens.toml", entry("kept"));
    revoked.wait().exits(18).says("transfer closed");
    server.process.signal("TERM");
    let last = kept.wait().exits(0).json_lines().pop();
    assert_eq!(last, Some(json!({"error": "the coordinator is shutting down"})));
}

#[test]
fn nginx_as_it_comes_passes_each_update_on_at_once() {
    let (server, port) = (Server::start("--cache off"), free_port());
    let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path {kind};"));
    let site =
        format!("listen 127.0.0.1:{port}; location /grid/ {{ proxy_pass {}/; }}", server.url);
    server.sandbox.write(
        "nginx.conf",
        format!(
            "daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {} server {{ {site} }} }}",
            folders.concat()
        ),
    );
    let mut nginx = Command::new(program("nginx"));
    nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(server.sandbox.path(""));
    let _nginx = server.sandbox.start(&mut nginx);
    wait_until("nginx listens", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());

    // An endless search of a mate in one says too little to fill any buffer.
    let mate = json!({"moves": ["f3", "e5", "g4"], "infinite": true});
    let client =
        server.curl(&format!("http://127.0.0.1:{port}/grid{STREAM}"), &format!("-d '{mate}'"));
    client.await_stdout("Qh4#", 1);
    let client = server.curl(&format!("http://127.0.0.1:{port}/grid{STREAM}"), ENDLESS);
    client.await_stdout("\n", 3);
    drop(client);
    wait_until("the work stops", || server.busy_slots() == 0);
}

#[test]
fn the_rules_need_no_client_of_their_own() {
    let server = Server::start("--cache off");
    let board = server
        .post("/api/board", &json!({"fen": "4k3/P7/8/8/8/8/8/4K2R b K - 0 40", "moves": ["Kf7"]}));
    assert_eq!(
        board["played"],
        json!([{"number": 40, "side": "black", "san": "Kf7", "uci": "e8f7", "fen": "8/P4k2/8/8/8/8/8/4K2R w K - 1 41", "check": null}])
    );
    let legal =
        |uci: &str| board["legal"].as_array().unwrap().iter().find(|m| m["uci"] == uci).unwrap();
    assert_eq!(
        [&legal("e1g1")["san"], &legal("e1g1")["check"], &legal("a7a8n")["san"]],
        ["O-O+", "f7", "a8=N"]
    );
    let mated = server.post("/api/board", &json!({"moves": ["f3", "e5", "g4", "Qh4"]}));
    assert_eq!((&mated["ending"], &mated["legal"]), (&json!("checkmate"), &json!([])));

    let command =
        |args: &str| serde_json::from_str::<Value>(&server.sandbox.run(args).output()).unwrap();
    let fen = "4k3/P7/8/8/8/8/8/4K2R w K - 0 40";
    assert_eq!(
        server.post("/api/explain", &json!({"fen": fen})),
        command(&format!("explain '{fen}' --json"))
    );
    server.sandbox.write("game.sgf", "(;SZ[7]KM[2.5]RU[Japanese]AB[dd];W[cc];B[dc])");
    let game = json!({"size": 7, "komi": 2.5, "rules": "japanese", "black": ["D4"], "first": "white", "moves": ["C5", "D5"]});
    assert_eq!(server.post("/api/score", &game), command("score game.sgf --json"));
}
