//! What is read as what, and what is refused with which words.

use crate::{game, movetext, outcomes, split, written};

#[test]
fn loose_notation_is_written_as_standard() {
    let standard = "1. e4 d5 2. exd5 Nf6 3. Bb5+ c6 4. Nf3 Qxd5 5. O-O 1/2-1/2";
    for loose in [
        "1.e2-e4 d7–d5 2.e4:d5 Ng8-f6 3.Bf1-b5+ c7-c6 4.Ng1f3 Qd8xd5 5.0-0 ½-½",
        "e2e4 d7d5 e4d5 g8f6 f1b5 c7c6 g1f3 d8d5 e1g1 1/2",
        "1 e4 d5, 2 ed5 nf6 3 bb5 c6 4 nf3 qxd5 5 o-o 1/2 - 1/2",
        "1. E4 D5 2. EXD5 NF6 3. BB5+ C6 4. NF3 QXD5 5. O-O 0.5-0.5",
        "1.\u{a0}e4 1…d5 2. exd5 ♞f6 3. ♗b5† c6 4. ♘f3 ♛×d5 5. O‑O 1/2-1/2",
        "1. e4 d5 2. exd5 Sf6 3. Lb5+ c6 4. Sf3 Dxd5 5. 0-0 ½:½",
        "1. e4 d5 2. exd5 Pf6 3. Lb5+ c6 4. Pf3 Dxd5 5. OO 1/2-1/2",
        "1. e4 d5 2. exd5 Cf6 3. Fb5+ c6 4. Cf3 Dxd5 5. O-O 1/2-1/2",
        "1. е4 d5 2. е:d5 Кf6 3. Сb5+ с6 4. Кf3 Ф:d5 5. 0-0 1/2-1/2",
        "1. Pe4 Pd5 2. Pexd5 Nf6 3. Bb5+ Pc6 4. Nf3 Qxd5 5. O-O 1/2-1/2",
        "[Result \"½–½\"] 1. e4 1. ... d5 2. exd5 Nf6 3. Bb5 + c6 4. Nf3 Qxd5 5. O-O",
    ] {
        assert_eq!(movetext(&game(loose)), standard, "{loose}");
    }
}

#[test]
fn a_promotion_is_read_in_any_spelling_and_never_guessed() {
    let pgn = |word| format!("[FEN \"8/P7/8/8/8/8/7k/K7 w - - 0 1\"]\n{word}");
    for word in ["a8=N", "a8N", "a8(N)", "a8/N", "a7a8n", "a7-a8=♘", "a8=C"] {
        assert_eq!(movetext(&game(&pgn(word))), "1. a8=N *", "{word}");
    }
    assert_eq!(outcomes(pgn("a8")), ["2: 1. a8 is ambiguous (a8=B or a8=N or a8=Q or a8=R)"]);
    assert_eq!(outcomes(pgn("a8=S")), ["2: the piece letters could be German or Czech"]);
}

#[test]
fn annotations_keep_their_move_and_take_the_standard_order() {
    let text = "{a} 1. e4!? {b {c} d} += ; e\n% f\n(RR 1. d4 ({g}) 1-0) e5?+- N 1-0 {h}";
    assert_eq!(
        movetext(&game(text)),
        "{ a } 1. e4!? $14 { b (c) d } { e } { f } (1. d4 $145 { g } { 1-0 }) 1... e5? $18 $146 { h } 1-0"
    );
}

#[test]
fn an_error_has_its_line_and_spares_the_neighbours() {
    for (broken, error) in [
        ("1. d4 d6 2. c4 Nd7\n3. Nc3 Nf6 *", "6: 3... Nf6 is ambiguous (Ndf6 or Ngf6)"),
        ("1. e4 e6 2. Bb5 a6 3. bxa6 *", "5: 3. bxa6 is illegal"),
        ("1. Sf3 Sf6\n2. Sf4 *", "6: 2. Sf4 is illegal"),
        ("1. e4 oops *", "5: 1... \"oops\" is not a move"),
        ("1. e4x *", "5: 1. \"e4x\" is not a move"),
        ("1. e4 $256 *", "5: 1... \"$256\" is not a move"),
        ("1. e4 1-0 e5", "5: \"e5\" follows the result"),
        ("1. e4 { open\n*", "5: a comment opens here and is never closed"),
        ("1. e4 (1. d4\n*", "5: a variation opens here and is never closed"),
        ("1. e4 f5 2. Qh5 -- *", "5: 2... -- is illegal"),
        ("[Variant \"Atomic\"]", "5: the variant Atomic is not supported"),
        ("[FEN \"8/8/8/8/8/8/8/K7 w\"] *", "5: FEN tag: impossible position: a king is missing"),
        ("[Site \"a\nb\"]\n[Date \"?\"] *", r#"5: "[Site \"a" is not a tag like [Name "value"]"#),
    ] {
        let good = "[Event \"a\"]\n1. e4 {fine} *";
        let file = format!("{good}\n\n[Event \"b\"]\n{broken}\n\n{good}");
        for line_end in ["\n", "\r\n", "\r"] {
            assert_eq!(outcomes(file.replace('\n', line_end)), ["1", error, "1"]);
        }
    }
}

#[test]
fn a_file_that_is_not_pgn_is_one_error_and_an_empty_one_is_none() {
    assert_eq!(
        outcomes("\nname,elo\nAnn,1\n"),
        ["2: this is not PGN: it has neither tags nor moves"]
    );
    assert!(outcomes(b"\x01\x02\x03\x04\ne4\n".repeat(9))[0].contains("export its games as PGN"));
    assert!(outcomes("\u{feff}\r\n").is_empty());
}

#[test]
fn games_are_told_apart_without_blank_lines_tags_or_results() {
    assert_eq!(
        outcomes("[A \"1\"] 1. e4 *\u{feff}[A \"2\"] 1. d4 d5[A \"3\"]\x1a"),
        ["1", "2", "0"]
    );
    assert_eq!(outcomes("1. e4 1-0 1. d4 d5\n\n2. c4\n\n1. c4 c5"), ["1", "3", "2"]);
    assert_eq!(outcomes("[A \"1\"]\n\n[B \"1\"]\n\n[A \"2\"]\n\n1. e4"), ["0", "1"]);
    assert_eq!(outcomes("1. e4 {see\n[Event \"x\"]\n1. d4} e5 *"), ["2"]);
}

#[test]
fn text_between_games_is_kept_as_escape_lines() {
    let games = split("; top\n\nRound one\n[A \"1\"]\n*\n\n% next\n[A \"2\"]\n*\nThe end\n");
    assert_eq!(games.iter().map(|raw| raw.line()).collect::<Vec<_>>(), [4, 8]);
    assert_eq!(
        games.iter().map(|raw| written(&raw.parse().unwrap())).collect::<String>(),
        "% ; top\n\n% Round one\n\n[A \"1\"]\n\n*\n\n% next\n\n[A \"2\"]\n\n*\n\n% The end\n\n"
    );
}

#[test]
fn sloppy_tags_keep_their_values() {
    let game = game(
        "[ A  \"a \\\"b\\\" \\\\\" ]\n[B \"a \"b\"\"]\n[C \"c:\\\"]\n[D “d”]\n[E e]\n[F \"f\"\n*",
    );
    let values: Vec<_> = game.tags().map(|tag| tag.1).collect();
    assert_eq!(values, ["a \"b\" \\", "a \"b\"", "c:\\", "d", "e", "f"]);
}

#[test]
fn a_shuffled_start_is_chess960_without_a_variant_tag() {
    let text = "[FEN \"rk5r/pppppppp/8/8/8/8/PPPPPPPP/RK5R w KQkq - 0 1\"] 1. O-O O-O-O";
    assert!(game(text).mainline().mode().is_chess960());
}

#[test]
fn control_characters_are_not_written() {
    let padding = "long ".repeat(400);
    let text = written(&game(&format!("1. e4 {{ {padding} a\0b }} *\n\n% c\x07\0d\n")));
    assert!(text.ends_with("a b } *\n\n% c  d\n\n"), "{text:?}");
}
