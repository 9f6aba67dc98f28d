//! The guesses by which the search skips or shortens work.
//!
//! None is made against a proven result, so once any mate is known the search for a shorter one
//! leaves out no move.

use super::ordering::History;
use super::{Searcher, Window};
use crate::board::{Board, Move};
use crate::value::{Value, is_proven};

/// From this depth a null move's result is checked by a real search, which reveals zugzwang.
const VERIFIED_DEPTH: i32 = 8;

/// What the guesses at one node go by.
#[derive(Clone, Copy)]
pub struct Node {
    pub depth: i32,
    pub ply: usize,
    /// The static evaluation, unless in check.
    pub eval: Option<Value>,
    /// Whether that is better than at the side's previous turn.
    pub improving: bool,
    pub on_pv: bool,
}

impl Node {
    /// Whether quiet moves are no longer worth a look, after `tried` moves have reached `alpha`.
    pub fn is_past_quiet_moves(&self, tried: usize, alpha: Value) -> bool {
        let Some(eval) = self.eval else { return false };
        let enough = (4 + self.depth * self.depth) / if self.improving { 1 } else { 2 };
        self.depth <= 7 && (tried as i32 > enough || eval + 70 + 90 * self.depth <= alpha)
    }

    /// Whether `m` gives away more than the remaining depth is likely to win back.
    pub fn is_too_costly(&self, board: &Board, m: Move, quiet: bool) -> bool {
        let allowance = if quiet { 30 * self.depth * self.depth } else { 110 * self.depth };
        self.depth <= 5 && self.eval.is_some() && !board.wins_at_least(m, -allowance)
    }

    /// By how many plies to shorten the first look at a quiet move that follows `tried` others.
    pub fn reduction(&self, tried: usize, history: i32) -> i32 {
        let log = |n: usize| i32::from(LOG2[n.min(LOG2.len() - 1)]);
        let sixteenths = 10 + log(self.depth as usize) * log(tried + 1) / 76
            - 24 * history / History::MAX
            + if self.improving { 0 } else { 8 }
            - if self.on_pv { 16 } else { 0 };
        (sixteenths / 16).min(self.depth - 2).max(0)
    }
}

/// Sixteen times the binary logarithm, rounded down. Floats could differ between platforms.
static LOG2: [u8; 64] = {
    let mut table = [0; 64];
    let mut n = 1;
    while n < 64 {
        table[n] = (n as u128).pow(16).ilog2() as u8;
        n += 1;
    }
    table
};

impl Searcher<'_, '_> {
    /// A value of at least `beta`, if the side to move stands so well that its moves need no search.
    /// `estimate` is the static evaluation, corrected by the hash table.
    pub(super) fn stands_above(
        &mut self,
        board: &Board,
        node: Node,
        estimate: Value,
        beta: Value,
    ) -> Option<Value> {
        let Node { depth, ply, .. } = node;
        if estimate < beta || is_proven(beta) || is_proven(estimate) {
            return None;
        }
        if depth <= 6 && estimate - 80 * depth + 50 * i32::from(node.improving) >= beta {
            return Some((estimate + beta) / 2);
        }
        // With only king and pawns, having to move is too often the whole problem.
        if depth < 2
            || ply < self.first_null_ply
            || self.memory.frames[ply].arrival.is_none()
            || board.officers(board.turn()).is_empty()
        {
            return None;
        }

        let window = Window::above(beta - 1);
        let remaining = depth - 3 - depth / 4 - ((estimate - beta) / 200).min(2);
        let mut child = board.clone();
        self.enter(&mut child, None, ply)?;
        let hidden = self.path.hide_before(ply + 1);
        let value = -self.alpha_beta(&child, window.flip(), remaining, ply + 1);
        self.path.reveal(hidden);
        if value < beta || self.budget.is_spent() {
            return None;
        }
        if depth >= VERIFIED_DEPTH {
            let outer = std::mem::replace(&mut self.first_null_ply, ply + 4);
            let verified = self.alpha_beta(board, window, remaining, ply) >= beta;
            self.first_null_ply = outer;
            verified.then_some(())?;
        }
        // A mate that follows a pass proves nothing.
        Some(if is_proven(value) { beta } else { value })
    }
}
