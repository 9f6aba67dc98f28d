//! Writes a table as CSV.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

use plygrid_records::columns::{Cell, Header, Row};

use super::TableWriter;

pub(super) struct CsvWriter {
    output: csv::Writer<Box<dyn Write + Send>>,
    /// These two are used again for every row and cell.
    row: csv::ByteRecord,
    cell: String,
}

impl CsvWriter {
    pub fn new(header: Header, output: Box<dyn Write + Send>) -> io::Result<Self> {
        let mut output = csv::Writer::from_writer(output);
        let mut row = csv::ByteRecord::new();
        header(&mut |name, _| row.push_field(name.as_bytes()));
        output.write_byte_record(&row).map_err(io_error)?;
        Ok(Self { output, row, cell: String::new() })
    }
}

impl TableWriter for CsvWriter {
    fn write(&mut self, row: &dyn Row) -> io::Result<()> {
        self.row.clear();
        row.cells(&mut |cell| {
            self.cell.clear();
            // Writing to a string cannot fail.
            _ = match cell {
                Cell::Int(Some(number)) => write!(self.cell, "{number}"),
                // With a decimal point, so that readers which guess types never take it for an integer.
                Cell::Float(Some(number)) => write!(self.cell, "{number:?}"),
                Cell::Bool(Some(truth)) => write!(self.cell, "{truth}"),
                Cell::Text(Some(text)) => self.cell.write_str(&as_text(text)),
                _ => Ok(()),
            };
            self.row.push_field(self.cell.as_bytes());
        });
        self.output.write_byte_record(&self.row).map_err(io_error)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.flush()
    }
}

/// A cell that no spreadsheet would run as a formula. A lone `-`, PGN's "none", is harmless.
pub fn as_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text != "-";
    if is_formula { format!("'{text}").into() } else { text.into() }
}

/// Keeps the error's kind, by which a closed pipe is known.
pub fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}
