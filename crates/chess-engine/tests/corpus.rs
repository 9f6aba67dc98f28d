//! The engine against public test suites.

use std::{fs, thread};

use plygrid_chess_engine::{Engine, Request, perft};
use plygrid_model::{Limit, Score};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Position, PositionError};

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
    let mut cases = Vec::new();
    for (position, counts) in suite(name, ";") {
        for count in counts.split(';') {
            let (depth, leaves) = count.trim()[1..].split_once(' ').expect("a depth and a count");
            if let Ok(depth @ ..=4) = depth.parse() {
                cases.push((position.clone(), depth, leaves.to_owned()));
            }
        }
    }
    assert!(cases.len() > 400, "{}", cases.len());
    thread::scope(|scope| {
        for share in cases.chunks(cases.len() / 8) {
            scope.spawn(move || {
                for (position, depth, leaves) in share {
                    assert_eq!(&perft(position, *depth).to_string(), leaves, "{position:?}");
                }
            });
        }
    });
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
fn every_mate_in_three_is_the_final_result_of_ten_million_nodes_on_one_thread_or_two() {
    let mut checked = 0;
    for (position, rest) in suite("mates2000.epd", "bm #") {
        let expected = match rest.split(';').next().unwrap().parse::<i16>().unwrap() {
            moves @ 1..=3 => Score::Mate(moves.unsigned_abs()),
            moves @ -3..=-1 => Score::Mated(moves.unsigned_abs()),
            _ => continue,
        };
        let request = Request::new(&position, Limit::nodes(10_000_000));
        for threads in [1, 2] {
            let mut engine = Engine::new(16);
            engine.set_threads(threads);
            let found = engine.answer(&request).unwrap();
            assert_eq!(found.best().score, expected, "{position:?}");
            let mut end = position.clone();
            for m in &found.best().pv {
                let m = m.as_str().parse::<UciMove>().unwrap().to_move(&end).unwrap();
                end.play_unchecked(m);
            }
            assert!(end.is_checkmate(), "{found:?}");
            assert!(found.nodes.0 < 9_000_000, "the search did not end early: {position:?}");
        }
        checked += 1;
    }
    assert_eq!(checked, 50);
}
