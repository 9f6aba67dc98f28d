//! Reads tag pairs, however sloppy.

use std::borrow::Cow;
use std::iter;

use super::lexer::{self, Lexer, Token, is_space, line_length};
use super::movetext::quoted;
use super::skim;
use super::start::variant;

const LONGEST_SLOPPY_VALUE: usize = 1024;

/// A tag pair as it stands in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RawTag<'a> {
    pub name: &'a str,
    value: &'a str,
    /// Whether it opens with a straight quote, and closes with another kind or none.
    pub is_mended: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Tag {
    pub name: String,
    pub value: String,
}

/// A game's tags, read without its moves.
#[derive(Debug)]
pub struct Tags<'a> {
    text: &'a str,
    /// Whether each line of it is one tag.
    is_plain: bool,
}

impl<'a> Tags<'a> {
    /// Those that `game` starts with, or `None` if one of them is broken.
    pub(super) fn read(game: &'a str) -> Option<Self> {
        if let Some(length) = skim::tags(game) {
            return Some(Self { text: &game[..length], is_plain: true });
        }
        let mut lexer = Lexer::new(game, 0);
        let is_header =
            |token: &_| matches!(token, Token::Tag(_) | Token::Comment(_) | Token::LineComment(_));
        let is_whole = lexer.find(|token| !is_header(token)) != Some(Token::BrokenTag);
        is_whole.then(|| Self { text: &game[..lexer.start], is_plain: false })
    }

    /// The value that the game will have for `name`, in any case.
    pub fn get(&self, name: &str) -> Option<Cow<'a, str>> {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let is_named = |tag: &RawTag<'_>| tag.name.eq_ignore_ascii_case(name);
        let found = if self.is_plain {
            let lines = iter::successors(Some(0), |&at| skim::line_starting(text, at, name));
            let may_be = |&at: &usize| {
                bytes[at + 1].eq_ignore_ascii_case(name.as_bytes().first().unwrap_or(&0))
            };
            lines.filter(may_be).filter_map(|at| Some(lex(&text[at..])?.0)).find(is_named)
        } else {
            let tag = |token| if let Token::Tag(tag) = token { Some(tag) } else { None };
            Lexer::new(text, 0).filter_map(tag).find(is_named)
        };
        Some(found?.respelled().1)
    }
}

/// Also those that word processors and chat programs put in their place.
pub(crate) fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '`' | '«' | '»' | '‘'..='‟' | '″' | '＂')
}

pub(super) fn complaint(text: &str) -> String {
    format!("{} is not a tag like [Name \"value\"]", quoted(text))
}

fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches(|c| c == ' ' || (c != '"' && is_space(c) && c != '\n' && c != '\r'))
}

/// The name after the `[` that `text` starts with, and what follows it.
fn name(text: &str) -> Option<(&str, &str)> {
    let text = skip_blanks(text.strip_prefix('[')?);
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-+#=:".contains(byte);
    let (name, rest) = text.split_at(text.bytes().take_while(in_name).count());
    name.starts_with(|c: char| c.is_ascii_alphanumeric()).then(|| (name, skip_blanks(rest)))
}

/// Whether `text` starts as only a tag does.
pub(super) fn starts_quoted(text: &str) -> bool {
    name(text).is_some_and(|(_, rest)| rest.starts_with(['"', '“', '”', '„']))
}

/// The tag that `text` starts with, and its length.
pub(super) fn lex(text: &str) -> Option<(RawTag<'_>, usize)> {
    let (name, rest) = name(text)?;
    let plain = match rest.strip_prefix('"') {
        Some(quoted) => quoted_value(quoted),
        None if rest.starts_with(['“', '”', '„', '«']) => {
            between_quotes(rest).or_else(|| unquoted_value(rest))
        }
        None => unquoted_value(rest),
    };
    let is_mended = plain.is_none();
    let (value, rest) = plain.or_else(|| between_quotes(rest)).or_else(|| unclosed_value(rest))?;
    Some((RawTag { name, value, is_mended }, text.len() - rest.len()))
}

fn unquoted_value(text: &str) -> Option<(&str, &str)> {
    let end = text.find([']', '\n', '\r']).filter(|&end| end > 0)?;
    Some((text[..end].trim_end().trim_matches(is_quote), text[end..].strip_prefix(']')?))
}

/// The two quotes may be of any kind, and brackets may stand between them.
fn between_quotes(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix(is_quote)?;
    let near = &text[..text.floor_char_boundary(LONGEST_SLOPPY_VALUE)];
    near[..line_length(near)].match_indices(']').find_map(|(end, _)| {
        Some((text[..end].trim_end().strip_suffix(is_quote)?, &text[end + 1..]))
    })
}

/// A value whose second quote is missing, up to a `]` that ends the line.
fn unclosed_value(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('"')?;
    let line = text[..line_length(text)].trim_end();
    Some((line.strip_suffix(']').filter(|value| !value.contains('"'))?, &text[line.len()..]))
}

/// A value ends at the quote before `]`, since quotes and backslashes in it often go unescaped.
fn quoted_value(text: &str) -> Option<(&str, &str)> {
    // Nearly every value has no escapes, and its bracket follows at once.
    if let Some(end) = memchr::memchr3(b'"', b'\n', b'\r', text.as_bytes())
        && let Some(rest) = text[end..].strip_prefix("\"]")
        && !text[..end].ends_with('\\')
    {
        return Some((&text[..end], rest));
    }
    let mut escaped = false;
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' | b'\r' => break,
            b'"' if !escaped => {
                if let Some(rest) = skip_blanks(&text[index + 1..]).strip_prefix(']') {
                    return Some((&text[..index], rest));
                }
            }
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
    }
    let (line, rest) = text.split_at(line_length(text));
    let line = line.trim_end();
    Some((line.strip_suffix(']').unwrap_or(line).trim_end().strip_suffix('"')?, rest))
}

impl From<RawTag<'_>> for Tag {
    fn from(tag: RawTag<'_>) -> Self {
        let (name, value) = tag.respelled();
        Self { name: name.to_owned(), value: value.into_owned() }
    }
}

impl<'a> RawTag<'a> {
    /// Unescapes the value, and respells what other programs must understand to read the game.
    fn respelled(self) -> (&'a str, Cow<'a, str>) {
        let Self { name, value, .. } = self;
        let known = ["FEN", "Variant", "Result"];
        let name = known.into_iter().find(|known| known.eq_ignore_ascii_case(name)).unwrap_or(name);
        let standard = match name {
            "Result" => lexer::result(value).filter(|found| found.1 == value.len()).map(|r| r.0),
            "Variant" if !WIDELY_KNOWN.iter().any(|known| known.eq_ignore_ascii_case(value)) => {
                variant(value).map(|mode| if mode.is_chess960() { "Chess960" } else { "Standard" })
            }
            _ => None,
        };
        (name, unescape(standard.unwrap_or(value)))
    }
}

fn unescape(value: &str) -> Cow<'_, str> {
    if !value.contains('\\') {
        return value.into();
    }
    let mut plain = String::with_capacity(value.len());
    let mut chars = value.chars().peekable();
    while let Some(c) = chars.next() {
        plain.push(chars.next_if(|next| c == '\\' && matches!(next, '"' | '\\')).unwrap_or(c));
    }
    plain.into()
}

const WIDELY_KNOWN: [&str; 7] =
    ["standard", "chess", "normal", "from position", "chess960", "chess 960", "fischerandom"];
