//! What the cache has for a request, and what it keeps of a search.

use plygrid_cache::{Cache, Entry, Key, Need};
use plygrid_chess::Root;
use plygrid_model::{Effort, Found, Limit, Method};

use super::request::Request;
use super::snapshot::Snapshot;
use crate::context::Context;
use crate::stored;

impl Request {
    pub fn is_cacheable(&self) -> bool {
        let query = &self.query;
        query.use_cache
            && match query.chess_search() {
                // An engine's entries are about all moves.
                Some(_) => query.only.is_empty() || self.moves == query.position.candidates(),
                // Solving again is as quick as looking up.
                None => !query.is_minimax(),
            }
    }

    /// The key of what is found about this position, but for the number of playouts.
    pub fn cache_key(&self) -> Key {
        match self.query.chess_search() {
            Some(game) => stored::key(&self.engine.id, game.root()),
            None => self.sampled_keys()(0),
        }
    }

    /// The key for a number of playouts. Flat playouts have one for each total, because they promise
    /// the same counts for the same total. A tree has one, and more playouts answer for fewer.
    fn sampled_keys(&self) -> impl Fn(u64) -> Key {
        let query = &self.query;
        let sampling =
            query.position.sampling_key(query.seed, query.basis(), query.policy, &query.only);
        move |playouts| {
            let text = match query.method {
                Method::Playouts => format!("{sampling} flat {} {playouts}", self.lines()),
                Method::Search | Method::Mcts | Method::Rave => sampling.clone(),
            };
            Key::sampled(query.position.kind(), &self.engine.id, &text)
        }
    }

    /// The most that the cache has of use. It is final if it is all that was asked for.
    pub async fn look_up(&self, context: &Context) -> Option<Snapshot> {
        if !self.is_cacheable() {
            return None;
        }
        let cached = match self.query.chess_search() {
            Some(game) => self.cached_evaluation(&context.cache, game.root()).await,
            None => self.cached_statistics(&context.cache).await,
        };
        count_look_up(context, cached.as_ref().is_some_and(|cached| cached.is_final));
        cached
    }

    async fn cached_evaluation(&self, cache: &Cache, root: &Root) -> Option<Snapshot> {
        let held = stored::look_up(cache, &[(&self.engine.id, root)]).await.pop()?;
        let lines = self.lines();
        let answering =
            held.answering(&Need { limit: self.query.limit, effort: Effort::Even, lines });
        let mut evaluation = answering.or(held.best(lines))?.evaluation.clone();
        evaluation.lines.truncate(lines);
        root.admits(&evaluation)
            .then(|| Snapshot::cached(Found::Evaluations(vec![evaluation]), answering.is_some()))
    }

    async fn cached_statistics(&self, cache: &Cache) -> Option<Snapshot> {
        let totals =
            if self.query.method == Method::Playouts { self.flat().stops() } else { vec![0] };
        let keys: Vec<_> = totals.into_iter().map(self.sampled_keys()).collect();
        let held = cache.lookup_statistics(&keys).await.into_iter().flatten();
        let mut snapshots = held.rev().map(|held| {
            let is_enough = held.playouts() >= self.playouts();
            Snapshot::cached(Found::Statistics(held), is_enough)
        });
        snapshots.find(|snapshot| self.are_legal(snapshot.found.lines()))
    }

    /// Keeps a result. An engine's counts as the answer to the request's limit only if it `is_whole`,
    /// and otherwise for the depth and nodes that it reached.
    pub async fn store(&self, cache: &Cache, found: Found, is_whole: bool) {
        match found {
            _ if !self.is_cacheable() => {}
            Found::Evaluations(all) => {
                let asked = if is_whole { self.query.limit } else { Limit::NONE };
                let entry = |evaluation| {
                    (
                        self.cache_key(),
                        Entry { asked, effort: Effort::Even, evaluation, runner_up: None },
                    )
                };
                cache.store(all.into_iter().map(entry).collect()).await;
            }
            Found::Statistics(found) => {
                let key = self.sampled_keys()(found.playouts());
                cache.store_statistics(&key, &found).await;
            }
            Found::Findings(_) | Found::Solutions(_) => {}
        }
    }
}

pub(super) fn count_look_up(context: &Context, is_hit: bool) {
    if context.cache.is_up().is_some() {
        context.metrics.looked_up(is_hit.into(), (!is_hit).into());
    }
}
