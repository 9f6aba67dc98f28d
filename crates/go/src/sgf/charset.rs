//! Decides which charset a game's bytes are in.

use std::fmt;

use chardetng::EncodingDetector;
use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GB18030, GBK, ISO_2022_JP, SHIFT_JIS, UTF_8};

pub(super) const ESCAPE: u8 = 0x1b;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Charset(pub(super) &'static Encoding);

/// How far a game's text can be trusted to be what its author wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoding {
    Exact,
    Guessed(Charset),
    /// Some bytes meant nothing, and were replaced by U+FFFD.
    Lossy,
}

impl Charset {
    pub(super) const UTF_8: Self = Self(UTF_8);

    pub fn from_name(name: &str) -> Option<Self> {
        let plain = name.to_ascii_lowercase().replace(['-', '_', ' '], "");
        let encoding = match plain.as_str() {
            "euccn" | "cp936" | "ms936" | "gb2312" => GBK,
            "cp932" | "shiftjis" => SHIFT_JIS,
            "cp949" | "ms949" | "uhc" | "euckr" => EUC_KR,
            "cp950" | "ms950" => BIG5,
            "eucjp" => EUC_JP,
            _ => Encoding::for_label_no_replacement(name.as_bytes())?,
        };
        Some(Self(encoding))
    }

    /// Whether `byte` begins a pair whose second byte may look like `\` or `]`.
    pub(super) fn is_lead(self, byte: u8) -> bool {
        match byte {
            0x81..=0x9f | 0xe0..=0xfc if self.0 == SHIFT_JIS => true,
            0x81..=0xfe => [GBK, GB18030, BIG5].contains(&self.0),
            _ => false,
        }
    }

    /// Whether escape sequences switch to pairs of bytes that all look like ASCII.
    pub(super) fn shifts(self) -> bool {
        self.0 == ISO_2022_JP
    }

    /// The charset of `game`, and whether it is a guess. Programs convert a file to UTF-8 and
    /// leave its `CA` as it was, so valid UTF-8 counts for more than any label.
    pub(super) fn of(game: &[u8], named: Option<Self>) -> (Self, bool) {
        if game.is_ascii() && !game.contains(&ESCAPE) {
            return (Self::UTF_8, false);
        }
        let is_for_bytes = |charset: &Self| charset.0.output_encoding() == charset.0;
        let named = named.filter(is_for_bytes);
        let label = named.or_else(|| declared(game).filter(is_for_bytes));
        if let Ok(text) = str::from_utf8(game) {
            let is_shifted = game.is_ascii() && game.windows(3).any(|bytes| bytes == b"\x1b$B");
            // A short Chinese or Korean name can pass for two-byte UTF-8.
            let by_chance = |label: &Self| {
                [GBK, GB18030, BIG5, EUC_KR].contains(&label.0)
                    && text.chars().all(|c| c.len_utf8() <= 2)
            };
            let charset = label.filter(by_chance).unwrap_or(Self::UTF_8);
            return (if is_shifted { Self(ISO_2022_JP) } else { charset }, false);
        }
        let fits = |label: &Self| !label.0.decode_without_bom_handling(game).1;
        match named.or(label.filter(fits)) {
            Some(label) => (label, false),
            None if is_mostly_utf8(game) => (Self::UTF_8, false),
            None => match label.filter(|label| *label != Self::UTF_8) {
                Some(label) => (label, false),
                None => (guess(game), true),
            },
        }
    }
}

impl fmt::Display for Charset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.name())
    }
}

fn declared(game: &[u8]) -> Option<Charset> {
    let is_label = |bytes: &[u8]| !bytes[0].is_ascii_uppercase() && &bytes[1..] == b"CA[";
    let rest = &game[game.windows(4).position(is_label)? + 4..];
    let name = rest.split(|&byte| byte == b']').next()?;
    Charset::from_name(str::from_utf8(name).ok()?)
}

fn guess(game: &[u8]) -> Charset {
    let mut detector = EncodingDetector::new();
    detector.feed(&game[..game.len().min(256 * 1024)], false);
    Charset(detector.guess(None, false))
}

/// Servers cut names and comments in the middle of a character. Legacy text forms few sequences.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut valid, mut invalid) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        valid += chunk.valid().bytes().filter(|byte| !byte.is_ascii()).count();
        invalid += chunk.invalid().len();
    }
    valid > 2 * invalid
}
