//! Reads PGN as people write it, adds analysis to it, and writes it as the standard asks.
//!
//! A [`Reader`] decodes a stream and cuts it into [`RawGame`]s, which is cheap and cannot fail on
//! content. [`RawGame::parse`] checks every token and gives a [`Game`] or a [`PgnError`], so one
//! broken game costs no other, and games can be parsed on any thread.

mod annotate;
mod comments;
mod decode;
mod earlier;
mod game;
mod glyph;
mod lexer;
mod moves;
mod parse;
mod plain;
mod positions;
mod reader;
mod record;
mod split;
mod tags;
mod write;

pub use decode::{Decoding, Encoding, UnknownEncoding};
pub use game::Game;
pub use reader::{RawGame, Reader};

/// Why a game cannot be read.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
#[error("{message}")]
pub struct PgnError {
    /// The line of the file, counted from 1.
    pub line: u64,
    pub message: String,
}
