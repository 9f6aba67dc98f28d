//! A game that is ready to be evaluated move by move, so that a kernel can be timed alone.

use shakmaty::Chess;

use super::{Kernel, Network, Stack};
use crate::board::{Board, Move};

pub struct Walk {
    /// One more than there are moves.
    boards: Vec<Board>,
    moves: Vec<Move>,
    stack: Stack,
}

impl Walk {
    /// `moves` are legal.
    pub fn new(start: &Chess, moves: &[shakmaty::Move]) -> Self {
        let moves = Vec::from_iter(moves.iter().copied().filter_map(Move::from_shakmaty));
        let mut board = Board::new(start);
        let mut boards = vec![board.clone()];
        for &m in &moves {
            board.play(m);
            boards.push(board.clone());
        }
        Self { boards, stack: Stack::new(moves.len()), moves }
    }

    /// Centipawns for the side to move, at the start and after each move.
    pub fn values(&mut self, network: &Network, kernel: Kernel) -> impl Iterator<Item = i32> {
        self.stack.forget_root();
        (0..self.boards.len()).map(move |ply| {
            if let Some(last) = ply.checked_sub(1) {
                self.stack.record(ply, &self.boards[last], Some(self.moves[last]));
            }
            kernel.evaluate(network, &mut self.stack, &self.boards[ply], ply)
        })
    }
}

impl std::fmt::Debug for Walk {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Walk").field("moves", &self.moves).finish_non_exhaustive()
    }
}
