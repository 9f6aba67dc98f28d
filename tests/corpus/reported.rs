//! Inputs in the shape of public bug reports read as their `expected.json` says.

use std::fs;

use plygrid_testkit::corpus;
use serde_json::{Value, json};

use crate::harness::Sandbox;

const QUICK: &str = "--engine builtin --cache off";

/// What `expected` names of a game in JSON Lines.
fn describe(game: &Value, expected: &Value) -> Value {
    let moves = game["moves"].as_array().map_or(&[][..], Vec::as_slice);
    let mut found = json!({
        "plies": moves.len(),
        "komi": game["komi"],
        "handicap": game["handicap"],
        "verdicts": moves.iter().filter(|played| !played["verdict"].is_null()).count(),
        "last_cp": moves.last().map(|played| &played["eval"]["cp"]),
    });
    found.as_object_mut().unwrap().retain(|name, _| expected.get(name).is_some());
    if game.get("error").is_some() {
        found["error"] = true.into();
    }
    found
}

#[test]
fn every_reported_input_reads_as_expected() {
    let all: Value =
        serde_json::from_slice(&fs::read(corpus("reported/expected.json")).unwrap()).unwrap();
    assert_eq!(all.as_object().unwrap().len(), 20);
    for (name, expected) in all.as_object().unwrap() {
        let (sandbox, path) = (Sandbox::new(), corpus(&format!("reported/{name}")));
        if name.ends_with(".fen") {
            let text = fs::read_to_string(path).unwrap();
            let run = sandbox.run(&format!("position '{text}' {QUICK} --depth 3 --json"));
            assert!(run.last_update()["lines"][0]["move"].is_string(), "{name}");
            continue;
        }
        let limit = if name.ends_with(".sgf") { "--playouts 50" } else { "" };
        let run =
            sandbox.run(&format!("analyse '{}' {QUICK} {limit} --format jsonl", path.display()));
        let Some(games) = expected["games"].as_array() else {
            run.exits(3).says(expected["message_has"].as_str().unwrap());
            continue;
        };
        let lines = run.json_lines();
        let found: Vec<_> = lines.iter().zip(games).map(|(game, of)| describe(game, of)).collect();
        assert_eq!((lines.len(), &found), (games.len(), games), "{name}: {}", run.stderr);
        run.exits(if games.iter().any(|game| game["error"] == true) { 3 } else { 0 });
    }
}
