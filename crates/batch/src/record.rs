//! A game of the input on its way to the output.

use std::fmt;
use std::sync::Arc;

use plygrid_api::Cost;
use plygrid_chess::pgn::{Game, RawGame};
use plygrid_chess::review::Review;

/// A game's text and where it came from.
#[derive(Debug)]
pub(crate) struct Record {
    /// Counts the games of all files, from 0.
    pub index: u64,
    pub file: Arc<str>,
    /// Counts the games of this file, from 1.
    pub number: u64,
    pub raw: RawGame,
}

/// What became of a game.
#[derive(Debug)]
pub(crate) enum Fate {
    Analysed {
        game: Game,
        review: Review,
        cost: Cost,
    },
    /// It has evaluations, which the user wants left alone.
    Kept(Game),
    Rejected {
        line: u64,
        message: String,
    },
}

impl Record {
    /// `games.pgn:212: game 14`
    pub fn place(&self, line: u64) -> impl fmt::Display {
        fmt::from_fn(move |f| write!(f, "{}:{line}: game {}", self.file, self.number))
    }
}
