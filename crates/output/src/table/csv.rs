//! Writes a table as CSV.

use std::borrow::Cow;
use std::io::{self, Write};

use super::{Cells, Columns, Row};

pub(super) struct CsvWriter<R: Row> {
    columns: Columns<R>,
    output: csv::Writer<Box<dyn Write + Send>>,
}

impl<R: Row> CsvWriter<R> {
    pub fn new(columns: Columns<R>, output: Box<dyn Write + Send>) -> io::Result<Self> {
        let mut output = csv::Writer::from_writer(output);
        output.write_record(columns.iter().map(|(name, _)| name)).map_err(io_error)?;
        Ok(Self { columns, output })
    }

    pub fn write(&mut self, row: &R::Of<'_>) -> io::Result<()> {
        let cells = self.columns.iter().map(|(_, cells)| match cells {
            Cells::Int(cell) => cell(row).map(|number| number.to_string()),
            // With a decimal point, so that readers which guess types never take it for an integer.
            Cells::Float(cell) => cell(row).map(|number| format!("{number:?}")),
            Cells::Bool(cell) => cell(row).map(|truth| truth.to_string()),
            Cells::Text(cell) => cell(row).map(inert),
        });
        self.output.write_record(cells.map(Option::unwrap_or_default)).map_err(io_error)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

/// Keeps a spreadsheet from running a tag as a formula. A lone `-`, PGN's "none", is harmless.
fn inert(text: Cow<'_, str>) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text != "-";
    if is_formula { format!("'{text}") } else { text.into_owned() }
}

/// Keeps the error's kind, by which a closed pipe is known.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}
