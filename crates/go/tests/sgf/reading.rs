use std::{io, iter};

use plygrid_go::sgf::{self, Reader};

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
fn a_game_is_written_with_the_charset_that_it_now_has() {
    let written = game("(;PB[江戸十]CA[Shift_JIS];B[aa]C[江戸十];W[bb])").to_string();
    assert_eq!(written, "(;CA[UTF-8]PB[江戸十]\n;B[aa]C[江戸十]\n;W[bb])\n");
}

#[test]
fn sgf_is_recognised_in_utf16_with_and_without_its_mark() {
    for mark in ["", "\u{feff}"] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let text = format!("{mark}(;CA[UTF-16]PB[呉清源];B[aa])");
            let bytes: Vec<_> = text.encode_utf16().flat_map(order).collect();
            assert_eq!(sgf::recognise(&bytes), Some(true));
        }
    }
}

#[test]
fn pgn_is_not_taken_for_sgf() {
    assert_eq!(sgf::recognise(b"[Event \"(;GM[1])\"]\n\n1. e4 *"), Some(false));
    assert_eq!(sgf::recognise(b"1. e4 (;a comment\n1. d4) (See [1]) *"), None);
    assert!(sgf::read_first("1. e4 e5").unwrap_err().message.contains("no SGF game"));
}

#[test]
fn deep_nesting_needs_no_stack() {
    let depth = 100_000;
    let text = format!("(;SZ[9]{};B[aa]{})", "(;".repeat(depth), ")(;)".repeat(depth));
    assert_eq!(moves(&game(game(text).to_string())), "BA9");
}

#[test]
fn an_endless_game_is_given_up_and_the_next_is_read() {
    let input = ["(;SZ[9]C[".to_owned()].into_iter().chain(iter::repeat_n("x".repeat(1 << 20), 9));
    let input = input.chain([GOOD.to_owned()]).map(Ok);
    let games: Vec<_> = Reader::streaming(input).map(|raw| raw.unwrap().parse()).collect();
    let [Err(error), Ok(_)] = &games[..] else { panic!("{games:?}") };
    assert_eq!(error.message, "the game is longer than 4 MiB");
}

#[test]
fn a_fault_of_the_stream_comes_after_the_games_before_it() {
    let pieces = [Ok(GOOD.to_owned()), Err(io::Error::other("fault"))];
    let read = Reader::streaming(pieces.into_iter()).map(|raw| raw.is_ok());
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
