//! What the engine makes of positions whose truth is known, with either evaluation.

use plygrid_chess_engine::{Engine, Judge, Request};
use plygrid_model::Score::{self, Cp};
use plygrid_model::{Limit, Line};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Move, Position};

fn engines() -> [Engine; 2] {
    [Judge::default(), Judge::HandWritten].map(|judge| Engine::new(4).with_judge(judge))
}

fn position(fen: &str) -> Chess {
    fen.parse::<Fen>().expect("a FEN").into_position(CastlingMode::Standard).expect("a position")
}

fn best(engine: &mut Engine, anchor: &Chess, moves: &[Move], nodes: u64) -> Option<Line> {
    let request = Request { moves, ..Request::new(anchor, Limit::nodes(nodes)) };
    Some(engine.answer(&request)?.best().clone())
}

#[test]
fn a_bare_king_is_mated_within_fifty_moves() {
    for (fen, nodes) in [
        ("8/8/8/3k4/8/8/8/KQ6 w - -", 2_000),
        ("8/8/8/3k4/8/8/8/KR6 w - -", 5_000),
        ("8/8/8/3k4/8/8/8/KBB5 w - -", 30_000),
        ("8/8/8/3k4/8/8/8/KBN5 w - -", 60_000),
    ] {
        for mut engine in engines() {
            let (start, mut now, mut moves) = (position(fen), position(fen), Vec::new());
            while let Some(line) = best(&mut engine, &start, &moves, nodes) {
                let m = line.root_move().as_str().parse::<UciMove>().unwrap();
                moves.push(m.to_move(&now).unwrap());
                now.play_unchecked(moves[moves.len() - 1]);
                assert!(moves.len() < 100, "{fen}");
            }
            assert!(now.is_checkmate(), "{fen}");
        }
    }
}

#[test]
fn zugzwang_and_stalemate_tricks_are_seen() {
    let (wins, draws) = (Cp(150)..=Score::Mate(1), Cp(-30)..=Cp(30));
    for (fen, key, truth) in [
        // Lasker and Reichhelm's corresponding squares.
        ("8/k7/3p4/p2P1p2/P2P1P2/8/8/K7 w - -", "a1b1", &wins),
        // Saavedra's rook, since a queen allows stalemate.
        ("8/2P5/8/8/3r4/8/2K5/k7 w - -", "c7c8r", &wins),
        // Réti's king, which chases two hares.
        ("7K/8/k1P5/7p/8/8/8/8 w - -", "h8g7", &draws),
        // A queen that must be taken.
        ("2r4k/6pp/8/8/8/8/5q2/Q6K w - -", "a1g7", &draws),
    ] {
        for mut engine in engines() {
            let line = best(&mut engine, &position(fen), &[], 1_000_000).unwrap();
            assert_eq!(line.root_move().as_str(), key, "{fen}: {line:?}");
            assert!(truth.contains(&line.score), "{fen}: {line:?}");
        }
    }
}

#[test]
fn a_wrong_or_shut_in_bishop_draws_however_deep_the_search() {
    for fen in [
        "7k/8/8/7P/6K1/3B4/8/8 w - -",
        "8/1k6/8/P7/1K6/4B3/8/8 w - -",
        "k7/8/8/8/8/8/P7/K1B5 b - -",
        "8/8/2k5/8/8/8/P7/K1B5 b - -",
        "8/Bk6/1P6/2K5/8/8/8/8 w - -",
        "8/8/8/8/5k2/6p1/6Kb/8 w - -",
    ] {
        for (mut engine, nodes) in engines().into_iter().zip([1_000_000, 300_000]) {
            let line = best(&mut engine, &position(fen), &[], nodes).unwrap();
            assert!((Cp(-99)..=Cp(99)).contains(&line.score), "{fen}: {line:?}");
        }
    }
}

#[test]
fn a_sacrifice_that_corners_the_king_or_traps_the_queen_is_seen() {
    for (fen, key) in [
        // Lasker against Thomas, 1912: the king is drawn across the board.
        ("rn3rk1/pbppq1pp/1p2pb2/4N2Q/3PN3/3B4/PPP2PPP/R3K2R w KQ -", "h5h7"),
        // Win at Chess 55 and 196.
        ("r3r1k1/pp1q1pp1/4b1p1/3p2B1/3Q1R2/8/PPP3PP/4R1K1 w - -", "d4g7"),
        ("rr4k1/p1pq2pp/Q1n1pn2/2bpp3/4P3/2PP1NN1/PP3PPP/R1B1K2R b KQ -", "c6b4"),
    ] {
        let line = best(&mut Engine::new(16), &position(fen), &[], 1_000_000).unwrap();
        assert_eq!(line.root_move().as_str(), key, "{fen}: {line:?}");
    }
}

#[test]
fn the_fifty_move_clock_shrinks_a_lead_only_where_the_cache_tells_clocks_apart() {
    let [fresh, low, high] = [0, 59, 85].map(|clock| {
        let fen = format!("8/8/8/3k4/8/8/8/KBN5 w - - {clock} 90");
        best(&mut Engine::new(1), &position(&fen), &[], 2_000).unwrap()
    });
    assert_eq!(fresh, low);
    assert!(high.score < low.score, "{high:?} {low:?}");
}

#[test]
fn a_king_hunt_is_not_taken_for_a_perpetual_check() {
    // Wei Yi against Bruzón, 2015, before White's moves 23, 26 and 29.
    for fen in [
        "3qr3/1b1rbk2/p2p2p1/1p1np3/4P3/P2BB2Q/1PP3PP/4R2K w - - 0 23",
        "3qr3/1b1rb2Q/p2p2p1/1p2p3/4k3/P3B3/1PP3PP/4R2K w - - 0 26",
        "3qr3/1b1r1Q2/p2p1bp1/1p2p3/4k3/P3B3/1PP3PP/4R2K w - - 5 29",
    ] {
        let line = best(&mut Engine::new(16), &position(fen), &[], 300_000).unwrap();
        assert!(line.score > Cp(150), "{fen}: {line:?}");
    }
}
