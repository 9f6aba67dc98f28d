//! The names of encodings.

use std::fmt;
use std::str::FromStr;

use encoding_rs::{BIG5, EUC_JP, EUC_KR, GBK, SHIFT_JIS, UTF_16BE, UTF_16LE};

/// A text encoding, parsed from a name such as `windows-1251` or `latin1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(super) &'static encoding_rs::Encoding);

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
#[error("{0:?} is no known encoding; examples are utf-8, utf-16le, windows-1252 and koi8-r")]
pub struct UnknownEncoding(String);

impl FromStr for Encoding {
    type Err = UnknownEncoding;

    fn from_str(name: &str) -> Result<Self, UnknownEncoding> {
        // Programs write these names into `CA`, and the web's standard list lacks them.
        let encoding = match name.to_ascii_lowercase().replace(['-', '_', ' '], "").as_str() {
            "euccn" | "cp936" | "ms936" | "gb2312" => Some(GBK),
            "cp932" | "shiftjis" => Some(SHIFT_JIS),
            "cp949" | "ms949" | "uhc" | "euckr" => Some(EUC_KR),
            "cp950" | "ms950" => Some(BIG5),
            "eucjp" => Some(EUC_JP),
            _ => encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()),
        };
        encoding.map(Self).ok_or_else(|| UnknownEncoding(name.to_owned()))
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0.name())
    }
}

impl Encoding {
    pub(super) fn is_utf16(&self) -> bool {
        [UTF_16LE, UTF_16BE].contains(&self.0)
    }
}
