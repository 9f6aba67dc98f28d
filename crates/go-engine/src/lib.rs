//! The built-in Go engine: a small network, and the tree search that it guides.
//!
//! Nothing here does I/O or reads a clock, and every processor computes the same bits.

pub mod network;
mod score;
mod symmetry;
mod tree;

pub use score::score;
pub use symmetry::Symmetry;
pub use tree::Tree;
