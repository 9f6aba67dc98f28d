//! Records what we added to a move, since a person's glyph, words or variation can look just the same.

use std::fmt;
use std::ops::Range;

use shakmaty::CastlingMode;

use super::game::{Line, Node};
use super::glyph::Glyph;
use crate::Ply;

pub(super) const COMMAND: &str = "plygrid";
/// Ours are far shorter, unless they quote a very long mate.
const LONGEST_WORDS: usize = 4096;
/// Ours come first or nearly so, after at most so many words with a capital.
const MOST_STARTS: usize = 64;
/// Checksums are FNV-1a. Files hold them, so that can never change.
const EMPTY: u32 = 0x811c_9dc5;

/// `[%plygrid 5f3a09c1,??,0b17e2d4]`: a checksum of our line, our glyph if we set one, and a checksum
/// of our words. Any may be missing.
#[derive(Default)]
pub(super) struct Receipt {
    pub line: Option<u32>,
    pub glyph: Option<Glyph>,
    pub words: Option<u32>,
}

impl Receipt {
    pub fn of(node: &Node) -> Option<Self> {
        let mut fields = node.command(COMMAND)?.split(',');
        let checksum = |field: &str| u32::from_str_radix(field, 16).ok();
        let line = fields.next().and_then(checksum);
        let glyph = fields.next().and_then(Glyph::from_sign);
        Some(Self { line, glyph, words: fields.next().and_then(checksum) })
    }

    /// Where `comment` has our words, which an editor may have joined to others.
    pub fn find_words(&self, comment: &str) -> Option<Range<usize>> {
        let wanted = self.words?;
        let starts = comment.match_indices(|c: char| c.is_ascii_uppercase()).take(MOST_STARTS);
        starts.map(|(start, _)| start).find_map(|start| {
            let mut hash = EMPTY;
            let last = comment[start..].bytes().take(LONGEST_WORDS).position(|byte| {
                hash = mix(hash, byte);
                byte == b'.' && hash == wanted
            })?;
            Some(start..start + last + 1)
        })
    }
}

impl fmt::Display for Receipt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hex =
            |checksum: Option<u32>| checksum.map(|sum| format!("{sum:08x}")).unwrap_or_default();
        let sign = self.glyph.and_then(Glyph::suffix).unwrap_or_default();
        let fields = format!("{},{sign},{}", hex(self.line), hex(self.words));
        write!(f, "[%{COMMAND} {}]", fields.trim_end_matches(','))
    }
}

/// Of the line's moves in UCI.
pub(super) fn line_checksum(line: &Line) -> u32 {
    let add = |hash, ply: Ply| ply.uci(CastlingMode::Chess960).as_str().bytes().fold(hash, mix);
    line.plies().fold(EMPTY, add)
}

/// `words` are sentences: they begin with a capital and end with a full stop.
pub(super) fn words_checksum(words: &str) -> u32 {
    words.bytes().fold(EMPTY, mix)
}

fn mix(hash: u32, byte: u8) -> u32 {
    (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
}
