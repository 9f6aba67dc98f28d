//! Reads games, has them analysed and writes them in order.
//!
//! One thread reads and parses, [`analyse`] keeps a bounded window of games at the coordinator, and
//! another thread renders each game as soon as all before it are written.

mod format;
mod input;
mod pipeline;
mod record;
mod window;
mod writer;

use std::io;

pub use format::Format;
pub use input::Source;
pub use pipeline::{ExistingEvals, Run, analyse};
pub use writer::Totals;

#[derive(Debug, thiserror::Error)]
pub enum BatchError {
    #[error("cannot read {file}")]
    Read { file: String, source: io::Error },
    #[error("cannot write the output")]
    Write(#[source] io::Error),
    #[error("cannot start a thread")]
    Thread(#[source] io::Error),
    #[error("the reader or the writer crashed")]
    Crashed,
    #[error(transparent)]
    Client(#[from] plygrid_api::ClientError),
}
