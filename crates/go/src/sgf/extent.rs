//! Finds where a game begins and ends.

use std::io;

use super::brackets::Brackets;
use super::window::Window;

pub(super) const MAX_GAME_BYTES: usize = 4 << 20;
/// How far to look for what a parenthesis opens.
pub(super) const LOOK_AHEAD: usize = 1024;
/// How far to look for the end of a game's first node.
pub(super) const LONG_NODE: usize = 16 << 10;
/// A game with more variations than this that look like games has lost its end.
const MAX_INNER_ROOTS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    Closed,
    /// The input ends, or the next game begins.
    Open,
    /// More of the game follows the parenthesis that closes it.
    Early,
    TooLong,
}

/// The length of the game that the window begins with, and how it ends. With `is_literal`, every
/// `]` that is not escaped ends its value.
pub(super) fn measure(
    bytes: &mut Window<impl Iterator<Item = io::Result<impl AsRef<[u8]>>>>,
    is_literal: bool,
) -> (usize, End) {
    let (mut index, mut depth) = (0, 0_usize);
    let (mut in_value, mut escaped) = (false, false);
    let (mut inner_roots, has_root) = (Vec::new(), describes_game(bytes.slice(0, LONG_NODE)));
    let mut brackets = Brackets::default();
    while let Some(byte) = bytes.get(index) {
        if index >= MAX_GAME_BYTES || inner_roots.len() > MAX_INNER_ROOTS {
            return inner_roots.first().map_or((index, End::TooLong), |&root| (root, End::Open));
        }
        let is_escaped = std::mem::take(&mut escaped);
        match byte {
            b'(' if index > 0 && opens_root(bytes.slice(index, LOOK_AHEAD)) => {
                // In a value, the root's first `]` would have been escaped.
                if in_value {
                    return (inner_roots.first().copied().unwrap_or(index), End::Open);
                }
                inner_roots.push(index);
                depth += 1;
            }
            _ if is_escaped => {}
            b'\\' if in_value => escaped = true,
            b']' if in_value => {
                in_value = !is_literal && !brackets.close(index, bytes.slice(index + 1, LONG_NODE))
            }
            b'[' if in_value => brackets.open(),
            _ if in_value => {}
            b'[' => in_value = true,
            b'(' => depth += 1,
            b')' if depth > 1 => depth -= 1,
            b')' if goes_on(bytes.slice(index, LOOK_AHEAD), has_root) => {
                return (index + 1, End::Early);
            }
            b')' => return (index + 1, End::Closed),
            _ => {}
        }
        index += 1;
    }
    (inner_roots.first().copied().unwrap_or(index), End::Open)
}

/// A property's name, and the text after its `[`.
fn property(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = text.trim_ascii_start();
    let (name, rest) = text.split_at(text.iter().position(|byte| !byte.is_ascii_alphabetic())?);
    Some((name, rest.trim_ascii_start().strip_prefix(b"[")?))
}

fn past<'a>(text: &'a [u8], signs: &[u8]) -> &'a [u8] {
    let is_skipped = |byte: &&u8| byte.is_ascii_whitespace() || signs.contains(byte);
    &text[text.iter().take_while(is_skipped).count()..]
}

/// Some programs leave out the first semicolon. Prose has parentheses too, and smileys.
pub(super) fn opens_game(text: &[u8]) -> bool {
    let Some(rest) = text.strip_prefix(b"(") else { return false };
    let is_name = |name: &[u8]| name.first().is_some_and(u8::is_ascii_uppercase);
    match rest.trim_ascii_start().strip_prefix(b";") {
        Some(node) => {
            let node = past(node, b";");
            let is_cut = node.iter().all(u8::is_ascii_alphabetic);
            is_cut || node.starts_with(b"(") || node.starts_with(b")") || property(node).is_some()
        }
        None => property(rest).is_some_and(|(name, _)| is_name(name)),
    }
}

/// Whether this opens a node with a property that belongs at the start of a game.
pub(super) fn opens_root(text: &[u8]) -> bool {
    text.strip_prefix(b"(").is_some_and(is_root)
}

fn is_root(node: &[u8]) -> bool {
    let mut rest = past(node, b";");
    while let Some((name, value)) = property(rest) {
        let Some(end) = value.iter().position(|&byte| byte == b']') else { break };
        // Such a value is within another, or has lost its end and runs into the next game.
        if name.is_empty()
            || value[..end].ends_with(b"\\")
            || value[..end].windows(2).any(|pair| pair == b"(;")
        {
            break;
        }
        if belongs_to_root(name) {
            return true;
        }
        rest = &value[end + 1..];
    }
    false
}

pub(super) fn opens_move(text: &[u8]) -> bool {
    let is_move = |(name, _): (&[u8], _)| name == b"B" || name == b"W";
    text.strip_prefix(b";").and_then(property).is_some_and(is_move)
}

/// Whether this opens a node with such a property, however long the comments before it. Unlike
/// [`opens_root`], it cannot be asked from inside a value.
pub(super) fn describes_game(text: &[u8]) -> bool {
    let mut rest = text.strip_prefix(b"(").map(|node| past(node, b";")).unwrap_or_default();
    while let Some((name, value)) = property(rest) {
        let mut escaped = false;
        let mut is_end = |&byte: &u8| {
            let is_escaped = std::mem::replace(&mut escaped, false);
            escaped = byte == b'\\' && !is_escaped;
            byte == b']' && !is_escaped
        };
        if belongs_to_root(name) {
            return true;
        }
        rest = value.iter().position(&mut is_end).map_or(&[], |end| &value[end + 1..]);
    }
    false
}

fn belongs_to_root(name: &[u8]) -> bool {
    let capitals = || name.iter().filter(|byte| byte.is_ascii_uppercase());
    let ids = [b"GM", b"FF", b"SZ", b"CA", b"AP", b"PB", b"PW", b"KM", b"RU", b"EV", b"DT", b"GN"];
    ids.iter().any(|id| capitals().eq(*id))
}

/// After a game that `has_root`, a bare variation is no game of its own.
fn goes_on(text: &[u8], has_root: bool) -> bool {
    let next = past(text, b")");
    if has_root && next.strip_prefix(b"(").is_some_and(|node| opens_move(node.trim_ascii_start())) {
        return !describes_game(next);
    }
    let is_id = |name: &[u8]| (1..=2).contains(&name.len()) && name[0].is_ascii_uppercase();
    let rest = past(text, b");");
    property(rest).is_some_and(|(name, _)| is_id(name)) && !is_root(rest)
}
