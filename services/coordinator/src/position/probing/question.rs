//! What a client asks of playouts, tree search or minimax, and how that maps to the cache.

use std::num::NonZero;

use plygrid_api::{Method, Position, ProbeLine, ProbeQuery, Worth, v1};
use plygrid_cache::{Cache, Key};
use plygrid_model::{EngineInfo, Found, Limit, MoveText, Statistics, Transit};
use plygrid_plan::{Flat, Planner, Solver, Trees};

/// Everything that decides the updates. Requests that agree on it share one search.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Terms {
    key: Key,
    method: Method,
    limit: Limit,
    lines: Option<NonZero<u32>>,
    width: Option<NonZero<u32>>,
    use_cache: bool,
    /// It changes how castling is written.
    chess960: bool,
}

#[derive(Debug)]
pub(super) struct Question {
    pub query: ProbeQuery,
    pub engine: EngineInfo,
    pub in_transit: Transit,
    /// The candidates, each once, in an order that does not depend on the request's.
    moves: Vec<MoveText>,
    /// The position, and all but the number of playouts that changes what they find.
    subject: String,
}

impl Question {
    pub fn new(mut query: ProbeQuery, engine: EngineInfo) -> Self {
        query.only.sort();
        query.only.dedup();
        let moves =
            if query.only.is_empty() { query.position.candidates() } else { query.only.clone() };
        let subject = query.position.sampling_key(query.seed, query.policy, &query.only);
        Self { in_transit: (&query.position).into(), query, engine, moves, subject }
    }

    pub fn terms(&self) -> Terms {
        let ProbeQuery { method, limit, lines, width, use_cache, .. } = self.query;
        let chess960 =
            matches!(&self.query.position, Position::Chess(game) if game.mode().is_chess960());
        Terms { key: self.key(0), method, limit, lines, width, use_cache, chess960 }
    }

    fn playouts(&self) -> u64 {
        self.query.limit.playouts.unwrap_or(Limit::MAX_PLAYOUTS)
    }

    fn lines(&self) -> usize {
        self.query.lines.map_or(1, |lines| self.moves.len().min(lines.get() as usize))
    }

    fn flat(&self) -> Flat {
        Flat::new(
            self.moves.clone(),
            self.lines(),
            self.query.seed,
            self.query.policy,
            self.playouts(),
        )
    }

    /// It goes on from what is `known`, where it can.
    pub fn planner(&self, known: Option<Statistics>) -> Box<dyn Planner> {
        let ProbeQuery { seed, policy, limit, ref only, .. } = self.query;
        match self.query.method {
            Method::Playouts => {
                let mut flat = self.flat();
                known.inspect(|known| flat.resume(known));
                Box::new(flat)
            }
            Method::Minimax { pruning } => Box::new(Solver::new(
                self.moves.clone(),
                limit.depth.unwrap_or(Limit::MAX_DEPTH),
                pruning,
            )),
            _ => Box::new(Trees::new(
                only.clone(),
                seed,
                policy,
                self.playouts(),
                self.engine.name == "builtin",
            )),
        }
    }

    pub fn is_cacheable(&self) -> bool {
        self.query.use_cache && !matches!(self.query.method, Method::Minimax { .. })
    }

    /// Flat playouts have a key for each total, because they promise the same counts for the same
    /// total. A tree has one, and more playouts answer for fewer.
    fn key(&self, playouts: u64) -> Key {
        let flat = if self.query.method == Method::Playouts {
            format!(" flat {} {playouts}", self.lines())
        } else {
            String::new()
        };
        Key::sampled(
            self.query.position.kind(),
            &self.engine.id,
            &format!("{}{flat}", self.subject),
        )
    }

    /// The most that the cache has of use, and whether that is all that was asked for.
    pub async fn look_up(&self, cache: &Cache) -> (Option<Statistics>, bool) {
        let stops =
            if self.query.method == Method::Playouts { self.flat().stops() } else { vec![0] };
        let keys: Vec<_> =
            stops.into_iter().filter(|_| self.is_cacheable()).map(|stop| self.key(stop)).collect();
        let held = cache.lookup_statistics(&keys).await.into_iter().flatten();
        let known =
            held.rev().find(|known| known.candidates.iter().all(|found| self.admits(&found.pv)));
        let is_enough = known.as_ref().is_some_and(|known| known.playouts() >= self.playouts());
        (known, is_enough)
    }

    pub async fn store(&self, cache: &Cache, found: Statistics) {
        if self.is_cacheable() {
            cache.store_statistics(&self.key(found.playouts()), &found).await;
        }
    }

    /// Whether `line` can be played from the position.
    pub fn admits(&self, line: &[MoveText]) -> bool {
        match line {
            [only] if self.moves.contains(only) => true,
            _ => self.query.position.legal_prefix(line).len() == line.len(),
        }
    }

    pub fn render(&self, found: &Found, slots: usize) -> v1::AnalysePositionResponse {
        let mut response = v1::AnalysePositionResponse {
            slots: slots as u32,
            engine: Some((&self.engine).into()),
            ..Default::default()
        };
        let lines: Vec<_> = match found {
            Found::Statistics(found) => {
                (response.nodes, response.playouts) = (found.playouts(), found.playouts());
                found
                    .candidates
                    .iter()
                    .map(|found| (Worth::Sampled(found.tally), &found.pv))
                    .collect()
            }
            Found::Solutions(all) => {
                response.nodes = all.iter().fold(1, |sum, found| sum.saturating_add(found.nodes));
                response.games = all.iter().fold(0, |sum, found| sum.saturating_add(found.games));
                all.iter().map(|found| (Worth::Solved(found.value), &found.pv)).collect()
            }
            Found::Evaluations(_) => Vec::new(),
        };
        response.depth = lines.first().map_or(0, |(_, pv)| pv.len() as u32);
        let shown = lines.into_iter().take(self.query.lines.map_or(usize::MAX, |_| self.lines()));
        response.lines = shown
            .map(|(worth, pv)| ProbeLine { worth, pv: self.query.position.legal_prefix(pv) }.into())
            .collect();
        response
    }
}
