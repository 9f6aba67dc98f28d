//! Reads games, has them analysed and writes them in order.
//!
//! One thread reads and parses the [`Input`], an [`Analysis`] keeps a bounded window of games at
//! the coordinator, and another thread hands each game to a [`Sink`] as soon as all before it are
//! there. The sink is a [`Renderer`], or a [`Checkpoint`] that is rendered once it is whole.

mod check;
mod checkpoint;
mod filter;
mod format;
mod game;
mod input;
mod names;
pub mod part;
mod pipeline;
mod players;
mod record;
mod sink;
mod version;
mod window;

use std::io;
use std::path::PathBuf;

pub use check::{Checked, check};
pub use checkpoint::Checkpoint;
pub use filter::{Date, Filter, InvalidDate};
pub use format::{Credit, Format, PartsRenderer, Renderer, Style, Table, write_review};
pub use game::{Flaws, Game, Reviewed, Unreadable};
pub use input::{Bounds, Excess, Input, Selection, Source, Stream, is_packed, kind_in, kind_of};
pub use pipeline::{Analysis, ExistingEvals, Run};
pub use players::{PlayerFigures, Players};
pub use record::{Fate, Mark, Record};
pub use sink::{Sink, Tally, Totals};
pub use version::ReaderVersion;
pub use window::Evaluated;

#[derive(Debug, thiserror::Error)]
pub enum BatchError {
    #[error("cannot read {file}")]
    Read { file: String, source: io::Error },
    #[error("{file}: {excess}")]
    Excess { file: String, excess: Excess },
    #[error("cannot write the output")]
    Write(#[source] io::Error),
    #[error("cannot use the checkpoint {}", folder.display())]
    Checkpoint { folder: PathBuf, source: io::Error },
    /// A checkpoint is there, but going on from it would give a wrong or mixed result.
    #[error("cannot go on from the checkpoint: {0}")]
    Stale(String),
    #[error("cannot start a thread")]
    Thread(#[source] io::Error),
    #[error("the reader or the writer crashed")]
    Crashed,
    #[error(transparent)]
    Client(#[from] plygrid_api::ClientError),
}
