//! What the search takes a quiet position to be worth.

use std::sync::Arc;

use plygrid_model::{Score, Wdl};

use crate::board::Board;
use crate::network::{Kernel, Network, Stack};
use crate::value::{Value, is_proven, to_score};
use crate::{Forecast, eval};

/// Far from the scores of the endgame tables, whatever a network says.
const MOST: Value = 10_000;

/// A search's values, and the centipawns that Stockfish 15.1 passes as often in the same games. The
/// network's small leads are smaller than a search's, and its large ones have no ceiling.
const SCALE: [(Value, i32); 6] =
    [(0, 0), (200, 232), (500, 515), (700, 620), (1000, 740), (19_000, 6140)];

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

    /// The chances that go with a `score` of `board`. They were fitted to a network's scores.
    pub(crate) fn forecast(&self, score: Score, board: &Board) -> Option<Wdl> {
        let is_fitted = matches!(self, Self::Network(..));
        Forecast::FITTED.of(score, board.occupied().count()).filter(|_| is_fitted)
    }

    /// What to report for a search's `value`.
    pub(crate) fn score(&self, value: Value) -> Score {
        if matches!(self, Self::HandWritten) || is_proven(value) {
            return to_score(value);
        }
        let above = SCALE.partition_point(|&(from, _)| from <= value.abs());
        let ((from, low), (to, high)) = (SCALE[above - 1], SCALE[above]);
        Score::Cp(value.signum() * (low + (value.abs() - from) * (high - low) / (to - from)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{MATE, tablebase_win_at};

    #[test]
    fn the_scale_keeps_order_and_sign_and_leaves_proven_results_alone() {
        let score = |value| Judge::default().score(value);
        assert!((-MATE + 2..MATE).map(score).is_sorted());
        assert_eq!([0, 100, -100, 1000].map(score), [0, 116, -116, 740].map(Score::Cp));
        for proven in [MATE - 3, 4 - MATE, tablebase_win_at(9)] {
            assert_eq!(score(proven), to_score(proven));
        }
        assert_eq!(Judge::HandWritten.score(100), Score::Cp(100));
    }
}
