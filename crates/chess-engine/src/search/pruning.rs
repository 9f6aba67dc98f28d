//! The guesses by which the search skips or shortens work.
//!
//! None takes a proven loss to be escaped. Once a short mate is known, the search for a shorter one
//! leaves out no move. To beat a long one in that way would make one iteration outlast all others.

use super::History;
use super::moves::Attempt;
use super::{Searcher, Window};
use crate::board::{Board, Move};
use crate::table::Entry;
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
    /// Whether it is on the principal variation now, or has been.
    pub was_pv: bool,
    pub expects_cut: bool,
    pub entry: Option<Entry>,
}

impl Node {
    pub fn root(depth: i32) -> Self {
        let (eval, entry) = (None, None);
        Self {
            depth,
            ply: 0,
            eval,
            improving: true,
            on_pv: true,
            was_pv: true,
            expects_cut: false,
            entry,
        }
    }

    pub fn hashed(&self) -> Option<Move> {
        self.entry?.best
    }

    /// Whether quiet moves are no longer worth a look, after `tried` moves have reached `alpha`.
    #[inline(always)]
    pub fn is_past_quiet_moves(&self, tried: usize, alpha: Value) -> bool {
        let Some(eval) = self.eval else { return false };
        let enough = (4 + self.depth * self.depth) / if self.improving { 1 } else { 2 };
        tried as i32 > enough || is_futile(eval, self.depth, alpha)
    }

    /// Whether `m`, with its `record` elsewhere, is unlikely to reach `alpha` in the depth left.
    #[inline(always)]
    pub fn is_hopeless(
        &self,
        board: &Board,
        m: Move,
        record: i32,
        attempt: Attempt,
        alpha: Value,
    ) -> bool {
        let Some(eval) = self.eval else { return false };
        // A sacrifice may be the start of a mating attack.
        let loses = |most: i32| !board.wins_at_least(m, -most) && !board.corners(m);
        if !board.is_quiet(m) {
            return self.depth <= 8 && loses(95 * self.depth + record / 64);
        }
        let depth = (self.depth - attempt.reduction.max(0) / 16).max(1);
        let is_disgraced = self.depth <= 4 && record < -2000 * self.depth;
        (is_futile(eval + record / 400, depth, alpha) || is_disgraced) && !board.checks_directly(m)
            || !self.on_pv && depth <= 6 && loses(22 * depth * depth)
    }

    /// By how many sixteenths of a ply to shorten the first look at a move after `tried` others.
    #[inline(always)]
    pub fn reduction(&self, board: &Board, tried: usize, record: i32, quiet: bool) -> i32 {
        let log = |n: usize| i32::from(LOG2[n.min(LOG2.len() - 1)]);
        let lateness = 12 + log(self.depth as usize) * log(tried + 1) / 76;
        let expects_capture = self.hashed().is_some_and(|m| !board.is_quiet(m));
        (if quiet { lateness } else { lateness / 2 }) - 28 * record / History::MAX
            + 8 * i32::from(!self.improving)
            + 22 * i32::from(self.expects_cut)
            + 12 * i32::from(expects_capture)
            - 8 * i32::from(self.on_pv)
            - 10 * i32::from(self.was_pv)
    }
}

/// Whether a quiet move is unlikely to gain what `eval` lacks of `alpha` within `depth`.
fn is_futile(eval: Value, depth: i32, alpha: Value) -> bool {
    depth <= 8 && eval + 45 + 45 * depth <= alpha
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
    /// A bound, if the side to move stands so badly or so well that its moves need no search.
    #[inline(always)]
    pub(super) fn guess(&mut self, board: &Board, node: &Node, window: Window) -> Option<Value> {
        let eval = node.eval?;
        let estimate =
            node.entry.filter(|entry| entry.decides(eval)).map_or(eval, |entry| entry.value);
        if node.depth <= 3
            && estimate + 110 + 65 * node.depth * node.depth <= window.alpha
            && window.alpha < 1500
            && !board.can_corner()
        {
            let value = self.quiesce(board, window, 0, node.ply);
            return (value <= window.alpha).then_some(value);
        }
        self.stands_above(board, node, estimate, window.beta)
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
        let Node { depth, ply, .. } = *node;
        if estimate < beta || is_proven(beta) || is_proven(estimate) {
            return None;
        }
        let threats = self.memory.frames[ply].threats;
        let margin = 42 * depth - 32 * i32::from(node.improving) + threats.at_stake;
        if depth <= 8 && estimate - margin >= beta && !board.is_besieged(threats) {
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
        let remaining = depth - 3 - depth / 4 - ((estimate - beta) / 90).min(3);
        let mut child = board.clone();
        self.enter(&mut child, None, ply)?;
        self.memory.frames[ply + 1].double_extensions = self.memory.frames[ply].double_extensions;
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
