//! Results as three tables with fixed, typed columns, in CSV or Parquet.

mod columns;
mod csv;
mod parquet;

use std::borrow::Cow;
use std::io::{self, Write};

use self::columns::{GAMES, GameRow, MOVES, REJECTS, RejectRow};
use self::csv::CsvWriter;
use self::parquet::ParquetWriter;
use super::{Credit, Format};
use crate::{Fate, Record};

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

/// A column's type, as the function that finds its cell in a row.
enum Cells<R: Row> {
    Int(fn(&R::Of<'_>) -> Option<i64>),
    Float(fn(&R::Of<'_>) -> Option<f64>),
    Bool(fn(&R::Of<'_>) -> Option<bool>),
    Text(for<'r, 'a> fn(&'r R::Of<'a>) -> Option<Cow<'r, str>>),
}

/// A kind of row, which borrows from the game that it is about.
trait Row: Sized + 'static {
    type Of<'a>;
}

type Columns<R> = &'static [(&'static str, Cells<R>)];

enum Writer<R: Row> {
    Csv(Box<CsvWriter<R>>),
    Parquet(Box<ParquetWriter<R>>),
}

impl<R: Row> Writer<R> {
    fn new(format: Format, columns: Columns<R>, output: Box<dyn Write + Send>) -> io::Result<Self> {
        Ok(match format {
            Format::Parquet => Self::Parquet(Box::new(ParquetWriter::new(columns, output)?)),
            _ => Self::Csv(Box::new(CsvWriter::new(columns, output)?)),
        })
    }

    fn write(&mut self, row: &R::Of<'_>) -> io::Result<()> {
        match self {
            Self::Csv(writer) => writer.write(row),
            Self::Parquet(writer) => writer.write(row),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Csv(writer) => writer.flush(),
            Self::Parquet(_) => Ok(()),
        }
    }

    fn finish(self) -> io::Result<()> {
        match self {
            Self::Csv(mut writer) => writer.flush(),
            Self::Parquet(writer) => writer.finish(),
        }
    }
}

pub(super) struct Tables {
    moves: Writer<columns::Moves>,
    games: Writer<columns::Games>,
    rejects: Writer<columns::Rejects>,
}

impl Tables {
    pub fn new(
        format: Format,
        mut open: impl FnMut(Table) -> io::Result<Box<dyn Write + Send>>,
    ) -> io::Result<Self> {
        Ok(Self {
            moves: Writer::new(format, MOVES, open(Table::Moves)?)?,
            games: Writer::new(format, GAMES, open(Table::Games)?)?,
            rejects: Writer::new(format, REJECTS, open(Table::Rejects)?)?,
        })
    }

    pub fn write(&mut self, record: &Record, fate: &Fate, credit: &Credit) -> io::Result<()> {
        let row = match fate {
            Fate::Analysed { game, review, .. } => {
                GameRow { record, game, analysis: Some((review, credit)) }
            }
            Fate::Kept(game) => GameRow { record, game, analysis: None },
            Fate::Rejected { line, message } => {
                return self.rejects.write(&RejectRow { record, line: *line, message });
            }
        };
        self.games.write(&row)?;
        row.each_move(|row| self.moves.write(row))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.moves.flush()
    }

    pub fn finish(self) -> io::Result<()> {
        self.moves.finish()?;
        self.games.finish()?;
        self.rejects.finish()
    }
}
