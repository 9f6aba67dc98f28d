//! Games with suicide, repetition and stones that are set between moves.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use plygrid_go::{Colour, GoError, Move, Policy, Position, Rules, Setup};
use plygrid_search::{Game, Rng};

/// Black's B5 would take the last liberty of its own two stones.
const CORNER: &str = "A5,C5,pass,A4,pass,B4";

fn played(rules: Rules, steps: &str) -> Result<Position, (usize, GoError)> {
    let mut position = Position::new(Setup::new(5, rules)).unwrap();
    position.replay_steps(&steps.split(',').collect::<Vec<_>>()).map(|()| position)
}

#[test]
fn several_stones_may_commit_suicide_under_some_rules_and_one_stone_never() {
    let line = ["B5", "A5"].map(|name| Move::from_name(name).unwrap());
    for rules in Rules::ALL {
        let mut position = played(rules, CORNER).unwrap();
        assert_eq!(position.legal_prefix(line).len(), 2 * usize::from(rules.allows_suicide()));
        assert_eq!(position.play_named("B5").is_ok(), rules.allows_suicide());
        assert_eq!(position.prisoners(Colour::White), 2 * u32::from(rules.allows_suicide()));
        assert!(matches!(played(rules, "W A4,W B5,B A5"), Err((2, GoError::Suicide(_)))));
    }
}

#[test]
fn a_search_that_is_asked_about_a_suicide_takes_the_stones_off() {
    let frees_the_point = |mut state: plygrid_go::State, m: &str| {
        state.play(Move::from_name(m).unwrap().code());
        let mut moves = Vec::new();
        state.moves(&mut moves);
        state.play_out(&mut Rng::from_words([]), &mut Vec::new());
        moves.iter().any(|prior| prior.code == Move::from_name("B5").unwrap().code())
    };
    assert!(frees_the_point(played(Rules::Ing, CORNER).unwrap().state(Policy::Shapes), "B5"));
}

#[test]
fn rules_share_a_key_only_where_they_play_and_count_alike() {
    let key = |rules| played(rules, "C3").unwrap().cache_key();
    assert_eq!(key(Rules::Aga), key(Rules::Chinese));
    assert_ne!(key(Rules::TrompTaylor), key(Rules::Chinese));
    assert_eq!(
        key(Rules::Chinese),
        "...../...../..X../...../...../ W chinese 7.5 0 [0, 0] 0 [] 83 0"
    );
}

#[test]
fn an_edit_is_refused_whole_and_has_a_limit() {
    assert!(matches!(played(Rules::Chinese, "A5,AW A4,AW B5"), Err((2, GoError::NoLiberty(_)))));
    assert!(played(Rules::Chinese, "A5,AW A4,AW B5,AE A5").is_ok());
    assert!(matches!(played(Rules::Chinese, "A5,AB T1,C3"), Err((1, GoError::OffBoard(_)))));
    let endless = ["AB A1,AB A2,pass,AE A1,AE A2,pass"; 501].join(",");
    assert!(matches!(played(Rules::Chinese, &endless), Err((_, GoError::TooManyEdits))));
}

#[test]
fn an_engine_gets_the_last_setup_with_the_prisoners_before_it() {
    let position = played(Rules::Japanese, "A5,A4,pass,B5,AB C3,AE A4,B E1").unwrap();
    let since = position.since_setup();
    let stones = since.stones.iter().map(|(colour, point)| format!("{}{point}", colour.letter()));
    assert_eq!(stones.collect::<Vec<_>>(), ["WB5", "BC3"]);
    assert_eq!((since.moves, since.komi), (&position.moves()[4..], 7.5));
}

#[test]
fn a_review_sees_the_board_before_and_after_an_edit() {
    let game = played(Rules::Chinese, "A5,AB C3,B E1,W E5,AE A5").unwrap();
    let seen = |first, count| -> Vec<_> {
        let told = |at: Position| format!("{}|{}", at.steps().len(), at.turn().letter());
        game.reviewed(first..first + count).map(told).collect()
    };
    assert_eq!(seen(0, 9), ["0|B", "1|W", "2|B", "3|W", "4|B"]);
    assert_eq!([seen(0, 1), seen(1, 1)], [["0|B", "1|W"], ["2|B", "3|W"]]);
}
