//! The columns that the tables of every kind of game have.

use std::borrow::Cow;
use std::sync::Arc;

use plygrid_records::{Date, Flaws, Record};

use super::Cells::{Int, Text};
use super::columns::{int, text};
use super::{Columns, Row};

/// Which game a row is about. It is found once, since every move's row repeats it.
pub(super) struct Label {
    index: u64,
    file: Arc<str>,
    line: u64,
    date: Option<Date>,
    event: Option<String>,
    site: Option<String>,
    white: Option<String>,
    black: Option<String>,
    flaws: Flaws,
}

impl Label {
    pub fn new(
        record: &Record,
        date: Option<Date>,
        [event, site, white, black]: [Option<String>; 4],
    ) -> Self {
        let (index, file, line) = (record.mark.index, record.file.clone(), record.line);
        Self { index, file, line, date, event, site, white, black, flaws: record.flaws.clone() }
    }

    // Readers of CSV guess a column's type from its first rows, and then fail on `1851.??.??` after
    // whole dates.
    fn day(&self) -> Option<Cow<'static, str>> {
        text(&self.date.filter(|date| date.is_a_day())?)
    }

    fn warnings(&self) -> Option<Cow<'static, str>> {
        let all = self.flaws.warnings.iter().map(|flaw| format!("line {}: {flaw}", flaw.line));
        text(&all.collect::<Vec<_>>().join(" | "))
    }
}

pub(super) trait Labelled: Row {
    fn label<'r>(row: &'r Self::Of<'_>) -> &'r Label;
}

/// The columns of a table of moves, which go on with `rest`.
pub(super) fn of_moves<R: Labelled>(rest: Columns<R>) -> Columns<R> {
    let mut columns = first_columns();
    columns.retain(|(name, _)| !["file", "line", "site"].contains(name));
    columns.into_iter().chain(rest).collect()
}

/// The columns of a table of games, with `rest` in the middle.
pub(super) fn of_games<R: Labelled>(rest: Columns<R>) -> Columns<R> {
    let flaws: Columns<R> = vec![
        ("error", Text(|r| text(R::label(r).flaws.fault.as_ref()?))),
        ("warnings", Text(|r| R::label(r).warnings())),
    ];
    first_columns().into_iter().chain(rest).chain(flaws).collect()
}

fn first_columns<R: Labelled>() -> Columns<R> {
    vec![
        ("game", Int(|r| int(R::label(r).index))),
        ("file", Text(|r| text(&R::label(r).file))),
        ("line", Int(|r| int(R::label(r).line))),
        ("event", Text(|r| R::label(r).event.as_deref().map(Cow::Borrowed))),
        ("site", Text(|r| R::label(r).site.as_deref().map(Cow::Borrowed))),
        ("year", Int(|r| int(R::label(r).date?.year()))),
        ("date", Text(|r| R::label(r).day())),
        ("white", Text(|r| R::label(r).white.as_deref().map(Cow::Borrowed))),
        ("black", Text(|r| R::label(r).black.as_deref().map(Cow::Borrowed))),
    ]
}
