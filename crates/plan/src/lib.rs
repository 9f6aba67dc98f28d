//! Decisions about how to split work, with no I/O.
//!
//! For a batch, [`budgets`] spreads a game's nodes, [`runs`] cuts it into tasks and [`hindsight`]
//! improves what they find. A [`Split`] shares one deep search among slots and merges what they find.
//! A [`Planner`] does the same for playouts, tree search and minimax, in any game.

mod budget;
mod hindsight;
mod probes;
mod runs;
mod split;

pub use budget::{Outline, budgets, glance, opening_limit};
pub use hindsight::{foresight, hindsight};
pub use probes::{Flat, Planner, Solver, Trees};
pub use runs::{OPENING, opening_runs, runs};
pub use split::{Question, SlotKey, Split};
