//! Analyses many games with one engine and one set of settings.
//!
//! [`run`] is the loop over the games, and [`analyser`] reviews one. Files that a client has sent
//! are looked into by [`unpacking`], and read into their [`stored`] form as a [`BatchSpec`] says.
//! A tree is a batch of [`tree_searches`], which [`explore`] runs for a client that waits.
//! A [`database`] is a file that is only read.

mod analyser;
mod database;
mod explore;
mod file;
mod filter_options;
mod run;
mod stored;
mod tree_searches;
pub(crate) mod unpacking;

pub(crate) use analyser::Analyser;
pub(crate) use database::{DatabaseTurn, MAX_DATABASE_BYTES};
pub(crate) use explore::{Growth, explore};
pub(crate) use file::{GameFile, MAX_FILE_BYTES};
pub(crate) use filter_options::FilterOptions;
pub(crate) use run::{Batch, Event, GameCounts, InputGame, OutputOrder, Submission, window};
pub use stored::BatchSpec;
pub(crate) use stored::{FileGame, StoreGamesError};
pub(crate) use tree_searches::{Answers, TreeSearches, headroom};
