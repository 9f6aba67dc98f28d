//! Finds where a value ends when its writer has not escaped the `]` in it.
//!
//! Sound SGF has no `]` that closes nothing. Where there is one, and no property begins between it
//! and the value before it, that value reaches up to it: `PB[Kim [3d] Jr]`.

/// Follows the brackets in the values of one game.
#[derive(Debug, Default)]
pub(super) struct Brackets {
    /// Whether the value at hand has a `[` in it.
    is_nested: bool,
    /// Where that value is known to end.
    end: usize,
    /// Up to here every `]` closes something, so that no text is searched twice.
    searched: usize,
}

impl Brackets {
    /// Notes a `[` within a value.
    pub fn open(&mut self) {
        self.is_nested = true;
    }

    /// Whether the unescaped `]` at `index`, which `rest` follows, ends its value.
    pub fn close(&mut self, index: usize, rest: &[u8]) -> bool {
        let next = rest.trim_ascii_start().first();
        if index >= self.searched && (self.is_nested || !matches!(next, Some(b';' | b')' | b'['))) {
            let (unmatched, length) = last_unmatched(rest);
            self.end = unmatched.map_or(index, |offset| index + 1 + offset);
            self.searched = index + length;
        }
        self.is_nested &= index < self.end;
        index >= self.end
    }
}

/// The last `]` that closes nothing before the next property, and how far it is to that.
fn last_unmatched(text: &[u8]) -> (Option<usize>, usize) {
    let (mut last, mut depth, mut escaped) = (None, 0_usize, false);
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            _ if escaped => {}
            b'[' if depth == 0 && ends_in_name(&text[..index]) => return (last, index),
            b'[' => depth = 1,
            b']' if depth == 0 => last = Some(index),
            b']' => depth = 0,
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
    }
    (last, text.len())
}

/// Whether the last word of what follows a value is a property's name, rather than prose.
fn ends_in_name(text: &[u8]) -> bool {
    let words = text.trim_ascii_end();
    let length = words.iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let (before, word) = words.split_at(words.len() - length);
    let Some(initial) = word.first() else { return false };
    let is_attached = words.len() == text.len();
    match before.trim_ascii_end().last() {
        _ if length <= 2 && is_attached && word.iter().all(u8::is_ascii_uppercase) => true,
        Some(b';') => is_attached || initial.is_ascii_uppercase(),
        None | Some(b']') => is_attached && initial.is_ascii_uppercase(),
        _ => false,
    }
}
