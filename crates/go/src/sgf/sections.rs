//! Cuts a stream that is not decoded yet between its games, since each states its own charset.

use std::{io, iter};

use super::extent::{self, LONG_NODE, LOOK_AHEAD, MAX_GAME_BYTES};
use super::window::Window;

/// The bytes of a game, and those from its end to the next game. Either may be empty.
#[derive(Debug)]
pub struct Section {
    pub game: Vec<u8>,
    pub prose: Vec<u8>,
}

/// All the bytes of `chunks` again, in sections.
pub fn sections(
    chunks: impl Iterator<Item = io::Result<Vec<u8>>>,
) -> impl Iterator<Item = io::Result<Section>> {
    let mut window = Window::new(chunks);
    iter::from_fn(move || {
        if window.get(0).is_none() {
            return window.error.take().map(Err);
        }
        let is_game = extent::opens_game(window.slice(0, LOOK_AHEAD));
        let measured = if is_game { extent::measure(&mut window, true).0 } else { 0 };
        // In charsets such as Shift JIS, half a character can look like `]` or `\`, and make a game
        // seem to end too soon. So it is the start of the next game that ends a section.
        let game = window.slice(0, measured);
        let is_utf8 = str::from_utf8(game).is_ok();
        let end_is_sure = !is_game || (is_utf8 && !game.is_ascii());
        let needs_root = !is_utf8 && extent::describes_game(game);
        let mut length = measured.max(1);
        while let Some(byte) = window.get(length).filter(|_| length < MAX_GAME_BYTES) {
            if byte == b'(' && opens_next_game(window.slice(length, LONG_NODE), needs_root) {
                break;
            }
            length += 1;
        }
        let mut game = window.slice(0, length).to_vec();
        let prose = game.split_off(if end_is_sure { measured } else { latest_end(&game) });
        window.advance(length);
        Some(Ok(Section { game, prose }))
    })
}

fn opens_next_game(text: &[u8], needs_root: bool) -> bool {
    let is_variation = match needs_root {
        true => !extent::describes_game(text),
        false => extent::opens_move(text[1..].trim_ascii_start()),
    };
    extent::opens_root(text) || (extent::opens_game(text) && !is_variation)
}

/// After the last parenthesis, unless a property follows it.
fn latest_end(section: &[u8]) -> usize {
    let last = section.iter().rposition(|byte| b")[".contains(byte));
    last.filter(|&last| section[last] == b')').map_or(section.len(), |last| last + 1)
}

impl Section {
    /// The value of the game's `CA`.
    pub fn declared_charset(&self) -> Option<&str> {
        let is_label = |bytes: &[u8]| !bytes[0].is_ascii_uppercase() && &bytes[1..] == b"CA[";
        let value = &self.game[self.game.windows(4).position(is_label)? + 4..];
        str::from_utf8(value.split(|&byte| byte == b']').next()?).ok()
    }
}
