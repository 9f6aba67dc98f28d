//! Tests of verdicts and of the players' figures.

mod marks;

use plygrid_model::Score::{self, Cp, Mate, Mated};
use shakmaty::{CastlingMode, Chess};

use super::*;
use crate::{Mainline, parse_fen};

/// `assessed` holds the score for the side to move and the best line of each position.
fn review(start: Chess, moves: &[&str], assessed: &[(Score, &str)]) -> Review {
    let assess = |&(score, pv): &(Score, &str)| {
        Assessment::new(score, pv.split_whitespace().map(|text| text.parse().unwrap()).collect())
    };
    let assessments: Vec<_> = assessed.iter().map(assess).collect();
    Review::new(&Mainline::parse(start, moves).unwrap(), &assessments)
}

fn position(fen: &str) -> Chess {
    parse_fen(fen, CastlingMode::Standard).unwrap()
}

#[test]
fn verdicts_change_at_their_thresholds() {
    for (before, after, verdict) in [
        (Cp(0), Cp(-54), None),
        (Cp(0), Cp(-55), Some("inaccuracy")),
        (Cp(0), Cp(-111), Some("mistake")),
        (Cp(0), Cp(-169), Some("blunder")),
        (Cp(-700), Mated(3), Some("blunder")),
        (Cp(-999), Mated(3), Some("mistake")),
        (Mate(3), Cp(1000), Some("inaccuracy")),
        (Mate(3), Mated(3), Some("blunder")),
        (Mate(1), Mate(9), None),
        (Mated(9), Mated(1), None),
    ] {
        assert_eq!(verdict_between(before, after).map(Verdict::name), verdict, "{after:?}");
    }
}

#[test]
fn the_first_choice_gets_no_verdict_and_castles_as_users_expect() {
    let start = position("4k3/8/8/8/8/8/8/4K2R w K -");
    let review = review(start, &["O-O"], &[(Cp(500), "e1h1 e8e7"), (Cp(0), "e8e7")]);
    assert_eq!(review.moves[0].verdict, None);
    assert_eq!(review.moves[0].pv[0].as_str(), "e1g1");
    assert_eq!(review.white.acpl, Some(500));
}

#[test]
fn black_may_start_and_a_mating_move_counts_in_no_mean() {
    let start = position("6k1/5ppp/8/8/8/8/r4PPP/1R4K1 b - - 3 27");
    let assessed = [(Cp(0), "h7h6"), (Mate(1), "b1b8"), (Mated(0), "")];
    let review = review(start, &["Rc2", "Rb8+"], &assessed);
    assert_eq!((review.black.blunder, review.black.acpl), (1, Some(1000)));
    assert_eq!(review.moves[0].eval.unwrap().to_string(), "#1");

    let start = position("6k1/5ppp/8/8/8/8/5PPP/1R4K1 w - -");
    let mate = self::review(start, &["Rb8#"], &assessed[1..]);
    assert_eq!((mate.moves[0].eval, mate.white.accuracy, mate.white.acpl), (None, None, None));
}

#[test]
fn a_pass_gets_no_verdict_and_counts_in_no_figure() {
    let assessed = [(Cp(0), "e2e4"), (Cp(0), "e7e5"), (Cp(900), "d2d4")];
    let review = review(Chess::default(), &["e4", "--"], &assessed);
    assert_eq!((review.moves[1].verdict, review.black), (None, PlayerReview::default()));
    assert_eq!(review.white.accuracy, Some(100.0));
}

#[test]
fn a_mate_that_comes_into_sight_or_drops_out_of_it_in_a_decided_game_is_nobodys_error() {
    let (bare, armed) = ("8/8/8/4k3/8/8/8/K6Q", "8/7p/8/4k3/8/8/8/K5Q1");
    for (board, side, before, after, verdict) in [
        (bare, "b", Cp(-669), Mated(5), None),
        (bare, "b", Cp(-150), Mated(20), None),
        (bare, "b", Cp(-600), Cp(-3500), None),
        (bare, "w", Mate(5), Cp(650), None),
        (armed, "b", Cp(-450), Mated(9), None),
        (armed, "b", Cp(-450), -Score::tablebase_win(9), None),
        (armed, "w", Mate(9), Cp(450), None),
        (bare, "b", Cp(0), Mated(9), Some(Verdict::Blunder)),
        (bare, "w", Mate(5), Cp(0), Some(Verdict::Blunder)),
        (armed, "b", Cp(-300), Mated(9), Some(Verdict::Blunder)),
        (armed, "w", Mate(1), Cp(1500), None),
        (armed, "w", Mate(1), Cp(500), Some(Verdict::Blunder)),
        (armed, "b", Cp(-800), Mated(1), Some(Verdict::Mistake)),
        (armed, "w", Mate(9), Cp(300), Some(Verdict::Blunder)),
        (armed, "w", Mate(2), Mated(9), Some(Verdict::Blunder)),
        (armed, "w", Cp(900), Cp(450), Some(Verdict::Mistake)),
    ] {
        let (played, best) = if side == "w" { ("Ka2", "a1b1") } else { ("Kf6", "e5e6") };
        let game = Mainline::parse(position(&format!("{board} {side} - -")), &[played]).unwrap();
        let assessed = [
            Assessment::new(before, vec![best.parse().unwrap()]),
            Assessment::new(-after, Vec::new()),
        ];
        let review = Review::of_searches(&game, 0..1, &assessed);
        let mover = if side == "w" { review.white } else { review.black };
        assert_eq!(review.moves[0].verdict, verdict, "{board} {before:?} {after:?}");
        let is_free = review.moves[0].loss == 0.0 && mover.accuracy == Some(100.0);
        assert_eq!(is_free, verdict.is_none(), "{board} {before:?} {after:?}");
    }
}
