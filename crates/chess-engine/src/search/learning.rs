//! What the outcome of a node teaches about the moves in it, and the move that led to it.

use super::Searcher;
use super::pruning::Node;
use crate::board::{Board, Move};
use crate::table::Bound;
use crate::value::{Value, is_proven};

impl Searcher<'_, '_> {
    /// `m` has reached beta, where the `failures` before it had not.
    #[inline(always)]
    pub(super) fn learn_refutation(
        &mut self,
        board: &Board,
        m: Move,
        failures: &[Move],
        node: &Node,
    ) {
        let (setting, quiet) = (self.setting(node.ply), board.is_quiet(m));
        let frame = &mut self.memory.frames[node.ply];
        frame.refuted += 1;
        if quiet && frame.killers[0] != Some(m) {
            frame.killers = [Some(m), frame.killers[0]];
        }
        let bonus = self.bonus(node.depth);
        let penalty = bonus * self.shared.tuning.penalty / 16;
        self.memory.history.reward(board, m, setting, bonus);
        // A capture that succeeds says nothing against the quiet moves before it.
        for &failure in failures.iter().filter(|&&failure| quiet || !board.is_quiet(failure)) {
            self.memory.history.reward(board, failure, setting, -penalty);
        }
    }

    /// The remembered move `m` has been good enough to spare a search to `depth`.
    #[inline(always)]
    pub(super) fn learn_cutoff(&mut self, board: &Board, m: Move, depth: i32, ply: usize) {
        if board.is_candidate(m) && board.is_quiet(m) {
            let bonus = self.bonus(depth) * self.shared.tuning.bonus_if_remembered / 16;
            self.memory.history.reward(board, m, self.setting(ply), bonus);
        }
    }

    /// A quiet move that raised its side's evaluation is likely to do so in similar positions.
    /// `gain` is for the side that moved into `board`.
    #[inline(always)]
    pub(super) fn learn_gain(&mut self, board: &Board, ply: usize, gain: Value) {
        if let Some(m) = self.quiet_arrival(ply) {
            let (setting, bonus) = (
                self.setting(ply - 1),
                (self.shared.tuning.bonus_for_gain * gain).clamp(-700, 700) + 150,
            );
            self.memory.history.reward_quiet(!board.turn(), m, setting, bonus / 2);
        }
    }

    /// `node` has been searched, with `value` as a `bound`.
    #[inline(always)]
    pub(super) fn learn_outcome(
        &mut self,
        board: &Board,
        node: &Node,
        best: Option<Move>,
        value: Value,
        bound: Bound,
    ) {
        // A move that was expected to be refuted here has stood up to every reply.
        if bound == Bound::Upper
            && (node.expects_cut || node.on_pv)
            && let Some(m) = self.quiet_arrival(node.ply)
        {
            let (setting, landing) =
                (self.setting(node.ply - 1), self.memory.frames[node.ply].landing);
            let bonus = self.bonus(node.depth) * self.shared.tuning.bonus_if_unrefuted / 16;
            self.memory.history.reward_quiet(!board.turn(), m, setting, bonus / 2);
            self.memory.history.reward_sequel(landing, setting, bonus);
        }
        // What a capture wins is no error of the evaluation's.
        if let Some(eval) = node.eval
            && !is_proven(value)
            && best.is_none_or(|m| board.is_quiet(m))
            && bound != if value > eval { Bound::Upper } else { Bound::Lower }
        {
            self.shared.corrections.learn(
                board,
                self.last_moves(node.ply),
                value - eval,
                node.depth,
            );
        }
    }

    /// What a success at `depth` counts for.
    #[inline(always)]
    fn bonus(&self, depth: i32) -> i32 {
        let tuning = self.shared.tuning;
        (tuning.bonus_per_ply * (2 * depth - 1) / 2).min(tuning.most_bonus)
    }

    #[inline(always)]
    fn quiet_arrival(&self, ply: usize) -> Option<Move> {
        let frame = &self.memory.frames[ply];
        frame.arrival.filter(|_| frame.is_calm)
    }
}
