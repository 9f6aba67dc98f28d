//! Analyses a client's stream of games.

mod analyser;
mod session;
mod source;
mod streak;

pub(crate) use analyser::Analyser;
pub(crate) use session::Session;
pub(crate) use source::GameSource;
pub(crate) use streak::{Streak, giving_up};

/// How often a client that asks for it hears of the positions that have been evaluated.
pub(crate) const PROGRESS_EVERY: std::time::Duration = std::time::Duration::from_millis(500);

/// Whoever restores the order holds finished games behind a slow one, and so needs room for several
/// times the games that are being worked on.
pub(crate) const WINDOW_FACTOR: usize = 4;

/// Enough games that no slot waits even if each has one run left to do. More would only look
/// positions up before earlier games have cached them.
pub(crate) fn games_in_flight(slots: usize) -> usize {
    2 * slots + 4
}
