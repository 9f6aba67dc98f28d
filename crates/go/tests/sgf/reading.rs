use std::io::{self, Read};

use encoding_rs::{BIG5, EUC_KR, GBK, ISO_2022_JP, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use plygrid_go::sgf::{self, Charset, Decoding, Reader};

use crate::{game, moves, read};

const GOOD: &str = "(;GM[1]SZ[9];B[cc];W[gg])";

#[test]
fn dialects_of_syntax_give_the_same_moves() {
    for text in [
        "(;SZ[9];B[ai];W[];B[ia])",
        "From: a friend (;-) see [1]\n\n( ; SiZe [9] ; Black[ai] ; White[tt] ; Black[ia] )\nBye",
        "(SZ[9:9]B[ai]W[pass];b[IA];)",
        "(;SZ[9]\\r\\n;B[ai](;W[tt](;B[ia])(;B[bb]))(;W[cc])())",
        "\u{feff}(;;SZ[9]C[a \\] (;GM[1\\]) \\\\];B[ai];W[];B[ia];AE[ai]))",
    ] {
        assert_eq!(moves(&game(text)), "BA1 Wpass BJ9", "{text}");
    }
}

#[test]
fn a_broken_game_names_its_line_and_cause_and_spares_its_neighbours() {
    for (broken, line, cause) in [
        ("(;SZ[21])", 2, "the size 21 is not supported"),
        ("(;SZ[9:13])", 2, "9x13"),
        ("(;GM[3])", 2, "another game than Go"),
        ("(;SZ[9]\r\nAB[zz];W[aa])", 3, "AB[zz] is not on the 9x9 board"),
        ("(;KM[six])", 2, "the komi six"),
        ("(;SZ[9]AB[aa]AW[ab][ba])", 2, "A9 has no liberty"),
        ("(;SZ[9]\nPB[a]", 3, "a \")\" is missing"),
        ("(;SZ[9]\nC[cut", 3, "the value of C is cut off"),
        ("(;SZ[9];B[aa]\n);W[bb](;B[cc])(;B[dd]))", 3, "goes on after"),
        (";SZ[9];B[aa];W[bb])", 2, "moves outside a game"),
    ] {
        let games = read(format!("{GOOD}\n{broken}\n{GOOD}\n"));
        let [Ok(before), Err(error), Ok(after)] = &games[..] else { panic!("{broken}: {games:?}") };
        assert_eq!([moves(before), moves(after)], ["BC7 WG3"; 2]);
        assert!(error.line == line && error.message.contains(cause), "{broken}: {error:?}");
    }
}

#[test]
fn each_game_has_its_own_charset_even_if_a_trail_byte_looks_like_syntax() {
    let names = [
        (SHIFT_JIS, "Shift_JIS", "江戸十"),
        (SHIFT_JIS, "cp932", "深江"),
        (GBK, "GB2312", "乚乗"),
        (GBK, "EUC-CN", "目"),
        (BIG5, "Big5", "也許"),
        (EUC_KR, "EUC-KR", "이세돌"),
        (ISO_2022_JP, "ISO-2022-JP", "ぽぼ"),
        (WINDOWS_1251, "windows-1251", "Илья"),
        (WINDOWS_1252, "ISO-8859-1", "José"),
        (encoding_rs::UTF_8, "GB2312", "柯洁"),
    ];
    let encoded = names.map(|(encoding, label, name)| {
        encoding.encode(&format!("(;PB[{name}]CA[{label}];B[aa]C[{name}];W[bb])")).0.into_owned()
    });
    let games = read(encoded.concat());
    assert_eq!(games.len(), names.len());
    for (game, (_, _, name)) in games.into_iter().zip(names) {
        let game = game.unwrap();
        assert_eq!(game.to_string(), format!("(;CA[UTF-8]PB[{name}]\n;B[aa]C[{name}]\n;W[bb])\n"));
    }
}

#[test]
fn a_charset_without_a_label_is_guessed_or_named() {
    let bytes = SHIFT_JIS.encode("(;C[これは黒の中押し勝ちです。十];B[aa])").0;
    let raw = Reader::new(&bytes[..], None).next().unwrap().unwrap();
    assert_eq!(raw.decoding(), Decoding::Guessed(Charset::from_name("sjis").unwrap()));
    assert_eq!(moves(&raw.parse().unwrap()), "BA19");

    let named = Charset::from_name("koi8-r");
    let raw = Reader::new(&b"(;CA[latin1]PB[\xf1])"[..], named).next().unwrap().unwrap();
    assert_eq!(raw.parse().unwrap().tag("PB").unwrap(), "Я");
    let cut = ["(;PB[柯洁九".as_bytes(), b"\xe6\xae];B[aa])"].concat();
    assert_eq!(game(cut).tag("PB").unwrap(), "柯洁九\u{fffd}");
}

#[test]
fn utf16_is_known_with_and_without_its_mark() {
    for mark in ["", "\u{feff}"] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let text = format!("{mark}(;CA[UTF-16]PB[呉清源];B[aa])");
            let bytes: Vec<_> = text.encode_utf16().flat_map(order).collect();
            assert_eq!(sgf::recognise(&bytes), Some(true));
            assert_eq!(game(bytes).tag("PB").unwrap(), "呉清源");
        }
    }
}

#[test]
fn pgn_is_not_taken_for_sgf() {
    assert_eq!(sgf::recognise(b"[Event \"(;GM[1])\"]\n\n1. e4 *"), Some(false));
    assert_eq!(sgf::recognise(b"1. e4 (;a comment\n1. d4) (See [1]) *"), None);
    assert!(sgf::read_first(b"1. e4 e5").unwrap_err().message.contains("no SGF game"));
}

#[test]
fn deep_nesting_needs_no_stack() {
    let depth = 100_000;
    let text = format!("(;SZ[9]{};B[aa]{})", "(;".repeat(depth), ")(;)".repeat(depth));
    assert_eq!(moves(&game(game(text).to_string())), "BA9");
}

#[test]
fn an_endless_game_is_given_up_and_the_next_is_read() {
    let input = b"(;SZ[9]C[".chain(io::repeat(b'x').take(9 << 20)).chain(GOOD.as_bytes());
    let games: Vec<_> = Reader::new(input, None).map(|raw| raw.unwrap().parse()).collect();
    let [Err(error), Ok(_)] = &games[..] else { panic!("{games:?}") };
    assert_eq!(error.message, "the game is longer than 4 MiB");
}

#[test]
fn a_fault_of_the_stream_comes_after_the_games_before_it() {
    struct Faulty;
    impl Read for Faulty {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("fault"))
        }
    }
    let read = Reader::new(GOOD.as_bytes().chain(Faulty), None).map(|raw| raw.is_ok());
    assert_eq!(read.collect::<Vec<_>>(), [true, false]);
}

#[test]
fn games_after_one_that_closes_early_are_read_whatever_their_first_node_holds() {
    let long = "x".repeat(2000);
    let text = format!(
        "(;SZ[9];B[cc]);W[dd])\n(;C[a \\] b]SZ[9];B[aa]);W[bb])\n(;GC[{long}]SZ[9];B[aa]);W[bb])(;EV[e];B[aa])"
    );
    assert_eq!(
        read(text).iter().map(Result::is_ok).collect::<Vec<_>>(),
        [false, false, false, true]
    );
}

#[test]
fn a_variation_after_a_stray_parenthesis_is_no_game_of_its_own() {
    let games = read("(;SZ[9];B[cc](;W[dd];B[gg]))(;W[ee];B[ff]))");
    assert!(matches!(&games[..], [Err(error)] if error.message.contains("goes on after")));
    assert!(read("(;B[aa])(;B[bb])").iter().all(Result::is_ok));
}
