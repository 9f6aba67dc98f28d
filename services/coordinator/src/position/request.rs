//! A query that is pinned to an engine: which planner answers it, and which queries are its equals.

use std::num::NonZero;

use plygrid_api::PositionQuery;
use plygrid_cache::Key;
use plygrid_model::{EngineInfo, Found, Limit, Method, MoveText};
use plygrid_plan::{Flat, Merging, Planner, Sampling, Solver, Split, SplitSpec, Trees};

/// Everything that decides a search's result. Requests that agree on it share one search.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct SearchKey {
    /// The engine and the position, and for playouts the seed and the policy.
    cache_key: Key,
    method: Method,
    moves: Vec<MoveText>,
    lines: usize,
    limit: Limit,
    width: Option<NonZero<u32>>,
    pruning: bool,
    is_cacheable: bool,
}

#[derive(Debug)]
pub(super) struct Request {
    pub query: PositionQuery,
    pub engine: EngineInfo,
    /// The candidates, each once, in an order that does not depend on the query's.
    pub moves: Vec<MoveText>,
}

impl Request {
    pub fn new(mut query: PositionQuery, engine: EngineInfo) -> Self {
        query.only.sort();
        query.only.dedup();
        let mut moves = query.position.candidates();
        if query.chess_search().is_some() {
            // An engine's result depends on the order, so it gets that of a search of all moves.
            moves.retain(|m| query.only.is_empty() || query.only.contains(m));
        } else if !query.only.is_empty() {
            moves.clone_from(&query.only);
        }
        Self { query, engine, moves }
    }

    pub fn key(&self) -> SearchKey {
        let PositionQuery { method, limit, width, pruning, .. } = self.query;
        SearchKey {
            cache_key: self.cache_key(),
            method,
            moves: self.moves.clone(),
            lines: self.lines(),
            limit,
            width,
            pruning,
            is_cacheable: self.is_cacheable(),
        }
    }

    /// How many of the best moves to find.
    pub fn lines(&self) -> usize {
        self.query.lines.max(1).min(self.moves.len())
    }

    /// The most slots to use.
    pub fn width(&self) -> usize {
        self.query.width.map_or(usize::MAX, |width| width.get() as usize)
    }

    /// The planner for a fleet of so many `slots`. It goes on from what is `known`, if it can.
    pub fn planner(&self, slots: usize, known: Option<&Found>) -> Box<dyn Planner> {
        let PositionQuery { ref position, ref only, method, limit, pruning, .. } = self.query;
        match (method, position.chess()) {
            (Method::Search, Some(game)) => Box::new(Split::new(SplitSpec {
                position: game.root().into(),
                moves: self.moves.clone(),
                lines: self.lines(),
                limit,
                slots: slots.clamp(1, self.width()),
                width: self.width(),
                searchmoves: self.engine.searchmoves,
                multipv: self.engine.multipv,
            })),
            (Method::Search, None) => {
                let depth = limit.depth.unwrap_or(Limit::MAX_DEPTH);
                Box::new(Solver::new(position.into(), self.moves.clone(), depth, pruning))
            }
            (Method::Playouts, _) => {
                let mut flat = self.flat();
                if let Some(Found::Statistics(known)) = known {
                    flat.resume(known);
                }
                Box::new(flat)
            }
            (Method::Mcts | Method::Rave, _) => {
                let can_merge = self.engine.capabilities.shares_trees;
                let merging =
                    if can_merge { Merging::Trees(self.query.basis()) } else { Merging::Never };
                Box::new(Trees::new(self.sampling(), only.clone(), merging))
            }
        }
    }

    pub fn flat(&self) -> Flat {
        Flat::new(self.sampling(), self.moves.clone(), self.lines())
    }

    /// How many playouts a Monte Carlo method is to play.
    pub fn playouts(&self) -> u64 {
        self.query.limit.playouts.unwrap_or(Limit::MAX_PLAYOUTS)
    }

    fn sampling(&self) -> Sampling {
        let PositionQuery { ref position, seed, policy, .. } = self.query;
        Sampling { position: position.into(), seed, policy, total: self.playouts() }
    }

    /// Whether all of `lines`, which come from a worker or the cache, can be played.
    pub fn are_legal<'a>(&self, lines: impl IntoIterator<Item = &'a [MoveText]>) -> bool {
        lines.into_iter().all(|line| match line {
            [] => false,
            [only] if self.moves.contains(only) => true,
            _ => self.query.position.legal_prefix(line).len() == line.len(),
        })
    }
}
