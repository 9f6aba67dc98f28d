//! Cuts PGN text into tokens. Every character but white space is part of one.

use memchr::{memchr2, memchr2_iter};

use super::tags::{self, RawTag};

/// How far past a token the lexer may look to find out where the token ends.
pub(super) const LOOKAHEAD: usize = 8 * 1024;
/// The most braces that are weighed to decide whether a comment holds nested ones.
const MAX_BRACES: usize = 32;

// With the variant hidden in a tag's flag, every token would be copied in odd pieces, slowly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
pub(super) enum Token<'a> {
    Tag(RawTag<'a>),
    /// From a `[` that opens no tag to the end of its line.
    BrokenTag,
    Comment(&'a str),
    /// The rest of a line after `;`, or a line that starts with `%`.
    LineComment(&'a str),
    /// From a `{` that is never closed to the next game.
    UnclosedComment,
    Open,
    Close,
    /// A move number, its dots, or both.
    Number,
    /// A result, in its standard spelling.
    Result(&'static str),
    /// Anything else, which should be a move or a glyph.
    Word(&'a str),
}

#[derive(Clone, Debug)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    /// Where the latest token starts and ends.
    pub start: usize,
    pub end: usize,
    /// The number of line ends just before the latest token.
    pub line_ends: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, from: usize) -> Self {
        Self { text, start: from, end: from, line_ends: 0 }
    }

    /// The text of the latest token.
    pub fn source(&self) -> &'a str {
        &self.text[self.start..self.end]
    }

    /// Goes on from the end of the line on which the latest token starts.
    pub fn skip_line(&mut self) {
        self.end = self.start + line_length(&self.text[self.start..]);
    }

    #[inline(always)]
    fn skip_space(&mut self) {
        let bytes = self.text.as_bytes();
        self.line_ends = 0;
        while let Some(&byte) = bytes.get(self.end) {
            self.end += match byte {
                b'!'..=b'~' => break,
                b' ' => 1,
                b'\r' if bytes.get(self.end + 1) == Some(&b'\n') => 1,
                b'\r' | b'\n' => {
                    self.line_ends += 1;
                    1
                }
                _ => match self.text[self.end..].chars().next() {
                    Some(c) if is_space(c) => c.len_utf8(),
                    _ => break,
                },
            };
        }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    // A token is too large to return in registers.
    #[inline(always)]
    fn next(&mut self) -> Option<Token<'a>> {
        let at_start = self.end == 0;
        self.skip_space();
        self.start = self.end;
        let rest = &self.text[self.start..];
        let line_comment = || {
            let length = line_length(rest);
            (Token::LineComment(&rest[1..length]), length)
        };
        let (token, length) = match rest.as_bytes().first()? {
            b'(' => (Token::Open, 1),
            b')' => (Token::Close, 1),
            b'*' => (Token::Result("*"), 1),
            b'{' => comment(rest),
            b';' => line_comment(),
            b'%' if at_start || self.line_ends > 0 => line_comment(),
            b'[' => match tags::lex(rest) {
                Some((tag, length)) => (Token::Tag(tag), length),
                None => (Token::BrokenTag, line_length(rest)),
            },
            b'0'..=b'9' | b'.' | 0x80.. => number_or_word(rest),
            _ => word(rest),
        };
        self.end += length;
        Some(token)
    }
}

/// Joined files leave byte order marks, DOS end marks and padding between their games.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{feff}' | '\u{200b}'..='\u{200f}')
}

pub(crate) fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}')
}

pub(super) fn line_length(text: &str) -> usize {
    memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())
}

/// The offset after each line end, be it LF, CRLF or CR.
pub(super) fn line_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    let ends = memchr2_iter(b'\n', b'\r', text);
    ends.filter(|&index| !text[index..].starts_with(b"\r\n")).map(|index| index + 1)
}

/// The standard spelling of the result that `text` starts with, and its length in `text`.
pub(super) fn result(text: &str) -> Option<(&'static str, usize)> {
    fn points(text: &str) -> Option<(u8, &str)> {
        [("1/2", 1), ("½", 1), ("0.5", 1), ("0,5", 1), ("1", 2), ("0", 0)]
            .iter()
            .find_map(|&(spelling, halves)| Some((halves, text.strip_prefix(spelling)?)))
    }
    let (white, rest) = points(text)?;
    let joined = rest.trim_start_matches(' ').strip_prefix(|c| is_dash(c) || c == ':');
    let (result, rest) = match (white, joined.and_then(|r| points(r.trim_start_matches(' ')))) {
        (2, Some((0, rest))) => ("1-0", rest),
        (0, Some((2, rest))) => ("0-1", rest),
        (1, Some((1, rest))) => ("1/2-1/2", rest),
        (1, None) => ("1/2-1/2", rest),
        _ => return None,
    };
    let goes_on = rest.starts_with(|c: char| c.is_ascii_alphanumeric() || is_dash(c));
    (!goes_on).then_some((result, text.len() - rest.len()))
}

#[inline]
fn number_or_word(text: &str) -> (Token<'_>, usize) {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    // Nearly every number is followed by one dot and a move.
    if let [b'.', b' ' | b'A'..=b'z', ..] = text.as_bytes()[digits..] {
        return (Token::Number, digits + 1);
    }
    if matches!(&text[..digits], "" | "0" | "1")
        && let Some((result, length)) = result(text)
    {
        return (Token::Result(result), length);
    }
    let rest = text[digits..].trim_start_matches(['.', '…']);
    let length = text.len() - rest.len();
    let bare = || rest.chars().next().is_none_or(|c| is_space(c) || c.is_alphabetic());
    // Castling and the null move may be written with zeros.
    if length > digits || (digits > 0 && !text.starts_with('0') && bare()) {
        return (Token::Number, length);
    }
    word(text)
}

#[inline(always)]
fn word(text: &str) -> (Token<'_>, usize) {
    let bytes = text.as_bytes();
    let mut length = 1;
    while let Some(&byte) = bytes.get(length) {
        length += match byte {
            b' ' | b'{' | b'}' | b')' | b';' | b'[' | b'$' | b'*' => break,
            b'(' => match bytes[length - 1..] {
                [b'1' | b'8', _, b'A'..=b'Z', b')', ..] => 3,
                _ => break,
            },
            b'!'..=b'~' | 0x80..=0xbf => 1,
            _ if text[length..].starts_with(is_space) => break,
            _ => 1,
        };
    }
    (Token::Word(&text[..length]), length)
}

/// The comment that `text` starts with. By the standard it ends at the first `}`, but where
/// nested braces balance they were meant to.
fn comment(text: &str) -> (Token<'_>, usize) {
    let bytes = text.as_bytes();
    let (mut depth, mut from, mut first_close) = (1, 1, None);
    let (mut limit, mut braces) = (bytes.len(), 0);
    while let Some(offset) = memchr::memchr3(b'{', b'}', b'[', &bytes[from..limit]) {
        let index = from + offset;
        from = index + 1;
        match bytes[index] {
            b'[' if !opens_game(text, index) => continue,
            b'[' if first_close.is_none() => {
                return (Token::UnclosedComment, text[..index].trim_end_matches(is_space).len());
            }
            b'[' => break,
            b'{' => depth += 1,
            _ if depth == 1 => return (Token::Comment(&text[1..index]), from),
            _ => {
                depth -= 1;
                limit = limit.min(*first_close.get_or_insert(index) + LOOKAHEAD / 2);
            }
        }
        braces += usize::from(first_close.is_some());
        if braces > MAX_BRACES {
            break;
        }
    }
    match first_close {
        Some(index) => (Token::Comment(&text[1..index]), index + 1),
        None => (Token::UnclosedComment, text.trim_end_matches(is_space).len()),
    }
}

/// Whether the `[` at `index` of a comment starts the next game, and is not merely quoted in a
/// comment that closes within the same paragraph.
pub(super) fn opens_game(text: &str, index: usize) -> bool {
    let before = text[..index].trim_end_matches(|c| is_space(c) && c != '\n' && c != '\r');
    let rest = &text[index..];
    if !before.ends_with(['\n', '\r']) || !tags::starts_quoted(rest) {
        return false;
    }
    let near = &rest.as_bytes()[..rest.len().min(LOOKAHEAD / 4)];
    let Some(brace) = memchr2(b'{', b'}', near).filter(|&brace| near[brace] == b'}') else {
        return true;
    };
    let is_blank = |start: usize| matches!(near[start], b'\n' | b'\r');
    // A brace in a tag's value closes nothing.
    memchr::memchr_iter(b'"', &near[..brace]).count() % 2 == 1
        || line_starts(&near[..brace]).any(is_blank)
}
