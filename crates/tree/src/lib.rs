//! A tree of the chess lines worth knowing from one position, with no I/O.
//!
//! A [`Tree`] holds searched positions and backs their scores up. Lines share positions, so it is
//! really a graph with cycles. An [`Exploration`] grows it: it hands out [`Search`]es in rounds, and
//! takes their answers in any order. All that it decides and hears goes into a log, from which it
//! can be opened again. A tree is written as JSON or PGN, and a [`Seed`] reads that JSON back.

mod backup;
mod excerpt;
mod exploration;
mod frontier;
mod identity;
mod import;
mod json;
mod labels;
mod lines;
mod log;
mod pgn;
mod planner;
mod repertoire;
mod rounds;
mod settings;
mod tree;

pub use excerpt::{Excerpt, ExcerptError, TreeMove, TreePosition};
pub use exploration::{Exploration, Goal, ROUNDS_UNDER_WAY, Summary};
pub use import::ImportError;
pub use lines::LeadingLine;
pub use log::DamagedLog;
pub use rounds::{Search, WrongAnswer};
pub use settings::{Aim, Fleet, InvalidSetting, Options, Seed, Settings, Shape};
pub use tree::Tree;

/// The version of a tree's JSON and of its log.
pub const FORMAT: u32 = 1;
/// The largest tree.
pub const MAX_POSITIONS: u32 = 5_000_000;
/// The most searches in a round.
pub const MAX_WIDTH: u32 = 4096;

/// How a whole tree can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum TreeFormat {
    Pgn,
    Json,
}

impl TreeFormat {
    pub const ALL: [Self; 2] = [Self::Pgn, Self::Json];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pgn => "pgn",
            Self::Json => "json",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name)
    }
}
