//! Streams a file as the texts of its games, in bounded memory.

use std::ops::Range;
use std::{fmt, io, iter, mem};

use super::lexer::{LOOKAHEAD, Lexer, Token, is_space};
use super::positions::{List, MAX_ROW_BYTES};
use super::{Flaw, Game, Leniency, Tags, parse, split};

const MAX_GAME_BYTES: usize = 16 << 20;
/// With this much text at hand, a game that has not ended is too long.
const MAX_BUFFER: usize = MAX_GAME_BYTES + 2 * LOOKAHEAD;
const NOT_PGN: &str = "this is not PGN: it has neither tags nor moves";
const NOT_TEXT: &str = "this is not PGN but a binary file; export its games as PGN";
const BINARY_BETWEEN: &str =
    "binary data stands between the games; was a compressed file joined in?";
const TOO_LONG: &str = "the game is longer than 16 MiB";
const CUT_OFF: &str = "the game is cut off where the file becomes unreadable";

/// The text of one game, with any text that stood between it and the game before.
#[derive(Clone, Debug)]
pub struct RawGame {
    text: String,
    /// The line on which `text` starts.
    first_line: u64,
    /// The game itself within `text`.
    body: Range<usize>,
    refusal: Option<&'static str>,
    leniency: Leniency,
    /// Whether `text` was made from one entry of a list, and so has other lines than the file.
    is_entry: bool,
}

impl RawGame {
    /// The line of the game's first tag or move, counted from 1.
    pub fn line(&self) -> u64 {
        self.line_at(self.body.start)
    }

    /// The game as it stood, without white space at either end. It is empty for a file that is not
    /// PGN, and a game over the size limit is cut down to its first tags and a remark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its tags, which take a fraction of the time of [`Self::parse`]. `None` if the game is refused,
    /// or a tag is broken.
    pub fn tags(&self) -> Option<Tags<'_>> {
        Tags::read(&self.text[self.body.clone()]).filter(|_| self.refusal.is_none())
    }

    /// Reads the game and checks every move, in variations too. One that has moves before its
    /// first bad one is no error, but has a [`Game::fault`].
    pub fn parse(&self) -> Result<Game, Flaw> {
        if let Some(message) = self.refusal {
            return Err(Flaw { line: self.line(), message: message.to_owned() });
        }
        let line_at = |offset| self.line_at(self.body.start + offset);
        let mut game = parse::game(&self.text[self.body.clone()], self.leniency, line_at)?;
        self.text[..self.body.start].clone_into(&mut game.text_before);
        self.text[self.body.end..].clone_into(&mut game.text_after);
        Ok(game)
    }

    fn line_at(&self, offset: usize) -> u64 {
        self.first_line + if self.is_entry { 0 } else { count_lines(&self.text[..offset]) }
    }
}

/// The [`RawGame::text`] of a game, as it can stand unchanged between others in a file.
pub fn pass_through(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{text}\n\n") }
}

/// The length and the lines of a start of `text` that a [`Reader`] cuts into the same games with and
/// without the rest. Lists of positions, which start with neither a tag nor a comment, have none.
pub fn whole_games(text: &str) -> Option<(usize, u64)> {
    let is_pgn = text.trim_start_matches(is_space).starts_with(['[', ';', '%']);
    let length = is_pgn.then(|| split::last_sure_start(text))??;
    Some((length, count_lines(&text[..length])))
}

fn count_lines(text: &str) -> u64 {
    let (bytes, next) = (text.as_bytes(), text.as_bytes().get(1..).unwrap_or_default());
    let is_end = |byte, next| u8::from((byte == b'\n') | ((byte == b'\r') & (next != b'\n')));
    // Sums of bytes, without a branch, become vector instructions.
    let count = |(bytes, next): (&[u8], &[u8])| {
        iter::zip(bytes, next).map(|(&a, &b)| is_end(a, b)).sum::<u8>()
    };
    let inner: u64 = iter::zip(bytes.chunks(224), next.chunks(224)).map(count).map(u64::from).sum();
    inner + u64::from(text.ends_with(['\n', '\r']))
}

/// Cuts text into games. After a read error it gives the games before it, then the error.
pub struct Reader<T = iter::Empty<io::Result<String>>> {
    pieces: T,
    buffer: String,
    /// How much of `buffer` has been handed out.
    taken: usize,
    /// The line that `taken` is on.
    line: u64,
    started: bool,
    /// If the text is a list of positions, not PGN.
    list: Option<List>,
    leniency: Leniency,
    ended: bool,
    error: Option<io::Error>,
}

impl Reader {
    pub fn new(text: impl Into<String>) -> Self {
        Self { buffer: text.into(), ended: true, ..Self::streaming(iter::empty()) }
    }
}

impl<T: Iterator<Item = io::Result<String>>> Reader<T> {
    /// Reads text that comes in pieces. The first tells PGN from a list of positions, so it should
    /// have the first few dozen lines; the others may be cut anywhere.
    pub fn streaming(pieces: T) -> Self {
        Self {
            pieces,
            buffer: String::new(),
            taken: 0,
            line: 1,
            started: false,
            list: None,
            leniency: Leniency::Lenient,
            ended: false,
            error: None,
        }
    }

    pub fn with_leniency(self, leniency: Leniency) -> Self {
        Self { leniency, ..self }
    }

    /// For text that begins on this `line` of its file.
    pub fn on_line(self, line: u64) -> Self {
        Self { line, ..self }
    }

    fn rest(&self) -> &str {
        &self.buffer[self.taken..]
    }

    /// Doubles the text at hand, so that scanning a long game again and again stays linear.
    fn fill(&mut self) {
        self.buffer.drain(..mem::take(&mut self.taken));
        let goal = (2 * self.buffer.len()).clamp(1, MAX_BUFFER);
        while !self.ended && self.buffer.len() < goal {
            match self.pieces.next() {
                Some(Ok(piece)) if self.buffer.is_empty() => self.buffer = piece,
                Some(Ok(piece)) => self.buffer.push_str(&piece),
                last => (self.ended, self.error) = (true, last.and_then(Result::err)),
            }
        }
    }

    fn advance(&mut self, length: usize) {
        self.line += count_lines(&self.rest()[..length]);
        self.taken += length;
    }

    /// Skips white space, and says whether anything follows it.
    fn skip_space(&mut self) -> bool {
        loop {
            let rest = self.rest();
            // In a table, a tab at the start of a line ends an empty cell.
            let in_table = matches!(self.list, Some(List::Table(_)));
            let is_blank = |c| is_space(c) && !(in_table && c == '\t');
            let space = rest.len() - rest.trim_start_matches(is_blank).len();
            let found = space < rest.len();
            // The LF of a CRLF may not have been read yet.
            let length = space - usize::from(!found && rest.ends_with('\r'));
            self.advance(length);
            if found || self.ended {
                return found;
            }
            self.fill();
        }
    }

    fn next_game(&mut self) -> RawGame {
        loop {
            let text = self.rest();
            let at_hand = self.ended || text.len() >= MAX_BUFFER;
            let Some(start) = split::game_start(text) else {
                match (self.ended, at_hand) {
                    (true, _) => return self.refuse_file(NOT_PGN),
                    (false, true) => return self.refuse_long(NOT_PGN, 0..0),
                    (false, false) => self.fill(),
                }
                continue;
            };
            if has_binary(&text[..start]) {
                let refusal = self.refusal(BINARY_BETWEEN);
                self.advance(start);
                return refusal;
            }
            let (end, finished) = split::game_end(text, start);
            let next = split::game_start(&text[end..]);
            if !at_hand && next.is_none_or(|next| end + next + LOOKAHEAD > text.len()) {
                self.fill();
                continue;
            }
            if end > MAX_GAME_BYTES {
                return self.refuse_long(TOO_LONG, start..end);
            }
            let is_last = self.ended && next.is_none() && !has_binary(&text[end..]);
            let length = if is_last { text.trim_end_matches(is_space).len().max(end) } else { end };
            let refusal = (is_last && !finished && self.error.is_some()).then_some(CUT_OFF);
            let game =
                RawGame { body: start..end, refusal, ..self.here(text[..length].to_owned()) };
            self.advance(length);
            return game;
        }
    }

    /// The next entry of a list of positions, or `None` if it holds none.
    fn next_position(&mut self) -> Option<RawGame> {
        let line_end = |reader: &Self| reader.rest().find(['\n', '\r']);
        let is_at_hand = |reader: &Self| {
            line_end(reader).is_some_and(|end| end + MAX_ROW_BYTES <= reader.rest().len())
        };
        while !is_at_hand(self) && !self.ended && self.rest().len() < MAX_GAME_BYTES {
            self.fill();
        }
        let rest = &self.buffer[self.taken..];
        let (entry, length) = match line_end(self).unwrap_or(rest.len()) {
            length if length >= MAX_GAME_BYTES => (Err(TOO_LONG), length),
            length if length == rest.len() && self.error.is_some() => (Err(CUT_OFF), length),
            _ => self.list.as_mut()?.entry(rest),
        };
        let game = match entry {
            Ok(text) => text.map(|text| RawGame { is_entry: true, ..self.here(text) }),
            Err(message) => Some(self.refusal(message)),
        };
        self.advance(length);
        game
    }

    /// A game that starts on the current line.
    fn here(&self, text: String) -> RawGame {
        RawGame {
            body: 0..text.len(),
            text,
            first_line: self.line,
            refusal: None,
            leniency: self.leniency,
            is_entry: false,
        }
    }

    fn refusal(&self, message: &'static str) -> RawGame {
        RawGame { refusal: Some(message), ..self.here(String::new()) }
    }

    fn refuse_file(&mut self, message: &'static str) -> RawGame {
        (self.taken, self.ended) = (self.buffer.len(), true);
        self.refusal(message)
    }

    /// Refuses text that is too long to hold, and skips to the next game.
    fn refuse_long(&mut self, message: &'static str, body: Range<usize>) -> RawGame {
        self.advance(body.start);
        let mut refusal = self.refusal(message);
        if !body.is_empty() {
            refusal.text = remnant(self.rest());
        }
        if self.ended || body.len() + LOOKAHEAD < self.rest().len() && !body.is_empty() {
            self.advance(body.len());
            return refusal;
        }
        let mut skip = self.rest().floor_char_boundary(MAX_GAME_BYTES.saturating_sub(body.start));
        loop {
            let splits_crlf = self.rest()[..skip].ends_with('\r');
            self.advance(skip - usize::from(splits_crlf));
            self.fill();
            let rest = self.rest();
            if let Some(next) = split::resume(rest).or(self.ended.then_some(rest.len())) {
                self.advance(next);
                return refusal;
            }
            skip = rest.floor_char_boundary(rest.len().saturating_sub(LOOKAHEAD));
        }
    }
}

/// What stands for a game that is too long to copy. Read again, it is one rejected game too.
fn remnant(game: &str) -> String {
    let mut lexer = Lexer::new(&game[..game.floor_char_boundary(LOOKAHEAD)], 0);
    let mut tags_end = 0;
    while let Some(Token::Tag(_)) = lexer.next() {
        tags_end = lexer.end;
    }
    let tags = if tags_end == 0 { "[Event \"?\"]" } else { &game[..tags_end] };
    format!("{tags}\n\nLeft out: {TOO_LONG} *")
}

/// A stray control character, such as the one that DOS ends a file with, is not enough.
fn has_binary(text: &str) -> bool {
    text.bytes().filter(|byte| (1..9).contains(byte)).nth(2).is_some()
}

fn is_binary(start: &str) -> bool {
    let start = &start[..start.floor_char_boundary(1024)];
    let controls =
        start.bytes().filter(|byte| byte.is_ascii_control() && !b"\t\n\r".contains(byte));
    controls.count() >= 8 && !start.contains("\"]")
}

impl<T: Iterator<Item = io::Result<String>>> Iterator for Reader<T> {
    type Item = io::Result<RawGame>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.skip_space() {
            if !mem::replace(&mut self.started, true) {
                if is_binary(self.rest()) {
                    return Some(Ok(self.refuse_file(NOT_TEXT)));
                }
                self.list = List::recognise(self.rest(), self.leniency);
            }
            if let Some(game) =
                if self.list.is_some() { self.next_position() } else { Some(self.next_game()) }
            {
                return Some(Ok(game));
            }
        }
        self.error.take().map(Err)
    }
}

impl<T> fmt::Debug for Reader<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("line", &self.line).finish_non_exhaustive()
    }
}
