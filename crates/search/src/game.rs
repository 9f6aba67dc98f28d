//! What the searches need to know of a game.

use plygrid_model::{Code, MoveText};

use crate::Rng;

/// A move worth trying, and what is believed of it beforehand, as playouts that never took place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prior {
    pub code: Code,
    pub visits: u8,
    pub wins: u8,
}

impl Prior {
    pub fn even(code: Code) -> Self {
        Self { code, visits: 2, wins: 1 }
    }
}

/// A position of a game for two, who take turns. A margin is in half points for the side to move;
/// where there are no points, only its sign counts.
pub trait Game: Clone {
    /// Every move's code is below this.
    const CODES: usize;
    /// UCT's weight for moves that have been tried little.
    const EXPLORATION: f32;
    /// At about this many visits, a move's own record counts for more than its RAVE record. It is
    /// low where the order of moves is everything.
    const RAVE_EQUIVALENCE: f32;

    /// Adds the moves worth trying to `moves`; none if the game is over.
    fn moves(&self, moves: &mut Vec<Prior>);

    /// Plays a legal move.
    fn play(&mut self, code: Code);

    /// Plays on to the end by the game's policy, adding each move to `played`, and returns the
    /// margin for the side that was to move. A game that is over takes no chance.
    fn play_out(&mut self, rng: &mut Rng, played: &mut Vec<Code>) -> i32;

    /// The move in the game's notation.
    fn text(&self, code: Code) -> MoveText;
}
