//! The JSON that users see, which is the same from the command line and over HTTP.
//!
//! These shapes are part of the interface: a field may be added, but none changed or removed. The
//! OpenAPI description is generated from them, so their doc comments are written for API users.

pub mod attempt;
pub mod board;
pub mod cluster;
pub mod explanation;
pub mod go_board;
pub mod job;
pub mod lichess;
pub mod schema;
pub mod score;
pub mod update;
