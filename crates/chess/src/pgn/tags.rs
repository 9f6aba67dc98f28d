//! Reads tag pairs, however sloppy, and finds the start position that they describe.

use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess};

use super::lexer::{self, is_space, line_length};
use crate::parse_fen;

/// A tag pair as it stands in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RawTag<'a> {
    pub name: &'a str,
    value: &'a str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Tag {
    pub name: String,
    pub value: String,
}

const OTHER_QUOTES: [char; 6] = ['\'', '“', '”', '„', '«', '»'];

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
    name(text).is_some_and(|(_, rest)| rest.starts_with('"'))
}

/// The tag that `text` starts with, and its length.
pub(super) fn lex(text: &str) -> Option<(RawTag<'_>, usize)> {
    let (name, rest) = name(text)?;
    let (value, rest) = match rest.strip_prefix('"') {
        Some(quoted) => quoted_value(quoted)?,
        None => {
            let end = rest.find([']', '\n', '\r'])?;
            let value = rest[..end].trim_end().trim_matches(OTHER_QUOTES);
            (Some(value).filter(|_| end > 0)?, rest[end..].strip_prefix(']')?)
        }
    };
    Some((RawTag { name, value }, text.len() - rest.len()))
}

/// A value ends at the quote before `]`, since quotes and backslashes in it often go unescaped.
fn quoted_value(text: &str) -> Option<(&str, &str)> {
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
    /// Unescapes the value, and respells what other programs must understand to read the game.
    fn from(RawTag { name, value }: RawTag<'_>) -> Self {
        let known = ["FEN", "Variant", "Result"];
        let name = known.into_iter().find(|known| known.eq_ignore_ascii_case(name)).unwrap_or(name);
        let standard = match name {
            "Result" => lexer::result(value).filter(|found| found.1 == value.len()).map(|r| r.0),
            "Variant" if !WIDELY_KNOWN.iter().any(|known| known.eq_ignore_ascii_case(value)) => {
                variant(value).map(|mode| if mode.is_chess960() { "Chess960" } else { "Standard" })
            }
            _ => None,
        };
        Self { name: name.to_owned(), value: unescape(standard.unwrap_or(value)) }
    }
}

fn unescape(value: &str) -> String {
    if !value.contains('\\') {
        return value.to_owned();
    }
    let mut plain = String::with_capacity(value.len());
    let mut chars = value.chars().peekable();
    while let Some(c) = chars.next() {
        plain.push(chars.next_if(|next| c == '\\' && matches!(next, '"' | '\\')).unwrap_or(c));
    }
    plain
}

const WIDELY_KNOWN: [&str; 7] =
    ["standard", "chess", "normal", "from position", "chess960", "chess 960", "fischerandom"];

/// How castling works in the variant called `name`, if it is chess.
fn variant(name: &str) -> Option<CastlingMode> {
    let name: String = name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    match name.strip_suffix("chess").unwrap_or(&name) {
        "" | "standard" | "normal" | "regular" | "classical" | "orthodox" | "fromposition"
        | "odds" => Some(CastlingMode::Standard),
        "chess960" | "960" | "fischerandom" | "fischerrandom" | "frc" | "dfrc" | "freestyle"
        | "wildfr" => Some(CastlingMode::Chess960),
        _ => None,
    }
}

/// The position that a game starts from, or the index of the tag at fault and the cause.
pub(super) fn start_position(tags: &[Tag]) -> Result<Chess, (usize, String)> {
    let named = |name| tags.iter().enumerate().filter(move |(_, tag)| tag.name == name);
    let mut mode = CastlingMode::Standard;
    for (index, tag) in named("Variant") {
        let unsupported = || format!("the variant {:.40} is not supported", tag.value);
        mode = variant(&tag.value).ok_or_else(|| (index, unsupported()))?;
    }
    let mut fens = named("FEN").filter(|(_, tag)| !matches!(tag.value.trim(), "" | "?"));
    let Some((index, Tag { value: fen, .. })) = fens.next() else {
        return Ok(match mode {
            CastlingMode::Standard => Chess::default(),
            CastlingMode::Chess960 => Fen::default().into_position(mode).expect("it is legal"),
        });
    };
    if let Some((index, _)) = fens.find(|(_, other)| other.value != *fen) {
        return Err((index, "the game has two different FEN tags".to_owned()));
    }
    if is_chess960(fen) {
        mode = CastlingMode::Chess960;
    }
    parse_fen(fen, mode).map_err(|error| (index, format!("FEN tag: {error}")))
}

/// Whether `fen` shows Chess960 by itself. Editors write `KQkq` for any position, so it takes
/// rights that name files, or a shuffled start position.
fn is_chess960(fen: &str) -> bool {
    let names_files = fen.split_whitespace().nth(2).is_some_and(|rights| {
        rights.contains(|c: char| matches!(c.to_ascii_lowercase(), 'a'..='h'))
    });
    let deliberate = names_files || fen.contains("/pppppppp/8/8/8/8/PPPPPPPP/");
    let valid = |mode| fen.parse::<Fen>().is_ok_and(|f| f.into_position::<Chess>(mode).is_ok());
    deliberate && valid(CastlingMode::Chess960) && !valid(CastlingMode::Standard)
}
