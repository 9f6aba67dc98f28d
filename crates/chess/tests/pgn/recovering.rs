//! What is left of a game that has a bad move, a stray mark or an odd result.

use plygrid_chess::pgn::{Game, Leniency, Reader};

use crate::invent::annotated;
use crate::{game, movetext, outcomes, written};

fn warnings(game: &Game) -> Vec<String> {
    game.warnings().iter().map(|warning| format!("{}: {warning}", warning.line)).collect()
}

/// The output has the same moves, fault and warnings, and does not change any more.
#[track_caller]
fn assert_reads_back(original: &Game) {
    let output = annotated(original, 1);
    let again = game(&output);
    assert_eq!(again.mainline().plies(), original.mainline().plies(), "{output}");
    assert_eq!(again.fault().is_some(), original.fault().is_some(), "{output}");
    assert_eq!(again.warnings().len(), original.warnings().len(), "{output}");
    assert_eq!(annotated(&again, 1), output);
}

#[test]
fn a_main_line_stops_at_its_fault_and_keeps_the_rest_and_the_result() {
    let broken = game("1. e4 e5\n2. Ke3 {[%clk 0:01:00]} (2. Nf3) Nc6 0-1");
    let fault = broken.fault().unwrap();
    assert_eq!((fault.line, fault.message.as_str()), (2, "2. Ke3 is illegal"));
    assert_eq!(
        movetext(&broken),
        "1. e4 e5 { [%fault 2. Ke3 is illegal] 2. Ke3 ([ %clk 0:01:00]) (2. Nf3) Nc6 } 0-1"
    );
    assert_eq!(game(&written(&broken)).clocks().flatten().count(), 0);
    for text in ["1. e4 e5 2. Ke3 0-1", "e4 e5 Nf3x", "e4 e5 (d5 Nf3", "e4 e5 {a", "e4 e5 1-0 Nf3"]
    {
        assert_eq!(game(text).ply_count(), 2, "{text}");
        assert!(game(text).fault().is_some(), "{text}");
        assert_reads_back(&game(text));
    }
}

#[test]
fn a_recorded_fault_is_gone_once_somebody_plays_on() {
    assert_eq!(outcomes("1. e4 e5 { [%fault 2. Ke3 is illegal] 2. Ke3 } 2. Ke2 *"), ["3"]);
}

#[test]
fn a_bad_variation_costs_only_itself() {
    let book = game("1. e4 (1. d4 d5 (1... Nf6 (1... c5)\n2. Kd3 (2. c4)) 2. c4) (1... e5) e5 *");
    assert_eq!((book.ply_count(), book.fault()), (2, None));
    assert_eq!(
        warnings(&book),
        [
            "2: in a variation, 2. Kd3 is illegal; it stays as text",
            "2: in a variation, 1. e5 is illegal; it stays as text"
        ]
    );
    let text = movetext(&book);
    assert!(text.starts_with("1. e4 (1. d4 d5 { [%unread in a variation"), "{text}");
    assert!(text.contains("] (1... Nf6 (1... c5) 2. Kd3 (2. c4)) } 2. c4)"), "{text}");
    assert_reads_back(&book);
    assert_reads_back(&game("[Event \"a\"] (1. d4) 1. e4 *"));
}

#[test]
fn a_foreign_game_keeps_its_language_despite_a_bad_move() {
    let german = game("1. Sf3 Sf6 (1... Sf5) 2. g3 g6 3. Lg2 Lg7 4. Dd8 *");
    assert_eq!((german.ply_count(), german.warnings().len()), (6, 1));
    assert_eq!(german.fault().unwrap().message, "4. Dd8 is illegal");
}

#[test]
fn stray_marks_and_remarks_in_brackets_are_passed_over_with_a_warning() {
    for text in [
        "“1. e4 e5 2. Nf3”",
        "1. e4 – e5 ) 2. Nf3 *",
        "1. e4 e5 }\n> 2. Nf3 *",
        "1. e4 [#] e5 [1... c5 [sharp] 2. d4] 2. Nf3 *",
        "1. e4 e5 | 2. Nf3 1-0 \"",
    ] {
        let game = game(&format!("[Event \"a\"]\n\n{text}"));
        assert_eq!((game.ply_count(), game.fault(), game.warnings().len()), (3, None, 2), "{text}");
        assert_reads_back(&game);
    }
    assert_eq!(outcomes("1. e4 e5 2. ♘ f3"), ["1: 2. \"♘\" is not a move"]);
}

#[test]
fn a_result_that_looks_like_a_move_is_no_move() {
    let italian = "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5";
    for (tag, end, plies) in [
        ("0-0", "0-0", 6),
        ("0-0", "0–0 {both absent}", 6),
        ("0-0", "4. 0-0 0-0", 7),
        ("0-0", "4. 0-0", 7),
        ("0-0", "0-0 0-0 *", 8),
        ("--", "--", 6),
        ("½-0", "½-0", 6),
        ("+:-", "+:-", 6),
        ("1-0", "0-0", 7),
        ("*", "4. 0-0 0-0", 8),
    ] {
        let game = game(&format!("[Result \"{tag}\"]\n\n{italian} {end}"));
        assert_eq!((game.ply_count(), game.fault()), (plies, None), "{tag}: {end}");
        assert_eq!((game.tag("Result"), game.warnings()), (Some(tag), &[][..]));
        assert_reads_back(&game);
    }
    assert_eq!(outcomes(format!("[Result \"0-0\"] {italian} 0-0\n```")), ["6"]);
    let untagged = game(&format!("{italian} 0-0"));
    assert_eq!((untagged.ply_count(), untagged.tag("Result")), (6, Some("0-0")));
    assert_eq!(warnings(&untagged), ["1: 0-0 has no move number, and is read as the result"]);
    assert_eq!(outcomes("e4 e5 Nf3 Nf6 Bc4 Bc5 0-0"), ["7"]);
}

#[test]
fn a_strict_reading_rejects_any_fault_and_castles_on_a_final_0_0() {
    let strict = |text: &str| {
        let raw = Reader::new(text).with_leniency(Leniency::Strict).next();
        raw.unwrap().unwrap().parse().ok().map(|game| game.ply_count())
    };
    assert_eq!(strict("[Result \"0-0\"] 1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 0-0"), Some(7));
    for text in ["1. e4 e4", "1. e4 (1. e5)", "[A \"b”] *", "id,fen\n1,k7/8/8/8/8/8/8/K7 w"] {
        assert_eq!(strict(text), None, "{text}");
    }
}

#[test]
fn a_wild_game_is_standard_chess_from_its_fen() {
    let wild = |name: &str, rights: &str, moves: &str| {
        let fen = format!("r2k3r/pppppppp/8/8/8/8/PPPPPPPP/R2K3R w {rights} - 0 1");
        format!("[Variant \"{name}\"]\n[FEN \"{fen}\"]\n\n{moves}")
    };
    assert_eq!(outcomes(wild("wild/2", "-", "1. e4 *")), ["1"]);
    // FICS would put the king on b1, and Chess960 on g1.
    assert_eq!(outcomes(wild("wild/1", "KQkq", "1. e4 e5 2. O-O *")), ["4: 2. O-O is illegal"]);
    assert_eq!(game(&wild("wild/1", "KQkq", "*")).warnings().len(), 1);
    assert_eq!(outcomes("[Variant \"wild/5\"] *"), ["1: wild/5 needs a FEN tag"]);
}

#[test]
fn a_tag_may_have_any_quotes() {
    let text = "[A \"a”]\n[B “b\"]\n[C „c [1] d“]\n[D \"d]\n[E ‘e’]\n1. e4\n[A “next”]\n1. d4 d5";
    assert_eq!(outcomes(text), ["1", "2"]);
    let first = crate::split(text)[0].parse().unwrap();
    assert_eq!(first.tags().map(|tag| tag.1).collect::<Vec<_>>(), ["a", "b", "c [1] d", "d", "e"]);
}

#[test]
fn warnings_and_the_work_for_them_are_bounded() {
    assert_eq!(game(&format!("1. e4 {}", "(1. e5) ".repeat(500))).warnings().len(), 101);
    let (comment, failures) = ("x".repeat(1 << 20), "Ke5) ".repeat(100));
    let nested = format!("e4 {}{{{comment}}} {failures}", "(d4 ".repeat(100));
    assert_eq!(outcomes(nested), ["1: too much of the game cannot be read"]);
}
