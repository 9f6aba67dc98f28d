//! A game as a line of JSON and as rows of the tables, and the columns that all games share.
//!
//! Scripts rely on these shapes: add a field at the end of its row, and change nothing.

use std::fmt::Display;
use std::io;

use plygrid_model::Verdict;
use serde::Serialize;

use crate::columns::{Column, Columns, Row, Visitor, columns, columns_of, non_empty};
use crate::{Date, Flaw, Provenance, Record, Table};

/// Takes a row of a table.
pub(crate) type RowWriter<'w> = &'w mut dyn FnMut(Table, &dyn Row) -> io::Result<()>;

/// A game in JSON Lines, CSV and Parquet. Without a review, it shows the evaluations that it has.
pub trait Rows {
    fn json(&self, record: &Record, provenance: &Provenance) -> serde_json::Result<Vec<u8>>;

    /// Writes its row of [`Table::Games`], and a row of [`Table::Moves`] for each move.
    fn rows(
        &self,
        record: &Record,
        provenance: &Provenance,
        write: RowWriter<'_>,
    ) -> io::Result<()>;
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
    #[derive(Debug)]
    pub struct RejectRow<'a> {
        game: u64,
        file: Option<&'a str>,
        line: u64,
        message: &'a str,
    }
}

impl<'a> GameLabel<'a> {
    pub fn new(
        record: &'a Record,
        date: Option<Date>,
        [event, site, white, black]: [Option<&'a str>; 4],
    ) -> Self {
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

    pub fn columns() -> Vec<Column> {
        columns_of::<Self>()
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
