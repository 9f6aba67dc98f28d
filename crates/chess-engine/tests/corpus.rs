//! The engine against public test suites.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use plygrid_chess_engine::{Engine, Request, perft};
use plygrid_model::{Limit, Score};
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, PositionError};

/// Each line's position, and what follows `separator`.
fn suite(name: &str, separator: &str) -> Vec<(Chess, String)> {
    let text =
        fs::read_to_string(plygrid_testkit::corpus(&format!("suites/{name}"))).expect("text");
    let record = |line: &str| {
        let (fen, rest) = line.split_once(separator).expect("the separator");
        let fen: Fen = fen.trim().parse().expect("a FEN");
        // Some perft positions are composed, with checks that no move could have given.
        let position = fen
            .into_position(CastlingMode::Chess960)
            .or_else(PositionError::ignore_impossible_check);
        (position.expect("a legal position"), rest.to_owned())
    };
    text.lines().filter(|line| !line.trim().is_empty()).map(record).collect()
}

fn assert_perft_to_depth_four(name: &str) {
    let mut checked = 0;
    for (position, counts) in suite(name, ";") {
        for count in counts.split(';') {
            let (depth, leaves) = count.trim()[1..].split_once(' ').expect("a depth and a count");
            if let Ok(depth @ ..=4) = depth.parse() {
                assert_eq!(perft(&position, depth).to_string(), leaves, "{position:?}");
                checked += 1;
            }
        }
    }
    assert!(checked > 400, "{checked}");
}

#[test]
fn standard_perft_counts_match() {
    assert_perft_to_depth_four("perft-standard.epd");
}

#[test]
fn chess960_perft_counts_match() {
    assert_perft_to_depth_four("perft-chess960.epd");
}

#[test]
fn short_mates_are_found_with_their_distance() {
    let mut checked = 0;
    for (position, rest) in suite("mates2000.epd", "bm #") {
        let expected = match rest.split(';').next().unwrap().parse::<i16>().unwrap() {
            moves @ 1..=3 => Score::Mate(moves.unsigned_abs()),
            moves @ -3..0 => Score::Mated(moves.unsigned_abs()),
            _ => continue,
        };
        let limit = Limit::nodes(10_000_000);
        let request = Request { anchor: &position, moves: &[], limit, lines: 1, only: &[] };
        let found = AtomicBool::new(false);
        let evaluation = Engine::new(16).search(&request, &found, &mut |update| {
            found.store(update.best().score == expected, Ordering::Relaxed);
        });
        assert_eq!(evaluation.unwrap().best().score, expected, "{position:?}");
        checked += 1;
    }
    assert!(checked > 10, "{checked}");
}
