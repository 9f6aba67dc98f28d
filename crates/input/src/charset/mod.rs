//! Turns the bytes of the user's files into text. Nothing else in plygrid knows an encoding.
//!
//! UTF-16 is known by its byte order mark or by `--encoding`, and holds for a whole file. Other
//! files get joined end to end, so each line of PGN and each game of SGF is decoded by itself: as
//! UTF-8 if it is that, or else by `--encoding`, by the game's `CA` or as `chardetng` guesses.
//!
//! Two rules are our own, because the libraries misread these cases and a wrong encoding can
//! swallow an SGF game's brackets, and so its moves: [`is_damaged_utf8`] and [`is_utf8_by_chance`].

mod chunks;
mod encoding;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::iter;
use std::string::FromUtf8Error;

use chardetng::EncodingDetector;
use encoding_rs::{BIG5, EUC_KR, GB18030, GBK, UTF_8};
use plygrid_go::sgf;
use plygrid_model::GameKind;
use plygrid_records::Text;

use self::chunks::{CHUNK, chunks, whole_lines};
pub use self::encoding::{Encoding, UnknownEncoding};

/// Guessing is slow, and more text than this no longer changes the guess.
const ENOUGH_EVIDENCE: usize = 256 << 10;
/// ISO-2022-JP uses only the bytes of ASCII, and switches to Japanese with this one.
const ESCAPE: u8 = 0x1b;
/// How games begin in every encoding but UTF-16.
const ASCII_GAME_STARTS: [&[u8]; 4] = [b"[Event \"", b"GM[1]", b"(;FF[", b"(;CA["];
const UNMARKED_UTF16: &str = "this looks like UTF-16 without a byte order mark; \
    save it as UTF-8, or give --encoding utf-16le or --encoding utf-16be";

/// Why some text may not be what its author wrote.
#[derive(Clone, Copy, Debug, thiserror::Error, PartialEq, Eq)]
pub(crate) enum Doubt {
    #[error("not UTF-8; reading it as {0} (--encoding overrides that)")]
    Guessed(Encoding),
    #[error("bytes that are no text become U+FFFD, from here on (--encoding may mend that)")]
    Lossy,
    #[error("UTF-16 is joined with another encoding here, and games are lost; split the file")]
    Joined,
}

/// The text of a file of such a `game`, or why it has none. `report` gets each doubt once, with
/// its first line.
pub(crate) fn decode<'a>(
    input: impl Read + 'a,
    game: GameKind,
    named: Option<Encoding>,
    report: impl FnMut(u64, Doubt) + 'a,
) -> Result<Text<'a>, &'static str> {
    let mut chunks = chunks(input).peekable();
    let head = chunks.peek().and_then(|chunk| chunk.as_deref().ok()).unwrap_or_default();
    let marked = encoding_rs::Encoding::for_bom(head).map(|(marked, _)| Encoding(marked));
    let mut decoder = Decoder {
        named: named.filter(|named| !named.is_utf16()),
        detector: None,
        line: 1,
        reported: Vec::new(),
        report,
    };
    if let Some(utf16) = marked.or(named).filter(Encoding::is_utf16) {
        let mut utf16 = utf16.0.new_decoder();
        Ok(Box::new(chunks.map(move |chunk| Ok(decoder.utf16(&mut utf16, &chunk?)))))
    } else if starts_as_unmarked_utf16(head) {
        Err(UNMARKED_UTF16)
    } else if game == GameKind::Go {
        Ok(Box::new(sgf::sections(chunks).map(move |game| Ok(decoder.sgf(&game?)))))
    } else {
        Ok(Box::new(whole_lines(chunks).map(move |lines| Ok(decoder.lines(lines?)))))
    }
}

/// It only chooses a message: such a file is valid UTF-8, and nothing tells its byte order.
fn starts_as_unmarked_utf16(head: &[u8]) -> bool {
    let before_any_mark = head.split(|&byte| byte == 0xff).next().unwrap_or_default();
    has_zeros_between_letters(before_any_mark)
}

fn has_zeros_between_letters(bytes: &[u8]) -> bool {
    let mut start = bytes[..bytes.len().min(1024)].windows(6);
    start.any(|bytes| matches!(bytes, [b' '..=b'~', 0, b' '..=b'~', 0, b' '..=b'~', 0]))
}

struct Decoder<F> {
    named: Option<Encoding>,
    /// With the number of bytes that it has seen.
    detector: Option<(Box<EncodingDetector>, usize)>,
    /// The line on which the next piece starts.
    line: u64,
    reported: Vec<Doubt>,
    report: F,
}

impl<F: FnMut(u64, Doubt)> Decoder<F> {
    fn utf16(&mut self, utf16: &mut encoding_rs::Decoder, chunk: &[u8]) -> String {
        let mut text = String::with_capacity(3 * chunk.len() + 16);
        let (_, _, is_lossy) = utf16.decode_to_string(chunk, &mut text, chunk.len() < CHUNK);
        if is_lossy {
            self.doubt(Doubt::Lossy, text.split('\u{fffd}').next().unwrap_or_default());
        }
        if ASCII_GAME_STARTS.iter().any(|start| memchr::memmem::find(chunk, start).is_some()) {
            self.doubt(Doubt::Joined, &text);
        }
        self.line += count_lines(&text);
        text
    }

    /// Counts the lines of a piece that was not read as UTF-16, and checks that it has none.
    fn finish(&mut self, text: String) -> String {
        if let Some(zero) = memchr::memchr(0, text.as_bytes())
            && has_zeros_between_letters(&text.as_bytes()[zero..])
        {
            self.doubt(Doubt::Joined, &text[..zero]);
        }
        self.line += count_lines(&text);
        text
    }

    /// One name is too little to go by, so a guess rests on all the file's lines so far.
    fn lines(&mut self, lines: Vec<u8>) -> String {
        let text = match String::from_utf8(lines) {
            Ok(text) if !may_be_iso_2022(text.as_bytes()) => text,
            other => {
                let lines = other.map_or_else(FromUtf8Error::into_bytes, String::into_bytes);
                let parts = lines.split_inclusive(|&byte| matches!(byte, b'\n' | b'\r'));
                self.decode_parts(parts, self.named)
            }
        };
        self.finish(text)
    }

    fn sgf(&mut self, section: &sgf::Section) -> String {
        let game = &section.game[..];
        // `CA[UTF-8]` is often false, and says nothing that the bytes do not. And as `CA` itself
        // could be read, the game is not in UTF-16.
        let declared = section.declared_charset().and_then(|name| name.parse::<Encoding>().ok());
        let declared = declared.filter(|declared| declared.0 != UTF_8 && !declared.is_utf16());
        self.detector = None;
        let text = match (as_utf8(game), self.named.or(declared)) {
            (Some(_), Some(stated)) if is_utf8_by_chance(game, stated) => {
                stated.0.decode_without_bom_handling(game).0.into_owned()
            }
            // Programs convert a game to UTF-8 and leave its `CA` as it was.
            (Some(text), _) => text.to_owned(),
            (None, _) => {
                let declared =
                    declared.filter(|&ca| !is_damaged_utf8(game) || is_utf8_by_chance(game, ca));
                self.decode_parts(iter::once(game), self.named.or(declared))
            }
        };
        // Nobody reads the prose, which may be in any encoding, or be the next file's mark.
        self.finish(text + &String::from_utf8_lossy(&section.prose))
    }

    /// Reads the `parts` that are not UTF-8 in the `stated` encoding, or else in a guessed one.
    fn decode_parts<'a>(
        &mut self,
        parts: impl Iterator<Item = &'a [u8]> + Clone,
        stated: Option<Encoding>,
    ) -> String {
        let known = |part: &[u8]| match as_utf8(part) {
            Some(_) => Some(Encoding(UTF_8)),
            None => stated.or_else(|| is_damaged_utf8(part).then_some(Encoding(UTF_8))),
        };
        let (mut text, mut guessed) = (String::new(), None);
        for part in parts.clone() {
            let encoding = known(part).unwrap_or_else(|| {
                let unknown = parts.clone().filter(|part| known(part).is_none());
                *guessed.get_or_insert_with(|| self.guess(unknown))
            });
            let (decoded, is_lossy) = encoding.0.decode_without_bom_handling(part);
            if guessed == Some(encoding) && decoded.as_bytes() != part {
                self.doubt(Doubt::Guessed(encoding), &text);
            }
            if is_lossy {
                self.doubt(Doubt::Lossy, &text);
            }
            text.push_str(&decoded);
        }
        text
    }

    fn guess<'a>(&mut self, parts: impl Iterator<Item = &'a [u8]>) -> Encoding {
        let (detector, seen) =
            self.detector.get_or_insert_with(|| (Box::new(EncodingDetector::new()), 0));
        for part in parts {
            if *seen < ENOUGH_EVIDENCE {
                detector.feed(&part[..part.len().min(ENOUGH_EVIDENCE)], false);
                *seen += part.len();
            }
        }
        Encoding(detector.guess(None, false))
    }

    /// `before` is the text of the piece at hand, up to the place of the doubt.
    fn doubt(&mut self, doubt: Doubt, before: &str) {
        if !self.reported.contains(&doubt) {
            self.reported.push(doubt);
            (self.report)(self.line + count_lines(before), doubt);
        }
    }
}

fn as_utf8(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|_| !may_be_iso_2022(bytes))
}

fn may_be_iso_2022(bytes: &[u8]) -> bool {
    memchr::memchr(ESCAPE, bytes).is_some() && bytes.is_ascii()
}

/// Servers cut names and comments in the middle of a character. Text in other encodings seldom
/// forms characters of UTF-8.
fn is_damaged_utf8(bytes: &[u8]) -> bool {
    let invalid: usize = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    bytes.iter().filter(|byte| !byte.is_ascii()).count() > 3 * invalid
}

/// A short Chinese or Korean name can pass for UTF-8, in which it would have longer characters.
fn is_utf8_by_chance(bytes: &[u8], stated: Encoding) -> bool {
    let mut characters = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
    [GBK, GB18030, BIG5, EUC_KR].contains(&stated.0) && characters.all(|c| c.len_utf8() <= 2)
}

/// Lines end in LF, in CR LF or in CR alone. Counting each byte by itself is many times faster than
/// looking at pairs, and is exact unless the last kind is mixed with the others.
fn count_lines(text: &str) -> u64 {
    let count = |end| memchr::memchr_iter(end, text.as_bytes()).count() as u64;
    count(b'\n').max(count(b'\r'))
}
