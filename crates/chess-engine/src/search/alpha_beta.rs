//! A node between the root and quiescence: what can be known of it before its moves are tried,
//! and what is kept of it afterwards.

use multiversion::multiversion;
use plygrid_tablebase::Outcome;

use super::pruning::Node;
use super::{Searcher, Window, hash_cutoff};
use crate::board::Board;
use crate::table::Entry;
use crate::value::{DRAW, INFINITE, Value, tablebase_win_at};

/// A plain x86-64 build has no instruction to count bits, so a second copy of the search is chosen
/// at run time. Only what is inlined here gets those instructions, hence `inline(always)` below.
#[multiversion(targets("x86_64+avx2+popcnt+bmi1+bmi2+lzcnt"))]
fn visit(
    searcher: &mut Searcher<'_, '_>,
    board: &Board,
    window: Window,
    depth: i32,
    ply: usize,
    expects_cut: bool,
) -> Value {
    searcher.visit(board, window, depth, ply, expects_cut)
}

impl Searcher<'_, '_> {
    /// The value of `board`, or a bound on it if that lies outside `window`. `expects_cut` is the
    /// guess that it lies above.
    #[inline(always)]
    pub(super) fn alpha_beta(
        &mut self,
        board: &Board,
        window: Window,
        depth: i32,
        ply: usize,
        expects_cut: bool,
    ) -> Value {
        if depth <= 0 {
            self.quiesce(board, window, 0, ply)
        } else {
            visit(self, board, window, depth, ply, expects_cut)
        }
    }

    #[inline(always)]
    fn visit(
        &mut self,
        board: &Board,
        window: Window,
        depth: i32,
        ply: usize,
        expects_cut: bool,
    ) -> Value {
        self.memory.frames[ply].pv.clear();
        if let Some(value) = self.verdict(board, window, ply) {
            return value;
        }
        let (eval, threats) = (self.evaluate(board, ply), board.threats());
        (self.memory.frames[ply].eval, self.memory.frames[ply].threats) = (eval, threats);
        let entry = self.shared.table.probe(board.table_key(), ply);
        if let Some(value) = entry.and_then(|entry| hash_cutoff(entry, board, window, depth, ply)) {
            if let Some(m) = entry.and_then(|entry| entry.best).filter(|_| value >= window.beta) {
                self.learn_cutoff(board, m, depth, ply);
            }
            return value;
        }

        // The tables' win is only the least that the winner gets: a mate is still worth finding.
        let (floor, ceiling) = match self.outcome(board) {
            None => (-INFINITE, INFINITE),
            Some(Outcome::Draw) => return DRAW,
            Some(Outcome::Win) => (tablebase_win_at(ply), INFINITE),
            Some(Outcome::Loss) => (-INFINITE, -tablebase_win_at(ply)),
        };
        if floor >= window.beta {
            return floor;
        } else if ceiling <= window.alpha {
            return ceiling;
        }

        let frames = &mut self.memory.frames;
        (frames[ply + 1].killers, frames[ply + 2].refuted) = ([None; 2], 0);
        let improving = eval > ply.checked_sub(2).and_then(|earlier| frames[earlier].eval);
        let on_pv = window.is_open();
        let was_pv = on_pv || entry.is_some_and(|entry| entry.was_pv);
        let (doubt, tuning) = (eval.map_or(0, |_| frames[ply].doubt), self.shared.tuning);
        let mut node =
            Node { tuning, depth, ply, eval, doubt, improving, on_pv, was_pv, expects_cut, entry };
        self.reconsider(board, &mut node);
        if !node.on_pv
            && let Some(value) = self.guess(board, &node, window)
        {
            return value;
        }

        // A node without a remembered move is new, and the next iteration will do it better.
        let is_new = node.hashed().is_none() && (node.on_pv || expects_cut);
        node.depth -= i32::from(is_new && node.depth >= 4);
        let (value, best) = self.search_moves(board, window, &node, None);
        let value = value.clamp(floor, ceiling);
        if self.budget.is_spent() {
            return value;
        }
        let bound = window.bound(value);
        let found = Entry { best, value, depth: node.depth, bound, was_pv };
        self.shared.table.store(board.table_key(), ply, found);
        self.learn_outcome(board, &node, best, value, bound);
        value
    }

    /// The evaluation shows what the last move achieved, and so whether it was reduced fairly.
    #[inline(always)]
    fn reconsider(&mut self, board: &Board, node: &mut Node) {
        let frames = &self.memory.frames;
        let Some((eval, before)) = node.eval.zip(frames[node.ply - 1].eval) else { return };
        let (gain, reduction) = (-eval - before, frames[node.ply].reduction);
        node.depth += i32::from(reduction >= 3 && gain > 0);
        let disappoints = gain < -node.tuning.disappointment;
        node.depth -= i32::from(reduction >= 1 && node.depth >= 2 && disappoints);
        if node.entry.is_none() {
            self.learn_gain(board, node.ply, gain);
        }
    }

    /// What the endgame tables say, which they can only straight after a capture or pawn move.
    #[inline(always)]
    fn outcome(&self, board: &Board) -> Option<Outcome> {
        let tables = self.shared.tables.filter(|_| board.halfmoves() == 0)?;
        (board.occupied().count() <= tables.max_pieces()).then_some(())?;
        tables.after_zeroing(&board.to_position()?)
    }
}
