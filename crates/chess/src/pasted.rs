//! Finds a position in text as people paste it: a FEN, an EPD line, a tag or an address.

use percent_encoding::percent_decode_str;
use shakmaty::{CastlingMode, Chess};

use crate::pgn::{is_dash, is_quote, is_space, variant};
use crate::{FenError, parse_any_fen, parse_fen, to_fen};

/// What ends a position in a table.
pub(crate) const SEPARATORS: [char; 5] = [',', ';', '|', '"', '\t'];
/// EPD operations that are known as such without their semicolon.
const OPCODES: [&str; 8] = ["bm", "am", "dm", "id", "ce", "pv", "hmvc", "fmvn"];

/// Reads a position that a user gave in any of those forms. No text, or `startpos`, is the start.
/// Without `chess960`, the castling rights or the address decide.
pub fn read_position(text: &str, chess960: bool) -> Result<Chess, FenError> {
    let is_start = matches!(text.trim(), "" | "startpos");
    let text = if is_start { to_fen(&Chess::default()) } else { text.replace(is_space, " ") };
    let mut found = find(&text)?;
    // In a list a lone number is a label, but here it can only be the half-move clock.
    if let (Some(fields), Ok(clock)) = (found.fen.strip_suffix(" 0 1"), found.rest.parse::<u32>()) {
        (found.fen, found.rest) = (format!("{fields} {clock} 1"), String::new());
    }
    let position = if chess960 || found.chess960 {
        parse_fen(&found.fen, CastlingMode::Chess960)
    } else {
        parse_any_fen(&found.fen)
    }?;
    if !found.has_only_operations() {
        return Err(FenError::Malformed(format!("\"{:.40}\" follows the position", found.rest)));
    }
    Ok(position)
}

pub(crate) struct Found {
    /// With all six fields, as other programs expect, if it says whose move it is.
    pub fen: String,
    /// What follows it, such as EPD operations.
    pub rest: String,
    /// Whether an address names that variant.
    pub chess960: bool,
}

impl Found {
    /// Anything else after a position, such as moves, may have been meant to change it.
    pub fn has_only_operations(&self) -> bool {
        let opcode = self.rest.split([' ', ';']).next().unwrap_or_default();
        let is_operation = opcode.starts_with(char::is_alphabetic) && self.rest.contains(';');
        self.rest.is_empty() || (is_operation && opcode != "moves") || OPCODES.contains(&opcode)
    }
}

/// Whether `text` starts with a board in any of the forms.
pub(crate) fn has_board(text: &str) -> bool {
    find(text).is_ok_and(|found| is_board(found.fen.split(' ').next().unwrap_or_default()))
}

pub(crate) fn is_board(word: &str) -> bool {
    word.matches('/').count() == 7 && word.chars().all(|c| c == '/' || c.is_ascii_alphanumeric())
}

pub(crate) fn find(text: &str) -> Result<Found, FenError> {
    let text = without_label(text.trim_matches(is_space));
    let first_word = text.split(is_space).next().unwrap_or_default();
    let is_address = first_word.split('/').next().is_some_and(|host| host.contains(['.', ':']));
    if is_address && first_word.contains('/') {
        return in_address(text.trim_end_matches(is_wrapping));
    }
    let end = text.find(SEPARATORS).unwrap_or(text.len());
    if first_word[..end.min(first_word.len())].contains(['_', '%', '+']) {
        // Only the first word is encoded: a label after it keeps its underscores.
        let (fields, rest) = text.split_at(end.min(first_word.len()));
        return Ok(split_line(&(decoded(fields) + rest)));
    }
    Ok(split_line(text))
}

fn is_wrapping(c: char) -> bool {
    is_quote(c) || matches!(c, '<' | '>')
}

/// What stands in `[FEN "..."]`, after `FEN:` or `position fen`, or after an opening quote.
fn without_label(text: &str) -> &str {
    fn after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
        let (start, rest) = text.split_at_checked(label.len())?;
        let is_label =
            start.eq_ignore_ascii_case(label) && !rest.starts_with(char::is_alphanumeric);
        is_label.then(|| rest.trim_start_matches(|c| is_space(c) || matches!(c, ':' | '=')))
    }
    let tag = || after(text.strip_prefix('[')?.strip_suffix(']')?.trim(), "fen");
    let labelled = || ["fen", "epd", "position fen"].iter().find_map(|label| after(text, label));
    let text = tag().or_else(labelled).unwrap_or(text);
    match text.strip_prefix(is_wrapping) {
        Some(inner) if inner.matches(is_wrapping).count() == 1 => {
            inner.trim_end_matches(is_wrapping)
        }
        inner => inner.unwrap_or(text),
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().replace(['_', '+'], " ")
}

/// Lichess has the FEN at the end of the path, and chess.com and our own page in `fen=`.
fn in_address(address: &str) -> Result<Found, FenError> {
    let mut parts = address.split(['?', '#', '&']);
    let path = decoded(parts.next().unwrap_or_default());
    let segments: Vec<_> = path.trim_end_matches('/').split('/').collect();
    let parameters: Vec<_> = parts.map(|part| part.split_once('=').unwrap_or((part, ""))).collect();
    let parameter =
        |name| parameters.iter().find(|pair| pair.0 == name).map(|pair| decoded(pair.1));
    if segments.contains(&"pgn") || parameter("pgn").or(parameter("moves")).is_some() {
        return Err(FenError::Address("holds moves; give them apart from the position".into()));
    }
    let (route, board) = segments.split_at(segments.len().saturating_sub(8));
    let found = split_line(&parameter("fen").unwrap_or_else(|| board.join("/")));
    if !found.fen.split(' ').next().is_some_and(is_board) {
        let cause = "holds no position; copy the FEN from that page, or download its PGN";
        return Err(FenError::Address(cause.into()));
    }
    let in_path = match route {
        [.., "analysis" | "editor", name] => Some((*name).to_owned()),
        _ => None,
    };
    let name = parameter("variant").or(in_path).unwrap_or_default();
    let mode = variant(&name)
        .ok_or_else(|| FenError::Address(format!("is of {name:.40}, which is not supported")))?;
    Ok(Found { chess960: mode.is_chess960() || parameter("chess960").is_some(), ..found })
}

/// Tells the FEN that `line` starts with from what follows it.
pub(crate) fn split_line(line: &str) -> Found {
    let words: Vec<_> =
        line.split(SEPARATORS).next().unwrap_or_default().split_whitespace().collect();
    // A number on its own is a label, not a counter.
    let counters = words.get(4..6).filter(|pair| pair.iter().all(|n| n.parse::<u32>().is_ok()));
    let fields = &words[..words.len().min(if counters.is_some() { 6 } else { 4 })];
    let rest = fields.iter().fold(line, |rest, field| &rest.trim_start()[field.len()..]);
    let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || ",;|".contains(c));
    let rest = rest.strip_prefix("\",").unwrap_or(rest).trim();

    let (clock, number) = (operand(rest, "hmvc"), operand(rest, "fmvn"));
    let defaults = ["-", "-", clock.unwrap_or("0"), number.unwrap_or("1")]
        .into_iter()
        .skip(fields.len().saturating_sub(2));
    let fields: Vec<_> =
        fields.iter().copied().chain(defaults.filter(|_| fields.len() > 1)).collect();
    let rest = if rest == "\"" { "" } else { rest };
    Found { fen: fields.join(" ").replace(is_dash, "-"), rest: rest.to_owned(), chess960: false }
}

/// The number that an EPD operation such as `hmvc 12;` gives.
fn operand<'a>(operations: &'a str, opcode: &str) -> Option<&'a str> {
    let operands = operations.split(';').filter_map(|text| text.trim().strip_prefix(opcode));
    operands.map(str::trim).find(|operand| operand.parse::<u32>().is_ok())
}
