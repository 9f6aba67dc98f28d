//! Checks that each term prefers what its name says, and that the terms add up.

use shakmaty::{CastlingMode, EnPassantMode, Position};

use super::*;
use crate::board::tests::{position, random_positions};

fn total(fen: &str) -> i32 {
    explain(&position(&format!("{fen} w"))).total()
}

#[track_caller]
fn assert_prefers(name: &str, better: &str, worse: &str) {
    let for_white = |fen| {
        let terms = explain(&position(&format!("{fen} w"))).terms;
        terms.iter().find(|term| term.name == name).unwrap().white
    };
    assert!(for_white(better) > for_white(worse), "{name}: {better} against {worse}");
}

#[test]
fn the_terms_add_up_to_the_value_that_the_search_uses() {
    for position in random_positions() {
        let for_white = evaluate(&Board::new(&position)) * position.turn().fold_wb(1, -1);
        assert_eq!(explain(&position).total(), for_white, "{position:?}");
    }
}

#[test]
fn every_term_treats_both_colours_alike() {
    for position in random_positions() {
        let mirrored = position.to_setup(EnPassantMode::Legal).into_mirrored();
        let mirrored = explain(&mirrored.position(CastlingMode::Chess960).unwrap());
        for (term, other) in explain(&position).terms.into_iter().zip(mirrored.terms) {
            assert_eq!((term.white, term.black), (other.black, other.white), "{}", term.name);
        }
    }
}

#[test]
fn only_the_right_to_move_separates_the_sides_at_the_start() {
    for term in explain(&Chess::default()).terms {
        assert_eq!(term.white > term.black, term.name == "right to move");
    }
}

#[test]
fn an_extra_pawn_is_worth_about_a_hundred() {
    let even = total("r2qk2r/pp3ppp/2n1p3/8/8/2N1P3/PP3PPP/R2QK2R");
    let ahead = total("r2qk2r/pp3ppp/2n1p3/8/8/2N1P3/PPP2PPP/R2QK2R");
    assert!((70..=130).contains(&(ahead - even)), "{}", ahead - even);
    assert_prefers("material", "k7/8/8/8/8/8/7R/K7", "k7/8/8/8/8/8/7B/K7");
}

#[test]
fn a_knight_on_the_rim_is_dim() {
    assert_prefers("piece placement", "k7/8/8/8/3N4/8/8/K7", "k7/8/8/8/7N/8/8/K7");
}

#[test]
fn the_king_hides_in_the_middlegame_and_comes_out_in_the_endgame() {
    let name = "piece placement";
    assert_prefers(
        name,
        "rnbqkbnr/pppppppp/8/8/8/8/8/RNBQ2K1",
        "rnbqkbnr/pppppppp/8/8/4K3/8/8/RNBQ4",
    );
    assert_prefers(name, "4k3/p7/8/8/4K3/8/8/8", "4k3/p7/8/8/8/8/8/6K1");
}

#[test]
fn a_shut_in_bishop_has_less_mobility() {
    assert_prefers("mobility", "k7/8/8/8/8/8/1P6/K4B2", "k7/8/8/8/8/8/1P6/B4K2");
}

#[test]
fn minor_pieces_like_a_partner_an_outpost_and_pawns_out_of_the_way() {
    assert_prefers("minor pieces", "k7/8/8/8/8/8/8/K1BB4", "k7/8/8/8/8/8/8/K1BN4");
    assert_prefers("minor pieces", "k7/6p1/8/3N4/4P3/8/8/K7", "k7/2p5/8/3N4/4P3/8/8/K7");
    assert_prefers("minor pieces", "k7/8/8/8/4P3/8/8/K1B5", "k7/8/8/8/3P4/8/8/K1B5");
}

#[test]
fn a_rook_prefers_an_open_file_to_a_half_open_one_to_a_closed_one() {
    let half_open = "k7/3p4/8/8/8/8/8/K2R4";
    assert_prefers("rooks on open files", "k7/4p3/8/8/8/8/8/K2R4", half_open);
    assert_prefers("rooks on open files", half_open, "k7/3p4/8/8/8/8/3P4/K2R4");
}

#[test]
fn isolated_and_doubled_pawns_are_weak() {
    let isolated = "k7/8/8/8/8/8/2P1P3/K7";
    assert_prefers("pawn structure", "k7/8/8/8/8/8/2PP4/K7", isolated);
    assert_prefers("pawn structure", isolated, "k7/8/8/8/8/2P5/2P5/K7");
}

#[test]
fn a_passed_pawn_grows_as_it_advances_and_outruns_the_king() {
    let name = "passed pawns";
    assert_prefers(name, "4k3/p7/8/4P3/4K3/8/8/8", "4k3/3p4/8/4P3/4K3/8/8/8");
    assert_prefers(name, "4k3/8/4P3/4K3/8/8/8/8", "4k3/8/8/8/4P3/4K3/8/8");
    assert!(total("8/6k1/8/8/1P6/8/8/7K") > total("8/5k2/8/8/1P6/8/8/7K") + 300);
}

#[test]
fn a_king_is_safer_behind_pawns_and_away_from_attackers() {
    let safe = "qnr3k1/8/8/8/8/8/PP3PPP/3R2K1";
    assert_prefers("king safety", safe, "qnr3k1/8/8/8/8/8/PPPPP3/3R2K1");
    assert_prefers("king safety", safe, "2r3k1/8/8/8/6nq/8/PP3PPP/3R2K1");
}

#[test]
fn attacking_a_piece_with_a_pawn_is_a_threat() {
    assert_prefers("threats", "k7/8/8/3n4/4P3/8/8/K7", "k7/8/8/3n4/5P2/8/8/K7");
}

#[test]
fn the_side_ahead_gains_by_trading() {
    assert_prefers("trading down", "k7/p7/8/8/8/8/PP6/K7", "kqr5/p7/8/8/8/8/PP6/KQR5");
}

#[test]
fn a_bare_king_is_driven_to_a_corner_where_it_can_be_mated() {
    assert_prefers("cornering the king", "k7/8/2K5/8/8/8/8/7R", "8/8/2K5/8/4k3/8/8/7R");
    assert_prefers("cornering the king", "7k/8/5K2/8/8/8/8/1NB5", "k7/8/2K5/8/8/8/8/1NB5");
}

#[test]
fn material_that_cannot_win_counts_for_little() {
    for fen in [
        "4k3/8/8/8/8/8/8/2B1K3",
        "4k3/8/8/8/8/8/8/1N2K1N1",
        "r3k3/8/8/8/8/8/8/2B1K2R",
        "7k/8/8/7P/8/8/8/3BK3",
    ] {
        assert!((0..90).contains(&total(fen)), "{fen}: {}", total(fen));
    }
    assert!(total("7k/8/8/7P/8/8/8/2B1K3") > 400);
    assert_prefers("drawn ending", "4kb2/p7/8/8/8/8/PPP5/2B1K3", "2b1k3/p7/8/8/8/8/PPP5/2B1K3");
}
