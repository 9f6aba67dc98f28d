//! A game of the input on its way to the output.

use std::fmt;
use std::sync::Arc;

use plygrid_api::Cost;

use crate::{Flaw, Flaws, Game, ReaderVersion, Reviewed};

/// A game's place in the whole input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    /// Counts the games of all files, from 0.
    pub index: u64,
    /// A checksum of this game and all before it, which shows whether they are the same next time.
    pub digest: u32,
}

/// A game's text and where it came from.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub mark: Mark,
    pub file: Arc<str>,
    /// Counts the games of this file, from 1.
    pub number: u64,
    /// Where the game starts.
    pub line: u64,
    /// The game as it stood; empty for what is no game at all.
    pub text: String,
    /// About how many bytes of the input files come up to the game's end.
    pub offset: u64,
    pub version: ReaderVersion,
    pub flaws: Flaws,
}

/// What to do with a game that already has evaluations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExistingEvals {
    Replace,
    Keep,
}

/// What became of a game.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "nearly every game is analysed")]
pub enum GameOutcome {
    Analysed(Reviewed, Cost),
    /// It has evaluations, which the user wants left alone.
    Kept(Game),
    Rejected(Flaw),
}

impl Record {
    /// `games.pgn:212: game 14`
    pub fn place(&self, line: u64) -> impl fmt::Display {
        fmt::from_fn(move |f| write!(f, "{}:{line}: game {}", self.file, self.number))
    }

    /// Why the game counts as rejected, whether or not its first moves were analysed.
    pub fn error(&self, outcome: &GameOutcome) -> Option<Flaw> {
        match outcome {
            GameOutcome::Rejected(flaw) => Some(flaw.clone()),
            GameOutcome::Analysed(..) | GameOutcome::Kept(_) => self.flaws.fault.clone(),
        }
    }

    /// Tells the user of the game's warnings, and of `error`.
    pub fn warn(&self, error: Option<&Flaw>) {
        for flaw in self.flaws.warnings.iter().chain(error) {
            tracing::warn!("{}: {flaw}", self.place(flaw.line));
        }
    }
}
