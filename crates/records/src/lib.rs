//! Recorded games of every kind, on their way from a file through analysis to an output.

mod date;
pub mod folder;
mod format;
mod game;
pub mod part;
mod provenance;
mod record;
mod version;

pub use date::{Date, InvalidDate};
pub use format::{Format, Table};
pub use game::{Flaw, Flaws, Game, Reviewed, date, go_date, rating};
pub use provenance::Provenance;
pub use record::{ExistingEvals, GameOutcome, Mark, Record};
pub use version::ReaderVersion;
