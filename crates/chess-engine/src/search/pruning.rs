//! Which of a node's moves are skipped, and which are searched less deeply.
//!
//! Once a short mate is known, the search for a shorter one leaves out no move. After a long mate it
//! prunes as usual, or one iteration would outlast all others.

use super::moves::Attempt;
use super::{History, Tuning};
use crate::board::{Board, Move};
use crate::table::Entry;
use crate::value::Value;

/// With no more pieces than this, any capture can turn a loss into a draw.
const FEW_PIECES: usize = 7;

/// What the guesses at one node go by.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub tuning: &'a Tuning,
    pub depth: i32,
    pub ply: usize,
    /// The static evaluation, unless in check.
    pub eval: Option<Value>,
    /// By how much it was corrected, either way.
    pub doubt: Value,
    /// Whether it is better than at the side's previous turn.
    pub improving: bool,
    pub on_pv: bool,
    /// Whether it is on the principal variation now, or has been.
    pub was_pv: bool,
    pub expects_cut: bool,
    pub entry: Option<Entry>,
}

impl<'a> Node<'a> {
    pub fn root(depth: i32, tuning: &'a Tuning) -> Self {
        let (eval, entry) = (None, None);
        Self {
            tuning,
            depth,
            ply: 0,
            doubt: 0,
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
        let enough =
            self.tuning.enough_moves + self.tuning.enough_moves_per_ply_squared * self.depth.pow(2);
        tried as i32 * if self.improving { 16 } else { 32 } > enough
            || self.is_futile(eval, self.depth, alpha)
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
        let (tuning, depth) = (self.tuning, self.depth_after(attempt));
        // A sacrifice may be the start of a mating attack.
        let loses = |most: i32| !board.wins_at_least(m, -most) && !board.corners(m);
        if !board.is_quiet(m) {
            let bearable = tuning.capture_loss_per_ply * self.depth + record / 64;
            return self.depth <= 8 && loses(bearable);
        }
        let is_disgraced = self.depth <= 4 && record < -tuning.disgrace_per_ply * self.depth;
        let is_idle = is_disgraced || self.is_futile(eval + record / 400, depth, alpha);
        is_idle && !board.checks_directly(m)
            || !self.on_pv && depth <= 6 && loses(tuning.quiet_loss_per_ply_squared * depth * depth)
    }

    /// The most that the capture `m` is likely to be worth, where its victim is all that counts.
    #[inline(always)]
    pub fn hope(&self, board: &Board, m: Move, record: i32, attempt: Attempt) -> Option<Value> {
        let (tuning, depth) = (self.tuning, self.depth_after(attempt));
        (depth <= 6 && !board.is_quiet(m) && !board.checks_directly(m)).then_some(())?;
        let margin = tuning.capture_futility + tuning.capture_futility_per_ply * depth;
        Some(self.eval? + most_gain(board, m, tuning)? + margin + record / 64)
    }

    fn depth_after(&self, attempt: Attempt) -> i32 {
        (self.depth - attempt.reduction.max(0) / 16).max(1)
    }

    /// By how many sixteenths of a ply to shorten the first look at a move after `tried` others.
    #[inline(always)]
    pub fn reduction(&self, board: &Board, tried: usize, record: i32, quiet: bool) -> i32 {
        let log = |n: usize| i32::from(LOG2[n.min(LOG2.len() - 1)]);
        let tuning = self.tuning;
        let lateness = tuning.reduction
            + log(self.depth as usize) * log(tried + 1) * tuning.reduction_for_lateness / 1024;
        let expects_capture = self.hashed().is_some_and(|m| !board.is_quiet(m));
        (if quiet { lateness } else { lateness / 2 })
            - tuning.reduction_for_record * record / History::MAX
            + tuning.reduction_unless_improving * i32::from(!self.improving)
            + tuning.reduction_if_cut_expected * i32::from(self.expects_cut)
            + tuning.reduction_beside_capture * i32::from(expects_capture)
            - tuning.relief_on_pv * i32::from(self.on_pv)
            - tuning.relief_if_once_on_pv * i32::from(self.was_pv)
            - tuning.relief_for_doubt * self.doubt / 64
    }

    /// Whether a quiet move is unlikely to gain what `eval` lacks of `alpha` within `depth`.
    fn is_futile(&self, eval: Value, depth: i32, alpha: Value) -> bool {
        depth <= 8 && eval + self.tuning.futility + self.tuning.futility_per_ply * depth <= alpha
    }
}

/// What the capture `m` adds to the evaluation by its victim, where that is all that it can do.
#[inline(always)]
pub fn most_gain(board: &Board, m: Move, tuning: &Tuning) -> Option<Value> {
    let is_plain = m.is_normal() && board.occupied().count() > FEW_PIECES;
    is_plain.then(|| board.booty(m) * tuning.booty_worth / 16)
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
