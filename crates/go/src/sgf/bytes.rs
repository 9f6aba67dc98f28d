//! A window on a stream, in which ASCII stands for itself: UTF-16 comes out as UTF-8.

use std::io::{self, Read};
use std::mem;

use encoding_rs::{Decoder, Encoding, UTF_16BE, UTF_16LE};

const CHUNK: u64 = 64 * 1024;

pub(super) struct Bytes<R> {
    input: R,
    named: Option<&'static Encoding>,
    utf16: Option<Decoder>,
    started: bool,
    ended: bool,
    buffer: Vec<u8>,
    start: usize,
    /// The line on which the window begins.
    pub line: u64,
    /// What ended the stream early.
    pub error: Option<io::Error>,
}

impl<R: Read> Bytes<R> {
    pub fn new(input: R, named: Option<&'static Encoding>) -> Self {
        let (started, ended, buffer) = (false, false, Vec::new());
        Self { input, named, utf16: None, started, ended, buffer, start: 0, line: 1, error: None }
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
        let seen = self.slice(0, count + 1);
        let count = count.min(seen.len());
        let lines = (0..count).filter(|&index| ends_line(seen, index)).count();
        self.line += lines as u64;
        self.start += count;
    }

    fn fill(&mut self) {
        self.buffer.drain(..mem::take(&mut self.start));
        let mut chunk = Vec::new();
        self.error = self.input.by_ref().take(CHUNK).read_to_end(&mut chunk).err();
        self.ended = self.error.is_some() || (chunk.len() as u64) < CHUNK;
        if !mem::replace(&mut self.started, true) {
            self.utf16 = utf16_of(&chunk, self.named).map(Encoding::new_decoder);
        }
        if let Some(decoder) = &mut self.utf16 {
            let mut text = String::with_capacity(3 * chunk.len() + 16);
            let _ = decoder.decode_to_string(&chunk, &mut text, self.ended);
            chunk = text.into_bytes();
        }
        self.buffer.extend(chunk);
    }
}

/// Whether a line ends at `index`, in LF, in CR LF or in CR alone.
pub(super) fn ends_line(bytes: &[u8], index: usize) -> bool {
    bytes[index] == b'\n' || (bytes[index] == b'\r' && bytes.get(index + 1) != Some(&b'\n'))
}

fn utf16_of(start: &[u8], named: Option<&'static Encoding>) -> Option<&'static Encoding> {
    let sample = &start[..start.len().min(32)];
    let has_zeros_at = |half: usize| {
        let ascii = sample.chunks_exact(2).filter(|unit| unit[half] == 0 && unit[1 - half] != 0);
        ascii.count() * 4 > sample.len()
    };
    let marked = Encoding::for_bom(start).map(|(encoding, _)| encoding);
    (marked.or(named).filter(|encoding| [UTF_16LE, UTF_16BE].contains(encoding)))
        .or_else(|| has_zeros_at(1).then_some(UTF_16LE))
        .or_else(|| has_zeros_at(0).then_some(UTF_16BE))
}
