//! Tests of reasons, praise, doubt and hindsight.

use plygrid_model::Score::{self, Cp, Mate, Mated};
use plygrid_model::{MoveText, Nodes};

use super::position;
use crate::review::{Assessment, MoveReview, Praise, Review, look_back};
use crate::tactics::Theme;
use crate::{Mainline, move_text};

/// A game from `fen` with these moves in SAN.
fn game(fen: &str, moves: &str) -> Mainline {
    Mainline::parse(position(fen), &[moves]).unwrap()
}

fn texts(game: &Mainline) -> Vec<MoveText> {
    game.plies().iter().map(|ply| move_text(ply.as_move().unwrap())).collect()
}

/// The review of the first move of the line `played`, where the engine prefers the line `best`.
/// Both come with the mover's score.
fn reviewed(fen: &str, best: (Score, &str), played: (Score, &str)) -> MoveReview {
    let line = game(fen, played.1);
    let assessments = [
        Assessment::new(best.0, texts(&game(fen, best.1))),
        Assessment::new(-played.0, texts(&line)[1..].to_vec()),
    ];
    Review::new(&line.slice(0..1), &assessments).moves.remove(0)
}

#[track_caller]
fn reason(fen: &str, best: (Score, &str), played: (Score, &str)) -> Option<String> {
    reviewed(fen, best, played).reason.unwrap().text
}

const LOOSE_KNIGHT: &str = "3qk3/pp3ppp/8/8/8/2N5/P3PPPP/3QKB2 w - - 0 18";

#[test]
fn a_reason_names_the_piece_and_the_means() {
    let fork =
        reviewed(LOOSE_KNIGHT, (Cp(300), "e3 Qxd1+ Kxd1 a6"), (Cp(0), "Nb5 Qa5+ Qd2 Qxb5 e3"));
    let fork = fork.reason.unwrap();
    assert_eq!(fork.text.unwrap(), "Loses the knight to a fork: 18... Qa5+");
    assert_eq!((fork.themes, fork.refutation[0].as_str()), (vec![Theme::Fork], "d8a5"));

    let hung = reason(LOOSE_KNIGHT, (Cp(300), "e3 a6"), (Cp(-900), "Qd4 Qxd4 e3 Qe5"));
    assert_eq!(hung.unwrap(), "Hangs the queen: 18... Qxd4");
    let skewer = "8/8/2k3q1/8/8/8/8/K6R w - - 0 23".replace("2k3q1", "1q2k3");
    let missed =
        reason(&skewer, (Cp(600), "Rh6+ Kd5 Rxb6 Kc5 Rb1"), (Cp(-600), "Rb1 Qa5+ Kb2 Kd5"));
    assert_eq!(missed.unwrap(), "Misses 23. Rh6+, which wins the queen with a skewer");
}

#[test]
fn a_quiet_move_can_miss_a_promotion() {
    let race = "8/1P6/8/8/7k/8/5r2/K7 w - - 0 50";
    let missed = reason(race, (Cp(450), "b8=Q Kg4 Qg8+ Kf3"), (Cp(-300), "Kb1 Kg4 Kc1 Kg5"));
    assert_eq!(missed.unwrap(), "Misses 50. b8=Q, which promotes a pawn");
}

#[test]
fn nothing_is_said_where_the_lines_prove_nothing() {
    for (best, played) in [
        // The line stops in the middle of an exchange.
        ((Cp(300), "e3 a6"), (Cp(50), "e4 Qxd1+")),
        // The better line loses the knight too.
        ((Cp(300), "Nd5 Qa5+ Qd2 Qxd5 e3"), (Cp(50), "Nb5 Qa5+ Qd2 Qxb5 e3")),
        // A queen would cost far more than this.
        ((Cp(60), "e3 a6"), (Cp(0), "Qd4 Qxd4 e3 Qe5")),
        // The score promises a mate that the line does not reach.
        ((Cp(100), "e3 a6"), (Mated(3), "e4 a6")),
    ] {
        assert_eq!(reason(LOOSE_KNIGHT, best, played), None, "{played:?}");
    }
}

#[test]
fn mates_and_draws_are_reasons() {
    let back_rank = "3r2k1/5ppp/8/8/8/8/5PPP/R5K1 w - - 0 30";
    let mate = reviewed(back_rank, (Cp(0), "h3"), (Mated(1), "Ra7 Rd1#")).reason.unwrap();
    assert_eq!(mate.text.unwrap(), "Allows mate in 1: 30... Rd1#");
    assert_eq!(mate.themes, [Theme::BackRankMate, Theme::Mate, Theme::MateIn1]);

    let queen = "7k/8/6K1/8/8/8/8/5Q2 w - - 0 60";
    assert_eq!(reason(queen, (Cp(900), "Qf2"), (Cp(0), "Qf7")).unwrap(), "Gives stalemate");
    let missed = reason(queen, (Mate(1), "Qf8#"), (Cp(300), "Qf2 Kg8"));
    assert_eq!(missed.unwrap(), "Misses mate in 1: 60. Qf8#");

    let exposed = "7k/RR6/8/8/7q/8/6P1/6K1 w - - 0 40".replace("RR6/8", "8/RR6");
    let checks = "Ra2 Qe1+ Kh2 Qh4+ Kg1 Qe1+";
    let perpetual = reason(&exposed, (Cp(300), "Rb1"), (Cp(0), checks));
    assert_eq!(perpetual.unwrap(), "Allows perpetual check: 40... Qe1+");

    let pawn = "8/4k3/8/4K3/8/4P3/8/8 w - - 0 50";
    let drawn = reason(pawn, (Cp(500), "e4 Kd7"), (Cp(0), "Ke4 Ke6"));
    assert_eq!(drawn.unwrap(), "Lets a won ending be drawn");
}

/// The praise for the last of `moves`, which is the engine's choice and scores `score`.
fn praise(fen: &str, moves: &str, score: i32, rival: i32) -> Option<Praise> {
    let game = game(fen, moves);
    let (last, played) = (game.plies().len() - 1, texts(&game).pop().unwrap());
    let before = Assessment { rival: Some(Cp(rival)), ..Assessment::new(Cp(score), vec![played]) };
    let assessments = [before, Assessment::new(Cp(-score), Vec::new())];
    Review::of_searches(&game, last..last + 1, &assessments).moves[0].praise
}

#[test]
fn only_what_is_hard_to_find_and_matters_is_praised() {
    let greek = "r1bq1rk1/ppp2ppp/2n1p3/3pP3/1b1P4/2NB1N2/PPP2PPP/R2QK2R w KQ - 0 9";
    assert_eq!(praise(greek, "Bxh7+", 300, 30), Some(Praise::Brilliant));
    assert_eq!(praise(greek, "h4", 300, 30), Some(Praise::Only));
    for (moves, score, rival, why) in [
        ("Bxh7+", 900, 500, "the game was won already"),
        ("Bxh7+", 50, 30, "another move is as good"),
        ("Bxh7+", -200, -600, "it saves nothing"),
        ("h4", 100, 30, "another move is no mistake"),
        ("O-O Bxc3 bxc3", 30, -300, "it takes back"),
        ("a3 Bxc3+ Kf1", 0, -300, "it answers a check"),
        ("a3 Ba5", 0, -300, "it flees"),
        ("Bg6 hxg6", 300, 0, "it takes a loose piece"),
    ] {
        assert_eq!(praise(greek, moves, score, rival), None, "{why}");
    }
}

/// The assessments after hindsight, of a game whose searches gave these scores and best moves.
fn looked_back(game: &Mainline, found: &[(Score, &str)]) -> Vec<Assessment> {
    let assess = |&(score, pv): &(Score, &str)| {
        let pv = pv.split(' ').map(|text| text.parse().unwrap()).collect();
        Some(Assessment { search: Some((9, Nodes(1000))), ..Assessment::new(score, pv) })
    };
    look_back(found.iter().map(assess).collect(), game.plies(), false)
}

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

#[test]
fn scores_meet_across_the_engines_own_move_but_not_across_a_mistake() {
    let scores = |best, after| {
        let found = looked_back(&game(START, "e4"), &[(Cp(60), best), (Cp(after), "e7e5")]);
        [found[0].score, -found[1].score]
    };
    assert!(scores("e2e4", -20).iter().all(|score| (Cp(21)..Cp(60)).contains(score)));
    assert_eq!(scores("d2d4", 100), [Cp(60), Cp(-100)]);
}

#[test]
fn a_discovery_or_a_mate_replaces_what_the_other_search_missed() {
    let found = looked_back(&game(START, "e4"), &[(Cp(0), "d2d4"), (Cp(-300), "e7e5")]);
    assert_eq!((found[0].score, found[0].rival), (Cp(300), Some(Cp(0))));
    assert_eq!(found[0].pv, texts(&game(START, "e4 e5")));

    let found = looked_back(&game(START, "e4"), &[(Mate(5), "e2e4 f7f6"), (Cp(-800), "e7e5")]);
    assert_eq!((found[1].score, found[1].pv[0].as_str()), (Mated(4), "f7f6"));
}

#[test]
fn a_verdict_is_uncertain_near_its_threshold_or_where_the_game_bears_the_move_out() {
    let is_uncertain = |scores: [i32; 3]| {
        let (game, [first, second, third]) = (game(START, "e4 e5"), scores.map(Cp));
        let found = looked_back(&game, &[(first, "d2d4"), (second, "c7c5"), (third, "g1f3")]);
        let reviewed = Review::new(&game, &found).moves.remove(0);
        assert!(reviewed.verdict.is_some());
        reviewed.uncertain
    };
    assert!(is_uncertain([0, 60, -60]));
    assert!(!is_uncertain([0, 200, -200]) && !is_uncertain([0, 200, 0]));
    assert!(is_uncertain([0, 200, 300]));
}
