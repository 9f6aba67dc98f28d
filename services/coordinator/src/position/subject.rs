//! What a search is about, and how that maps to the cache.

use std::num::NonZero;

use plygrid_api::PositionQuery;
use plygrid_cache::{Cache, Entry, Key, Need};
use plygrid_chess::{Root, move_text};
use plygrid_model::{Effort, EngineInfo, Evaluation, Limit, MoveText};
use shakmaty::Position;

use crate::stored;

/// Everything that decides a search's result. Requests that agree on it share one search.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Terms {
    key: Key,
    /// The candidates, each once and in the order in which the rules list them.
    pub moves: Vec<MoveText>,
    /// At most the number of candidates.
    pub lines: usize,
    pub limit: Limit,
    pub width: Option<NonZero<u32>>,
    /// The cache holds only what was found about all moves.
    pub cacheable: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Subject {
    pub root: Root,
    pub engine: EngineInfo,
    pub terms: Terms,
}

impl Subject {
    pub fn new(root: Root, engine: EngineInfo, query: &PositionQuery) -> Self {
        let legal = root.position().legal_moves();
        let candidates = legal.iter().filter(|m| query.only.is_empty() || query.only.contains(m));
        let moves: Vec<_> = candidates.map(|&m| move_text(m)).collect();
        let terms = Terms {
            key: stored::key(&engine.id, &root),
            lines: query.lines.min(moves.len()),
            limit: query.limit,
            width: query.width,
            cacheable: query.use_cache && moves.len() == legal.len(),
            moves,
        };
        Self { root, engine, terms }
    }

    /// What the cache knows, and whether that is all that was asked for.
    pub async fn look_up(&self, cache: &Cache) -> Option<(Evaluation, bool)> {
        let Terms { lines, limit, cacheable, .. } = &self.terms;
        if !cacheable {
            return None;
        }
        let held = stored::look_up(cache, &[(&self.engine.id, &self.root)]).await.pop()?;
        let need = Need { limit: *limit, effort: Effort::Even, lines: *lines };
        let answering = held.answering(&need);
        let mut evaluation = answering.or(held.best(*lines))?.evaluation.clone();
        evaluation.lines.truncate(*lines);
        self.root.admits(&evaluation).then_some((evaluation, answering.is_some()))
    }

    /// Keeps a result. One that is not `whole` counts only for the depth and nodes that it reached.
    pub async fn store(&self, cache: &Cache, evaluation: Evaluation, whole: bool) {
        if self.terms.cacheable {
            let asked = if whole { self.terms.limit } else { Limit::NONE };
            let entry = Entry { asked, effort: Effort::Even, evaluation };
            cache.store(vec![(self.terms.key.clone(), entry)]).await;
        }
    }
}
