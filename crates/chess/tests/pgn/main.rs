//! Tests of PGN through the crate's public interface.

#![allow(clippy::unwrap_used)]

mod annotating;
mod clocks;
mod invent;
mod pasting;
mod properties;
mod reading;
mod recovering;
mod streaming;

use plygrid_chess::pgn::{Flaw, Game, RawGame, Reader};

/// Reads `input` in pieces, as a file is read.
fn split(input: impl AsRef<[u8]>) -> Vec<RawGame> {
    let pieces = input
        .as_ref()
        .chunks(64 << 10)
        .map(|piece| Ok(String::from_utf8_lossy(piece).into_owned()));
    Reader::streaming(pieces).map(Result::unwrap).collect()
}

#[track_caller]
fn game(text: &str) -> Game {
    let games = split(text);
    assert_eq!(games.len(), 1, "{text}");
    games[0].parse().unwrap_or_else(|error| panic!("{error} in {text}"))
}

fn written(game: &Game) -> String {
    let mut out = String::new();
    game.write(&mut out);
    out
}

/// The written moves of `game` on one line.
fn movetext(game: &Game) -> String {
    written(game).trim_end().rsplit("\n\n").next().unwrap().replace('\n', " ")
}

/// Each game's number of plies, or the line and the cause of its error or fault.
fn outcomes(input: impl AsRef<[u8]>) -> Vec<String> {
    let describe = |error: &Flaw| format!("{}: {error}", error.line);
    let outcome = |raw: &RawGame| match raw.parse() {
        Ok(game) => game.fault().map_or_else(|| game.ply_count().to_string(), describe),
        Err(error) => describe(&error),
    };
    split(input).iter().map(outcome).collect()
}
