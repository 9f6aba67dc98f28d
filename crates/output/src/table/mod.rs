//! Results as three tables with fixed, typed columns, in CSV or Parquet.

mod columns;
mod csv;
mod go_columns;
mod leading;
mod parquet;

use std::borrow::Cow;
use std::io::{self, Write};

use plygrid_model::GameKind;
use plygrid_records::{Flaw, Format, Game, GameOutcome, Provenance, Record, Reviewed, Table};

use self::columns::RejectRow;
use self::csv::CsvWriter;
use self::parquet::ParquetWriter;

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

type Columns<R> = Vec<(&'static str, Cells<R>)>;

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

/// The moves and the games, whose columns depend on the kind of game.
enum Results {
    Chess(Writer<columns::Moves>, Writer<columns::Games>),
    Go(Writer<go_columns::Moves>, Writer<go_columns::Games>),
}

pub(super) struct Tables {
    results: Results,
    rejects: Writer<columns::Rejects>,
}

impl Tables {
    pub fn new(
        format: Format,
        game: GameKind,
        mut open: impl FnMut(Table) -> io::Result<Box<dyn Write + Send>>,
    ) -> io::Result<Self> {
        let (moves, games) = (open(Table::Moves)?, open(Table::Games)?);
        let results = match game {
            GameKind::Go => Results::Go(
                Writer::new(format, go_columns::of_moves(), moves)?,
                Writer::new(format, go_columns::of_games(), games)?,
            ),
            _ => Results::Chess(
                Writer::new(format, columns::of_moves(), moves)?,
                Writer::new(format, columns::of_games(), games)?,
            ),
        };
        Ok(Self {
            results,
            rejects: Writer::new(format, columns::of_rejects(), open(Table::Rejects)?)?,
        })
    }

    pub fn write(
        &mut self,
        record: &Record,
        outcome: &GameOutcome,
        provenance: &Provenance,
    ) -> io::Result<()> {
        if let Some(Flaw { line, message }) = &record.error(outcome) {
            self.rejects.write(&RejectRow { record, line: *line, message })?;
        }
        let results = &mut self.results;
        match outcome {
            GameOutcome::Analysed(Reviewed::Chess(game, review), _) => {
                results.chess(&columns::GameRow::new(record, game, Some((review, provenance))))
            }
            GameOutcome::Kept(Game::Chess(game)) => {
                results.chess(&columns::GameRow::new(record, game, None))
            }
            GameOutcome::Analysed(Reviewed::Go(game, review), _) => {
                results.go(&go_columns::GameRow::new(record, game, Some((review, provenance))))
            }
            GameOutcome::Kept(Game::Go(game)) => {
                results.go(&go_columns::GameRow::new(record, game, None))
            }
            GameOutcome::Rejected(_) => Ok(()),
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        match &mut self.results {
            Results::Chess(moves, _) => moves.flush(),
            Results::Go(moves, _) => moves.flush(),
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self.results {
            Results::Chess(moves, games) => moves.finish().and_then(|()| games.finish()),
            Results::Go(moves, games) => moves.finish().and_then(|()| games.finish()),
        }?;
        self.rejects.finish()
    }
}

impl Results {
    fn chess(&mut self, row: &columns::GameRow<'_>) -> io::Result<()> {
        let Self::Chess(moves, games) = self else {
            return Err(io::Error::other("a game of chess is among games of Go"));
        };
        games.write(row)?;
        row.each_move(|row| moves.write(row))
    }

    fn go(&mut self, row: &go_columns::GameRow<'_>) -> io::Result<()> {
        let Self::Go(moves, games) = self else {
            return Err(io::Error::other("a game of Go is among games of chess"));
        };
        games.write(row)?;
        row.each_move(|row| moves.write(row))
    }
}
