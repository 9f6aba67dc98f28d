//! Exact endgame results from Syzygy tables.
//!
//! [`Tables::open`] finds and checks the files. A search asks [`Tables::after_zeroing`] about its
//! nodes, and [`Tables::judge`] gives a root move its result in the game as it stands, with the
//! fifty-move clock and the positions that have occurred. Whatever the tables cannot answer, for
//! any reason, is `None`.

mod checksum;
mod judge;
mod tables;

pub use judge::{Outcome, Verdict};
pub use tables::{Tables, TablesError};
