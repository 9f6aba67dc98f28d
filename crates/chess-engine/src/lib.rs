//! The built-in chess engine: an alpha-beta search over an evaluation of named terms.
//!
//! An [`Engine`] answers a [`Request`]. After [`Engine::clear`], a sequence of searches on one
//! thread with node or depth limits gives the same results on every platform: the search uses only
//! integers, and reads the clock only for a time limit. [`explain`] shows the evaluation term by term.
//!
//! `board` has the rules, `eval` the judgement, `search` the tree and `table` what is known of
//! positions already seen.

mod board;
mod engine;
mod eval;
mod geometry;
mod search;
mod table;
mod value;

pub use engine::{Engine, Request, perft};
pub use eval::{Explanation, Term, explain};

/// What the engine calls itself.
pub const TITLE: &str = concat!("plygrid ", env!("CARGO_PKG_VERSION"));

/// Part of the engine's identity in the cache. It goes up whenever a search's result can change.
pub const REVISION: u32 = 2;
