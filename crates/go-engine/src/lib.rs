//! The built-in Go engine: a small network, and the tree search that it guides.
//!
//! Nothing here does I/O or reads a clock, and every processor computes the same bits.

pub mod network;
mod symmetry;
mod tree;

pub use symmetry::Symmetry;
pub use tree::Tree;
