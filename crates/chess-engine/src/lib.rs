//! The built-in chess engine: an alpha-beta search over a neural evaluation.
//!
//! An [`Engine`] answers a [`Request`]. After [`Engine::clear`], a sequence of searches on one
//! thread with node or depth limits gives the same results on every platform: the search uses only
//! integers, and reads the clock only for a time limit. [`explain`] shows the hand-written
//! evaluation term by term.
//!
//! `board` has the rules, [`network`] and `eval` the two kinds of [`Judge`], `search` the tree and
//! `table` what is known of positions already seen.

mod bench;
mod board;
mod engine;
mod eval;
mod forecast;
mod geometry;
mod judge;
pub mod network;
mod search;
mod table;
mod value;

pub use bench::bench;
pub use engine::{Engine, Request, has_winning_capture, perft};
pub use eval::{Explanation, Term, explain};
pub use forecast::Forecast;
pub use judge::Judge;
pub use search::{Knob, Tuning};

/// What the engine calls itself.
pub const TITLE: &str = concat!("plygrid ", env!("CARGO_PKG_VERSION"));

/// Part of the engine's identity in the cache. It goes up whenever a search's result can change.
pub const REVISION: u32 = 5;
