//! Errors as exercises, also those that a file has recorded.

use plygrid_go::review::Assessment;
use plygrid_model::{Basis, Line};

use super::*;

#[test]
fn a_chess_exercise_takes_the_equal_lines_and_every_mate_in_one() {
    let answers = |text: &str, lines: &[(Score, &str)]| {
        let game = pgn(text);
        let line = |&(score, m): &(Score, &str)| Line::new(score, vec![m.parse().unwrap()]);
        let lines: Vec<_> = lines.iter().map(line).collect();
        let best = chess::Assessment::new(lines[0].score, lines[0].pv.clone());
        let after = chess::Assessment::new(Score::Cp(300), Vec::new());
        let review =
            chess::Review::new(&game.mainline(), &[chess::Assessment { lines, ..best }, after]);
        let outcome =
            GameOutcome::analysed(game.into(), GameReview::Chess(review), Cost::default());
        written(&outcome.unwrap())["moves"][0]["exercise"].take()
    };
    let lines = [(30, "e2e4"), (25, "f2f3"), (15, "d2d4"), (0, "a2a3")];
    let exercise = answers("1. f3 *", &lines.map(|(cp, m)| (Score::Cp(cp), m)));
    assert_eq!(each(&exercise["answers"], "/san"), json!(["e4", "d4"]));
    let legal = exercise["legal"].as_object().unwrap();
    assert_eq!((legal.len(), &legal["g1f3"]), (20, &json!("Nf3")));

    let text = "[FEN \"7k/6pp/8/8/8/8/8/RR4K1 w - -\"]\n\n1. Kf1 *";
    let exercise = answers(text, &[(Score::Mate(1), "b1b8"), (Score::Cp(2000), "a1a7")]);
    assert_eq!(each(&exercise["answers"], "/san"), json!(["Rb8#", "Ra8#"]));
}

#[test]
fn a_go_exercise_takes_the_equal_candidates_with_enough_visits_and_forbids_suicide() {
    let game = sgf::read_first("(;SZ[9]AW[ab][ba];B[ii])").unwrap();
    let choice = |(name, win, lead, playouts)| Choice {
        play: Move::from_name(name).unwrap(),
        eval: Eval { win, lead },
        playouts,
    };
    let candidates = [
        ("E5", 0.6, 3.0, 200),
        ("D4", 0.59, 2.5, 40),
        ("C3", 0.59, 1.0, 40),
        ("F6", 0.55, 3.0, 40),
        ("G7", 0.6, 3.0, 12),
    ]
    .map(choice);
    let (eval, pv) = (candidates[0].eval, vec![candidates[0].play]);
    let before = Assessment { eval, pv, candidates: candidates.into(), ..Assessment::default() };
    let review =
        go::Review::new(game.position(), 0, &[before, Assessment::default()], Basis::Network);
    let outcome = GameOutcome::analysed(game.into(), GameReview::Go(review), Cost::default());
    let exercise = &written(&outcome.unwrap())["moves"][0]["exercise"];
    assert_eq!(each(&exercise["answers"], "/move"), json!(["E5", "D4"]));
    assert_eq!(exercise["forbidden"], json!(["A9"]));
}

#[test]
fn a_kept_game_of_chess_has_lichesss_verdict_and_line() {
    let text = "[White \"A\"]\n\n1. f3?? { (0.20 → -3.00) Blunder. e4 was best. } \
                { [%eval -3.0] } (1. e4 e5) e5 { [%eval -3.0] } *";
    let game = crate::Game::from(pgn(text));
    assert_eq!(game.mistakes(0)[0].best.as_deref(), Some("e4"));
    assert_eq!(game.performances()[0].errors[0], [0, 0, 1]);
    let review = written(&GameOutcome::Kept(game));
    let first = &review["moves"][0];
    assert_eq!(each(&first["line"], "/san"), json!(["e4", "e5"]));
    assert_eq!(
        json!([
            review["engine"],
            review["white"]["blunder"],
            first["exercise"]["answers"][0]["san"]
        ]),
        json!([null, 1, "e4"])
    );
}

#[test]
fn a_kept_game_of_go_has_our_verdicts_or_those_of_its_win_rates() {
    let (mut game, review) = go_game(HANDICAP);
    game.annotate(&review, "E", false);
    let kept = |text: &str| written(&GameOutcome::Kept(sgf::read_first(text).unwrap().into()));
    let review = kept(&game.to_string());
    assert_eq!(each(&review["moves"], "/verdict"), json!(["blunder", null, null, null]));
    let first = &review["moves"][0];
    assert_eq!(each(&first["line"], "/move"), json!(["B9", "A9", "A8"]));
    assert_eq!(json!([first["loss"], review["white"]["blunder"]]), json!([25.0, 1]));

    let review = kept("(;SZ[9]SBKV[50];B[aa]SBKV[38];W[ee]SBKV[39])");
    assert_eq!(each(&review["moves"], "/verdict"), json!(["mistake", null]));
    assert_eq!(each(&review["moves"], "/loss"), json!([12.0, 1.0]));
    let first = &review["moves"][0];
    let unknown = [&first["lead_loss"], &first["exercise"], &review["black"]["mean_loss"]];
    assert_eq!(json!(unknown), json!([null, null, null]));
}
