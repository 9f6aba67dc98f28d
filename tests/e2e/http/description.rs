//! The API against its own description.

use std::process::Command;

use plygrid_testkit::RedisServer;

use super::Server;
use crate::harness::Sandbox;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SCOPES: [&str; 5] = ["positions", "jobs", "all", "metrics", "worker"];

#[test]
fn every_described_route_is_open_to_its_scopes_alone() {
    let sandbox = Sandbox::new();
    let entries = SCOPES.map(|scope| format!("[{scope}]\ntoken = '{scope}'\nscope = '{scope}'\n"));
    sandbox.write("tokens.toml", entries.concat());
    let server = Server::within(sandbox, "--cache off --tokens tokens.toml --pool main=builtin");
    assert_eq!(["/", "/assets/index.html"].map(|path| server.call(path, "").0), [200; 2]);
    let description = server.json("/api/openapi.json", "");
    let paths = description["paths"].as_object().unwrap();
    assert!(paths.len() >= 17);
    for (path, methods) in paths {
        let allowed = match path.split('/').nth(2).unwrap() {
            "info" => "positions jobs all metrics",
            "position" | "cloud-eval" | "board" | "explain" | "score" => "positions jobs all",
            "go-board" | "move" | "judge" => "positions jobs all",
            "explore" | "openings" | "report" | "render" => "jobs all",
            "games" | "review" | "jobs" | "positions" | "trees" | "searches" => "jobs all",
            "status" | "demand" => "all metrics",
            _ => panic!("who may call {path}?"),
        };
        let path = path.replace("{id}", "0123456789abcdef").replace("{pool}", "main");
        for method in ["get", "post"].into_iter().filter(|&method| methods.get(method).is_some()) {
            let call = |token| {
                server
                    .call(&path, &format!("-X {} --oauth2-bearer {token}", method.to_uppercase()))
                    .0
            };
            assert_eq!(call("wrong"), 401, "{path}");
            for scope in SCOPES {
                let expected = if allowed.contains(scope) { &[200, 400, 409][..] } else { &[403] };
                assert!(expected.contains(&call(scope)), "{method} {path} for {scope}");
            }
        }
    }
}

#[test]
fn every_parameter_has_a_plain_schema_that_admits_its_default() {
    let description = Server::within(Sandbox::new(), "--cache off").json("/api/openapi.json", "");
    for parameter in description["paths"]["/api/games"]["post"]["parameters"].as_array().unwrap() {
        let schema = &parameter["schema"];
        assert!(schema.get("type").is_some(), "{parameter}");
        if let (Some(values), Some(default)) = (schema["enum"].as_array(), schema.get("default")) {
            assert!(values.contains(default), "{parameter}");
        }
    }
}

#[test]
fn schemathesis_finds_no_fault() {
    let (sandbox, redis) = (Sandbox::new(), RedisServer::start());
    // The caps keep generated limits from taking years.
    let caps = "max_nodes = 100000\nmax_depth = 8\nmax_movetime_ms = 100\nmax_playouts = 200";
    sandbox.write("tokens.toml", format!("[fuzz]\ntoken = 'fuzz'\nscope = 'all'\n{caps}\n"));
    let flags =
        format!("--tokens tokens.toml --redis {} --storage store --pool main=builtin", redis.url());
    let server = Server::within(sandbox, &flags);
    let run = Command::new(format!("{ROOT}/target/venv/bin/schemathesis"))
        .args(["--config-file", &format!("{ROOT}/tests/schemathesis/schemathesis.toml"), "run"])
        .args([
            &format!("{}/api/openapi.json", server.url),
            "--header",
            "Authorization: Bearer fuzz",
        ])
        .env("SCHEMATHESIS_HOOKS", format!("{ROOT}/tests/schemathesis/hooks.py"))
        .envs([("NO_PROXY", "*"), ("PYTHONDONTWRITEBYTECODE", "1")])
        .current_dir(server.sandbox.path(""))
        .output()
        .expect("scripts/test installs schemathesis");
    let report = String::from_utf8_lossy(&run.stdout) + String::from_utf8_lossy(&run.stderr);
    assert!(run.status.success(), "{report}");
    assert!(!server.process.stderr().contains("panicked"), "{}", server.process.stderr());
    println!("{report}");
}

/// Schemathesis cannot look into JSON Lines.
#[test]
fn every_streamed_line_fits_its_schema() {
    let server = Server::start("--cache off");
    server.sandbox.write("openapi.json", server.text("/api/openapi.json", ""));
    server.sandbox.write(
        "kept.pgn",
        "1. e4! {[%eval 0.3] [%cal Ge2e4] [%clk 60] Best.} ({Or} 1. d4) -- *\n\n[FEN \"k7/8/8/8/8/8/8/K6R w - -\"]\n\n*",
    );
    server.sandbox.write("games.sgf", "(;SZ[7]AB[dd];W[aa]LB[aa:A](;B[])(;AW[bb];B[cc]))(;SZ[7])");
    let analysed = server.text("/api/games?nodes=500&format=pgn", "--data-binary @famous.pgn");
    server.sandbox.write("analysed.pgn", analysed);
    for (schema, path, args) in [
        (
            "ChessReview",
            "/api/review?nodes=500&puzzles=true&stored=true",
            "--data-binary @famous.pgn",
        ),
        ("ChessReview", "/api/review?nodes=500&existing_evals=keep", "--data-binary @kept.pgn"),
        ("GoReview", "/api/review?playouts=100", "--data-binary @games.sgf"),
        ("Growth", "/api/explore", r#"-d '{"positions": 20, "nodes": 500}'"#),
        ("OpeningTree", "/api/openings?min_games=1", "--data-binary @kept.pgn"),
        ("ReportView", "/api/report?player=Morphy&format=view", "--data-binary @analysed.pgn"),
        ("Rejected", "/api/review?stored=true", "-d '1. e5 *'"),
        ("Update", "/api/position/stream", r#"-d '{"depth": 8, "multipv": 2}'"#),
        ("Update", "/api/position/stream", r#"-d '{"size": 9, "playouts": 2000}'"#),
    ] {
        server.sandbox.write("lines.jsonl", server.text(path, args));
        let mut python = Command::new(format!("{ROOT}/target/venv/bin/python"));
        python.arg(format!("{ROOT}/tests/schemathesis/lines.py")).args([
            "openapi.json",
            schema,
            "lines.jsonl",
        ]);
        server.sandbox.start(python.current_dir(server.sandbox.path(""))).wait().exits(0);
    }
}
