//! The formats in which games are written, and the files of each.

use plygrid_api::BatchSettings;
use plygrid_model::GameKind;

use crate::{NOTATIONS, Notation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The [`Notation`] that games of this kind are read from.
    Native(GameKind),
    Jsonl,
    Csv,
    Parquet,
    Html,
    /// In place of the games, the puzzles in them.
    Puzzles(PuzzleFormat),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PuzzleFormat {
    Csv,
    Pgn,
    Jsonl,
}

impl PuzzleFormat {
    /// The format of games that has the same name and media type.
    fn namesake(self) -> Format {
        match self {
            Self::Csv => Format::Csv,
            Self::Pgn => Format::Native(GameKind::Chess),
            Self::Jsonl => Format::Jsonl,
        }
    }
}

impl Format {
    /// Those of games.
    pub fn all() -> impl Iterator<Item = Self> {
        let native = NOTATIONS.iter().map(|notation| Self::Native(notation.game));
        native.chain([Self::Jsonl, Self::Csv, Self::Parquet, Self::Html])
    }

    /// Also the extension of its files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native(game) => Notation::of(game).name,
            Self::Jsonl => "jsonl",
            Self::Csv => "csv",
            Self::Parquet => "parquet",
            Self::Html => "html",
            Self::Puzzles(format) => format.namesake().name(),
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|format| name.eq_ignore_ascii_case(format.name()))
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Native(game) => Notation::of(game).media_type,
            Self::Jsonl => "application/x-ndjson",
            Self::Csv => "text/csv; charset=utf-8",
            Self::Parquet => "application/vnd.apache.parquet",
            Self::Html => "text/html; charset=utf-8",
            Self::Puzzles(format) => format.namesake().media_type(),
        }
    }

    /// The format of this name for what a batch makes. One game's notation cannot hold another game.
    pub fn for_batch(self, settings: &BatchSettings) -> Result<Self, String> {
        self.for_games(settings.game, settings.puzzles)
    }

    /// The same for games of one kind, or for their `puzzles`.
    pub fn for_games(self, game: GameKind, puzzles: bool) -> Result<Self, String> {
        match self {
            Self::Html => Ok(self),
            _ if puzzles => [PuzzleFormat::Csv, PuzzleFormat::Pgn, PuzzleFormat::Jsonl]
                .into_iter()
                .map(Self::Puzzles)
                .find(|format| format.name() == self.name())
                .ok_or_else(|| {
                    format!(
                        "puzzles are written as html, csv, pgn or jsonl, not as {}",
                        self.name()
                    )
                }),
            Self::Native(other) if other != game => Err(format!(
                "{} is written as {}, jsonl, csv, parquet or html, not as {}",
                game.title(),
                Self::Native(game).name(),
                self.name()
            )),
            _ => Ok(self),
        }
    }

    /// For an output of numbered parts: a folder, or a job's storage.
    pub fn check_in_parts(self) -> Result<Self, String> {
        match self {
            Self::Html => Err("html is one file for all games, and cannot be written in parts; \
                               ask for it as one: `analyse` or `job fetch` with -o report.html, \
                               or a job's /result?format=html"
                .to_owned()),
            _ => Ok(self),
        }
    }

    pub fn tables(self) -> &'static [Table] {
        match self {
            Self::Native(_) | Self::Jsonl | Self::Html | Self::Puzzles(_) => &[Table::Moves],
            Self::Csv | Self::Parquet => &[Table::Moves, Table::Games, Table::Rejects],
        }
    }

    /// Where a numbered part lies within an output folder, with `/` between names.
    pub fn part_path(self, table: Table, number: u64) -> String {
        let file = format!("part-{number:06}.{}", self.name());
        if self.tables().len() == 1 { file } else { format!("{}/{file}", table.name()) }
    }
}

/// The files of an output. Formats that are not tables have [`Table::Moves`] alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    Moves,
    Games,
    Rejects,
}

impl Table {
    pub fn name(self) -> &'static str {
        match self {
            Self::Moves => "moves",
            Self::Games => "games",
            Self::Rejects => "rejects",
        }
    }
}
