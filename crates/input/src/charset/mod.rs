//! Turns the bytes of the user's files into text. Nothing else in plygrid knows an encoding.
//!
//! UTF-16 is known by its byte order mark or by `--encoding`, and holds for a whole file. Other
//! files get joined end to end, so each line of PGN and each game of SGF is decoded by itself: as
//! UTF-8 if it is that, or else by `--encoding`, by the game's `CA` or as `chardetng` guesses.

mod chunks;
mod encoding;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::io::Read;
use std::iter;

use chardetng::EncodingDetector;
use encoding_rs::UTF_8;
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
const NARROW_STARTS: [&[u8]; 4] = [b"[Event \"", b"(;GM[", b"(;FF[", b"(;CA["];
const UNMARKED_UTF16: &str = "this looks like UTF-16 without a byte order mark; \
    save it as UTF-8, or give --encoding utf-16le or --encoding utf-16be";

/// Why some text may not be what its author wrote.
#[derive(Clone, Copy, Debug, thiserror::Error, PartialEq, Eq)]
pub(crate) enum Doubt {
    #[error("not UTF-8; reading it as {0} (--encoding overrides that)")]
    Guessed(Encoding),
    #[error("bytes that are no text become U+FFFD, from here on (--encoding may mend that)")]
    Lossy,
    #[error("CA says {0}, but this is also UTF-8; reading it so (--encoding {0} overrides that)")]
    AlsoUtf8(Encoding),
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
        Ok(Box::new(whole_lines(chunks).map(move |lines| Ok(decoder.lines(&lines?)))))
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
        if NARROW_STARTS.iter().any(|start| memchr::memmem::find(chunk, start).is_some()) {
            self.doubt(Doubt::Joined, &text);
        }
        self.line += count_lines(&text);
        text
    }

    /// Ends a piece that was not read as UTF-16, and so should have none.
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
    fn lines(&mut self, lines: &[u8]) -> String {
        let parts = lines.split_inclusive(|&byte| matches!(byte, b'\n' | b'\r'));
        let text = as_utf8(lines).map_or_else(|| self.mixed(parts, self.named), str::to_owned);
        self.finish(text)
    }

    fn sgf(&mut self, section: &[u8]) -> String {
        let (game, prose) = sgf::split_off_prose(section);
        // As `CA` itself could be read, the game is not in UTF-16, whatever that says.
        let declared =
            || sgf::declared_charset(game)?.parse().ok().filter(|ca: &Encoding| !ca.is_utf16());
        self.detector = None;
        let text = match as_utf8(game) {
            Some(text) if text.is_ascii() => text.to_owned(),
            Some(text) => self.utf8_or_declared(text, declared()),
            None => self.mixed(iter::once(game), self.named.or_else(declared)),
        };
        // Nobody reads the prose, which may be in any encoding, or be the next file's mark.
        self.finish(text + &String::from_utf8_lossy(prose))
    }

    /// Programs convert a game to UTF-8 and leave its `CA` as it was. But a short Chinese or Korean
    /// name can also be valid UTF-8 by chance, and then only the user can say which it is.
    fn utf8_or_declared(&mut self, text: &str, declared: Option<Encoding>) -> String {
        if let Some(declared) = declared.filter(|ca| ca.0 != UTF_8 && !ca.0.is_single_byte())
            && let (other, false) = declared.0.decode_without_bom_handling(text.as_bytes())
        {
            if self.named == Some(declared) {
                return other.into_owned();
            }
            self.doubt(Doubt::AlsoUtf8(declared), "");
        }
        text.to_owned()
    }

    /// Reads the `parts` that are not UTF-8 in the `stated` encoding, or else in a guessed one.
    fn mixed<'a>(
        &mut self,
        parts: impl Iterator<Item = &'a [u8]> + Clone,
        stated: Option<Encoding>,
    ) -> String {
        let foreign = parts.clone().filter(|part| as_utf8(part).is_none());
        let encoding = stated.unwrap_or_else(|| self.guess(foreign));
        let mut text = String::new();
        for part in parts {
            let (decoded, is_lossy) = match as_utf8(part) {
                Some(valid) => (Cow::Borrowed(valid), false),
                None => encoding.0.decode_without_bom_handling(part),
            };
            if stated.is_none() && decoded.as_bytes() != part {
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
    let may_be_iso_2022 = memchr::memchr(ESCAPE, bytes).is_some() && bytes.is_ascii();
    str::from_utf8(bytes).ok().filter(|_| !may_be_iso_2022)
}

fn count_lines(text: &str) -> u64 {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
    ends.filter(|&end| !text[end..].starts_with("\r\n")).count() as u64
}
