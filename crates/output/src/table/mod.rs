//! Results as three tables with fixed, typed columns, in CSV or Parquet.

mod csv;
mod parquet;

use std::io::{self, Write};

use plygrid_model::GameKind;
use plygrid_records::columns::Row;
use plygrid_records::{Format, Notation, Table};

use self::csv::CsvWriter;
pub use self::csv::{as_text, io_error};
use self::parquet::ParquetWriter;

trait TableWriter: Send {
    /// `row` has the columns with which the writer was made.
    fn write(&mut self, row: &dyn Row) -> io::Result<()>;

    /// Passes on the rows so far, if the format can.
    fn flush(&mut self) -> io::Result<()>;

    fn finish(self: Box<Self>) -> io::Result<()>;
}

/// The writer of each [`Table`], in their order.
pub(crate) struct Tables(Vec<Box<dyn TableWriter>>);

impl Tables {
    pub fn new(
        format: Format,
        game: GameKind,
        mut open: impl FnMut(Table) -> io::Result<Box<dyn Write + Send>>,
    ) -> io::Result<Self> {
        let writer = |&table| -> io::Result<Box<dyn TableWriter>> {
            let header = Notation::of(game).header(table);
            Ok(match format {
                Format::Parquet => Box::new(ParquetWriter::new(header, open(table)?)?),
                _ => Box::new(CsvWriter::new(header, open(table)?)?),
            })
        };
        format.tables().iter().map(writer).collect::<Result<_, _>>().map(Self)
    }

    pub fn write(&mut self, table: Table, row: &dyn Row) -> io::Result<()> {
        self.0[table as usize].write(row)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.0[Table::Moves as usize].flush()
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.into_iter().try_for_each(TableWriter::finish)
    }
}
