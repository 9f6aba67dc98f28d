//! A run as the cache and the fleet see it.

use std::fmt::Write;
use std::sync::Arc;

use plygrid_api::BatchSettings;
use plygrid_cache::Entry;
use plygrid_chess::Root;
use plygrid_model::{Finding, Found, Run, RunKind, Search, Work};

use super::positions::Positions;
use crate::batch::analyser::memo::Task;
use crate::batch::analyser::{Analyser, GameError};
use crate::scheduler::Meter;
use crate::stored;

pub(super) struct PlannedRun<'a> {
    analyser: &'a Analyser,
    /// Of the whole game.
    roots: &'a [Root],
    /// In the order of their searches.
    pub plies: Vec<usize>,
    /// A run, which the scheduler shares.
    work: Arc<Work>,
    /// `None` if its positions are counted by another run.
    meter: Option<Meter>,
    /// Whether its results are nobody's answer.
    is_glance: bool,
}

impl<'a> PlannedRun<'a> {
    pub fn new(positions: &Positions<'a>, plies: Vec<usize>, run: Run) -> Self {
        let &Positions { analyser, roots, .. } = positions;
        let (work, meter) = (Arc::new(Work::Run(run)), Some(positions.meter.clone()));
        Self { analyser, roots, plies, work, meter, is_glance: false }
    }

    pub fn into_glance(self) -> Self {
        Self { meter: None, is_glance: true, ..self }
    }

    pub fn into_second_opinion(self) -> Self {
        Self { meter: None, ..self }
    }

    fn run(&self) -> &Run {
        let Work::Run(run) = &*self.work else { unreachable!("it was made from a run") };
        run
    }

    fn roots(&self) -> impl Iterator<Item = &'a Root> {
        self.plies.iter().map(|&ply| &self.roots[ply])
    }
}

impl Task for PlannedRun<'_> {
    type Answer = Vec<Finding>;

    fn describe(&self) -> String {
        let Run { searches, lines, mean, kind } = self.run();
        let mut text = match kind {
            RunKind::Bare if self.is_glance => "glance".to_owned(),
            RunKind::Bare => format!("bare, {lines} lines"),
            RunKind::Plain => format!("plain, {lines} lines, {mean}"),
            RunKind::Adaptive { reserve } => format!("adaptive, {lines} lines, {mean}, {reserve}"),
        };
        for Search { position, limit, played, .. } in searches {
            _ = write!(text, "; {limit}: {} {:?} {played:?}", position.fen, position.moves);
        }
        text
    }

    fn admits(&self, found: &Self::Answer) -> bool {
        found.len() == self.plies.len()
            && self.roots().zip(found).all(|(root, found)| root.admits(&found.evaluation))
    }

    async fn search(&self) -> Result<Self::Answer, GameError> {
        let Analyser { settings, engine, cache, .. } = self.analyser;
        let found = self.analyser.run(Arc::clone(&self.work), self.meter.as_ref()).await?;
        let mut found = if let Found::Findings(found) = found { found } else { Vec::new() };
        if self.is_glance {
            let lines = found.iter_mut().flat_map(|found| &mut found.evaluation.lines);
            lines.for_each(|line| line.pv.truncate(1));
        }
        if !self.admits(&found) {
            return Err(GameError::Engine("a worker answered for other positions".to_owned()));
        }
        if !self.is_glance && self.analyser.uses_cache() {
            let entry = |((root, search), found): ((&Root, &Search), &Finding)| {
                let BatchSettings { limit: asked, effort, .. } = *settings;
                let is_played = search.played == Some(found.evaluation.best().root_move());
                let runner_up = found.rival.filter(|_| is_played);
                let entry =
                    Entry { asked, effort, evaluation: found.evaluation.clone(), runner_up };
                (stored::key(&engine.id, root), entry)
            };
            cache
                .store(self.roots().zip(&self.run().searches).zip(&found).map(entry).collect())
                .await;
        }
        Ok(found)
    }

    fn skip(&self) {
        self.meter.iter().for_each(|meter| meter.advance(self.plies.len() as u64));
    }
}
