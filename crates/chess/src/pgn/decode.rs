//! Turns a stream of bytes in any common encoding into UTF-8, and notes where it had to guess.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::str::FromStr;
use std::{fmt, mem};

use chardetng::EncodingDetector;
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

const CHUNK: usize = 64 * 1024;
/// Detection is slow, and more text than this no longer changes its mind.
const ENOUGH_EVIDENCE: usize = 256 * 1024;

/// A text encoding, parsed from a name such as `windows-1251` or `latin1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
#[error("{0:?} is no known encoding; examples are utf-8, utf-16le, windows-1252 and koi8-r")]
pub struct UnknownEncoding(String);

impl FromStr for Encoding {
    type Err = UnknownEncoding;

    fn from_str(name: &str) -> Result<Self, UnknownEncoding> {
        let encoding = encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        encoding.map(Self).ok_or_else(|| UnknownEncoding(name.to_owned()))
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.name())
    }
}

/// How far a game's text can be trusted to be what its author wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoding {
    /// It was valid Unicode, or valid in the encoding that the caller named.
    Exact,
    /// Some lines were not UTF-8, and were read in this encoding.
    Guessed(Encoding),
    /// Some bytes meant nothing, and were replaced by U+FFFD.
    Lossy,
}

pub(super) struct Decoder<R> {
    input: R,
    named: Option<Encoding>,
    utf16: Option<encoding_rs::Decoder>,
    started: bool,
    /// The start of a line whose end has not been read.
    pending: Vec<u8>,
    detector: Box<EncodingDetector>,
    evidence: usize,
    /// How many bytes of text have been produced.
    produced: u64,
    /// Places in the text that were not decoded exactly, in order.
    doubts: VecDeque<(u64, Decoding)>,
}

impl<R: Read> Decoder<R> {
    pub fn new(input: R, named: Option<Encoding>) -> Self {
        Self {
            input,
            named,
            utf16: None,
            started: false,
            pending: Vec::new(),
            detector: Box::new(EncodingDetector::new()),
            evidence: 0,
            produced: 0,
            doubts: VecDeque::new(),
        }
    }

    /// Appends more text, even if it then fails, and says whether still more may follow.
    pub fn read(&mut self, text: &mut String) -> io::Result<bool> {
        let mut bytes = mem::take(&mut self.pending);
        // Whole chunks keep the guess independent of how a pipe delivers the bytes.
        let read = self.input.by_ref().take(CHUNK as u64).read_to_end(&mut bytes);
        let more = read.map(|count| count == CHUNK);
        let last = !matches!(more, Ok(true));
        if !mem::replace(&mut self.started, true) {
            self.utf16 = utf16_of(&bytes, self.named).map(encoding_rs::Encoding::new_decoder);
        }
        if let Some(decoder) = &mut self.utf16 {
            let mut decoded = String::with_capacity(3 * bytes.len() + 16);
            let (_, _, lossy) = decoder.decode_to_string(&bytes, &mut decoded, last);
            for piece in decoded.split_inclusive('\u{fffd}') {
                self.push(text, piece, Decoding::Exact);
                if lossy && piece.ends_with('\u{fffd}') {
                    self.doubts.push_back((self.produced - 1, Decoding::Lossy));
                }
            }
            bytes.clear();
        } else {
            let end = if last { bytes.len() } else { safe_cut(&bytes) };
            match str::from_utf8(&bytes[..end]) {
                Ok(valid) => self.push(text, valid, Decoding::Exact),
                Err(_) => self.push_lines(text, &bytes[..end]),
            }
            bytes.drain(..end);
        }
        self.pending = bytes;
        more
    }

    /// The worst doubt about the text, leaving out its last `unread` bytes, since the last call.
    pub fn take_doubts(&mut self, unread: usize) -> Decoding {
        let end = self.produced - unread as u64;
        let count = self.doubts.partition_point(|&(offset, _)| offset < end);
        let doubts = self.doubts.drain(..count).map(|(_, doubt)| doubt);
        doubts.max_by_key(|&doubt| doubt == Decoding::Lossy).unwrap_or(Decoding::Exact)
    }

    fn push(&mut self, text: &mut String, piece: &str, decoding: Decoding) {
        if decoding != Decoding::Exact {
            self.doubts.push_back((self.produced, decoding));
        }
        text.push_str(piece);
        self.produced += piece.len() as u64;
    }

    /// Decodes line by line, since files of different encodings get joined end to end.
    fn push_lines(&mut self, text: &mut String, bytes: &[u8]) {
        let lines = || bytes.split_inclusive(|&byte| matches!(byte, b'\n' | b'\r'));
        let (legacy, trust) = match self.named {
            Some(named) => (named, Decoding::Exact),
            None => {
                let guess = self.guess(lines().filter(|line| !is_mostly_utf8(line)));
                (guess, Decoding::Guessed(guess))
            }
        };
        for line in lines() {
            if let Ok(valid) = str::from_utf8(line) {
                self.push(text, valid, Decoding::Exact);
                continue;
            }
            let damaged_utf8 = self.named.is_none() && is_mostly_utf8(line);
            let encoding = if damaged_utf8 { UTF_8 } else { legacy.0 };
            let (decoded, lossy) = encoding.decode_without_bom_handling(line);
            self.push(text, &decoded, if lossy { Decoding::Lossy } else { trust });
        }
    }

    fn guess<'a>(&mut self, lines: impl Iterator<Item = &'a [u8]>) -> Encoding {
        for line in lines {
            if self.evidence < ENOUGH_EVIDENCE {
                self.evidence += line.len();
                self.detector.feed(line, false);
            }
        }
        Encoding(self.detector.guess(None, false))
    }
}

/// All of `bytes` as text.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let (mut decoder, mut text) = (Decoder::new(bytes, None), String::new());
    while let Ok(true) = decoder.read(&mut text) {}
    text
}

/// Legacy text hardly ever forms UTF-8 sequences, so a line where most do is damaged UTF-8.
fn is_mostly_utf8(line: &[u8]) -> bool {
    let (mut valid, mut invalid) = (0, 0);
    for chunk in line.utf8_chunks() {
        valid += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        invalid += usize::from(!chunk.invalid().is_empty());
    }
    valid >= invalid
}

/// The length of the longest start of `bytes` that ends a line, or at least a character.
fn safe_cut(bytes: &[u8]) -> usize {
    let after = memchr::memrchr2(b'\n', b'\r', bytes).or_else(|| memchr::memrchr(b' ', bytes));
    let before_character = || bytes.iter().rposition(|byte| byte & 0xc0 != 0x80);
    let cut = after.map(|index| index + 1).or_else(before_character);
    cut.filter(|cut| bytes.len() - cut < CHUNK).unwrap_or(bytes.len())
}

/// UTF-16 shows in a byte order mark, or in the zero half of each ASCII character.
fn utf16_of(start: &[u8], named: Option<Encoding>) -> Option<&'static encoding_rs::Encoding> {
    let sample = &start[..start.len().min(1024)];
    let mostly = |zero: usize| {
        let ascii = sample.chunks_exact(2).filter(|unit| unit[zero] == 0 && unit[1 - zero] != 0);
        ascii.count() * 4 > sample.len()
    };
    let marked = encoding_rs::Encoding::for_bom(start).map(|(encoding, _)| encoding);
    let is_utf16 = |encoding: &&_| [UTF_16LE, UTF_16BE].contains(encoding);
    (marked.or(named.map(|named| named.0)).filter(is_utf16))
        .or_else(|| mostly(1).then_some(UTF_16LE))
        .or_else(|| mostly(0).then_some(UTF_16BE))
}
