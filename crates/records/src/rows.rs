//! A game as a line of JSON and as rows of the tables, and the columns that all games share.
//!
//! Scripts rely on these shapes: add a field at the end of its row, and change nothing.

use std::borrow::Cow;
use std::fmt::Display;
use std::io;

use plygrid_model::Verdict;
use serde::{Serialize, Serializer};

use crate::columns::{Columns, Row, Visitor, columns, non_empty};
use crate::flaw::PlacedFlaws;
use crate::{Analyst, Date, Flaw, Record, Table};

/// Takes a row of a table.
pub(crate) type RowWriter<'w> = &'w mut dyn FnMut(Table, &dyn Row) -> io::Result<()>;

/// The most bytes that PGN's standard gives a tag's value.
const LONGEST_REPEATED: usize = 255;

/// A tag's value as each move or puzzle repeats it. Uncut, a small game could make a huge file.
pub fn repeated(tag: &str) -> &str {
    &tag[..tag.floor_char_boundary(LONGEST_REPEATED)]
}

/// A game in JSON Lines, CSV and Parquet. Without a review, it shows the evaluations that it has.
pub trait Rows {
    fn json(&self, record: &Record, analyst: Analyst<'_>) -> serde_json::Result<Vec<u8>>;

    /// Writes its row of [`Table::Games`], and a row of [`Table::Moves`] for each move.
    fn rows(&self, record: &Record, analyst: Analyst<'_>, write: RowWriter<'_>) -> io::Result<()>;
}

/// A game's line of JSON Lines.
#[derive(Serialize)]
pub(crate) struct GameJson<'a, Conditions, Assessed, Move, Player> {
    pub index: u64,
    pub tags: Tags<'a>,
    #[serde(flatten)]
    pub conditions: Conditions,
    #[serde(flatten)]
    pub analyst: Analyst<'a>,
    /// Of a reviewed game without moves, its start.
    #[serde(flatten)]
    pub position: Option<Assessed>,
    pub moves: Vec<Move>,
    pub white: Option<Player>,
    pub black: Option<Player>,
    #[serde(flatten)]
    pub flaws: PlacedFlaws,
}

/// Names and values, which JSON shows as an object in the order of the file.
#[derive(Debug)]
pub(crate) struct Tags<'a>(Vec<(&'a str, Cow<'a, str>)>);

impl<'a> Tags<'a> {
    pub fn new(tags: impl IntoIterator<Item = (&'a str, impl Into<Cow<'a, str>>)>) -> Self {
        Self(tags.into_iter().map(|(name, value)| (name, value.into())).collect())
    }
}

impl Serialize for Tags<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

columns! {
    /// The first columns of a table of games.
    pub(crate) struct GameLabel<'a> {
        game: u64,
        file: Option<&'a str>,
        line: u64,
        event: Option<&'a str>,
        site: Option<&'a str>,
        year: Option<u32>,
        /// Only a whole day. Readers of CSV guess a column's type from its first rows, and would
        /// fail on `1851.??.??` after whole dates.
        date: Option<String>,
        white: Option<&'a str>,
        black: Option<&'a str>,
    }

    /// The first columns of a table of moves.
    #[derive(Clone, Copy)]
    pub(crate) struct MoveLabel<'a> {
        game: u64,
        event: Option<&'a str>,
        year: Option<u32>,
        date: Option<&'a str>,
        white: Option<&'a str>,
        black: Option<&'a str>,
    }

    pub(crate) struct FlawColumns<'a> {
        error: Option<&'a str>,
        warnings: Option<String>,
    }

    /// The row of [`Table::Rejects`].
    pub(crate) struct RejectRow<'a> {
        game: u64,
        file: Option<&'a str>,
        line: u64,
        message: &'a str,
    }
}

impl<'a> GameLabel<'a> {
    pub fn new(record: &'a Record, date: Option<Date>, tags: [Option<&'a str>; 4]) -> Self {
        let [event, site, white, black] = tags;
        Self {
            game: record.mark.index,
            file: non_empty(&record.file),
            line: record.line,
            event,
            site,
            year: date.map(|date| date.year().into()),
            date: date.filter(|date| date.is_a_day()).map(|date| date.to_string()),
            white,
            black,
        }
    }

    pub fn for_moves(&self) -> MoveLabel<'_> {
        let &Self { game, event, year, white, black, .. } = self;
        let [event, white, black] = [event, white, black].map(|tag| tag.map(repeated));
        MoveLabel { game, event, year, date: self.date.as_deref(), white, black }
    }
}

impl<'a> FlawColumns<'a> {
    pub fn of(record: &'a Record) -> Self {
        let warnings = record.flaws.warnings.iter();
        let warnings: Vec<_> = warnings.map(|flaw| format!("line {}: {flaw}", flaw.line)).collect();
        Self {
            error: record.flaws.fault.as_ref().map(|fault| fault.message.as_str()),
            warnings: (!warnings.is_empty()).then(|| warnings.join(" | ")),
        }
    }
}

impl<'a> RejectRow<'a> {
    pub fn new(record: &'a Record, Flaw { line, message }: &'a Flaw) -> Self {
        Self { game: record.mark.index, file: non_empty(&record.file), line: *line, message }
    }
}

/// A move's verdict and its doubt, which JSON and the tables have in opposite orders.
#[derive(Default, Serialize)]
pub(crate) struct Grade {
    pub uncertain: bool,
    pub verdict: Option<Verdict>,
}

impl Columns for Grade {
    fn visit(grade: Option<&Self>, _: &dyn Display, visitor: Visitor<'_>) {
        Columns::visit(grade.map(|grade| &grade.verdict), &"verdict", visitor);
        Columns::visit(grade.map(|grade| &grade.uncertain), &"uncertain", visitor);
    }
}
