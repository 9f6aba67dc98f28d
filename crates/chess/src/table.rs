//! Reads the rows of a table as spreadsheets save them, with any of the usual delimiters.

use std::{fmt, io, mem};

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

/// How far the names of the columns may stand below a title and empty rows.
pub(crate) const HEAD_LINES: usize = 10;
const LONGEST_ROW: usize = 1 << 20;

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

/// Streams the rows of a table with named columns. Each comes with its line, and empty ones are left
/// out.
pub struct NamedRows<T> {
    pieces: std::iter::Fuse<T>,
    buffer: String,
    /// How much of `buffer` has been read, and the line that it has come to.
    taken: usize,
    line: u64,
    reader: RowReader,
    names: Vec<String>,
}

impl<T: Iterator<Item = io::Result<String>>> NamedRows<T> {
    /// `None` unless one of the first lines names all the `wanted` columns.
    pub fn open(pieces: T, wanted: &[&str]) -> io::Result<Option<Self>> {
        let reader = RowReader::all().next().expect("there is a delimiter");
        let (pieces, buffer, names) = (pieces.fuse(), String::new(), Vec::new());
        let mut table = Self { pieces, buffer, taken: 0, line: 1, reader, names };
        table.fill()?;
        let start = table.buffer.len() - table.buffer.trim_start_matches('\u{feff}').len();
        for mut reader in RowReader::all() {
            (table.taken, table.line) = (start, 1);
            for _ in 0..HEAD_LINES {
                let line = table.rest().split(['\n', '\r']).next().unwrap_or_default();
                let names = reader.row(line).0;
                table.advance(line.len());
                if wanted.iter().all(|name| column(&names, &[name]).is_some()) {
                    return Ok(Some(Self { reader, names, ..table }));
                }
            }
        }
        Ok(None)
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The place of the column with this name, in any case.
    pub fn column(&self, name: &str) -> Option<usize> {
        column(&self.names, &[name])
    }

    fn rest(&self) -> &str {
        &self.buffer[self.taken..]
    }

    fn fill(&mut self) -> io::Result<()> {
        if self.rest().len() <= LONGEST_ROW {
            self.buffer.drain(..mem::take(&mut self.taken));
            while self.buffer.len() < 4 * LONGEST_ROW
                && let Some(piece) = self.pieces.next()
            {
                self.buffer.push_str(&piece?);
            }
        }
        Ok(())
    }

    /// Passes a row of this `length`, and its line end.
    fn advance(&mut self, length: usize) {
        let (row, after) = self.rest().split_at(length);
        let count = |end| memchr::memchr_iter(end, row.as_bytes()).count() as u64;
        let end = if after.starts_with("\r\n") { 2 } else { after.len().min(1) };
        self.line += 1 + count(b'\n').max(count(b'\r'));
        self.taken += length + end;
    }

    fn next_row(&mut self) -> io::Result<Option<(u64, Vec<String>)>> {
        loop {
            self.fill()?;
            let (line, rest) = (self.line, &self.buffer[self.taken..]);
            let (cells, length) = match rest.chars().next() {
                None => return Ok(None),
                Some('\n' | '\r') => (Vec::new(), 0),
                Some(_) => self.reader.row(rest),
            };
            if length >= LONGEST_ROW {
                return Err(io::Error::other(format!("the row on line {line} is over 1 MiB")));
            }
            // Tables that were joined have their column names again.
            let is_data =
                !is_fence(rest) && cells != self.names && cells.iter().any(|cell| !cell.is_empty());
            self.advance(length);
            if is_data {
                return Ok(Some((line, cells)));
            }
        }
    }
}

impl<T: Iterator<Item = io::Result<String>>> Iterator for NamedRows<T> {
    type Item = io::Result<(u64, Vec<String>)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row().transpose()
    }
}

impl<T> fmt::Debug for NamedRows<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NamedRows").field("names", &self.names).finish_non_exhaustive()
    }
}
