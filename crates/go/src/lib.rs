//! The game of Go.
//!
//! A [`Position`] is a game so far, legal by its rules. Under it lies the [`Board`], which knows
//! only stones and the simple ko, and is built for playouts. A [`State`] is a board as the searches
//! of `plygrid_search` see it, with a [`Policy`] for its playouts.

mod board;
mod error;
pub mod features;
mod playout;
mod point;
mod position;
mod priors;
pub mod review;
mod rules;
pub mod score;
mod setup;
pub mod sgf;
mod shapes;
mod state;
mod tactics;

pub use board::Board;
pub use error::GoError;
pub use playout::Policy;
pub use point::{Colour, Move, Point, PointMap};
pub use position::{Edit, Position, SinceSetup};
pub use rules::Rules;
pub use setup::{Komi, Setup};
pub use state::State;

/// Part of the cache's keys. It goes up whenever a playout's or a search's result can change.
pub const REVISION: u32 = 1;
/// The same for the built-in network and the search that it guides. Checkpoints store it too.
pub const NETWORK_REVISION: u32 = 1;
