//! A game of the input on its way to the output.

use std::sync::Arc;
use std::{fmt, io};

use plygrid_api::{Cost, GameReview};
use plygrid_model::GameKind;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::rows::{RejectRow, RowWriter};
use crate::{Flaw, Flaws, Game, Provenance, ReaderVersion, Rejected, Table, ViewOptions};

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
    /// The engine that analysed it, in a batch that has gone on with a newer one.
    pub engine: Option<Arc<str>>,
}

/// What to do with a game that already has evaluations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ExistingEvals {
    #[default]
    Replace,
    Keep,
}

/// What became of a game.
#[derive(Debug)]
pub enum GameOutcome {
    /// The game has its review.
    Analysed(Game, Cost),
    /// It has evaluations, which the user wants left alone.
    Kept(Game),
    Rejected(Flaw),
}

impl GameOutcome {
    /// `None` if `review` cannot be of this game.
    pub fn analysed(mut game: Game, review: GameReview, cost: Cost) -> Option<Self> {
        game.attach_review(review).then_some(Self::Analysed(game, cost))
    }

    /// The game, or why it was rejected.
    pub fn game(&self) -> Result<&Game, &Flaw> {
        match self {
            Self::Analysed(game, _) | Self::Kept(game) => Ok(game),
            Self::Rejected(flaw) => Err(flaw),
        }
    }

    pub fn game_mut(&mut self) -> Option<&mut Game> {
        match self {
            Self::Analysed(game, _) | Self::Kept(game) => Some(game),
            Self::Rejected(_) => None,
        }
    }

    /// Its line of JSON Lines.
    pub fn json(&self, record: &Record, provenance: &Provenance) -> io::Result<Vec<u8>> {
        line(match self.game() {
            Ok(game) => game.json(record, provenance.analyst(record, game)),
            Err(flaw) => serde_json::to_vec(&Rejected::new(record, flaw, None)),
        })
    }

    /// Its rows of the tables.
    pub fn rows(
        &self,
        record: &Record,
        provenance: &Provenance,
        write: RowWriter<'_>,
    ) -> io::Result<()> {
        if let Some(flaw) = record.error(self) {
            write(Table::Rejects, &RejectRow::new(record, flaw))?;
        }
        let Ok(game) = self.game() else { return Ok(()) };
        if game.kind() != provenance.game {
            let [found, wanted] = [game.kind(), provenance.game].map(GameKind::title);
            return Err(io::Error::other(format!("a game of {found} is among games of {wanted}")));
        }
        game.rows(record, provenance.analyst(record, game), write)
    }

    /// Its line of JSON for the web page and the report. A game of Go is scored on the way, which
    /// keeps a core busy for a while.
    pub fn view(
        &self,
        record: &Record,
        provenance: &Provenance,
        stored: Option<String>,
    ) -> io::Result<Vec<u8>> {
        line(match self.game() {
            Ok(game) => {
                let (analyst, puzzles) = (provenance.analyst(record, game), provenance.puzzles);
                game.view(record, ViewOptions { analyst, puzzles, stored })
            }
            Err(flaw) => serde_json::to_vec(&Rejected::new(record, flaw, stored)),
        })
    }
}

fn line(json: serde_json::Result<Vec<u8>>) -> io::Result<Vec<u8>> {
    let mut line = json?;
    line.push(b'\n');
    Ok(line)
}

impl Record {
    /// `games.pgn:212: game 14`
    pub fn place(&self, line: u64) -> impl fmt::Display {
        fmt::from_fn(move |f| write!(f, "{}:{line}: game {}", self.file, self.number))
    }

    /// Why the game counts as rejected, whether or not its first moves were analysed.
    pub fn error<'a>(&'a self, outcome: &'a GameOutcome) -> Option<&'a Flaw> {
        outcome.game().err().or(self.flaws.fault.as_ref())
    }

    /// Tells the user of the game's warnings, and of `error`.
    pub fn warn(&self, error: Option<&Flaw>) {
        for flaw in self.flaws.warnings.iter().chain(error) {
            tracing::warn!("{}: {flaw}", self.place(flaw.line));
        }
    }
}
