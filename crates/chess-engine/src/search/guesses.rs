//! The guesses that end a node without a search of all its moves. No guess may claim that a side
//! escapes a proven loss.

use super::pruning::Node;
use super::{Picker, Searcher, Wanted, Window};
use crate::board::Board;
use crate::table::{Bound, Entry};
use crate::value::{Value, is_proven};

/// From this depth a null move's result is checked by a real search, which reveals zugzwang.
const VERIFIED_DEPTH: i32 = 8;
/// By so many plies ProbCut's search is shorter.
const PROBCUT_REDUCTION: i32 = 3;

impl Searcher<'_, '_> {
    /// A bound, if the side to move stands so badly or so well that its moves need no search.
    #[inline(always)]
    pub(super) fn guess(&mut self, board: &Board, node: &Node, window: Window) -> Option<Value> {
        let eval = node.eval?;
        let estimate =
            node.entry.filter(|entry| entry.decides(eval)).map_or(eval, |entry| entry.value);
        let hope =
            estimate + node.tuning.razor + node.tuning.razor_per_ply_squared * node.depth.pow(2);
        if node.depth <= 3 && hope <= window.alpha && window.alpha < 1500 && !board.can_corner() {
            let value = self.quiesce(board, window, 0, node.ply);
            return (value <= window.alpha).then_some(value);
        }
        if let Some(value) = self.stands_above(board, node, estimate, window.beta) {
            return Some(value);
        }
        self.probcut(board, node, window.beta)
    }

    /// ProbCut: a bound, if a shallow search puts a capture so far above `beta` that a deep one
    /// will agree.
    #[inline(always)]
    fn probcut(&mut self, board: &Board, node: &Node, beta: Value) -> Option<Value> {
        let Node { ply, tuning, was_pv, .. } = *node;
        let (bar, depth) = (beta + tuning.probcut_margin, node.depth - PROBCUT_REDUCTION);
        if depth < 2 || is_proven(beta) || node.entry.is_some_and(|entry| entry.value < bar) {
            return None;
        }
        let (window, needed) = (Window::above(bar - 1).flip(), bar - node.eval?);
        let mut picker = Picker::plain(Wanted::SoundCaptures, None);
        while let Some(m) = picker.next(board, &self.memory.history, tuning) {
            if !board.wins_at_least(m, needed) {
                continue;
            }
            let mut child = board.clone();
            self.enter(&mut child, Some(m), ply)?;
            let mut value = -self.quiesce(&child, window, 0, ply + 1);
            if value >= bar {
                value = -self.alpha_beta(&child, window, depth - 1, ply + 1, !node.expects_cut);
            }
            if value >= bar && !self.budget.is_spent() {
                let found = Entry { best: Some(m), value, depth, bound: Bound::Lower, was_pv };
                self.shared.table.store(board.table_key(), ply, found);
                return Some(if is_proven(value) { value } else { value - tuning.probcut_margin });
            }
        }
        None
    }

    /// `estimate` is the static evaluation, corrected by the hash table.
    #[inline(always)]
    fn stands_above(
        &mut self,
        board: &Board,
        node: &Node,
        estimate: Value,
        beta: Value,
    ) -> Option<Value> {
        let Node { depth, ply, tuning, .. } = *node;
        let threats = self.memory.frames[ply].threats;
        // No lead is safe with a king under siege, and a short search would not see the mate.
        if estimate < beta || is_proven(beta) || is_proven(estimate) || board.is_besieged(threats) {
            return None;
        }
        let risk = tuning.lead_for_threats * threats.at_stake + tuning.lead_for_doubt * node.doubt;
        let hope = tuning.lead_if_improving * i32::from(node.improving);
        let margin = (tuning.lead_per_ply * depth + risk / 64 - hope).max(0);
        if depth <= 8 && estimate - margin >= beta {
            return Some((estimate + beta) / 2);
        }
        // With only king and pawns, having to move is too often the whole problem.
        if depth < 3
            || ply < self.first_null_ply
            || self.memory.frames[ply].arrival.is_none()
            || board.officers(board.turn()).is_empty()
        {
            return None;
        }

        let window = Window::above(beta - 1);
        let for_lead = ((estimate - beta) * tuning.null_reduction_for_lead / 256).min(48);
        let remaining =
            depth - (tuning.null_reduction + tuning.null_reduction_per_ply * depth + for_lead) / 16;
        let mut child = board.clone();
        self.enter(&mut child, None, ply)?;
        let hidden = self.path.hide_before(ply + 1);
        let value = -self.alpha_beta(&child, window.flip(), remaining, ply + 1, !node.expects_cut);
        self.path.reveal(hidden);
        if value < beta || self.budget.is_spent() {
            return None;
        }
        if depth >= VERIFIED_DEPTH {
            let outer = std::mem::replace(&mut self.first_null_ply, ply + 4);
            let verified = self.alpha_beta(board, window, remaining, ply, false) >= beta;
            self.first_null_ply = outer;
            verified.then_some(())?;
        }
        // A mate that follows a pass proves nothing.
        Some(if is_proven(value) { beta } else { value })
    }
}
