//! One thread's search: its state, and the steps that all kinds of node share.

mod alpha_beta;
mod budget;
mod corrections;
mod guesses;
mod history;
mod learning;
mod moves;
mod ordering;
mod path;
mod proof;
mod pruning;
mod quiescence;
mod root;
mod threads;
mod tuning;

use arrayvec::ArrayVec;
use plygrid_tablebase::Tables;

use crate::Judge;
use crate::board::{Board, Move, Threats};
use crate::network::Stack;
use crate::table::{Bound, Entry, Table};
use crate::value::{DRAW, MAX_PLY, Value, distance, is_proven, mated_at};
pub use budget::{Budget, SharedLimits};
pub use corrections::Corrections;
pub use history::History;
use history::{Landing, Setting};
pub use ordering::{Picker, Wanted};
pub use path::Path;
pub use threads::vote;
pub use tuning::{Knob, Tuning};

type Pv = ArrayVec<Move, MAX_PLY>;

/// What the search knows at one ply of the current line.
#[derive(Default)]
struct Frame {
    pv: Pv,
    /// Quiet moves that refuted a sibling.
    killers: [Option<Move>; 2],
    /// The static evaluation, unless in check.
    eval: Option<Value>,
    /// By how much that was corrected, either way.
    doubt: Value,
    /// The move that led here, unless it was a null move.
    arrival: Option<Move>,
    landing: Landing,
    /// Whether that move was quiet.
    is_calm: bool,
    /// By how many plies its search is shortened.
    reduction: i32,
    /// Unknown in quiescence.
    threats: Threats,
    /// How many of this node's siblings have been refuted.
    refuted: u32,
    /// How many moves of the line were extended by two plies.
    double_extensions: u8,
}

/// One thread's working memory, allocated once.
pub struct Memory {
    history: History,
    stack: Stack,
    frames: Box<[Frame; MAX_PLY + 2]>,
}

impl Memory {
    pub fn new() -> Self {
        Self {
            history: History::new(),
            stack: Stack::new(MAX_PLY),
            frames: Box::new(std::array::from_fn(|_| Frame::default())),
        }
    }

    pub fn clear(&mut self) {
        self.history.clear();
    }
}

/// The values between which a node's exact value is wanted.
#[derive(Clone, Copy)]
struct Window {
    alpha: Value,
    beta: Value,
}

impl Window {
    /// Asks only whether the value is above `alpha`.
    fn above(alpha: Value) -> Self {
        Self { alpha, beta: alpha + 1 }
    }

    /// The same window for the opponent.
    fn flip(self) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha }
    }

    /// Whether the node may be on the principal variation.
    fn is_open(self) -> bool {
        self.beta - self.alpha > 1
    }

    fn bound(self, value: Value) -> Bound {
        match value {
            _ if value >= self.beta => Bound::Lower,
            _ if value <= self.alpha => Bound::Upper,
            _ => Bound::Exact,
        }
    }
}

/// What the threads of a search have in common.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub table: &'a Table,
    pub corrections: &'a Corrections,
    pub tables: Option<&'a Tables>,
    pub judge: &'a Judge,
    pub tuning: &'a Tuning,
}

pub struct Searcher<'a, 'm> {
    shared: Shared<'a>,
    memory: &'m mut Memory,
    budget: Budget<'a>,
    path: Path,
    /// The depth of the running iteration.
    iteration: i32,
    /// No null move is tried before this ply.
    first_null_ply: usize,
    /// How many plies without progress the root's fifty-move clock counts for.
    idle_before: i32,
}

impl<'a, 'm> Searcher<'a, 'm> {
    pub fn new(shared: Shared<'a>, memory: &'m mut Memory, budget: Budget<'a>, path: Path) -> Self {
        for frame in &mut memory.frames[..3] {
            (frame.killers, frame.eval, frame.refuted) = ([None; 2], None, 0);
        }
        memory.stack.forget_root();
        Self { shared, memory, budget, path, iteration: 0, first_null_ply: 0, idle_before: 0 }
    }

    /// Turns `child`, a copy of the board at `ply`, into the position after `m` or a null move.
    /// This is the one place where nodes are counted.
    #[inline(always)]
    fn enter(&mut self, child: &mut Board, m: Option<Move>, ply: usize) -> Option<()> {
        if let Some(m) = m {
            self.shared.table.prefetch(child.likely_key(m));
        }
        self.budget.take_node().then_some(())?;
        self.memory.stack.record(ply + 1, child, m);
        let double_extensions = self.memory.frames[ply].double_extensions;
        let frame = &mut self.memory.frames[ply + 1];
        frame.double_extensions = double_extensions;
        (frame.arrival, frame.landing) = (m, m.map_or(Landing::NONE, |m| Landing::of(child, m)));
        (frame.is_calm, frame.reduction) = (m.is_some_and(|m| child.is_quiet(m)), 0);
        match m {
            Some(m) => child.play(m),
            None => child.pass(),
        }
        self.shared.table.prefetch(child.table_key());
        self.shared.corrections.prefetch(child, self.last_moves(ply + 1));
        self.path.record(child, ply + 1);
        Some(())
    }

    /// The static evaluation, unless in check. Nodes ask for it before they probe the table, even
    /// if that makes it needless: it takes no longer than the wait for the table's memory.
    #[inline(always)]
    fn evaluate(&mut self, board: &Board, ply: usize) -> Option<Value> {
        if board.in_check() {
            return None;
        }
        let raw = self.shared.judge.evaluate(&mut self.memory.stack, board, ply);
        // A lead counts for less with each ply that makes no progress.
        let idle = i32::from(board.halfmoves()).min(self.idle_before + ply as i32).min(100);
        let correction =
            self.shared.corrections.of(board, self.last_moves(ply), self.shared.tuning);
        self.memory.frames[ply].doubt = correction.abs();
        Some(raw * (200 - idle) / 200 + correction)
    }

    /// The two that led to `ply`, the last first.
    #[inline(always)]
    fn last_moves(&self, ply: usize) -> [Landing; 2] {
        [0, 1].map(|back| self.memory.frames[ply.saturating_sub(back)].landing)
    }

    /// That of the moves at `ply`.
    #[inline(always)]
    fn setting(&self, ply: usize) -> Setting {
        Setting { after: self.last_moves(ply), threats: self.memory.frames[ply].threats }
    }

    /// The value that the rules give a position, or that is too far from the root to matter.
    /// Checkmate is left to the move loop, except where it overrides the fifty-move rule.
    #[inline(always)]
    fn verdict(&self, board: &Board, window: Window, ply: usize) -> Option<Value> {
        if board.halfmoves() >= 100 || ply >= MAX_PLY - 1 {
            let mated = board.in_check() && !board.has_legal_move();
            return Some(if mated { mated_at(ply) } else { DRAW });
        }
        if self.path.repeats(board, ply)
            || board.is_insufficient_material()
            || !board.in_check() && !board.has_legal_move()
        {
            return Some(DRAW);
        }
        // A shorter mate is already known than any that could be found here.
        let (worst, best) = (mated_at(ply), -mated_at(ply + 1));
        (worst >= window.beta).then_some(worst).or((best <= window.alpha).then_some(best))
    }

    /// Makes `m` and the line just found after it the principal variation at `ply`.
    fn extend_pv(&mut self, m: Move, ply: usize) {
        let (here, below) = self.memory.frames.split_at_mut(ply + 1);
        let pv = &mut here[ply].pv;
        pv.clear();
        pv.push(m);
        pv.extend(below[0].pv.iter().copied());
    }
}

/// The value of `entry`, if it makes a search to `depth` needless. On the principal variation it
/// never does, so that the line stays whole.
#[inline(always)]
fn hash_cutoff(
    entry: Entry,
    board: &Board,
    window: Window,
    depth: i32,
    ply: usize,
) -> Option<Value> {
    // A win stored with a lower clock may now come too late for the fifty-move rule.
    let plies_left = distance(entry.value) - ply as i32;
    let too_late = is_proven(entry.value) && i32::from(board.halfmoves()) + plies_left > 100;
    let usable = !window.is_open() && entry.depth >= depth && entry.decides(window.beta);
    (usable && !too_late).then_some(entry.value)
}
