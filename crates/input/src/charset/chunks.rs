//! Cuts a stream of bytes into pieces that can be decoded one at a time.

use std::io::{self, Read};
use std::{iter, mem};

pub(super) const CHUNK: usize = 64 << 10;

/// Only the last chunk is short, so that a guess does not depend on how a pipe delivers the bytes.
/// What was read before an error comes before it.
pub(super) fn chunks(mut input: impl Read) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let (mut ended, mut error) = (false, None);
    iter::from_fn(move || {
        if ended {
            return error.take().map(Err);
        }
        let mut chunk = Vec::with_capacity(CHUNK);
        error = input.by_ref().take(CHUNK as u64).read_to_end(&mut chunk).err();
        ended = error.is_some() || chunk.len() < CHUNK;
        Some(Ok(chunk))
    })
}

/// Cuts `chunks` anew after a line or, where lines are too long, after a word or a character.
pub(super) fn whole_lines(
    chunks: impl Iterator<Item = io::Result<Vec<u8>>>,
) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let mut rest = Vec::new();
    chunks.map(move |chunk| {
        let chunk = chunk?;
        let last = |byte| memchr::memrchr(byte, &chunk).map(|index| index + 1);
        let before_character = || chunk.iter().rposition(|byte| byte & 0xc0 != 0x80);
        let cut = b"\n\r ".iter().copied().find_map(last).or_else(before_character);
        let cut = cut.filter(|_| chunk.len() == CHUNK).unwrap_or(chunk.len());
        let mut lines = mem::replace(&mut rest, chunk[cut..].to_vec());
        lines.extend_from_slice(&chunk[..cut]);
        Ok(lines)
    })
}
