//! Cuts a file's text between games without reading them, so that threads can share that work too.

use std::io;

use plygrid_records::{Notation, Text};

pub(crate) const BLOCK_BYTES: usize = 256 << 10;
/// With so much text and no place to cut it, the rest of the file is read in one go.
const LONGEST_BLOCK: usize = 4 * BLOCK_BYTES;

/// Gives blocks of whole games, each with its first line.
pub(crate) struct Blocks<'a> {
    text: Text<'a>,
    notation: &'static Notation,
    held: String,
    line: u64,
    /// Once `text` has ended, its error if it had one.
    end: Option<Option<io::Error>>,
}

impl<'a> Blocks<'a> {
    pub fn new(text: Text<'a>, notation: &'static Notation) -> Self {
        Self { text, notation, held: String::new(), line: 1, end: None }
    }

    /// All that is in no block so far, with its first line.
    pub fn rest(self) -> (Text<'a>, u64) {
        let held = (!self.held.is_empty()).then_some(Ok(self.held)).into_iter();
        match self.end {
            Some(error) => (Box::new(held.chain(error.map(Err))), self.line),
            None => (Box::new(held.chain(self.text)), self.line),
        }
    }
}

impl Iterator for Blocks<'_> {
    type Item = (String, u64);

    fn next(&mut self) -> Option<Self::Item> {
        while self.end.is_none() && self.held.len() < LONGEST_BLOCK {
            match self.text.next() {
                Some(Ok(piece)) => {
                    self.held.reserve((2 * BLOCK_BYTES).saturating_sub(self.held.len()));
                    self.held.push_str(&piece);
                }
                last => self.end = Some(last.and_then(Result::err)),
            }
            if self.held.len() >= BLOCK_BYTES
                && let Some((length, lines)) = (self.notation.cut)(&self.held)
            {
                let rest = self.held.split_off(length);
                self.line += lines;
                return Some((std::mem::replace(&mut self.held, rest), self.line - lines));
            }
        }
        None
    }
}
