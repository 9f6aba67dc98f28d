//! Published Polyglot books, walked through and played from.

use std::collections::HashSet;

use plygrid_chess::Book;
use plygrid_testkit::corpus;
use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, EnPassantMode, Position};

use crate::harness::Sandbox;

#[test]
fn a_walk_through_a_large_book_finds_what_python_chess_finds() {
    let book = Book::open(&corpus("polyglot/performance.bin")).unwrap();
    let (mut open, mut seen) = (vec![Chess::default()], HashSet::<Zobrist64>::new());
    let (mut moves, mut weight, mut castlings, mut en_passant) = (0, 0, 0, 0);
    while let Some(position) = open.pop() {
        if !seen.insert(position.zobrist_hash(EnPassantMode::PseudoLegal)) {
            continue;
        }
        for (m, its_weight) in book.moves(&position) {
            moves += 1;
            weight += u64::from(its_weight);
            castlings += u32::from(m.is_castle());
            en_passant += u32::from(m.is_en_passant());
            open.push(position.clone().play(m).unwrap());
        }
    }
    assert_eq!((moves, weight, castlings, en_passant), (6054, 250_446, 352, 2));
}

#[test]
fn a_game_follows_the_book_to_the_underpromotion_of_the_lasker_trap() {
    let book = corpus("polyglot/lasker-trap.bin");
    let fen = "rnbqk1nr/ppp2ppp/8/4P3/1BP5/8/PP2KpPP/RN1Q1BNR b kq - 1 7";
    let flags = format!("--fen '{fen}' --max-moves 1 --book '{}'", book.display());
    let pgn = Sandbox::new().run(&format!("play --white worst --black worst {flags}")).output();
    assert!(pgn.contains("7... fxg1=N+"), "{pgn}");
}
