//! Cuts a stream into games, holding one at a time.

use std::fmt;
use std::io::{self, Read};

use super::bytes::Bytes;
use super::charset::{Charset, Decoding};
use super::extent::{self, End, LOOK_AHEAD, MAX_GAME_BYTES};
use super::{Game, Overrides, SgfError, mainline, parser};

/// The text of what may be a game.
#[derive(Clone, Debug)]
pub struct RawGame {
    text: String,
    line: u64,
    decoding: Decoding,
    fault: Option<SgfError>,
}

impl RawGame {
    /// Text that a [`Reader`] has cut out before.
    pub fn new(text: String) -> Self {
        Self { text, line: 1, decoding: Decoding::Exact, fault: None }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where it begins.
    pub fn line(&self) -> u64 {
        self.line
    }

    pub fn decoding(&self) -> Decoding {
        self.decoding
    }

    /// As a [`Game`] would be written, if it is at least a tree.
    pub fn rewritten(&self) -> Option<String> {
        Some(parser::parse(&self.text, self.line).ok()?.tree.to_string())
    }

    pub fn parse(&self) -> Result<Game, SgfError> {
        self.parse_with(Overrides::default())
    }

    pub fn parse_with(&self, overrides: Overrides) -> Result<Game, SgfError> {
        self.read(Some(overrides))
    }

    /// Takes the komi and the moves at their word, whatever a server meant by them. Stored reviews
    /// that do not say how their game was read are of this reading.
    pub fn parse_literally(&self) -> Result<Game, SgfError> {
        self.read(None)
    }

    fn read(&self, overrides: Option<Overrides>) -> Result<Game, SgfError> {
        self.fault.clone().map_or(Ok(()), Err)?;
        mainline::replay(parser::parse(&self.text, self.line)?, overrides)
    }
}

/// The games of a collection. Prose around them, such as a mail's header, is passed over.
pub struct Reader<R> {
    bytes: Bytes<R>,
    named: Option<Charset>,
    /// What comes next is the rest of a game that has been reported.
    in_wreckage: bool,
    is_literal: bool,
}

impl<R> fmt::Debug for Reader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("line", &self.bytes.line).finish_non_exhaustive()
    }
}

impl<R: Read> Reader<R> {
    /// `named` is the charset of whatever is not Unicode, in place of `CA` or a guess.
    pub fn new(input: R, named: Option<Charset>) -> Self {
        let bytes = Bytes::new(input, named.map(|named| named.0));
        Self { bytes, named, in_wreckage: false, is_literal: false }
    }

    /// Whether to cut the games that [`RawGame::parse_literally`] is for, without a thought of
    /// brackets that should have been escaped.
    pub fn literal(self, is_literal: bool) -> Self {
        Self { is_literal, ..self }
    }

    fn next_game(&mut self) -> Option<RawGame> {
        loop {
            if matches!(self.bytes.get(0)?, b'(' | b';') {
                if self.in_wreckage
                    && extent::describes_game(self.bytes.slice(0, extent::LONG_NODE))
                {
                    return Some(self.take_game());
                }
                let ahead = self.bytes.slice(0, LOOK_AHEAD);
                if extent::opens_root(ahead) || (!self.in_wreckage && extent::opens_game(ahead)) {
                    return Some(self.take_game());
                }
                if !self.in_wreckage && extent::opens_move(ahead) {
                    self.in_wreckage = true;
                    let line = self.bytes.line;
                    let fault = SgfError::new(line, "moves outside a game; is a \"(\" missing?");
                    return Some(RawGame {
                        line,
                        fault: Some(fault),
                        ..RawGame::new(String::new())
                    });
                }
            }
            self.bytes.advance(1);
        }
    }

    fn take_game(&mut self) -> RawGame {
        let (mut length, mut end) =
            extent::measure(&mut self.bytes, Charset::UTF_8, self.is_literal);
        let (charset, is_guess) = Charset::of(self.bytes.slice(0, length), self.named);
        if charset != Charset::UTF_8 {
            (length, end) = extent::measure(&mut self.bytes, charset, self.is_literal);
        }
        let line = self.bytes.line;
        let (text, lossy) = charset.0.decode_without_bom_handling(self.bytes.slice(0, length));
        let text = match end {
            End::Closed | End::Open => text.trim_end().to_owned(),
            // The start of a game must not pass for all of it.
            End::Early | End::TooLong => String::new(),
        };
        self.bytes.advance(length);
        let fault = match end {
            // The parser can say what is open, and since when.
            End::Closed | End::Open => None,
            End::Early => Some(SgfError::new(
                self.bytes.line,
                "the game goes on after the \")\" that closes it",
            )),
            End::TooLong => Some(SgfError::new(
                line,
                format_args!("the game is longer than {} MiB", MAX_GAME_BYTES >> 20),
            )),
        };
        self.in_wreckage = fault.is_some();
        let decoding = match (lossy, is_guess) {
            (true, _) => Decoding::Lossy,
            (false, true) => Decoding::Guessed(charset),
            (false, false) => Decoding::Exact,
        };
        RawGame { text, line, decoding, fault }
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = io::Result<RawGame>;

    /// The games before a fault of the stream come first, the one that it cut off included.
    fn next(&mut self) -> Option<Self::Item> {
        self.next_game().map(Ok).or_else(|| self.bytes.error.take().map(Err))
    }
}

/// Whether the start of a file is SGF or PGN, by whichever shows first; `None` if neither does.
pub fn recognise(start: &[u8]) -> Option<bool> {
    let mut bytes = Bytes::new(start, None);
    let text = bytes.slice(0, 2 * start.len());
    let is_tag = |rest: &[u8]| {
        let name = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        name > 0 && rest[name..].trim_ascii_start().starts_with(b"\"")
    };
    let is_start = |before: &[u8]| before.iter().all(|byte| !byte.is_ascii_graphic());
    let verdict = |index: usize| match &text[index..text.len().min(index + LOOK_AHEAD)] {
        [b'[', rest @ ..] if is_tag(rest) => Some(false),
        rest if extent::opens_root(rest) || extent::opens_move(rest) => Some(true),
        rest => (extent::opens_game(rest) && is_start(&text[..index])).then_some(true),
    };
    (0..text.len()).find_map(verdict)
}
