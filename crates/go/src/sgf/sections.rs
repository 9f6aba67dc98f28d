//! Cuts a stream that is not decoded yet between its games, since each states its own charset.

use std::{io, iter};

use super::extent::{self, LOOK_AHEAD, MAX_GAME_BYTES};
use super::window::Window;

/// All the bytes of `chunks` again, in sections of one game with whatever stands after it.
pub fn sections(
    chunks: impl Iterator<Item = io::Result<Vec<u8>>>,
) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let mut window = Window::new(chunks);
    iter::from_fn(move || {
        if window.get(0).is_none() {
            return window.error.take().map(Err);
        }
        let is_game = extent::opens_game(window.slice(0, LOOK_AHEAD));
        let mut length = if is_game { extent::measure(&mut window, true).0 } else { 1 };
        // In charsets such as Shift JIS, half a character can look like `]` and make a game seem to
        // end too soon. So it is the start of the next game that ends a section.
        while let Some(byte) = window.get(length).filter(|_| length < MAX_GAME_BYTES) {
            if byte == b'(' && opens_next_game(window.slice(length, LOOK_AHEAD)) {
                break;
            }
            length += 1;
        }
        let section = window.slice(0, length).to_vec();
        window.advance(length);
        Some(Ok(section))
    })
}

fn opens_next_game(text: &[u8]) -> bool {
    let is_variation = extent::opens_move(text[1..].trim_ascii_start());
    extent::opens_root(text) || (extent::opens_game(text) && !is_variation)
}

/// A section's game, and what follows the last parenthesis if that has no property.
pub fn split_off_prose(section: &[u8]) -> (&[u8], &[u8]) {
    section.split_at(match section.iter().rposition(|byte| b")[".contains(byte)) {
        Some(last) if section[last] == b')' => last + 1,
        Some(_) => section.len(),
        None => 0,
    })
}

/// The value of a section's `CA`.
pub fn declared_charset(section: &[u8]) -> Option<&str> {
    let is_label = |bytes: &[u8]| !bytes[0].is_ascii_uppercase() && &bytes[1..] == b"CA[";
    let value = &section[section.windows(4).position(is_label)? + 4..];
    str::from_utf8(value.split(|&byte| byte == b']').next()?).ok()
}
