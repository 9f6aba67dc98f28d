//! The time that moves took.

use crate::game;

/// The seconds of each ply of a game with these `tags`, whose clocks show so many seconds.
fn seconds(tags: &str, clocks: &[u32]) -> Vec<Option<f64>> {
    let moves = ["Nf3", "Nf6", "Ng1", "Ng8"].into_iter().cycle().zip(clocks);
    let moves =
        moves.map(|(san, left)| format!("{san} {{ [%clk 0:{}:{}] }} ", left / 60, left % 60));
    game(&format!("{tags}\n\n1. {}*", String::from_iter(moves))).seconds()
}

#[test]
fn a_move_takes_what_its_clock_loses_and_the_increment() {
    let taken = seconds("[TimeControl \"180+2\"]", &[180, 177, 175, 179]);
    assert_eq!(taken, [0.0, 5.0, 7.0, 0.0].map(Some));
}

#[test]
fn a_new_period_and_a_halved_clock_are_no_thinking() {
    let taken = seconds("[TimeControl \"2/600+10:300+10\"]", &[590, 580, 860, 570, 850, 800]);
    assert_eq!(taken, [20.0, 30.0, 40.0, 20.0, 20.0, 80.0].map(Some));
    let berserk = "[Site \"https://lichess.org/x\"]\n[TimeControl \"180+2\"]";
    assert_eq!(seconds(berserk, &[90, 180, 85, 175]), [0.0, 0.0, 5.0, 7.0].map(Some));
}

#[test]
fn nothing_is_guessed_from_clocks_that_gain_an_unknown_time() {
    assert_eq!(seconds("", &[60, 60, 50, 55]), [None, None, Some(10.0), Some(5.0)]);
    assert_eq!(seconds("", &[60, 60, 62, 55]), [None; 4]);
    assert_eq!(seconds("[TimeControl \"60\"]", &[60, 60, 75])[2], None);
    assert_eq!(game("1. e4 { [%emt 0:00:07.5] } e5 *").seconds(), [Some(7.5), None]);
}

#[test]
fn lichess_adds_no_increment_after_a_mate() {
    let tags = "[Site \"https://lichess.org/x\"]\n[TimeControl \"60+5\"]";
    let moves = "1. f3 e5 { [%clk 0:01:00] } 2. g4 Qh4# { [%clk 0:00:58] } 0-1";
    assert_eq!(game(&format!("{tags}\n\n{moves}")).seconds()[3], Some(2.0));
}
