//! Analyses a client's stream of games.

mod game;
mod session;
mod source;

pub(crate) use session::Session;
pub(crate) use source::GameSource;
