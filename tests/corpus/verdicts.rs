//! Reasons on real games, and verdicts on moves that are known to be good.

use plygrid_testkit::corpus;
use serde_json::Value;

use crate::harness::Sandbox;
use crate::harness::claims::{check_reason, is_whole};

fn analysed(file: &str, flags: &str) -> Vec<Value> {
    let args = format!("analyse '{}' {flags} --cache off --format jsonl", corpus(file).display());
    let games = Sandbox::new().run(&args).exits(0).json_lines();
    games.iter().flat_map(|game| game["moves"].as_array().unwrap()).cloned().collect()
}

#[test]
fn every_reason_is_borne_out_by_its_line_and_few_lines_are_short() {
    for engine in ["builtin", "stockfish"] {
        let flags = format!("--engine {engine} --games 30 --nodes 3000");
        let moves = analysed("lichess/analysed-2024.pgn.zst", &flags);
        let judged: Vec<_> = moves.iter().filter(|it| it["verdict"].is_string()).collect();
        assert!(5 * judged.iter().filter(|it| check_reason(it)).count() > judged.len());
        assert!(20 * judged.iter().filter(|it| !is_whole(it)).count() < judged.len());
    }
}

#[test]
fn no_famous_king_walk_or_sacrifice_is_a_certain_mistake() {
    for engine in ["builtin", "stockfish"] {
        for (player, plies) in [("Short", "61-67"), ("Shirov", "94-94")] {
            let flags = format!("--engine {engine} --player {player} --plies {plies}");
            let moves = analysed("games/brilliancies.pgn", &flags);
            assert!(!moves.is_empty());
            for played in moves.iter().step_by(2) {
                let is_grave = played["verdict"] == "mistake" || played["verdict"] == "blunder";
                assert!(!is_grave || played["uncertain"] == true, "{engine}: {played}");
            }
        }
    }
}
