//! `select`, `openings` and `report` on real collections, beside other programs and Lichess.

use std::process::Command;

use plygrid_testkit::{corpus, program};
use serde_json::Value;

use crate::harness::Sandbox;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The players, the date and the round of each game.
fn headings(pgn: &[u8]) -> Vec<String> {
    let is_wanted = |line: &&str| {
        ["[White ", "[Black ", "[Date ", "[Round "].iter().any(|tag| line.starts_with(tag))
    };
    let text = String::from_utf8_lossy(pgn);
    let mut lines = Vec::from_iter(text.lines().filter(is_wanted).map(str::to_owned));
    lines.sort();
    lines
}

#[test]
fn select_chooses_the_games_that_pgn_extract_does() {
    let (sandbox, file) = (Sandbox::new(), corpus("games/twic1389.pgn"));
    for (ours, theirs) in [
        ("--player Nakamura", "-TpNakamura"),
        ("--player Nakamura --colour black --result win", "-TbNakamura -Tr0-1"),
        ("--eco B9 --result draw", "-TeB9 -Tr1/2-1/2"),
    ] {
        let selected = sandbox.run(&format!("select '{}' {ours}", file.display())).output();
        let mut peer = Command::new(program("pgn-extract"));
        let extracted = peer.args(["-s", "--quiet"]).args(theirs.split(' ')).arg(&file).output();
        assert!(!selected.is_empty(), "{ours}");
        assert_eq!(headings(selected.as_bytes()), headings(&extracted.unwrap().stdout), "{ours}");
    }
}

#[test]
fn the_opening_tree_has_the_counts_of_python_chess() {
    let sandbox = Sandbox::new();
    let file = corpus("games/twic1389.pgn");
    sandbox.run(&format!("select '{}' --limit 600 -o in.pgn", file.display())).exits(0);
    sandbox.run("openings in.pgn -o tree.json").exits(0);
    let mut python = Command::new(format!("{ROOT}/target/venv/bin/python"));
    python.arg(format!("{ROOT}/tests/corpus/count_openings.py")).args(["in.pgn", "tree.json"]);
    let compared = sandbox.start(python.current_dir(sandbox.path(""))).wait().output();
    assert!(compared.ends_with(" moves agree, and 0 differ\n"), "{compared}");
}

#[test]
fn a_review_that_is_read_from_lichess_s_pgn_has_lichess_s_verdicts() {
    let read = |name| std::fs::read_to_string(corpus(name)).unwrap();
    let games = plygrid_chess::pgn::Reader::new(read("lichess/analysed-100.pgn"));
    let mut verdicts = 0;
    for (game, json) in games.zip(read("lichess/analysed-100.jsonl").lines()) {
        let review = game.unwrap().parse().unwrap().recorded_review().unwrap();
        let json: Value = serde_json::from_str(json).unwrap();
        for (played, theirs) in review.moves.iter().zip(json["analysis"].as_array().unwrap()) {
            let theirs = theirs["judgment"].as_str().map(str::to_lowercase);
            assert_eq!(
                played.verdict.map(|verdict| verdict.name()),
                theirs.as_deref(),
                "{}",
                played.fen
            );
            verdicts += usize::from(theirs.is_some());
        }
    }
    assert_eq!(verdicts, 1762);
}
