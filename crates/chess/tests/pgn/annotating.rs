//! What analysis adds, what it replaces, and what it leaves to a person.

use plygrid_chess::pgn::Game;
use plygrid_chess::review::{Assessment, Review};
use plygrid_model::Score::{self, Cp, Mate};
use plygrid_model::{Line, Wdl};

use crate::{game, movetext, written};

/// Analyses a game of one move by White, after which Black has `score`.
fn analysed(text: &str, score: Score) -> Game {
    let mut game = game(text);
    let pv = ["e2e4", "e7e5"].map(|text| text.parse().unwrap()).to_vec();
    let assessments = [Assessment::new(Cp(20), pv), Assessment::new(score, Vec::new())];
    game.annotate(&Review::new(&game.mainline(), &assessments), "Toy 1", "9 nodes");
    game
}

fn blundered(text: &str) -> String {
    written(&analysed(text, Cp(300)))
}

/// The moves after an analysis that finds no fault.
fn cleared(text: &str) -> String {
    movetext(&analysed(text, Cp(0)))
}

#[test]
fn a_verdict_is_a_glyph_a_comment_and_a_better_line() {
    let text = "[Annotator \"Ann\"]\n1. g4 { [%clk 0:03:00] } *";
    assert!(!game(text).has_evals() && game(&blundered(text)).has_evals());
    assert_eq!(
        blundered(text),
        "[Annotator \"Ann\"]\n[WhiteAccuracy \"29.7\"]\n[WhiteACPL \"320\"]\n\
         [AnalysisEngine \"Toy 1\"]\n[AnalysisEffort \"9 nodes\"]\n\n\
         1. g4?? { (0.20 → -3.00) Blunder. e4 was best. }\n\
         { [%eval -3.00] [%plygrid 5bed11c5,??] [%clk 0:03:00] } (1. e4 e5) *\n\n"
    );
    let mated = movetext(&analysed("1. g4", Mate(3)));
    assert!(mated.contains("(0.20 → Mate in 3) Checkmate is now unavoidable. e4 was best."));
}

#[test]
fn a_persons_annotations_survive_even_if_they_equal_ours() {
    let first = blundered("1. g4?? { Blunder. e4 was best. } (1. e4 e5)");
    assert!(!first.contains('$'), "{first}");
    assert_eq!(cleared(&first), "1. g4?? { [%eval 0.00] } { Blunder. e4 was best. } (1. e4 e5) *");
    assert!(blundered("1. g4 $1").contains("g4 $1 {"));
}

#[test]
fn what_a_person_adds_to_our_output_survives() {
    let ours = blundered("[Site \"lichess.org\"] 1. g4");
    for (old, new, expected) in [
        ("g4??", "g4?", "1. g4? { [%eval 0.00] } *"),
        ("best. }", "best. Ouch }", "1. g4 { [%eval 0.00] } { Ouch } *"),
        ("e5)", "e5 2. f4)", "1. g4 { [%eval 0.00] } (1. e4 e5 2. f4) *"),
        ("e5)", "e5 {solid})", "1. g4 { [%eval 0.00] } (1. e4 e5 { solid }) *"),
        ("e5)", "e5) (1. e4 c5)", "1. g4 { [%eval 0.00] } (1. e4 c5) *"),
    ] {
        assert_eq!(cleared(&ours.replace(old, new)), expected);
    }
    let later = written(&analysed(&ours, Cp(-20))).replace("g4", "g4?!").replace("0.20", "-0.50");
    assert_eq!(cleared(&later), "1. g4?! { [%eval 0.00] } *");
}

#[test]
fn lichess_annotations_are_replaced_in_each_style() {
    for text in [
        "1. g4?? { (0.15 → -2.00) Blunder. e4 was best. } { [%eval -2.0] [%clk 1:00] } (1. e4 c5)",
        "1. g4 $4 { Blunder. e4 was best. [%eval -2.0,18] [%clk 1:00] } (1. e4)",
        "[Site \"https://lichess.org/abcdefgh\"] 1. g4?? { [%eval -2.0] [%clk 1:00] }",
    ] {
        assert_eq!(cleared(text), "1. g4 { [%eval 0.00] [%clk 1:00] } *");
    }
}

#[test]
fn a_glyph_that_lichess_would_not_have_given_is_a_persons() {
    for text in ["1. g4?? { [%eval -2.0] }", "[Site \"lichess.org\"] 1. g4?? { [%eval 0.1] }"] {
        assert_eq!(cleared(text), "1. g4?? { [%eval 0.00] } *");
    }
}

#[test]
fn praise_is_replaced_like_a_verdict_and_a_persons_glyph_stays() {
    let praised = |text: &str| {
        let mut game = game(text);
        let line = |text: &str| vec![text.parse().unwrap()];
        let before = Assessment { rival: Some(Cp(-300)), ..Assessment::new(Cp(0), line("g2g4")) };
        let assessments = [before, Assessment::new(Cp(0), line("e7e5"))];
        game.annotate(&Review::new(&game.mainline(), &assessments), "Toy 1", "9 nodes");
        written(&game)
    };
    let ours = praised("1. g4");
    assert!(ours.contains("1. g4! { The only good move. } { [%eval 0.00] [%plygrid ,!,"), "{ours}");
    assert_eq!(praised(&ours), ours);
    assert_eq!(cleared(&ours), "1. g4 { [%eval 0.00] } *");
    let joined = ours.replace("{ The only good move. } {", "{ Bold. The only good move. Or not?");
    assert_eq!(cleared(&joined), "1. g4 { [%eval 0.00] } { Bold. Or not? } *");
    let same = "1. g4 { The only good move. } { [%wdl 1,2,3] } *";
    assert_eq!(cleared(&praised(&praised(same))), same.replace("g4", "g4 { [%eval 0.00] }"));
    for glyph in ["!", "!?"] {
        let own = format!("1. g4{glyph} {{ The only good move, I hope. }}");
        let expected =
            format!("1. g4{glyph} {{ [%eval 0.00] }} {{ The only good move, I hope. }} *");
        assert_eq!(cleared(&praised(&own)), expected);
    }
}

#[test]
fn several_lines_become_variations_that_a_later_analysis_removes() {
    let mut ranked = game("1. g4 (1. d4 { [%eval 0.10] }) *");
    let line = |(cp, text): (i32, &str)| Line::new(Cp(cp), vec![text.parse().unwrap()]);
    let lines = [(20, "e2e4"), (15, "g2g4"), (10, "d2d4")].map(line).to_vec();
    let before =
        Assessment { lines: lines.clone(), ..Assessment::new(Cp(20), lines[0].pv.clone()) };
    let after = Assessment { wdl: Wdl::new([1, 6, 3]), ..Assessment::new(Cp(-15), Vec::new()) };
    ranked.annotate(
        &Review::new(&ranked.mainline(), &[before, after]),
        "Toy 1",
        "9 nodes, 3 lines",
    );
    let text = movetext(&ranked);
    assert!(text.starts_with("1. g4 { [%eval 0.15] [%wdl 0.3,0.6,0.1] [%rank 2] }"), "{text}");
    assert!(
        text.contains("(1. e4 { [%eval 0.20] [%plygrid ") && text.matches("(1. d4").count() == 2
    );
    assert_eq!(cleared(&written(&ranked)), "1. g4 { [%eval 0.00] } (1. d4 { [%eval 0.10] }) *");
}
