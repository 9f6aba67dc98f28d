//! Overrules any engine where the result is certain: by the `rules`, in an `endgame` that the
//! tables have, or among short `mates`.

mod endgame;
mod mates;
mod rules;

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use plygrid_games::Position;
use plygrid_model::{Evaluation, Found, Line, SearchStep};
use plygrid_tablebase::Tables;

use self::endgame::Endgame;
pub use self::mates::MateFinder;
use crate::{Driver, EngineError, Query};

pub struct ExactDriver {
    pub engine: Box<dyn Driver>,
    pub tables: Option<Arc<Tables>>,
    pub mates: MateFinder,
}

impl Driver for ExactDriver {
    fn step(
        &mut self,
        position: &Position,
        step: &SearchStep,
        stop: &AtomicBool,
    ) -> Result<Found, EngineError> {
        self.engine.step(position, step, stop)
    }

    fn clear(&mut self) -> Result<(), EngineError> {
        self.engine.clear()
    }

    fn search(
        &mut self,
        query: &Query,
        stop: &AtomicBool,
        report: &mut dyn FnMut(&Evaluation),
    ) -> Result<Evaluation, EngineError> {
        let candidates = query.candidates()?;
        let query =
            Query { lines: query.lines.clamp(1, candidates.len()), only: &candidates, ..*query };
        let mut found = match self.tables.as_deref().and_then(|tables| Endgame::new(tables, query))
        {
            Some(endgame) => endgame.search(&mut *self.engine, stop, report),
            None => rules::search(&mut *self.engine, &query, stop, report),
        }?;
        self.mates.correct(&query, &mut found, stop);
        Ok(found)
    }
}

/// Keeps the best `count` of `lines`. Equals stay in their order.
fn keep_best(lines: &mut Vec<Line>, count: usize) {
    lines.sort_by_key(|line| Reverse(line.score));
    lines.truncate(count);
}
