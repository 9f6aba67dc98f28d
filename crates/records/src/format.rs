//! The formats in which games are written, and the files of each.

use plygrid_model::GameKind;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Pgn,
    Sgf,
    Jsonl,
    Csv,
    Parquet,
    Html,
}

impl Format {
    pub const ALL: [Self; 6] =
        [Self::Pgn, Self::Sgf, Self::Jsonl, Self::Csv, Self::Parquet, Self::Html];

    /// Also the extension of its files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pgn => "pgn",
            Self::Sgf => "sgf",
            Self::Jsonl => "jsonl",
            Self::Csv => "csv",
            Self::Parquet => "parquet",
            Self::Html => "html",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| name.eq_ignore_ascii_case(format.name()))
    }

    /// The one that games of this kind are read from.
    pub fn native(game: GameKind) -> Self {
        if game == GameKind::Go { Self::Sgf } else { Self::Pgn }
    }

    /// PGN cannot hold Go, nor SGF chess.
    pub fn check_holds(self, game: GameKind) -> Result<Self, &'static str> {
        match self {
            Self::Pgn if game == GameKind::Go => {
                Err("Go is written as sgf, jsonl, csv, parquet or html, not as pgn")
            }
            Self::Sgf if game != GameKind::Go => {
                Err("chess is written as pgn, jsonl, csv, parquet or html, not as sgf")
            }
            _ => Ok(self),
        }
    }

    /// For an output of numbered parts: a folder, or a job's storage.
    pub fn check_in_parts(self) -> Result<Self, &'static str> {
        match self {
            Self::Html => Err("html is one file for all games, and cannot be written in parts; \
                               ask for it as one: `analyse` or `job fetch` with -o report.html, \
                               or a job's /result?format=html"),
            _ => Ok(self),
        }
    }

    pub fn tables(self) -> &'static [Table] {
        match self {
            Self::Pgn | Self::Sgf | Self::Jsonl | Self::Html => &[Table::Moves],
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
