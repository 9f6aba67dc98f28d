//! Reads the rows of a table as spreadsheets save them, with any of the usual delimiters.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

/// How far the names of the columns may stand below a title and empty rows.
pub(crate) const HEAD_LINES: usize = 10;

#[derive(Debug)]
pub(crate) struct RowReader(Box<Reader>);

impl RowReader {
    /// One for each delimiter.
    pub fn all() -> impl Iterator<Item = Self> {
        let reader = |delimiter| Self(Box::new(ReaderBuilder::new().delimiter(delimiter).build()));
        b"\t,;|".iter().copied().map(reader)
    }

    /// The trimmed cells of the row that `text` starts with, and the row's length without its line
    /// end. A quoted cell may have several lines.
    pub fn row(&mut self, text: &str) -> (Vec<String>, usize) {
        let (mut cells, mut cell, mut length) = (Vec::new(), Vec::new(), 0);
        let mut buffer = [0; 256];
        self.0.reset();
        loop {
            let (result, read, written) =
                self.0.read_field(&text.as_bytes()[length..], &mut buffer);
            length += read;
            cell.extend(&buffer[..written]);
            match result {
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
                ReadFieldResult::End => break,
                ReadFieldResult::Field { record_end } => {
                    // A space after the delimiter keeps the quotes from counting as such.
                    let text = String::from_utf8_lossy(&cell);
                    let unquoted = || text.trim().strip_prefix('"')?.strip_suffix('"');
                    let unquoted = unquoted().filter(|_| text.starts_with(' '));
                    cells.push(unquoted.unwrap_or(&text).trim().to_owned());
                    cell.clear();
                    if record_end {
                        break;
                    }
                }
            }
        }
        (cells, text[..length].trim_end_matches(['\n', '\r']).len())
    }
}

/// Whether `line` only opens or closes a block of code, as chats and Markdown put around a table.
pub(crate) fn is_fence(line: &str) -> bool {
    line.starts_with("```")
}

/// The place of the column that has one of `names`, in any case.
pub(crate) fn column(header: &[String], names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| header.iter().position(|cell| cell.eq_ignore_ascii_case(name)))
}
