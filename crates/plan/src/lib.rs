//! Decisions about how to split work, with no I/O.
//!
//! For a batch, [`budgets`] spreads a game's nodes and [`stretches`] cuts it into tasks. For one
//! position, a [`Planner`] shares the work among slots and merges
//! what they find: [`Split`] for a chess engine's search, and in any game [`Flat`] for playouts,
//! [`Trees`] for tree search and [`Solver`] for minimax.

mod budget;
mod planner;
mod runs;
mod split;
mod steps;

pub use budget::{Budget, Outline, budgets, glance, opening_limit, stake};
pub use planner::{Planner, SlotKey, TaskLength};
pub use runs::{OPENING, opening_stretches, stretches};
pub use split::{Split, SplitSpec};
pub use steps::{Flat, Merging, Sampling, Solver, Trees};
