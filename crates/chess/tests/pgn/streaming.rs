//! Pieces, limits and read errors.

use std::{io, iter};

use plygrid_chess::pgn::{RawGame, Reader};

use crate::{game, outcomes, split, written};

const GOOD: &str = "\n\n[Event \"good\"]\n\n1. e4 *\n\n";

#[test]
fn text_may_be_cut_anywhere_after_its_first_piece() {
    let game = "[W \"Łoś 𝄞\"]\r\n1. e4 {a} *\r\n\r\n";
    let text = game.repeat(300);
    let pieces = iter::once(game.to_owned())
        .chain(text.chars().skip(game.chars().count()).map(String::from));
    let describe =
        |raw: io::Result<RawGame>| raw.map(|raw| (raw.line(), raw.text().to_owned())).unwrap();
    let expected = Vec::from_iter((0..300).map(|index| (1 + 3 * index, game.trim().to_owned())));
    assert_eq!(Vec::from_iter(Reader::streaming(pieces.map(Ok)).map(describe)), expected);
    assert_eq!(Vec::from_iter(Reader::new(&text).map(describe)), expected);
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
    let text = format!("{GOOD}[Event \"cut\"]\n1. e4 e5");
    let mut reader =
        Reader::streaming([Ok(text), Err(io::ErrorKind::UnexpectedEof.into())].into_iter());
    assert!(reader.next().unwrap().unwrap().parse().is_ok());
    assert!(reader.next().unwrap().unwrap().parse().unwrap_err().message.contains("cut off"));
    assert_eq!(reader.next().unwrap().unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
    assert!(reader.next().is_none());
}
