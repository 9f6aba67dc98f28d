//! The client's pipeline: has games analysed, and delivers them in order.
//!
//! One thread reads and parses the input, a [`Pipeline`] keeps a bounded window of games at the
//! coordinator, and another thread hands each game to a sink as soon as all before it are there.
//! The sink is a renderer, or a [`Checkpoint`] that is rendered once it is whole.
//!
//! A [`TreeRun`] is the same for a tree, whose searches are its work. An [`Estimate`] tells
//! beforehand what a batch will cost.

mod checkpoint;
mod estimate;
mod pipeline;
mod tree;
mod window;

use std::io;
use std::path::PathBuf;

pub use checkpoint::Checkpoint;
pub use estimate::{Census, Estimate};
pub use pipeline::{BatchRequest, Pipeline};
use plygrid_input::ReadError;
use plygrid_output::WriteError;
pub use tree::{TreeCheckpoint, TreeRequest, TreeRun};
pub use window::Evaluated;

#[derive(Debug, thiserror::Error)]
pub enum BatchError {
    #[error(transparent)]
    Read(ReadError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("cannot use the checkpoint {}", folder.display())]
    Checkpoint { folder: PathBuf, source: io::Error },
    /// A checkpoint is there, but going on from it would give a wrong or mixed result.
    #[error("cannot go on from the checkpoint: {0}")]
    Stale(String),
    #[error("no game of the trial could be analysed: {0}")]
    Trial(String),
    #[error("cannot start a thread")]
    Thread(#[source] io::Error),
    #[error("the reader or the writer crashed")]
    Crashed,
    #[error(transparent)]
    Client(#[from] plygrid_api::ClientError),
    #[error(transparent)]
    Setting(#[from] plygrid_tree::InvalidSetting),
    #[error(transparent)]
    Answer(#[from] plygrid_tree::WrongAnswer),
}

impl From<ReadError> for BatchError {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Changed => Self::Stale(error.to_string()),
            _ => Self::Read(error),
        }
    }
}
