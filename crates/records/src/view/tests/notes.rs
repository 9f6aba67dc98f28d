//! A file's own annotations and variations.

use super::*;

fn kept_pgn(text: &str) -> Value {
    written(&GameOutcome::Kept(pgn(text).into()))
}

fn kept_sgf(text: &str) -> Value {
    written(&GameOutcome::Kept(sgf::read_first(text).unwrap().into()))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Each variation's parent and place, and the `name` of each of its moves.
fn forks(review: &Value, name: &str) -> Value {
    let variations = review["variations"].as_array().unwrap().iter();
    variations.map(|it| json!([it["parent"], it["after"], each(&it["moves"], name)])).collect()
}

/// The variations that leave the line `parent` after so many moves, with their own indexes.
fn leaving(review: &Value, parent: Option<usize>, after: usize) -> Vec<(usize, &Value)> {
    let variations = review["variations"].as_array().into_iter().flatten().enumerate();
    variations.filter(|(_, it)| it["parent"] == json!(parent) && it["after"] == after).collect()
}

/// What a viewer that knows no notation can export of a line.
fn movetext(review: &Value, index: Option<usize>, line: &Value) -> String {
    let mut out = text(&line["written"]).to_owned();
    for (after, played) in line["moves"].as_array().unwrap().iter().enumerate() {
        out += &format!(" {} {}", text(&played["san"]), text(&played["written"]));
        for (inner, line) in leaving(review, index, after) {
            out += &format!(" ({})", movetext(review, Some(inner), line));
        }
    }
    out
}

const ANNOTATED: &str = "Found in a drawer\n\n[White \"A \\\"B\\\"\"]\n[TimeControl \"180+2\"]\n\n\
    {Hi [%csl Ge4]} 1. e4! {[%clk 0:03:00] [%cal Rd2d4, Bg1f3] good} \
    ({Or} 1. d4 +/- d5 (1... Nf6 $201 {[%emt 0:07]}) 2. c4) (1. c4) e5 2. Ba6 {[%clk 0:02:50]} \
    (2. Nf3) 1-0";

#[test]
fn chess_has_its_glyphs_shapes_clocks_and_variations() {
    let review = kept_pgn(ANNOTATED);
    assert_eq!(review["shapes"], json!([{ "kind": "circle", "at": "e4", "colour": "green" }]));
    let moves = &review["moves"];
    assert_eq!(each(moves, "/glyphs"), json!([["!"], null, null]));
    assert_eq!(each(moves, "/clock"), json!([180.0, null, 170.0]));
    assert_eq!(each(moves, "/seconds"), json!([0.0, null, 12.0]));
    let arrow = json!({ "kind": "arrow", "at": "g1", "to": "f3", "colour": "blue" });
    assert_eq!((&moves[0]["shapes"][1], &moves[0]["comment"]), (&arrow, &json!("good")));
    assert_eq!(
        forks(&review, "/san"),
        json!([
            [null, 0, ["d4", "d5", "c4"]],
            [null, 0, ["c4"]],
            [null, 2, ["Nf3"]],
            [0, 1, ["Nf6"]]
        ])
    );
    let variations = &review["variations"];
    assert_eq!(each(variations, "/intro"), json!(["Or", null, null, null]));
    assert_eq!(each(variations, "/moves/0/glyphs"), json!([["±"], null, null, ["$201"]]));
    assert_eq!(variations[3]["moves"][0]["seconds"], 7.0);
}

#[test]
fn the_written_parts_make_the_pgn_that_analyse_writes_without_our_lines() {
    let found = [(20, "e2e4"), (-20, "e7e5"), (25, "g1f3 b8c6"), (400, "b7a6")];
    let review = chess_review(ANNOTATED, 0, &found);
    let (tags, end) = (text(&review["written_tags"]), text(&review["written_end"]));
    let exported = format!("{tags}{} {end}", movetext(&review, None, &review));

    let mut game = pgn(ANNOTATED);
    game.annotate(&judged(&game, 0, &found), "E", "little");
    let [ours, theirs] = [pgn(&exported), game].map(|game| {
        let mut text = String::new();
        game.write(&mut text);
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    });
    let expected = theirs.replace("e4!", "e4 $1").replace("Ba6??", "Ba6 $4");
    assert_eq!(ours, expected.replace(" (2. Nf3 Nc6)", ""));
    assert!(ours.starts_with("% Found in a drawer") && ours.contains("Blunder."), "{ours}");
}

#[test]
fn our_earlier_lines_and_glyphs_are_not_the_files_own() {
    let found = [(20, "e2e4 e7e5"), (300, "")];
    let mut game = pgn("1. f3 (1. d4) *");
    game.annotate(&judged(&game, 0, &found), "E", "little");
    let mut text = String::new();
    game.write(&mut text);
    for review in [kept_pgn(&text), chess_review(&text, 0, &found)] {
        assert_eq!(forks(&review, "/san"), json!([[null, 0, ["d4"]]]));
        assert_eq!(each(&review["moves"], "/glyphs"), json!([null]));
    }
    let (mut game, review) = go_game("(;SZ[9](;W[ee])(;W[cc]))");
    game.annotate(&review, "E", false);
    assert!(game.to_string().contains("BM[2]"), "{game}");
    let review = kept_sgf(&game.to_string());
    assert_eq!(forks(&review, "/move"), json!([[null, 0, ["C7"]]]));
    assert_eq!(each(&review["moves"], "/glyphs"), json!([null]));
}

#[test]
fn a_kept_verdict_of_lichesss_is_shown_once_and_still_written() {
    let blunder = |line: &str| {
        kept_pgn(&format!(
            "1. f3?? {{ (0.20 → -3.00) Blunder. e4 was best. }} {{ [%eval -3.0] Oops }} \
             (1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4. O-O {line}) (1. d4) e5! {{ [%eval -3.0] }} *"
        ))
    };
    let review = blunder("");
    let moves = &review["moves"];
    assert_eq!(each(moves, "/verdict"), json!(["blunder", null]));
    assert_eq!(each(moves, "/glyphs"), json!([null, ["!"]]));
    assert_eq!(each(moves, "/comment"), json!(["Oops", null]));
    assert_eq!(moves[0]["line"][6]["san"], "O-O");
    assert_eq!(forks(&review, "/san"), json!([[null, 0, ["d4"]]]));
    assert!(text(&moves[0]["written"]).starts_with("$4 { (0.20 → -3.00) Blunder."), "{moves}");

    let long = blunder(&"Ng8 Ne1 Nf6 Nf3 ".repeat(4));
    assert_eq!(long["moves"][0]["line"].as_array().unwrap().len(), 23);
    // A line with more than the verdict shows is still the file's.
    for more in ["{Safe}", "-- d3"] {
        assert_eq!(each(&blunder(more)["variations"], "/moves/0/san"), json!(["e4", "d4"]));
    }
    let bare = "1. f3?? { [%eval -3.0] } *";
    let glyphs = |text: &str| kept_pgn(text)["moves"][0]["glyphs"].take();
    assert_eq!(glyphs(&format!("[Site \"https://lichess.org/a\"]\n\n{bare}")), Value::Null);
    assert_eq!(glyphs(bare), json!(["??"]));
}

#[test]
fn go_has_its_marks_and_its_clocks_outside_overtime() {
    let review = kept_sgf(
        "(;SZ[9]TM[60]OT[5 fischer]LB[aa:A\\]];B[cc]BL[58]TE[2]CR[aa:ab];AR[aa:bb]SL[ii]\
         ;W[gg]WL[61]DO[];B[cg]BL[30]OB[3]BM[1];W[gc]WL[40])",
    );
    assert_eq!(review["shapes"], json!([{ "kind": "label", "at": "A9", "text": "A]" }]));
    let moves = &review["moves"];
    assert_eq!(each(moves, "/glyphs"), json!([["!!"], ["?!"], ["?"], null]));
    assert_eq!(each(moves, "/clock"), json!([58.0, 61.0, 30.0, 40.0]));
    assert_eq!(each(moves, "/seconds"), json!([7.0, 4.0, null, 26.0]));
    assert_eq!(each(&moves[0]["shapes"], "/kind"), json!(["circle", "circle", "arrow", "square"]));
    assert_eq!(moves[0]["written"], "BL[58]TE[2]CR[aa:ab];AR[aa:bb]SL[ii]");
}

#[test]
fn a_go_variation_starts_from_its_own_board_whatever_its_parent_sets_afterwards() {
    let review = kept_sgf(
        "(;SZ[9];B[cc](;AB[dd];W[aa])(;AW[ee]C[Or](;W[ba];AE[cc](;B[bb])(;B[hh]))(;W[ff])))",
    );
    assert_eq!(
        forks(&review, "/move"),
        json!([[null, 1, ["B9", "B8"]], [0, 1, ["H2"]], [null, 1, ["F4"]]])
    );
    let variations = &review["variations"];
    let edits = json!([{ "point": "D6", "stone": null }, { "point": "E5", "stone": "white" }]);
    let sorted = |edits: &Value| {
        let mut edits = edits.clone();
        edits.as_array_mut().unwrap().sort_by_key(Value::to_string);
        edits
    };
    assert_eq!([0, 2].map(|at| sorted(&variations[at]["edits"])), [edits.clone(), edits]);
    assert_eq!(each(variations, "/written"), json!([";AE[dd];AW[ee]C[Or]", null, ";AW[ee]AE[dd]"]));
    assert_eq!(variations[0]["moves"][0]["edits"], json!([{ "point": "C7", "stone": null }]));
}

#[test]
fn stones_that_are_set_in_a_moves_own_node_are_written_in_their_order() {
    let review = kept_sgf("(;SZ[9]HA[2];B[cc];B[gg];W[aa]AW[ab];AB[ee]B[ff]C[x];W[ba])");
    assert_eq!(review["written"], ";CA[UTF-8]SZ[9]HA[2];B[cc];B[gg];AW[ab]");
    assert_eq!(each(&review["moves"], "/move"), json!(["A9", "F4", "B9"]));
    assert_eq!(each(&review["moves"], "/written"), json!([";AB[ee]", "C[x]", null]));
}

#[test]
fn what_cannot_be_played_in_go_stays_as_text() {
    let review =
        kept_sgf("(;SZ[9];B[cc](;W[dd];B[dd];W[aa])(;W[ee];B[ee](;W[aa])(;W[bb]))(;C[Why?]))");
    assert_eq!(forks(&review, "/move"), json!([[null, 1, ["E5"]]]));
    let cut = &review["variations"][0]["moves"][0]["comment"];
    assert_eq!(cut, "What follows cannot be played: (;B[ee]\n(;W[aa])\n(;W[bb]))");
    let moves = &review["moves"];
    assert_eq!(each(moves, "/comment"), json!(["A variation without moves: Why?", null]));
    assert_eq!(each(moves, "/written"), json!([";C[(;C[Why?\\])]", ";C[(;B[dd\\]\n;W[aa\\])]"]));
}

#[test]
fn thousands_of_variations_may_be_nested_or_side_by_side() {
    let count = |review: Value| review["variations"].as_array().unwrap().len();
    let nested = format!("1. e4 {}{}*", "(1. d4 ".repeat(999), ")".repeat(999));
    assert_eq!(count(kept_pgn(&nested)), 999);
    assert_eq!(count(kept_pgn(&format!("1. e4 {}*", "(1. d4 d5) ".repeat(5000)))), 5000);
    assert_eq!(count(kept_sgf(&format!("(;SZ[5]{})", "(;B[aa])".repeat(5001)))), 5000);
    // Past the longest game, the rest is text.
    let nested = format!("(;SZ[5]{}{})", "(;W[aa])(;B[]".repeat(30_000), ")".repeat(30_000));
    assert_eq!(count(kept_sgf(&nested)), 2000);
}

#[test]
fn a_flood_of_marks_is_cut_short_with_a_word() {
    let review = kept_sgf(&format!("(;B[aa]CR{})", "[aa:ss]".repeat(20_000)));
    assert!(review["moves"][0]["shapes"].as_array().unwrap().len() < 501_000);
    assert!(text(&review["comment"]).contains("too many marks"));
}

#[test]
fn variations_that_each_hold_a_whole_board_of_set_stones_are_cut_short_too() {
    let (down, up) = ("(;AE[aa]".repeat(2000), ")(;C[Or])".repeat(2000));
    let review = kept_sgf(&format!("(;AB[aa:sr]{down}{up})"));
    assert!(text(&review["comment"]).contains("too many marks"));
    assert_eq!(text(&review["written"]).matches("C[Or").count(), 2000);
}
