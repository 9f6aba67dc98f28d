//! Principal variation search of a node's moves: which are tried, and how deeply.

use arrayvec::ArrayVec;

use super::proof::is_within_proof;
use super::pruning::Node;
use super::{Picker, Searcher, Wanted, Window};
use crate::board::{Board, Move};
use crate::table::{Bound, Entry};
use crate::value::{DRAW, INFINITE, Value, is_loss, is_proven, mated_at};

/// From this depth, the remembered move is compared with the others before it is searched.
const SINGULAR_DEPTH: i32 = 6;
const MAX_DOUBLE_EXTENSIONS: u8 = 6;

/// How one move is to be searched.
#[derive(Clone, Copy, Default)]
pub struct Attempt {
    /// How many moves were searched before it.
    pub tried: usize,
    pub extension: i32,
    /// In sixteenths of a ply.
    pub reduction: i32,
}

enum Comparison {
    Extend(i32),
    /// Another move is good enough too, so one of the two will be.
    Cut(Value),
}

impl Searcher<'_, '_> {
    /// The node's value without the `excluded` move, and its best move if one rose above alpha.
    #[inline(always)]
    pub(super) fn search_moves(
        &mut self,
        board: &Board,
        mut window: Window,
        node: &Node,
        excluded: Option<Move>,
    ) -> (Value, Option<Move>) {
        let (ply, setting) = (node.ply, self.setting(node.ply));
        let mut picker =
            Picker::new(Wanted::All, node.hashed(), self.memory.frames[ply].killers, setting);
        let mut failures = ArrayVec::<Move, 32>::new();
        let (mut best, mut best_move, mut tried) = (-INFINITE, None, 0);
        let has_officers = board.officers(board.turn()).any();
        while let Some(m) = picker.next(board, &self.memory.history, node.tuning) {
            if Some(m) == excluded {
                continue;
            }
            let quiet = board.is_quiet(m);
            let record = self.memory.history.of(board, m, setting);
            let mut attempt = Attempt { tried, ..Attempt::default() };
            if tried > usize::from(node.on_pv) && (quiet || picker.is_at_unsound()) {
                let is_bleak = self.memory.frames[ply + 1].refuted > 2;
                attempt.reduction = node.reduction(board, tried, record, quiet)
                    + node.tuning.reduction_if_bleak * i32::from(is_bleak);
            }
            // Until one move escapes mate, a skipped move could be the only defence. King and pawns
            // often have only one too, and too few moves for skipping to save much.
            if !is_loss(best) && !is_within_proof(window.alpha) && has_officers {
                let is_late = node.is_past_quiet_moves(tried, window.alpha);
                if is_late {
                    picker.skip_quiet(board);
                    // The moves that are not tried may be better than a blunder that was.
                    best = node.eval.map_or(best, |eval| best.max(eval.min(window.alpha)));
                }
                if is_late && quiet && !board.checks_directly(m)
                    || node.is_hopeless(board, m, record, attempt, window.alpha)
                {
                    continue;
                }
                let hope =
                    node.hope(board, m, record, attempt).filter(|_| !is_proven(window.alpha));
                if let Some(hope) = hope.filter(|&hope| hope <= window.alpha) {
                    best = best.max(hope);
                    continue;
                }
            }
            if tried == 0 && excluded.is_none() && Some(m) == node.hashed() {
                match self.compare(board, m, window, node) {
                    Comparison::Extend(plies) => attempt.extension = plies,
                    Comparison::Cut(value) => return (value, None),
                }
            }
            let value = self.search_move(board, m, window, node, attempt);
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
                    self.learn_refutation(board, m, &failures, node);
                    break;
                }
            }
            let _ = failures.try_push(m);
        }
        // Stalemate was ruled out on arrival.
        (if tried == 0 { mated_at(ply) } else { best }, best_move)
    }

    /// Whether the remembered move `m` is the only good one. Then all hangs on it, and it deserves
    /// a deeper search.
    #[inline(always)]
    fn compare(&mut self, board: &Board, m: Move, window: Window, node: &Node) -> Comparison {
        let is_trusted = |entry: &Entry| {
            entry.depth >= node.depth - 3 && entry.bound != Bound::Upper && !is_proven(entry.value)
        };
        let Some(entry) = node
            .entry
            .filter(is_trusted)
            .filter(|_| node.depth >= SINGULAR_DEPTH && self.may_extend(node))
        else {
            return Comparison::Extend(0);
        };
        let bar = entry.value - node.tuning.singular_margin_per_ply * node.depth / 16;
        let others = self.search_others(board, m, Window::above(bar - 1), node);
        let is_double = others < bar - node.tuning.double_margin
            && !node.on_pv
            && self.memory.frames[node.ply].double_extensions < MAX_DOUBLE_EXTENSIONS;
        match others {
            _ if others < bar => Comparison::Extend(1 + i32::from(is_double)),
            _ if others >= window.beta
                && !node.on_pv
                && !is_proven(others)
                && !is_proven(window.beta) =>
            {
                Comparison::Cut(others)
            }
            _ => Comparison::Extend(
                -i32::from(entry.value >= window.beta) - i32::from(node.expects_cut),
            ),
        }
    }

    /// A second copy of the loop over moves, which is rare enough to do without special instructions.
    #[inline(never)]
    fn search_others(&mut self, board: &Board, m: Move, window: Window, node: &Node) -> Value {
        let node = Node { depth: (node.depth - 1) / 2, on_pv: false, ..*node };
        self.search_moves(board, window, &node, Some(m)).0
    }

    fn may_extend(&self, node: &Node) -> bool {
        node.ply < 2 * self.iteration as usize
    }

    /// The value of `m`. Any but the first move must pass a narrow, perhaps shortened search before
    /// it gets a full one.
    #[inline(always)]
    pub(super) fn search_move(
        &mut self,
        board: &Board,
        m: Move,
        window: Window,
        node: &Node,
        attempt: Attempt,
    ) -> Value {
        let mut child = board.clone();
        if self.enter(&mut child, Some(m), node.ply).is_none() {
            return DRAW;
        }
        let (ply, tuning) = (node.ply + 1, node.tuning);
        self.memory.frames[ply].double_extensions += u8::from(attempt.extension == 2);
        let is_good_check =
            child.in_check() && self.may_extend(node) && (node.on_pv || board.wins_at_least(m, 0));
        let mut depth = node.depth - 1
            + if attempt.extension == 0 { is_good_check.into() } else { attempt.extension };
        if attempt.tried == 0 {
            return -self.alpha_beta(
                &child,
                window.flip(),
                depth,
                ply,
                !node.on_pv && !node.expects_cut,
            );
        }
        let narrow = Window::above(window.alpha).flip();
        let relief = tuning.relief_for_check * i32::from(child.in_check());
        let reduction = ((attempt.reduction - relief) / 16).min(depth - 1).max(0);
        self.memory.frames[ply].reduction = reduction;
        let expects_cut = reduction > 0 || !node.expects_cut;
        let mut value = -self.alpha_beta(&child, narrow, depth - reduction, ply, expects_cut);
        self.memory.frames[ply].reduction = 0;
        if value > window.alpha && reduction > 0 {
            // A move that surprises by much gets a closer look.
            let surprises = value > window.alpha + tuning.surprise + 2 * depth;
            depth += i32::from(surprises && self.may_extend(node));
            value = -self.alpha_beta(&child, narrow, depth, ply, !node.expects_cut);
        }
        if value > window.alpha && window.is_open() {
            value = -self.alpha_beta(&child, window.flip(), depth, ply, false);
        }
        value
    }
}
