//! A move as text, small enough to copy.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const CAPACITY: usize = 5;

/// A move in its game's machine notation, not yet checked against any position.
///
/// For chess that is UCI. Inside plygrid castling is always king takes rook (`e1h1`), which means
/// the same in standard chess and Chess960; `e1g1` appears only in what users and engines see.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MoveText([u8; CAPACITY]);

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("{0:?} is not a move")]
pub struct InvalidMoveText(String);

impl MoveText {
    /// `None` unless it is one to five letters and digits.
    #[inline]
    pub fn from_ascii(text: &[u8]) -> Option<Self> {
        let is_valid =
            (1..=CAPACITY).contains(&text.len()) && text.iter().all(u8::is_ascii_alphanumeric);
        is_valid.then(|| Self(std::array::from_fn(|index| text.get(index).copied().unwrap_or(0))))
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.0[..self.0.iter().filter(|&&byte| byte != 0).count()]
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(self.as_bytes()).expect("only ASCII is stored")
    }
}

impl FromStr for MoveText {
    type Err = InvalidMoveText;

    #[inline]
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::from_ascii(text.as_bytes())
            .ok_or_else(|| InvalidMoveText(text.chars().take(40).collect()))
    }
}

impl fmt::Display for MoveText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for MoveText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for MoveText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for MoveText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_alphanumeric_text_is_kept_as_it_is() {
        for text in ["e2e4", "a7a8q", "Q16"] {
            assert_eq!(text.parse::<MoveText>().unwrap().as_str(), text);
        }
    }

    #[test]
    fn text_that_could_break_an_engine_command_is_refused() {
        for text in ["", "e2e4\n", "e2 e4", "e7e8qq", "é2e4"] {
            assert!(text.parse::<MoveText>().is_err(), "{text:?}");
        }
    }
}
