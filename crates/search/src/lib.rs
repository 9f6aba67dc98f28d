//! Minimax, playouts and tree search over any [`Game`], and tic-tac-toe to check them on.
//!
//! Nothing here does I/O or reads a clock, and all chance comes from a seed.

mod game;
mod minimax;
mod playouts;
mod rng;
pub mod tictactoe;
mod tree;

pub use game::{Game, Prior};
pub use minimax::{Minimax, Solved};
pub use playouts::{play_out_after, tally_playouts};
pub use rng::Rng;
pub use tree::Tree;
