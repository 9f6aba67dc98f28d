//! Encodings, limits and read errors.

use std::io::{self, Read};

use plygrid_chess::pgn::{Decoding, Reader};

use crate::{game, outcomes, split, written};

const GOOD: &str = "\n\n[Event \"good\"]\n\n1. e4 *\n\n";

fn names(reader: Reader<&[u8]>) -> Vec<(String, Decoding)> {
    let name = |raw: plygrid_chess::pgn::RawGame| {
        (raw.parse().unwrap().tags().next().unwrap().1.to_owned(), raw.decoding())
    };
    reader.map(Result::unwrap).map(name).collect()
}

#[test]
fn only_lines_that_are_not_utf8_are_guessed_and_each_game_says_so() {
    let file = b"[W \"M\xfcller, Ren\xe9\"] *\n[W \"Zo\xc3\xab\"] *\n[W \"Zo\xc3\xab\xff\"] *\n";
    let guessed = Decoding::Guessed("latin1".parse().unwrap());
    let expected =
        [("Müller, René", guessed), ("Zoë", Decoding::Exact), ("Zoë\u{fffd}", Decoding::Lossy)];
    assert_eq!(names(Reader::new(file)), expected.map(|(name, how)| (name.to_owned(), how)));
}

#[test]
fn a_named_encoding_replaces_the_guess() {
    let reader = Reader::with_encoding(&b"[W \"\xf4\xc1\xcc\xd8\"] *"[..], "koi8-r".parse().ok());
    assert_eq!(names(reader), [("Таль".to_owned(), Decoding::Exact)]);
}

#[test]
fn unicode_is_read_in_every_form_across_chunks() {
    let text = "[W \"Łoś 𝄞\"] 1. e4 * ".repeat(7000);
    let utf16 =
        |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    let marked = format!("\u{feff}{text}");
    let files: [Vec<u8>; 4] = [
        utf16(&text, u16::to_le_bytes),
        utf16(&text, u16::to_be_bytes),
        utf16(&marked, u16::to_be_bytes),
        marked.into_bytes(),
    ];
    for file in files {
        assert_eq!(names(Reader::new(&file)), vec![("Łoś 𝄞".to_owned(), Decoding::Exact); 7000]);
    }
}

#[test]
fn limits_refuse_one_game_by_name() {
    let plies = |count: usize| "Nf3 Nf6 Ng1 Ng8 ".repeat(count / 4);
    let levels = |count| format!("e4 {}{}", "(d4 ".repeat(count), ")".repeat(count));
    assert_eq!(outcomes(plies(20_000)), ["20000"]);
    assert_eq!(written(&game(&levels(1000)).clone()).matches('(').count(), 1000);
    for (moves, error) in [
        (plies(20_004), "1: the game has more than 20,000 plies"),
        (levels(1001), "1: the game has more than 1,000 levels of variations"),
        (
            format!("e4 {}", "$1".repeat(500_000)),
            "1: the game has more than 500,000 tags, moves and annotations",
        ),
    ] {
        assert_eq!(outcomes(moves + GOOD), [error, "1"]);
    }
}

#[test]
fn a_game_over_16_mib_is_skipped_and_later_lines_are_still_counted() {
    let line = format!("{}\r\n", "x".repeat(1022));
    for lines in [16 * 1024, 17 * 1024] {
        let games = split(format!("[Event \"big\"]\n1. e4 {{{}}} *{GOOD}", line.repeat(lines)));
        assert_eq!(games.len(), 2);
        assert_eq!(games[0].parse().unwrap_err().message, "the game is longer than 16 MiB");
        assert_eq!(games[1].line(), lines as u64 + 4);
        let copied = format!("{}{GOOD}", games[0].text());
        assert_eq!(outcomes(copied), ["3: 1. \"Left\" is not a move", "1"]);
    }
}

#[test]
fn a_read_error_comes_after_the_games_before_it() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::UnexpectedEof.into())
        }
    }
    let text = format!("{GOOD}[Event \"cut\"]\n1. e4 e5");
    let mut reader = Reader::new(text.as_bytes().chain(Broken));
    assert!(reader.next().unwrap().unwrap().parse().is_ok());
    assert!(reader.next().unwrap().unwrap().parse().unwrap_err().message.contains("cut off"));
    assert_eq!(reader.next().unwrap().unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
    assert!(reader.next().is_none());
}
