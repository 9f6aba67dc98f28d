//! Answers from many games of chess, with no engine: the tree of [`openings`], and a [`report`] on
//! one player.
//!
//! Both read their input once. The reader's threads boil each game down to a few facts, and one
//! thread adds those up in the order of the input.

mod games;
pub mod openings;
pub mod report;

use std::io;

use plygrid_chess::review::to_one_decimal;
use plygrid_input::ReadError;

pub use self::games::Counted;

#[derive(Debug, thiserror::Error)]
pub enum DatabaseError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("no game of the input was chosen")]
    NoGames {
        /// The first game's fault, or what the filter has to say.
        cause: Option<String>,
    },
    #[error("none of the chosen games has evaluations; run `plygrid analyse` on them first")]
    NoEvaluations,
}

impl From<io::Error> for DatabaseError {
    fn from(cause: io::Error) -> Self {
        ReadError::Scratch(cause).into()
    }
}
