//! Streams the games of the user's files.
//!
//! A [`Source`] is a file or a pipe, packed or not. A [`Selection`] cuts it into games, and hands on
//! those that its [`Filter`] chooses, in order and each with its place in the input. A game is
//! [`Found`] at little cost, and its moves are read only if somebody needs them.

mod analyses;
mod blocks;
mod bounds;
mod charset;
mod check;
mod doubles;
mod filter;
mod foreign;
mod found;
mod kind;
mod reading;
mod sample;
mod scratch;
mod selection;
mod single_file;
mod source;
mod threads;
mod unpack;
mod zip;

use std::io;

pub use bounds::{Bounds, Excess};
pub use charset::{Encoding, UnknownEncoding};
pub use check::{Checked, check};
pub use filter::{EcoRange, Filter, Reached, TagCondition, WantedResult, parse_speed};
pub use found::{Found, Parsed};
pub use kind::{kind_in, kind_of};
pub use scratch::scratch_table;
pub use selection::{Chosen, Input, Selection, Stream};
pub use single_file::{read_packed_text, read_text, read_to_string};
pub use source::Source;
pub use unpack::is_packed;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {file}")]
    Read { file: String, source: io::Error },
    #[error("{file}: {excess}")]
    Excess { file: String, excess: Excess },
    #[error("cannot use a temporary file; TMPDIR names its folder")]
    Scratch(#[source] io::Error),
    /// The game after which reading should go on is not there.
    #[error("the input's games are not the same")]
    Changed,
}
