use std::io;

use encoding_rs::{BIG5, EUC_KR, GBK, ISO_2022_JP, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use plygrid_model::GameKind::{Chess, Go};

use super::*;

/// The text and the doubts about it. `named` is empty without `--encoding`.
fn read(bytes: &[u8], game: GameKind, named: &str) -> (String, Vec<(u64, Doubt)>) {
    let mut doubts = Vec::new();
    let pieces = decode(bytes, game, named.parse().ok(), |line, doubt| doubts.push((line, doubt)));
    let text = pieces.unwrap().map(Result::unwrap).collect();
    (text, doubts)
}

fn encode(encoding: &'static encoding_rs::Encoding, text: &str) -> Vec<u8> {
    encoding.encode(text).0.into_owned()
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn only_lines_that_are_not_utf8_are_guessed_and_the_first_is_reported() {
    let zoe = "[W \"Zoë\"] *\r\n";
    for (encoding, name) in [(WINDOWS_1252, "Müller, René"), (WINDOWS_1251, "Ботвинник, Михаил")]
    {
        let line = format!("[W \"{name}\"] *\r\n");
        let file = [zoe.as_bytes(), &encode(encoding, &line)].concat().repeat(5000);
        let expected =
            (format!("{zoe}{line}").repeat(5000), vec![(2, Doubt::Guessed(Encoding(encoding)))]);
        assert!(read(&file, Chess, "") == expected, "{name}");
    }
}

#[test]
fn a_named_encoding_replaces_the_guess_and_the_label() {
    let file = [b"\xf4\xc1\xcc\xd8\n", "Zoë".as_bytes()].concat();
    assert_eq!(read(&file, Chess, "koi8-r"), ("Таль\nZoë".to_owned(), vec![]));
    assert_eq!(read(b"(;CA[latin1]PB[\xf1])", Go, "koi8-r").0, "(;CA[latin1]PB[Я])");
}

#[test]
fn utf8_with_a_cut_character_stays_utf8_and_does_not_sway_the_guess() {
    for label in ["", "CA[UTF-8]", "CA[GB2312]", "CA[ISO-8859-1]"] {
        let start = format!("(;{label}PB[柯洁九");
        let cut = [start.as_bytes(), b"\xe6\xae", "]PW[申真谞];B[aa])".as_bytes()].concat();
        let expected = format!("{start}\u{fffd}]PW[申真谞];B[aa])");
        assert_eq!(read(&cut, Go, ""), (expected, vec![(1, Doubt::Lossy)]));
    }
    let old = "Ботвинник, Михаил\n";
    let file = [&encode(WINDOWS_1251, old), "Иванчук".as_bytes(), b"\xd0\n"].concat();
    assert_eq!(read(&file, Chess, "").0, format!("{old}Иванчук\u{fffd}\n"));
    let line = b"\nZo\xc3\xab\xff";
    assert_eq!(read(line, Chess, "utf-8"), ("\nZoë\u{fffd}".to_owned(), vec![(2, Doubt::Lossy)]));
}

#[test]
fn a_false_label_of_utf8_is_passed_over() {
    for (encoding, comment) in
        [(SHIFT_JIS, "これは良い手で可能"), (WINDOWS_1252, "José Müller"), (ISO_2022_JP, "ぽぼ")]
    {
        let game = format!("(;CA[UTF-8];B[aa]C[{comment}];W[bb])");
        let guessed = vec![(1, Doubt::Guessed(Encoding(encoding)))];
        assert_eq!(read(&encode(encoding, &game), Go, ""), (game, guessed));
    }
}

#[test]
fn unicode_is_read_in_every_form_across_chunks() {
    for (game, text) in [(Chess, "[W \"Łoś 𝄞\"] 1. e4 * "), (Chess, "𝄞é"), (Go, "(;PB[呉清源])")]
    {
        let text = text.repeat(14_000);
        let marked = format!("\u{feff}{text}");
        for (file, named) in [
            (utf16(&marked, u16::to_le_bytes), ""),
            (utf16(&marked, u16::to_be_bytes), "utf-16le"),
            (utf16(&text, u16::to_le_bytes), "utf-16le"),
            (utf16(&text, u16::to_be_bytes), "utf-16be"),
            (text.clone().into_bytes(), "latin1"),
        ] {
            assert!(read(&file, game, named) == (text.clone(), vec![]), "{text:.20} {named}");
        }
    }
}

#[test]
fn utf16_without_its_mark_is_refused_with_the_remedy() {
    for (game, text) in [(Chess, "1. e4"), (Go, "(;CA[UTF-16]PB[呉清源];B[aa])")] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let file = utf16(text, order);
            let refusal = decode(&file[..], game, None, |_, _| {}).err();
            assert!(refusal.unwrap().contains("--encoding utf-16"));
        }
    }
}

#[test]
fn each_game_has_its_own_charset_even_if_a_trail_byte_looks_like_syntax() {
    let games = [
        (SHIFT_JIS, "Shift_JIS", "江戸十"),
        (SHIFT_JIS, "cp932", "深江 :-)"),
        (GBK, "GB2312", "乚乗"),
        (GBK, "EUC-CN", "目"),
        (BIG5, "Big5", "也許"),
        (EUC_KR, "EUC-KR", "이세돌"),
        (ISO_2022_JP, "ISO-2022-JP", "ぽぼ"),
        (WINDOWS_1251, "windows-1251", "Илья"),
        (WINDOWS_1252, "ISO-8859-1", "José"),
        (UTF_8, "ISO-8859-1", "José"),
        (UTF_8, "UTF-16", "柯洁"),
        (UTF_8, "GB2312", "柯洁"),
    ];
    let (mut file, mut expected) = (Vec::new(), String::new());
    for (encoding, label, name) in games {
        let game = format!("(;PB[{name}]CA[{label}];B[aa]C[{name}](;W[bb])(;W[cc]C[{name}]))");
        file.extend(encode(encoding, &game));
        expected += &game;
    }
    assert_eq!(read(&file, Go, ""), (expected, vec![]));
}

#[test]
fn each_game_without_a_label_is_guessed_by_itself() {
    let japanese = "(;C[これは黒の中押し勝ちです。十];B[aa])\n";
    let russian = "(;C[Чёрные выиграли эту партию];B[aa])";
    let file = [encode(SHIFT_JIS, japanese), encode(WINDOWS_1251, russian)].concat();
    let doubts =
        vec![(1, Doubt::Guessed(Encoding(SHIFT_JIS))), (2, Doubt::Guessed(Encoding(WINDOWS_1251)))];
    assert_eq!(read(&file, Go, ""), (format!("{japanese}{russian}"), doubts));
}

#[test]
fn a_named_encoding_spares_converted_games_and_reads_those_that_only_look_like_utf8() {
    let (converted, by_chance) = ("(;CA[GB2312];B[aa]C[好];W[bb])", "(;RE[B+2目])");
    let file = [converted.as_bytes(), &encode(GBK, by_chance)].concat();
    assert_eq!(read(&file, Go, "gbk"), (format!("{converted}{by_chance}"), vec![]));
}

#[test]
fn a_variation_keeps_its_games_label_when_a_trail_byte_hides_its_start() {
    let game = "(;CA[Big5];B[aa]C[成功](;W[bb])(;C[變化]W[cc];B[dd]))";
    assert_eq!(read(&encode(BIG5, game), Go, ""), (game.to_owned(), vec![]));
}

#[test]
fn what_stands_between_games_does_not_change_how_they_are_read() {
    let (chinese, korean) = ("(;CA[GB2312]PB[古力])\n", "\u{feff}(;GM[1]PB[이세돌])\n");
    let file = [encode(GBK, chinese), korean.into(), b"[go] Gr\xfc\xdfe :)".into()].concat();
    let expected = format!("{chinese}{korean}[go] Gr\u{fffd}\u{fffd}e :)");
    assert_eq!(read(&file, Go, ""), (expected, vec![]));
}

#[test]
fn utf16_that_is_joined_with_other_text_is_reported() {
    for (game, text) in [(Chess, "[Event \"?\"] 1. e4 *\n"), (Go, "(; GM[1];B[aa])\n")] {
        let wide = utf16(&format!("\u{feff}{text}"), u16::to_le_bytes);
        for file in [[text.as_bytes(), &wide], [&wide[..], text.as_bytes()]] {
            let (read, doubts) = read(&file.concat(), game, "");
            assert!(read.starts_with(text) && doubts.contains(&(2, Doubt::Joined)), "{doubts:?}");
        }
    }
}

#[test]
fn a_read_error_comes_after_all_the_text_before_it() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::UnexpectedEof.into())
        }
    }
    for game in [Chess, Go] {
        let pieces = decode(b"(;GM[1])\n(;GM".chain(Broken), game, None, |_, _| {}).unwrap();
        let mut pieces = Vec::from_iter(pieces);
        assert_eq!(pieces.pop().unwrap().unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
        assert_eq!(pieces.into_iter().map(Result::unwrap).collect::<String>(), "(;GM[1])\n(;GM");
    }
}
