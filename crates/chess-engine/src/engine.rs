//! The engine as its callers see it: a request in, an evaluation out.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{fmt, thread};

use plygrid_model::{Evaluation, Limit, Line};
use plygrid_tablebase::Tables;
use shakmaty::Chess;

use crate::Judge;
use crate::board::{Board, Move};
use crate::search::{
    Budget, Corrections, History, Memory, Path, Picker, Searcher, Shared, SharedLimits, Tuning,
    Wanted, vote,
};
use crate::table::Table;

const MAX_THREADS: usize = 256;

/// What to search, and for how long.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub anchor: &'a Chess,
    /// The legal moves that lead from `anchor` to the position to search.
    pub moves: &'a [shakmaty::Move],
    pub limit: Limit,
    /// How many lines to find: at least one, and at most one for each move.
    pub lines: usize,
    /// The root moves to consider; empty for all.
    pub only: &'a [shakmaty::Move],
}

impl<'a> Request<'a> {
    /// For the best of all moves in `position`.
    pub fn new(position: &'a Chess, limit: Limit) -> Self {
        Self { anchor: position, moves: &[], limit, lines: 1, only: &[] }
    }

    /// The position to search, the way to it, and the moves to consider.
    fn set_up(&self) -> (Board, Path, Vec<Move>) {
        let mut board = Board::new(self.anchor);
        let mut path = Path::new(&board);
        for m in self.moves.iter().copied().filter_map(Move::from_shakmaty) {
            board.play(m);
            path.advance_root(&board);
        }
        (board, path, self.only.iter().copied().filter_map(Move::from_shakmaty).collect())
    }
}

/// A searcher that remembers its earlier searches until it is cleared.
pub struct Engine {
    table: Table,
    corrections: Corrections,
    /// One for each thread.
    memories: Vec<Memory>,
    judge: Judge,
    tuning: Tuning,
    tables: Option<Arc<Tables>>,
}

impl Engine {
    pub fn new(hash_mb: usize) -> Self {
        Self {
            table: Table::new(hash_mb),
            corrections: Corrections::new(),
            memories: vec![Memory::new()],
            judge: Judge::default(),
            tuning: Tuning::default(),
            tables: None,
        }
    }

    pub fn with_judge(self, judge: Judge) -> Self {
        Self { judge, ..self }
    }

    pub fn with_tuning(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }

    /// Probes `tables` inside its searches.
    pub fn with_tables(self, tables: Option<Arc<Tables>>) -> Self {
        Self { tables, ..self }
    }

    /// Sets the threads of later searches. With more than one, results vary from run to run.
    pub fn set_threads(&mut self, threads: usize) {
        self.memories.resize_with(threads.clamp(1, MAX_THREADS), Memory::new);
    }

    /// Makes the engine behave exactly like a new one, in a time that does not grow with its hash.
    pub fn clear(&mut self) {
        self.table.clear();
        self.corrections.clear();
        self.memories.iter_mut().for_each(Memory::clear);
    }

    /// Searches until the limit is reached, `stop` is set or every line is a proven short mate, but
    /// always finishes depth 1. Each whole iteration goes to `report`. Returns `None` only if there
    /// is no legal move.
    pub fn search(
        &mut self,
        request: &Request,
        stop: &AtomicBool,
        report: &mut dyn FnMut(&Evaluation),
    ) -> Option<Evaluation> {
        let limits = SharedLimits::new(request.limit, stop);
        let (board, path, only) = request.set_up();
        let max_depth = request.limit.depth.unwrap_or(u32::MAX).min(Limit::MAX_DEPTH);

        self.table.begin_search();
        let (shared, memories) = self.parts();
        let found = thread::scope(|scope| {
            let (memory, others) = memories.split_first_mut()?;
            let mut searcher = Searcher::new(shared, memory, Budget::leader(&limits), path);
            let mut root = searcher.root(board, &only, request.lines)?;
            let first = searcher.begin(&mut root);
            report(&first);
            let followers = searcher.start_followers(scope, &root, others, max_depth);
            let own = searcher.deepen(&mut root, first, max_depth, report);
            drop(searcher);
            let opinions =
                followers.into_iter().map(|it| it.join().expect("a thread has panicked"));
            Some(vote(own, &Vec::from_iter(opinions.flatten())))
        })?;
        Some(Evaluation { nodes: limits.nodes(), ..found })
    }

    /// The same search, for a caller that neither stops it nor wants reports.
    pub fn answer(&mut self, request: &Request) -> Option<Evaluation> {
        self.search(request, &AtomicBool::new(false), &mut |_| {})
    }

    /// Tries every line of up to `moves` moves, with no pruning. Returns each root move that mates
    /// within them, or all if each is mated, best first; and none if the limit comes sooner.
    pub fn short_mates(&mut self, request: &Request, moves: usize, stop: &AtomicBool) -> Vec<Line> {
        let limits = SharedLimits::new(request.limit, stop);
        let (board, path, only) = request.set_up();
        let (shared, memories) = self.parts();
        let mut searcher = Searcher::new(shared, &mut memories[0], Budget::leader(&limits), path);
        let root = searcher.root(board, &only, 1);
        root.map(|root| searcher.short_mates(&root, moves)).unwrap_or_default()
    }

    fn parts(&mut self) -> (Shared<'_>, &mut [Memory]) {
        let Self { table, corrections, memories, judge, tuning, tables } = self;
        (Shared { table, corrections, tables: tables.as_deref(), judge, tuning }, memories)
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}

/// Whether the side to move has a capture that wins material once the exchange is over.
pub fn has_winning_capture(position: &Chess) -> bool {
    let (board, mut found) = (Board::new(position), false);
    board.noisy_moves(|m| found |= board.wins_at_least(m, 1) && board.is_safe(m));
    found
}

/// The number of move sequences of length `depth`, by the search's own move generation.
pub fn perft(position: &Chess, depth: u32) -> u64 {
    count_leaves(&Board::new(position), &History::new(), depth)
}

fn count_leaves(board: &Board, history: &History, depth: u32) -> u64 {
    if depth == 0 {
        return 1;
    }
    let mut picker = Picker::plain(Wanted::All, None);
    let mut leaves = 0;
    while let Some(m) = picker.next(board, history, &Tuning::default()) {
        let mut child = board.clone();
        child.play(m);
        leaves += count_leaves(&child, history, depth - 1);
    }
    leaves
}
