//! The positions that led to the one being searched, for finding repetitions.

use crate::board::Board;
use crate::value::MAX_PLY;

/// The fifty-move rule ends any line before an older position could recur.
const MEMORY: usize = 100;

/// Hash keys, the root's at index [`MEMORY`].
#[derive(Clone)]
pub struct Path {
    keys: [u64; MEMORY + MAX_PLY + 1],
    /// The index of the oldest position that can recur. A null move hides all before it.
    oldest: usize,
}

impl Path {
    pub fn new(start: &Board) -> Self {
        let mut path = Self { keys: [0; _], oldest: MEMORY };
        path.record(start, 0);
        path
    }

    /// Makes `next`, one move on, the root.
    pub fn advance_root(&mut self, next: &Board) {
        self.keys.copy_within(1..=MEMORY, 0);
        self.oldest = self.oldest.saturating_sub(1);
        self.record(next, 0);
    }

    pub fn record(&mut self, board: &Board, ply: usize) {
        self.keys[MEMORY + ply] = board.key();
    }

    /// Hides the positions before `ply` until the result is given to [`Self::reveal`].
    pub fn hide_before(&mut self, ply: usize) -> usize {
        std::mem::replace(&mut self.oldest, MEMORY + ply)
    }

    pub fn reveal(&mut self, oldest: usize) {
        self.oldest = oldest;
    }

    /// Whether `board` occurs for the third time, or for the second since the root: what the
    /// players could repeat once they can repeat again. The root itself counts as part of the game,
    /// or a move would be called a draw for merely allowing a return to a won position.
    pub fn repeats(&self, board: &Board, ply: usize) -> bool {
        let here = MEMORY + ply;
        let reach = usize::from(board.halfmoves()).min(here - self.oldest);
        let mut seen = false;
        for back in (2..=reach / 2).map(|moves| 2 * moves) {
            if self.keys[here - back] == board.key() {
                if seen || back < ply {
                    return true;
                }
                seen = true;
            }
        }
        false
    }
}
