//! Passes over the plain text that makes up most of a file, many bytes at a time.

use wide::u8x16;

const LANES: usize = 16;

/// The first place from `from` on that `needs_a_look`, or the end. That is shown the `N` bytes around
/// each place, of which two lie before it, and answers with a mask.
#[inline(always)]
fn first<const N: usize>(
    bytes: &[u8],
    from: usize,
    needs_a_look: impl Fn([u8x16; N]) -> u8x16,
) -> usize {
    let Some(mut start) = from.checked_sub(2) else { return from };
    while start + 2 < bytes.len() {
        let mut padded;
        let near = match bytes[start..].first_chunk() {
            Some(near) => near,
            None => {
                padded = [0; 2 * LANES];
                padded[..bytes.len() - start].copy_from_slice(&bytes[start..]);
                &padded
            }
        };
        let shifted = |by: usize| u8x16::from_array(*near[by..].first_chunk().expect("N is small"));
        let marks = needs_a_look(std::array::from_fn(shifted)).to_bitmask();
        if marks != 0 {
            return bytes.len().min(start + 2 + marks.trailing_zeros() as usize);
        }
        start += LANES;
    }
    bytes.len()
}

#[inline(always)]
fn is(bytes: u8x16, wanted: u8) -> u8x16 {
    bytes.simd_eq(u8x16::splat(wanted))
}

#[inline(always)]
fn is_within(bytes: u8x16, first: u8, last: u8) -> u8x16 {
    bytes.max(u8x16::splat(first)).min(u8x16::splat(last)).simd_eq(bytes)
}

#[inline(always)]
fn is_letter(bytes: u8x16) -> u8x16 {
    is_within(bytes | u8x16::splat(0x20), b'a', b'z')
}

/// Where the moves and numbers from `from` on come to anything that could end a game.
pub(super) fn moves(text: &str, from: usize) -> usize {
    first(text.as_bytes(), from, |[_, before, byte, after]| {
        let is_space = is(byte, b' ') | is(byte, b'\n') | is(byte, b'\r');
        let is_sign = is(byte, b'.') | is(byte, b'+') | (is(byte, b'-') & is(before, b'O'));
        // The next game may begin with its first move's number.
        let may_restart = is(byte, b'1') & is(after, b'.') & is_within(before, 0, b' ');
        !(is_letter(byte) | is_within(byte, b'0', b'9') | is_space | is_sign) | may_restart
    })
}

/// The length of the tags that `game` starts with, if they are as programs write them: `Event` first
/// and only there, one on each line, and the first move's number next.
pub(super) fn tags(game: &str) -> Option<usize> {
    const FIRST: &str = "[Event \"";
    game.strip_prefix(FIRST)?;
    let end =
        first(game.as_bytes(), FIRST.len(), |[earlier, before, byte, a, b, c, _, _, _, d]| {
            let ends_tag = is(before, b']') | (is(before, b'\r') & is(earlier, b']'));
            let is_event = is(b, b'E') & is(c, b'v') & !is_letter(d);
            let starts_tag = is(a, b'[') & is_letter(b) & !is_event;
            let ends_line = is(a, b'\n') | is(a, b'\r');
            (is(byte, b'\n') & !(ends_tag & starts_tag))
                | (is(byte, b'\r') & !is(a, b'\n'))
                | (is(byte, b']') & !(is(before, b'"') & ends_line))
        });
    let (tags, rest) = game.split_at_checked(end)?;
    let tags = tags.strip_suffix('\r').unwrap_or(tags);
    let is_whole = tags.ends_with("\"]") && rest.starts_with('\n');
    (is_whole && rest.trim_ascii_start().starts_with("1.")).then_some(tags.len())
}

/// Among plain `tags`, the first line after the place `from` whose tag begins as `name` does.
pub(super) fn line_starting(tags: &str, from: usize, name: &str) -> Option<usize> {
    let initial = name.as_bytes().first()? | 0x20;
    let start = first(tags.as_bytes(), from + 2, |[_, before, _, after]| {
        is(before, b'\n') & is(after | u8x16::splat(0x20), initial)
    });
    (start < tags.len()).then_some(start)
}

#[cfg(test)]
mod tests {
    use super::super::lexer::{Lexer, Token};

    #[test]
    fn what_passes_for_plain_tags_is_a_tag_on_each_line_and_one_event() {
        let clean = "[Event \"E\"]\r\n[White \"Tal, M\"]\n[EventDate \"?\"]\n[Round \"1\"]\n\n1. e4 e5 2. d4 *";
        let pieces = ["[", "]", "\"", "\n", "\r", " ", "\\", "{", "é", "[Event \"\"]\n", "1. "];
        let (mut rng, mut plain) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let mut game = clean.to_owned();
            for _ in 0..rng.usize(..3) {
                let at = game.floor_char_boundary(rng.usize(..60));
                let end = game.ceil_char_boundary(at + rng.usize(..3));
                game.replace_range(at..end, pieces[rng.usize(..pieces.len())]);
            }
            let Some(length) = super::tags(&game) else { continue };
            let (mut lexer, mut names) = (Lexer::new(&game, 0), Vec::new());
            while lexer.end < length {
                let Some(Token::Tag(tag)) = lexer.next() else { panic!("{game:?}") };
                names.push(tag.name);
            }
            assert_eq!(
                (lexer.end, names.len()),
                (length, game[..length].lines().count()),
                "{game:?}"
            );
            assert!(!names[1..].contains(&"Event"), "{game:?}");
            plain += 1;
        }
        assert!(plain > 7000, "{plain}");
    }
}
