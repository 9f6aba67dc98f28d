//! Decisions about how to split work, with no I/O.

mod runs;

pub use runs::runs;
