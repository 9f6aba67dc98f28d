//! A position as the searches see it.

use plygrid_model::{Code, MoveText};
use plygrid_search::{Game, Prior, Rng};

use crate::point::CELLS;
use crate::{Board, Move, Policy};

/// A code that no move has.
const UNCOUNTED: Code = 1;

/// Games are played to the very end and counted by area, whatever the rules.
#[derive(Debug)]
pub struct State {
    pub(crate) board: Board,
    pub(crate) policy: Policy,
    /// The half points that Black's area has to make up.
    pub(crate) komi: i32,
    pub(crate) passes: u8,
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self { board: self.board.clone(), ..*self }
    }

    fn clone_from(&mut self, other: &Self) {
        self.board.clone_from(&other.board);
        (self.policy, self.komi, self.passes) = (other.policy, other.komi, other.passes);
    }
}

impl Game for State {
    const CODES: usize = CELLS;
    /// RAVE and the priors already spread the playouts enough.
    const EXPLORATION: f32 = 0.0;
    const RAVE_EQUIVALENCE: f32 = 3000.0;

    /// After two passes there is no choice left, and a playout says which stones were dead.
    fn moves(&self, moves: &mut Vec<Prior>) {
        if self.passes < 2 {
            self.board.priors(moves);
        }
    }

    fn play(&mut self, code: Code) {
        let m = Move::from_code(code);
        self.passes = if m == Move::Pass { self.passes.saturating_add(1) } else { 0 };
        self.board.play(m);
    }

    fn play_out(&mut self, rng: &mut Rng, played: &mut Vec<Code>) -> i32 {
        let side = self.board.turn();
        // Every playout ends in passes, which say nothing for passing now.
        self.board.play_out(self.policy, rng, |m| {
            played.push(if m == Move::Pass { UNCOUNTED } else { m.code() })
        });
        side.sign() * (2 * self.board.area_lead() - self.komi)
    }

    fn text(&self, code: Code) -> MoveText {
        Move::from_code(code).text()
    }
}
