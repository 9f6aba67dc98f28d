//! Checks the board against shakmaty.

use std::collections::BTreeSet;

use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, Position};

use super::*;

pub fn position(fen: &str) -> Chess {
    fen.parse::<Fen>().unwrap().into_position(CastlingMode::Chess960).unwrap()
}

/// Every position of some random games that are rich in castling, en passant and promotion.
pub fn random_positions() -> Vec<Chess> {
    let starts = [
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -",
        "r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R w KQkq -",
        "qrk3r1/p2pp2p/8/8/8/8/P2PP2P/QRK3R1 w GBgb -",
        "nb2r1kr/1p3p2/8/8/8/8/1P3P2/NB2R1KR w HEhe -",
        "rk1r4/1p6/8/8/8/8/8/1R2KR2 w FBda -",
        "8/2p1p3/8/KP1P1P1r/Rp1p1p1k/8/2P1P3/8 w - -",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut positions = Vec::new();
    for start in starts.repeat(30) {
        let mut game = position(start);
        for _ in 0..200 {
            positions.push(game.clone());
            let Some(m) = random.choice(game.legal_moves()) else { break };
            game.play_unchecked(m);
        }
    }
    positions
}

fn legal_bits(position: &Chess) -> BTreeSet<u16> {
    position.legal_moves().iter().map(|&m| Move::from_shakmaty(m).unwrap().bits()).collect()
}

fn find_move(fen: &str, uci: &str) -> (Board, Move) {
    let board = Board::new(&position(fen));
    let mut found = None;
    board.legal_moves(|m| found = found.or((m.text().as_str() == uci).then_some(m)));
    (board, found.unwrap())
}

#[test]
fn moves_and_endings_are_those_of_shakmaty() {
    for position in random_positions() {
        let board = Board::new(&position);
        let mut moves = Vec::new();
        board.legal_moves(|m| moves.push(m.bits()));
        moves.sort_unstable();
        assert_eq!(moves, Vec::from_iter(legal_bits(&position)), "{position:?}");
        assert_eq!(board.has_legal_move(), !moves.is_empty());
        assert_eq!(board.in_check(), position.is_check());
        assert_eq!(board.is_insufficient_material(), position.is_insufficient_material());
    }
}

#[test]
fn playing_a_move_equals_setting_up_its_result() {
    for position in random_positions() {
        for m in position.legal_moves() {
            let (mut board, ours) = (Board::new(&position), Move::from_shakmaty(m).unwrap());
            assert_eq!(ours.text().as_str(), m.to_uci(CastlingMode::Chess960).to_string());
            assert_eq!(board.victim(ours), m.capture());
            let likely = board.likely_key(ours);
            board.play(ours);
            let after = position.clone().play(m).unwrap();
            assert_eq!(board, Board::new(&after), "{position:?} {m}");
            let rights = |at: &Chess| (at.castles().castling_rights(), at.legal_ep_square());
            if ours.is_normal() && rights(&position) == rights(&after) {
                assert_eq!(likely, board.key(), "{position:?} {m}");
            }
        }
    }
}

#[test]
fn a_move_from_another_position_is_accepted_only_if_legal() {
    let positions = random_positions();
    let all: BTreeSet<u16> = positions.iter().flat_map(legal_bits).collect();
    for position in positions.iter().step_by(3) {
        let board = Board::new(position);
        let accepted = all.iter().copied().filter(|&bits| {
            Move::from_bits(bits).is_some_and(|m| board.is_candidate(m) && board.is_safe(m))
        });
        assert_eq!(accepted.collect::<BTreeSet<_>>(), legal_bits(position), "{position:?}");
    }
}

#[test]
fn en_passant_is_in_the_key_only_if_the_capture_is_legal() {
    for (before, without_right, legal) in [
        ("k7/8/8/8/3p4/8/4P3/K7 w - -", "k7/8/8/8/3pP3/8/8/K7 b - -", true),
        ("8/8/8/8/k2p3R/8/4P3/K7 w - -", "8/8/8/8/k2pP2R/8/8/K7 b - -", false),
    ] {
        let (mut board, m) = find_move(before, "e2e4");
        board.play(m);
        assert_eq!(board.key() != Board::new(&position(without_right)).key(), legal);
    }
}

#[test]
fn an_exchange_is_worth_what_is_left_after_the_last_sensible_capture() {
    for (fen, uci, gain) in [
        ("k7/8/8/3p4/8/8/3R4/K7 w - -", "d2d5", 100),
        ("k7/8/4p3/3p4/8/8/3R4/K7 w - -", "d2d5", -400),
        ("k2r4/8/8/3p4/8/8/3R4/K2R4 w - -", "d2d5", 100),
        ("k2r4/3r4/8/3p4/8/8/3R4/K2R4 w - -", "d2d5", -400),
        ("8/8/4k3/3p4/8/8/3R4/K2R4 w - -", "d2d5", 100),
        ("8/8/4k3/3p4/8/8/3R4/K7 w - -", "d2d5", -400),
        ("k7/8/4p3/3n4/4P3/8/8/K7 w - -", "e4d5", 225),
        ("k7/8/4p3/8/8/8/3R4/K7 w - -", "d2d5", -500),
    ] {
        let (board, m) = find_move(fen, uci);
        assert!(board.wins_at_least(m, gain) && !board.wins_at_least(m, gain + 1), "{fen}");
    }
}
