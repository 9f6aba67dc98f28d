//! Principal variation search of the nodes between the root and quiescence.

use arrayvec::ArrayVec;
use plygrid_tablebase::Outcome;

use super::pruning::Node;
use super::{Picker, Searcher, Wanted, Window, hash_cutoff};
use crate::board::{Board, Move};
use crate::eval::evaluate;
use crate::table::Entry;
use crate::value::{DRAW, INFINITE, Value, is_proven, mated_at, tablebase_win_at};

impl Searcher<'_, '_> {
    /// The value of `board`, or a bound on it if that lies outside `window`.
    pub(super) fn alpha_beta(
        &mut self,
        board: &Board,
        window: Window,
        depth: i32,
        ply: usize,
    ) -> Value {
        if depth <= 0 {
            return self.quiesce(board, window, 0, ply);
        }
        self.memory.frames[ply].pv.clear();
        if let Some(value) = self.verdict(board, window, ply) {
            return value;
        }
        let entry = self.table.probe(board.table_key(), ply);
        if let Some(value) = entry.and_then(|entry| hash_cutoff(entry, board, window, depth, ply)) {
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

        let eval = (!board.in_check()).then(|| entry.map_or_else(|| evaluate(board), |e| e.eval));
        let frames = &mut self.memory.frames;
        frames[ply].eval = eval;
        frames[ply + 1].killers = [None; 2];
        let improving = eval > ply.checked_sub(2).and_then(|earlier| frames[earlier].eval);
        let mut node = Node { depth, ply, eval, improving, on_pv: window.is_open() };
        if let Some(eval) = eval
            && !node.on_pv
        {
            let estimate = entry.filter(|entry| entry.decides(eval)).map_or(eval, |e| e.value);
            if let Some(value) = self.stands_above(board, node, estimate, window.beta) {
                return value;
            }
        }

        // A node without a remembered move is new, and the next iteration will do it better.
        let hashed = entry.and_then(|entry| entry.best);
        node.depth -= i32::from(hashed.is_none() && depth >= 5);
        let (value, best) = self.search_moves(board, window, node, hashed);
        let value = value.clamp(floor, ceiling);
        if !self.budget.is_spent() {
            let (eval, bound) = (eval.unwrap_or(DRAW), window.bound(value));
            self.table.store(
                board.table_key(),
                ply,
                Entry { best, value, eval, depth: node.depth, bound },
            );
        }
        value
    }

    /// What the endgame tables say, which they can only straight after a capture or pawn move.
    #[inline(always)]
    fn outcome(&self, board: &Board) -> Option<Outcome> {
        let tables = self.tables.filter(|_| board.halfmoves() == 0)?;
        (board.occupied().count() <= tables.max_pieces()).then_some(())?;
        tables.after_zeroing(&board.to_position()?)
    }

    /// The node's value, and its best move if one rose above alpha.
    #[inline(always)]
    fn search_moves(
        &mut self,
        board: &Board,
        mut window: Window,
        node: Node,
        hashed: Option<Move>,
    ) -> (Value, Option<Move>) {
        let ply = node.ply;
        let mut picker = Picker::new(Wanted::All, hashed, self.memory.frames[ply].killers);
        let mut failures = ArrayVec::<Move, 32>::new();
        let (mut best, mut best_move, mut tried) = (-INFINITE, None, 0);
        while let Some(m) = picker.next(board, &self.memory.history) {
            let quiet = board.is_quiet(m);
            // Until one move escapes mate, a skipped move could be the only defence.
            if !is_proven(best) && !is_proven(window.alpha) {
                if node.is_past_quiet_moves(tried, window.alpha) {
                    picker.skip_quiet(board);
                    if quiet && !board.checks_directly(m) {
                        continue;
                    }
                }
                if !node.on_pv && node.is_too_costly(board, m, quiet) {
                    continue;
                }
            }
            let value = self.search_move(board, m, window, node, tried);
            if self.budget.is_spent() {
                return (DRAW, None);
            }
            tried += 1;
            best = best.max(value);
            if value > window.alpha {
                (best_move, window.alpha) = (Some(m), value);
                if node.on_pv {
                    self.extend_pv(m, ply);
                }
                if value >= window.beta {
                    if quiet {
                        self.remember_refutation(board, m, &failures, node);
                    }
                    break;
                }
            }
            if quiet && !failures.is_full() {
                failures.push(m);
            }
        }
        // Stalemate was ruled out on arrival.
        (if tried == 0 { mated_at(ply) } else { best }, best_move)
    }

    /// The value of `m`. Any but the first move must pass a narrow, perhaps shortened search before
    /// it gets a full one.
    #[inline(always)]
    pub(super) fn search_move(
        &mut self,
        board: &Board,
        m: Move,
        window: Window,
        node: Node,
        tried: usize,
    ) -> Value {
        let mut child = board.clone();
        if self.enter(&mut child, Some(m), node.ply).is_none() {
            return DRAW;
        }
        let ply = node.ply + 1;
        let extended = child.in_check()
            && node.ply < 2 * self.iteration as usize
            && (node.on_pv || board.wins_at_least(m, 0));
        let depth = node.depth - 1 + i32::from(extended);
        if tried > 0 {
            let narrow = Window::above(window.alpha).flip();
            let reduction = if tried > 1 && board.is_quiet(m) && !child.in_check() {
                node.reduction(tried, self.memory.history.get(board.turn(), m))
            } else {
                0
            };
            let mut value = -self.alpha_beta(&child, narrow, depth - reduction, ply);
            if value > window.alpha && reduction > 0 {
                value = -self.alpha_beta(&child, narrow, depth, ply);
            }
            if value <= window.alpha || !window.is_open() {
                return value;
            }
        }
        -self.alpha_beta(&child, window.flip(), depth, ply)
    }

    fn remember_refutation(&mut self, board: &Board, m: Move, failures: &[Move], node: Node) {
        let killers = &mut self.memory.frames[node.ply].killers;
        if killers[0] != Some(m) {
            *killers = [Some(m), killers[0]];
        }
        let bonus = (110 * node.depth - 60).min(1200);
        self.memory.history.reward(board.turn(), m, bonus);
        for &failure in failures {
            self.memory.history.reward(board.turn(), failure, -bonus);
        }
    }
}
