//! What the search takes a quiet position to be worth.

use std::sync::Arc;

use crate::board::Board;
use crate::eval;
use crate::network::{Kernel, Network, Stack};
use crate::value::Value;

/// Far from the scores of the endgame tables, whatever a network says.
const MOST: Value = 10_000;

/// The evaluation that an engine searches with.
#[derive(Clone, Debug)]
pub enum Judge {
    Network(Arc<Network>, Kernel),
    /// The sum of the terms that [`crate::explain`] shows.
    HandWritten,
}

impl Default for Judge {
    fn default() -> Self {
        Self::Network(Network::embedded(), Kernel::fastest())
    }
}

impl Judge {
    /// Centipawns for the side to move in `board`, which is at `ply` of `stack`.
    #[inline(always)]
    pub(crate) fn evaluate(&self, stack: &mut Stack, board: &Board, ply: usize) -> Value {
        match self {
            Self::Network(network, kernel) => {
                let ask = || kernel.evaluate(network, stack, board, ply);
                eval::with_endgame_rules(board, ask).clamp(-MOST, MOST)
            }
            Self::HandWritten => eval::evaluate(board),
        }
    }
}
