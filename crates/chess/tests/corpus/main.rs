//! Tests on public games, on other parsers' files and on Lichess's own analysis.

#![allow(clippy::unwrap_used)]

mod dialects;
mod games;
#[path = "../pgn/invent.rs"]
mod invent;
mod lichess;
mod themes;

use plygrid_chess::pgn::{Flaw, Game, Reader};
use plygrid_testkit::corpus;

fn read(name: &str) -> Vec<u8> {
    std::fs::read(corpus(name)).unwrap()
}

fn json(name: &str) -> serde_json::Value {
    serde_json::from_slice(&read(name)).unwrap()
}

/// A game with a fault counts as an error.
fn parse(pgn: &[u8]) -> Vec<Result<Game, Flaw>> {
    let whole = |game: Game| game.fault().cloned().map_or(Ok(game), Err);
    Reader::new(String::from_utf8_lossy(pgn))
        .map(|raw| raw.unwrap().parse().and_then(whole))
        .collect()
}

fn games(pgn: &[u8]) -> Vec<Game> {
    parse(pgn).into_iter().map(Result::unwrap).collect()
}
