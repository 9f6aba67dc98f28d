//! Plays out the captures at the end of a line, so that only quiet positions are evaluated.

use multiversion::multiversion;

use super::pruning::most_gain;
use super::{Picker, Searcher, Wanted, Window, hash_cutoff};
use crate::board::{Board, Move};
use crate::table::Entry;
use crate::value::{DRAW, Value, is_loss, is_proven, mated_at};

/// After this many plies only the exchange under way is finished. A board full of queens would
/// otherwise never get through its first iteration.
const FREE_PLIES: i32 = 6;

#[multiversion(targets("x86_64+avx2+popcnt+bmi1+bmi2+lzcnt"))]
fn settle(
    searcher: &mut Searcher<'_, '_>,
    board: &Board,
    window: Window,
    plies: i32,
    ply: usize,
) -> Value {
    searcher.settle(board, window, plies, ply)
}

impl Searcher<'_, '_> {
    /// `plies` counts from where the main search ended.
    #[inline(always)]
    pub(super) fn quiesce(
        &mut self,
        board: &Board,
        window: Window,
        plies: i32,
        ply: usize,
    ) -> Value {
        settle(self, board, window, plies, ply)
    }

    #[inline(always)]
    fn settle(&mut self, board: &Board, window: Window, plies: i32, ply: usize) -> Value {
        self.memory.frames[ply].pv.clear();
        if let Some(value) = self.verdict(board, window, ply) {
            return value;
        }
        let (eval, tuning) = (self.evaluate(board, ply), self.shared.tuning);
        let entry = self.shared.table.probe(board.table_key(), ply);
        if let Some(value) = entry.and_then(|entry| hash_cutoff(entry, board, window, 0, ply)) {
            return value;
        }

        let (in_check, eval) = (eval.is_none(), eval.unwrap_or(mated_at(ply)));
        let known =
            entry.filter(|entry| !in_check && entry.decides(eval) && !is_proven(entry.value));
        let (mut best, mut best_move) = (known.map_or(eval, |entry| entry.value), None);
        if best >= window.beta {
            // A lead that no search has tested is only half believed.
            return if is_proven(window.beta) { best } else { best.midpoint(window.beta) };
        }

        let hashed = entry.and_then(|entry| entry.best).filter(|&m| in_check || !board.is_quiet(m));
        let wanted = if in_check { Wanted::All } else { Wanted::SoundCaptures };
        let mut picker = Picker::plain(wanted, hashed);
        let contested = self.memory.frames[ply].arrival.map(Move::to);
        while let Some(m) = picker.next(board, &self.memory.history, self.shared.tuning) {
            let alpha = window.alpha.max(best);
            if in_check {
                if !is_loss(best) && board.is_quiet(m) {
                    break;
                }
            } else if plies >= FREE_PLIES && Some(m.to()) != contested {
                continue;
            } else if let Some(gain) = most_gain(board, m, tuning).filter(|_| !is_proven(alpha)) {
                let hope = eval + gain + tuning.settling_margin;
                if hope <= alpha && !board.checks_directly(m) {
                    best = best.max(hope);
                    continue;
                }
            }

            let mut child = board.clone();
            if self.enter(&mut child, Some(m), ply).is_none() {
                return DRAW;
            }
            let value =
                -self.quiesce(&child, Window { alpha, ..window }.flip(), plies + 1, ply + 1);
            if self.budget.is_spent() {
                return DRAW;
            }
            best = best.max(value);
            if value > alpha {
                best_move = Some(m);
                if value >= window.beta {
                    break;
                }
                self.extend_pv(m, ply);
            }
        }
        let (bound, was_pv) = (window.bound(best), entry.is_some_and(|entry| entry.was_pv));
        let found = Entry { best: best_move, value: best, depth: 0, bound, was_pv };
        self.shared.table.store(board.table_key(), ply, found);
        best
    }
}
