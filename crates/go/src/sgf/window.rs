//! A window on a stream that comes in pieces, of text or of bytes. An error is its last piece.

use std::io;

pub(super) struct Window<P> {
    pieces: P,
    ended: bool,
    buffer: Vec<u8>,
    start: usize,
    /// What ended the stream early.
    pub error: Option<io::Error>,
}

impl<P: Iterator<Item = io::Result<B>>, B: AsRef<[u8]>> Window<P> {
    pub fn new(pieces: P) -> Self {
        Self { pieces, ended: false, buffer: Vec::new(), start: 0, error: None }
    }

    #[inline]
    pub fn get(&mut self, index: usize) -> Option<u8> {
        while self.start + index >= self.buffer.len() && !self.ended {
            self.fill();
        }
        self.buffer.get(self.start + index).copied()
    }

    /// `count` bytes from `index`, or as many as there are.
    pub fn slice(&mut self, index: usize, count: usize) -> &[u8] {
        self.get(index + count);
        let rest = self.buffer.get(self.start + index..).unwrap_or_default();
        &rest[..count.min(rest.len())]
    }

    pub fn advance(&mut self, count: usize) {
        self.start += self.slice(0, count).len();
    }

    fn fill(&mut self) {
        // Pieces can be small, and must not each cost a move of all that is buffered.
        if self.start > self.buffer.len() / 2 {
            self.buffer.drain(..self.start);
            self.start = 0;
        }
        match self.pieces.next() {
            Some(Ok(piece)) => self.buffer.extend_from_slice(piece.as_ref()),
            last => (self.ended, self.error) = (true, last.and_then(Result::err)),
        }
    }
}
