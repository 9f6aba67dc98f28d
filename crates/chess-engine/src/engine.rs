//! The engine as its callers see it: a request in, an evaluation out.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{fmt, thread};

use plygrid_model::{Evaluation, Limit};
use plygrid_tablebase::Tables;
use shakmaty::Chess;

use crate::board::{Board, Move};
use crate::search::{Budget, Funds, History, Memory, Path, Picker, Searcher, Wanted};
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

/// A searcher that remembers its earlier searches until it is cleared.
pub struct Engine {
    table: Table,
    memory: Box<Memory>,
    tables: Option<Arc<Tables>>,
    threads: usize,
}

impl Engine {
    pub fn new(hash_mb: usize) -> Self {
        Self { table: Table::new(hash_mb), memory: Memory::new(), tables: None, threads: 1 }
    }

    /// Probes `tables` inside its searches.
    pub fn with_tables(self, tables: Option<Arc<Tables>>) -> Self {
        Self { tables, ..self }
    }

    /// Sets the threads of later searches. With more than one, results vary from run to run.
    pub fn set_threads(&mut self, threads: usize) {
        self.threads = threads.clamp(1, MAX_THREADS);
    }

    /// Makes the engine behave exactly like a new one, in a time that does not grow with its hash.
    pub fn clear(&mut self) {
        self.table.clear();
        self.memory.clear();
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
        let funds = Funds::new(request.limit, stop);
        let mut board = Board::new(request.anchor);
        let mut path = Path::new(&board);
        for m in request.moves.iter().copied().filter_map(Move::from_shakmaty) {
            board.play(m);
            path.advance_root(&board);
        }
        let only: Vec<_> = request.only.iter().copied().filter_map(Move::from_shakmaty).collect();
        let max_depth = request.limit.depth.unwrap_or(u32::MAX).min(Limit::MAX_DEPTH);

        self.table.begin_search();
        let found = thread::scope(|scope| {
            let (tables, budget) = (self.tables.as_deref(), Budget::leader(&funds));
            let mut searcher = Searcher::new(&self.table, tables, &mut self.memory, budget, path);
            let mut root = searcher.root(board, &only, request.lines)?;
            let first = searcher.begin(&mut root);
            report(&first);
            searcher.start_followers(scope, &root, self.threads - 1, max_depth);
            Some(searcher.deepen(&mut root, first, max_depth, report))
        })?;
        Some(Evaluation { nodes: funds.nodes(), ..found })
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}

/// The number of move sequences of length `depth`, by the search's own move generation.
pub fn perft(position: &Chess, depth: u32) -> u64 {
    count_leaves(&Board::new(position), depth)
}

fn count_leaves(board: &Board, depth: u32) -> u64 {
    if depth == 0 {
        return 1;
    }
    let mut picker = Picker::new(Wanted::All, None, [None; 2]);
    let mut leaves = 0;
    while let Some(m) = picker.next(board, &History::EMPTY) {
        let mut child = board.clone();
        child.play(m);
        leaves += count_leaves(&child, depth - 1);
    }
    leaves
}
