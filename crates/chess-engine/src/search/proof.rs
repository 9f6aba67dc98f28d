//! Finds short mates and proves their distances, by a search that neither guesses nor trusts the table.

use super::{Picker, Searcher, Wanted, Window};
use crate::board::{Board, Move};
use crate::table::Bound;
use crate::value::{INFINITE, Value, distance, is_mate, mated_at};

/// A mate in four. Each further move makes the proof about thirty times dearer.
const MAX_PLIES: i32 = 8;

/// Whether `value` is a mate so near that every move can be tried against it.
pub(super) fn is_within_proof(value: Value) -> bool {
    is_mate(value) && distance(value) <= MAX_PLIES
}

impl Searcher<'_, '_> {
    /// Whether `value` is a mate that is short enough to prove, and that the iteration has reached.
    pub(super) fn is_short_mate(&self, value: Value) -> bool {
        is_within_proof(value) && distance(value) <= self.iteration
    }

    /// Whether, after the root move `m`, the winner cannot mate sooner than `value` says.
    pub(super) fn has_no_faster_mate(&mut self, root: &Board, m: Move, value: Value) -> bool {
        let window = Window::above(if value > 0 { value } else { value - 1 });
        let found = self.exhaust_move(root, m, window, 0);
        found.is_some_and(|found| if value > 0 { found <= value } else { found >= value })
    }

    /// The value of the root move `m` if it mates within `moves`, with its line in frame 0.
    pub(super) fn short_win(&mut self, root: &Board, m: Move, moves: usize) -> Option<Value> {
        let window = Window { alpha: -mated_at(2 * moves), beta: INFINITE };
        self.exact_value(root, m, window)
    }

    /// The same if `m` is mated within `moves`.
    pub(super) fn short_loss(&mut self, root: &Board, m: Move, moves: usize) -> Option<Value> {
        let window = Window { alpha: -INFINITE, beta: mated_at(2 * moves + 1) };
        self.exact_value(root, m, window)
    }

    fn exact_value(&mut self, root: &Board, m: Move, window: Window) -> Option<Value> {
        let value = self.exhaust_move(root, m, window, 0)?;
        self.extend_pv(m, 0);
        (window.bound(value) == Bound::Exact).then_some(value)
    }

    /// `None` if the budget runs out. Only the mate distance in `window` ends the lines.
    fn exhaust_move(
        &mut self,
        board: &Board,
        m: Move,
        window: Window,
        ply: usize,
    ) -> Option<Value> {
        let mut child = board.clone();
        self.enter(&mut child, Some(m), ply)?;
        let (mut window, ply) = (window.flip(), ply + 1);
        self.memory.frames[ply].pv.clear();
        if let Some(value) = self.verdict(&child, window, ply) {
            return Some(-value);
        }
        let mut picker = Picker::plain(Wanted::All, None);
        let mut best = mated_at(ply);
        while best < window.beta
            && let Some(reply) = picker.next(&child, &self.memory.history, self.shared.tuning)
        {
            best = best.max(self.exhaust_move(&child, reply, window, ply)?);
            if best > window.alpha {
                window.alpha = best;
                self.extend_pv(reply, ply);
            }
        }
        Some(-best)
    }
}
