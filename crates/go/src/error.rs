//! Why a position or a move is refused.

use crate::{Point, Position, Rules};

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum GoError {
    #[error("the size {0} is not supported; a board is from 5x5 to 19x19")]
    Size(u32),
    #[error("the komi {0} is not a multiple of 0.5 from -400 to 400")]
    Komi(String),
    #[error("the rules {0:?} are not supported; expected one of {names}", names = Rules::ALL.map(Rules::name).join(", "))]
    Rules(String),
    #[error("a handicap of {0} has no fixed places on this board")]
    Handicap(u32),
    #[error("{0:?} is not a move such as Q16 or pass")]
    Name(String),
    #[error("{0} is off the board")]
    OffBoard(Point),
    #[error("{0} is occupied")]
    Occupied(Point),
    #[error("{0} is suicide")]
    Suicide(Point),
    #[error("{0} takes back a ko at once")]
    Ko(Point),
    #[error("{0} repeats an earlier position, which these rules forbid")]
    Superko(Point),
    #[error("the stone at {0} has no liberty")]
    NoLiberty(Point),
    #[error("a game may have {} moves at most", Position::MAX_MOVES)]
    TooLong,
    #[error("{} stones at most may be set or removed in a game", Position::MAX_EDITS)]
    TooManyEdits,
}
