//! Results as three tables with fixed, typed columns, in CSV or Parquet.

mod csv;
mod parquet;

use std::io::{self, Write};

use plygrid_model::GameKind;
use plygrid_records::columns::{Column, Row};
use plygrid_records::{Format, GameOutcome, Notation, Provenance, Record, RejectRow, Table};

use self::csv::CsvWriter;
use self::parquet::ParquetWriter;

trait TableWriter: Send {
    /// `row` has the columns with which the writer was made.
    fn write(&mut self, row: &dyn Row) -> io::Result<()>;

    /// Passes on the rows so far, if the format can.
    fn flush(&mut self) -> io::Result<()>;

    fn finish(self: Box<Self>) -> io::Result<()>;
}

pub(crate) struct Tables {
    game: GameKind,
    moves: Box<dyn TableWriter>,
    games: Box<dyn TableWriter>,
    rejects: Box<dyn TableWriter>,
}

impl Tables {
    pub fn new(
        format: Format,
        game: GameKind,
        mut open: impl FnMut(Table) -> io::Result<Box<dyn Write + Send>>,
    ) -> io::Result<Self> {
        let mut writer = |table, columns: Vec<Column>| -> io::Result<Box<dyn TableWriter>> {
            Ok(match format {
                Format::Parquet => Box::new(ParquetWriter::new(&columns, open(table)?)?),
                _ => Box::new(CsvWriter::new(&columns, open(table)?)?),
            })
        };
        let Notation { move_columns, game_columns, .. } = Notation::of(game);
        Ok(Self {
            game,
            moves: writer(Table::Moves, move_columns())?,
            games: writer(Table::Games, game_columns())?,
            rejects: writer(Table::Rejects, RejectRow::columns())?,
        })
    }

    pub fn write(
        &mut self,
        record: &Record,
        outcome: &GameOutcome,
        provenance: &Provenance,
    ) -> io::Result<()> {
        if let Some(flaw) = &record.error(outcome) {
            self.rejects.write(&RejectRow::new(record, flaw))?;
        }
        let Ok(game) = outcome.game() else { return Ok(()) };
        if game.kind() != self.game {
            let [found, wanted] = [game.kind(), self.game].map(GameKind::title);
            return Err(io::Error::other(format!("a game of {found} is among games of {wanted}")));
        }
        game.rows(record, provenance, &mut |table, row| match table {
            Table::Moves => self.moves.write(row),
            Table::Games => self.games.write(row),
            Table::Rejects => self.rejects.write(row),
        })
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.moves.flush()
    }

    pub fn finish(self) -> io::Result<()> {
        [self.moves, self.games, self.rejects].into_iter().try_for_each(TableWriter::finish)
    }
}
