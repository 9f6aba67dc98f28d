//! Iterative deepening over the root's moves, for one line or several.

use std::cmp::Reverse;

use plygrid_model::{Evaluation, Line, Nodes};

use super::moves::Attempt;
use super::pruning::Node;
use super::{Picker, Pv, Searcher, Wanted, Window};
use crate::board::{Board, Move};
use crate::value::{INFINITE, Value, is_loss, is_proven};

/// Before this depth, values swing too much to guess a window from.
const ASPIRATION_DEPTH: i32 = 4;
/// A move that keeps failing high is searched up to so many plies less deeply.
const MOST_HASTE: i32 = 3;
/// A fifty-move clock below this does not move a score: the draw is too far off.
const IGNORED_CLOCK: i32 = 60;
/// After so many nodes, an exhaustive look for mates in so many moves is a small part of the search.
const SWEEPS: [(Nodes, usize); 2] = [(Nodes(40_000), 2), (Nodes(1_000_000), 3)];

#[derive(Clone)]
struct RootMove {
    value: Value,
    /// Starts with the move itself.
    pv: Pv,
}

/// The position to search and its candidate moves, best first.
#[derive(Clone)]
pub struct Root {
    board: Board,
    moves: Vec<RootMove>,
    lines: usize,
}

/// What the first thread's search ends with.
pub struct Conclusion {
    pub evaluation: Evaluation,
    /// Whether an unfinished iteration has changed its move or its score.
    pub is_ahead: bool,
}

impl Searcher<'_, '_> {
    /// `None` if there is no legal move. Moves of `only` that are illegal are ignored, and if that
    /// leaves none, all moves are searched.
    pub fn root(&self, board: Board, only: &[Move], lines: usize) -> Option<Root> {
        let hashed = self.shared.table.probe(board.table_key(), 0).and_then(|entry| entry.best);
        let mut picker = Picker::plain(Wanted::All, hashed);
        let mut legal: Vec<_> =
            std::iter::from_fn(|| picker.next(&board, &self.memory.history, self.shared.tuning))
                .collect();
        if legal.iter().any(|m| only.contains(m)) {
            legal.retain(|m| only.contains(m));
        }
        let moves: Vec<_> =
            legal.iter().map(|&m| RootMove { value: -INFINITE, pv: Pv::from_iter([m]) }).collect();
        let lines = lines.max(1).min(moves.len());
        (lines > 0).then_some(Root { board, moves, lines })
    }

    /// Searches to depth 1, whatever the limit.
    pub fn begin(&mut self, root: &mut Root) -> Evaluation {
        self.iterate(root, 1);
        self.budget.enforce();
        self.evaluation(root, 1)
    }

    /// Goes on from `whole`, the first iteration, until a limit is reached or nothing can change.
    pub fn deepen(
        &mut self,
        root: &mut Root,
        mut whole: Evaluation,
        max_depth: u32,
        report: &mut dyn FnMut(&Evaluation),
    ) -> Conclusion {
        let mut sweeps = SWEEPS.into_iter().peekable();
        let mut was_paused = false;
        self.budget.enforce();
        while whole.depth < max_depth && (was_paused || !self.is_solved(root)) {
            if let Some((_, moves)) = sweeps.next_if(|&(after, _)| self.budget.nodes() >= after)
                && let Some(mates) = self.sweep(root, moves)
            {
                whole = self.evaluation(&mates, whole.depth);
                break;
            }
            if self.budget.is_spent() {
                break;
            }
            // One iteration can outlast all before it many times over, and a sweep cannot wait for
            // that. The table keeps what was found for the second attempt.
            self.budget.pause_at(sweeps.peek().map(|(after, _)| Nodes(2 * after.0)));
            self.iterate(root, whole.depth + 1);
            was_paused = self.budget.is_spent();
            self.budget.pause_at(None);
            if !was_paused {
                whole = self.evaluation(root, whole.depth + 1);
                report(&whole);
            } else if self.budget.is_spent() && root.lines == 1 {
                // One line gains from whatever the unfinished iteration has learnt. Several would
                // mix depths, and be sorted by values that cannot be compared.
                let evaluation = self.evaluation(root, whole.depth);
                let (now, before) = (evaluation.best(), whole.best());
                let is_ahead = now.score != before.score || now.root_move() != before.root_move();
                return Conclusion { evaluation, is_ahead };
            }
        }
        Conclusion { evaluation: whole, is_ahead: false }
    }

    /// Whether every line is a short mate of exactly its distance, and no other move is better.
    fn is_solved(&mut self, root: &Root) -> bool {
        let (lines, others) = root.moves.split_at(root.lines);
        let last = lines[root.lines - 1].value;
        // If the last line loses, the search has already shown that the others last no longer.
        let rivals = others.iter().filter(|_| last > 0).map(|rival| (rival.pv[0], last));
        let mut claims = lines.iter().map(|line| (line.pv[0], line.value)).chain(rivals);
        lines.iter().all(|line| self.is_short_mate(line.value))
            && claims.all(|(m, value)| self.has_no_faster_mate(&root.board, m, value))
    }

    /// Every move that mates within `moves`; or all moves, if each is mated as soon.
    pub fn short_mates(&mut self, root: &Root, moves: usize) -> Vec<Line> {
        self.budget.enforce();
        let Some(solved) = self.sweep(root, moves) else { return Vec::new() };
        self.evaluation(&Root { lines: solved.moves.len(), ..solved }, 0).lines
    }

    /// The root's lines, if all are mates within `moves`. Pruning can hide even short ones for
    /// millions of nodes, behind a zugzwang or a longer mate.
    fn sweep(&mut self, root: &Root, moves: usize) -> Option<Root> {
        let (mut mates, mut others) = (Vec::new(), Vec::new());
        for m in root.moves.iter().map(|root_move| root_move.pv[0]) {
            match self.short_win(&root.board, m, moves) {
                Some(value) => mates.push(RootMove { value, pv: self.memory.frames[0].pv.clone() }),
                None => others.push(m),
            }
        }
        if mates.len() < root.lines {
            for m in others {
                let value = self.short_loss(&root.board, m, moves)?;
                mates.push(RootMove { value, pv: self.memory.frames[0].pv.clone() });
            }
        }
        mates.sort_by_key(|mate| Reverse(mate.value));
        let solved = Root { board: root.board.clone(), moves: mates, lines: root.lines };
        (!self.budget.is_spent()).then_some(solved)
    }

    pub(super) fn iterate(&mut self, root: &mut Root, depth: u32) {
        self.iteration = depth as i32;
        // The network's sums of every other position are reached from the root's, even in check.
        self.shared.judge.evaluate(&mut self.memory.stack, &root.board, 0);
        let counted = (i32::from(root.board.halfmoves()) - IGNORED_CLOCK).max(0);
        self.idle_before = counted * 100 / (100 - IGNORED_CLOCK);
        let eval = self.evaluate(&root.board, 0);
        let frame = &mut self.memory.frames[0];
        (frame.eval, frame.threats) = (eval, root.board.threats());
        // Lines that are ranked against each other need the same depth.
        let most_haste = if root.lines == 1 { MOST_HASTE } else { 0 };
        for line in 0..root.lines {
            self.aspire(&root.board, &mut root.moves[line..], most_haste);
            if self.budget.is_spent() {
                return;
            }
        }
        root.moves[..root.lines].sort_by_key(|root_move| Reverse(root_move.value));
    }

    /// Finds the best of `moves` in a window around its last value, widened until it holds.
    fn aspire(&mut self, board: &Board, moves: &mut [RootMove], most_haste: i32) {
        let mut window = Window { alpha: -INFINITE, beta: INFINITE };
        let guess = moves[0].value;
        let mut margin = self.shared.tuning.aspiration_margin.max(2) + guess.abs() / 16;
        if self.iteration >= ASPIRATION_DEPTH && !is_proven(guess) {
            window = Window { alpha: guess - margin, beta: guess + margin };
        }
        let mut haste = 0;
        while let Some(value) = self.search_root(board, moves, window, self.iteration - haste) {
            margin += margin / 2;
            if value <= window.alpha {
                window.beta = window.alpha.midpoint(window.beta) + 1;
                (window.alpha, haste) = ((value - margin).max(-INFINITE), 0);
            } else if value >= window.beta {
                window.beta = (value + margin).min(INFINITE);
                haste = if is_proven(value) { 0 } else { most_haste.min(haste + 1) };
            } else {
                return;
            }
        }
    }

    /// Brings the best of `moves` to the front as soon as it is found, and returns its value unless
    /// the budget runs out first.
    fn search_root(
        &mut self,
        board: &Board,
        moves: &mut [RootMove],
        mut window: Window,
        depth: i32,
    ) -> Option<Value> {
        let node = Node::root(depth, self.shared.tuning);
        let (before, mut best) = (moves[0].value, -INFINITE);
        for tried in 0..moves.len() {
            let m = moves[tried].pv[0];
            let mut attempt = Attempt { tried, ..Attempt::default() };
            if tried > 2 && board.is_quiet(m) {
                let record = self.memory.history.of_quiet(board, m, self.setting(0));
                let reduction = node.reduction(board, tried, record, true);
                attempt.reduction = reduction.min(node.tuning.most_reduction_at_root);
            }
            let value = self.search_move(board, m, window, &node, attempt);
            if self.budget.is_spent() {
                // Being mated is a claim about every move, and some have not been tried.
                if is_loss(moves[0].value) {
                    moves[0].value = before;
                }
                return None;
            }
            best = best.max(value);
            if value > window.alpha {
                self.extend_pv(m, 0);
                let pv = &self.memory.frames[0].pv;
                // A search that fails high leaves only the start of a line.
                if value < window.beta || !moves[tried].pv.starts_with(pv) {
                    moves[tried].pv.clone_from(pv);
                }
                moves[tried].value = value;
                moves[..=tried].rotate_right(1);
                window.alpha = value;
                if value >= window.beta {
                    break;
                }
            }
        }
        moves[0].value = best;
        Some(best)
    }

    pub(super) fn evaluation(&self, root: &Root, depth: u32) -> Evaluation {
        let line = |root_move: &RootMove| {
            let score = self.shared.judge.score(root_move.value);
            let pv = self.completed(&root.board, &root_move.pv, depth).into_iter().map(Move::text);
            Line { score, pv: pv.collect(), wdl: self.shared.judge.forecast(score, &root.board) }
        };
        let lines = root.moves[..root.lines].iter().map(line).collect();
        Evaluation { depth, nodes: self.budget.nodes(), lines }
    }

    /// `pv`, continued from the hash table if it is shorter than `depth` and the game goes on.
    fn completed(&self, root: &Board, pv: &Pv, depth: u32) -> Pv {
        let (mut board, mut path, mut pv) = (root.clone(), self.path.clone(), pv.clone());
        let mut ply = 0;
        while let Some(&m) = pv.get(ply) {
            board.play(m);
            ply += 1;
            path.record(&board, ply);
            if ply == pv.len()
                && ply < depth as usize
                && board.halfmoves() < 100
                && !path.repeats(&board, ply)
            {
                let hashed =
                    self.shared.table.probe(board.table_key(), ply).and_then(|entry| entry.best);
                pv.extend(hashed.filter(|&m| board.is_candidate(m) && board.is_safe(m)));
            }
        }
        pv
    }
}
