//! Streams the games of the user's files.
//!
//! A [`Source`] is a file or a pipe, packed or not. A [`Selection`] reads its games one at a time,
//! and hands on those that its [`Filter`] accepts, each with its place in the input.

mod bounds;
mod charset;
mod check;
mod filter;
mod foreign;
mod kind;
mod names;
mod reading;
mod single_file;
mod source;
mod unpack;
mod zip;

use std::io;

pub use bounds::{Bounds, Excess};
pub use charset::{Encoding, UnknownEncoding};
pub use check::{Checked, check};
pub use filter::Filter;
pub use kind::{kind_in, kind_of};
pub use reading::{Input, Parsed, Selection, Stream};
pub use single_file::{read_text, read_to_string};
pub use source::Source;
pub use unpack::is_packed;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {file}")]
    Read { file: String, source: io::Error },
    #[error("{file}: {excess}")]
    Excess { file: String, excess: Excess },
    /// The game after which reading should go on is not there.
    #[error("the input's games are not the same")]
    Changed,
}
