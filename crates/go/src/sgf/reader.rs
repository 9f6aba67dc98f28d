//! Cuts text into games, holding one at a time.

use std::{fmt, io, iter};

use super::extent::{self, End, LOOK_AHEAD, MAX_GAME_BYTES};
use super::window::Window;
use super::{Flaw, Game, Overrides, mainline, parser};

/// The text of what may be a game.
#[derive(Clone, Debug)]
pub struct RawGame {
    text: String,
    line: u64,
    fault: Option<Flaw>,
}

impl RawGame {
    /// Text that a [`Reader`] has cut out before.
    pub fn new(text: String) -> Self {
        Self { text, line: 1, fault: None }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where it begins.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// As a [`Game`] would be written, if it is at least a tree.
    pub fn rewritten(&self) -> Option<String> {
        Some(parser::parse(&self.text, self.line).ok()?.tree.to_string())
    }

    pub fn parse(&self) -> Result<Game, Flaw> {
        self.parse_with(Overrides::default())
    }

    pub fn parse_with(&self, overrides: Overrides) -> Result<Game, Flaw> {
        self.read(Some(overrides))
    }

    /// Takes the komi and the moves at their word, whatever a server meant by them. Stored reviews
    /// that do not say how their game was read are of this reading.
    pub fn parse_literally(&self) -> Result<Game, Flaw> {
        self.read(None)
    }

    fn read(&self, overrides: Option<Overrides>) -> Result<Game, Flaw> {
        self.fault.clone().map_or(Ok(()), Err)?;
        mainline::replay(parser::parse(&self.text, self.line)?, overrides)
    }
}

/// The games of a collection. Prose around them, such as a mail's header, is passed over.
pub struct Reader<T = iter::Once<io::Result<String>>> {
    window: Window<T>,
    /// The line on which the window begins.
    line: u64,
    /// What comes next is the rest of a game that has been reported.
    in_broken_game: bool,
    is_literal: bool,
}

impl<T> fmt::Debug for Reader<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("line", &self.line).finish_non_exhaustive()
    }
}

impl Reader {
    pub fn new(text: impl Into<String>) -> Self {
        Self::streaming(iter::once(Ok(text.into())))
    }
}

impl<T: Iterator<Item = io::Result<String>>> Reader<T> {
    /// Reads text that comes in pieces, which may be cut anywhere.
    pub fn streaming(pieces: T) -> Self {
        Self { window: Window::new(pieces), line: 1, in_broken_game: false, is_literal: false }
    }

    /// Whether to cut the games that [`RawGame::parse_literally`] is for, without a thought of
    /// brackets that should have been escaped.
    pub fn literal(self, is_literal: bool) -> Self {
        Self { is_literal, ..self }
    }

    fn next_game(&mut self) -> Option<RawGame> {
        loop {
            if matches!(self.window.get(0)?, b'(' | b';') {
                if self.in_broken_game
                    && extent::describes_game(self.window.slice(0, extent::LONG_NODE))
                {
                    return Some(self.take_game());
                }
                let ahead = self.window.slice(0, LOOK_AHEAD);
                if extent::opens_root(ahead) || (!self.in_broken_game && extent::opens_game(ahead))
                {
                    return Some(self.take_game());
                }
                if !self.in_broken_game && extent::opens_move(ahead) {
                    self.in_broken_game = true;
                    let line = self.line;
                    let fault = Flaw::new(line, "moves outside a game; is a \"(\" missing?");
                    return Some(RawGame {
                        line,
                        fault: Some(fault),
                        ..RawGame::new(String::new())
                    });
                }
            }
            self.advance(1);
        }
    }

    fn take_game(&mut self) -> RawGame {
        let (length, end) = extent::measure(&mut self.window, self.is_literal);
        let line = self.line;
        let text = match end {
            End::Closed | End::Open => {
                let text = str::from_utf8(self.window.slice(0, length));
                text.expect("a game ends at a parenthesis or with the text").trim_end().to_owned()
            }
            // The start of a game must not pass for all of it.
            End::Early | End::TooLong => String::new(),
        };
        self.advance(length);
        let fault = match end {
            // The parser can say what is open, and since when.
            End::Closed | End::Open => None,
            End::Early => {
                Some(Flaw::new(self.line, "the game goes on after the \")\" that closes it"))
            }
            End::TooLong => Some(Flaw::new(
                line,
                format_args!("the game is longer than {} MiB", MAX_GAME_BYTES >> 20),
            )),
        };
        self.in_broken_game = fault.is_some();
        RawGame { text, line, fault }
    }

    fn advance(&mut self, count: usize) {
        let seen = self.window.slice(0, count + 1);
        let lines = (0..count.min(seen.len())).filter(|&index| ends_line(seen, index));
        self.line += lines.count() as u64;
        self.window.advance(count);
    }
}

/// Whether a line ends at `index`, in LF, in CR LF or in CR alone.
pub(super) fn ends_line(bytes: &[u8], index: usize) -> bool {
    bytes[index] == b'\n' || (bytes[index] == b'\r' && bytes.get(index + 1) != Some(&b'\n'))
}

impl<T: Iterator<Item = io::Result<String>>> Iterator for Reader<T> {
    type Item = io::Result<RawGame>;

    /// The games before a fault of the stream come first, the one that it cut off included.
    fn next(&mut self) -> Option<Self::Item> {
        self.next_game().map(Ok).or_else(|| self.window.error.take().map(Err))
    }
}

/// Whether the start of a file is SGF or PGN, by whichever shows first; `None` if neither does.
pub fn recognise(start: &[u8]) -> Option<bool> {
    // The syntax is ASCII, which shows in any encoding once the zeros of UTF-16 are left out.
    let text = Vec::from_iter(start.iter().copied().filter(|&byte| byte != 0));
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
