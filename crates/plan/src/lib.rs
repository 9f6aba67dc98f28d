//! Decisions about how to split work, with no I/O.
//!
//! [`runs`] cuts a game into tasks for a batch. A [`Split`] shares one deep search among slots and
//! merges what they find.

mod runs;
mod split;

pub use runs::runs;
pub use split::{Question, SlotKey, Split};
