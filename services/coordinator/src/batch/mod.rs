//! Analyses a client's stream of games.

mod adaptive;
mod game;
mod go;
mod session;
mod source;

pub(crate) use game::Analyser;
pub(crate) use session::Session;
pub(crate) use source::GameSource;

/// After this many games in a row, the fault is the engine's and not the games'.
pub(crate) const HOPELESS: usize = 10;

/// Enough games that no slot waits even if each has one run left to do. More would only look
/// positions up before earlier games have cached them.
pub(crate) fn games_in_flight(slots: usize) -> usize {
    2 * slots + 4
}
