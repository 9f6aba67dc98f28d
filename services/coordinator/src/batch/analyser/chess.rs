//! Evaluates every position of one game of chess, in runs that depend on that game alone.

use std::fmt::Write;

use plygrid_api::{BatchSettings, Cost, GameReview};
use plygrid_cache::{Entry, Need};
use plygrid_chess::review::{Assessment, Review};
use plygrid_chess::{Mainline, Root};
use plygrid_model::{Effort, Evaluation, Found, Limit, Nodes, Reused, Search, Work};
use plygrid_plan::OPENING;
use shakmaty::Chess;

use super::adaptive;
use super::memo::{Answered, Task};
use super::{Analyser, GameError};
use crate::scheduler::Meter;
use crate::{engines, stored};

const GLANCES_IN_A_RUN: usize = 256;

impl Analyser {
    pub(super) async fn review_chess(
        &self,
        game: &Mainline,
    ) -> Result<(GameReview, Cost), GameError> {
        if self.skips_all(game.plies().len()) {
            return Ok((GameReview::Chess(Review::default()), Cost::default()));
        }
        let skipped = self.settings.plies.start;
        let span = game.slice(self.settings.plies.clone());
        let roots: Vec<_> = game.roots().skip(skipped).take(span.plies().len() + 1).collect();
        engines::check_can_play(&self.engine, &roots[0]).map_err(GameError::Unsupported)?;
        // Where the players went on past a draw that they could have claimed, so does the engine.
        let settle = |(ply, root): (usize, &Root)| {
            let is_last = skipped + ply == game.plies().len();
            let score = if is_last { root.result_by_rule() } else { root.final_result() };
            score.map(|score| Assessment { score, pv: Vec::new() })
        };
        let mut assessments: Vec<_> = roots.iter().enumerate().map(settle).collect();
        let is_adaptive = self.settings.effort == Effort::Adaptive;
        let is_open = |&ply: &usize| {
            assessments[ply].is_none()
                && !(is_adaptive && adaptive::is_forced(&roots[ply], span.plies().get(ply)))
        };
        let open: Vec<usize> = (0..roots.len()).filter(is_open).collect();
        // In a short game, the nodes that the opening leaves would all go to a few positions.
        let has_opening = *game.start() == Chess::default() && skipped + roots.len() >= 2 * OPENING;
        let opening = if has_opening { OPENING.saturating_sub(skipped) } else { 0 };

        let positions = Positions { analyser: self, roots: &roots, open: &open, opening };
        let reused = positions.take_deeper(&mut assessments).await;
        let cost = positions.evaluate(&mut assessments, reused).await?;
        if is_adaptive {
            adaptive::look_back(&mut assessments, span.plies());
        }
        let assessments: Vec<_> = assessments.into_iter().flatten().collect();
        let review = Review { skipped, reused, ..Review::of_searches(&span, &assessments) };
        Ok((GameReview::Chess(review), cost))
    }
}

/// The positions of a game that are analysed, by their place among them.
struct Positions<'a> {
    analyser: &'a Analyser,
    roots: &'a [Root],
    /// Those that need an evaluation.
    open: &'a [usize],
    /// How many of the first belong to the opening.
    opening: usize,
}

impl Positions<'_> {
    /// Fills in the assessment of each open position that was not `reused`.
    async fn evaluate(
        &self,
        assessments: &mut [Option<Assessment>],
        reused: Reused,
    ) -> Result<Cost, GameError> {
        let meter = self.analyser.progress.begin(self.open.len());
        meter.advance(reused.positions);
        let mut cost = Cost {
            positions: self.open.len() as u64,
            cache_hits: reused.positions,
            nodes: Nodes(0),
        };
        let missing: Vec<_> =
            self.open.iter().copied().filter(|&ply| assessments[ply].is_none()).collect();
        let (opening, rest) = missing.split_at(missing.partition_point(|&ply| ply < self.opening));
        let (limits, glanced) = self.limits(rest, assessments).await?;
        cost.nodes += glanced;

        let mut cuts =
            plygrid_plan::opening_runs(opening, |ply| self.analyser.settings.plies.start + ply);
        cuts.extend(plygrid_plan::runs(rest));
        let limit = |ply| limits[self.open.partition_point(|&open| open < ply)];
        let runs: Vec<_> = cuts.iter().map(|plies| self.run(plies, limit, Some(&meter))).collect();
        for (plies, answered) in cuts.iter().zip(self.analyser.memo.answer(&runs).await?) {
            cost.nodes += searched_nodes(&answered);
            cost.cache_hits += if answered.is_cached { plies.len() as u64 } else { 0 };
            for (&ply, found) in plies.iter().zip(&answered.answer) {
                assessments[ply] = Some(assess(found));
            }
        }
        Ok(cost)
    }

    /// Takes what any search that is good enough has found, if the batch asks for that.
    async fn take_deeper(&self, assessments: &mut [Option<Assessment>]) -> Reused {
        let mut reused = Reused::default();
        if !self.analyser.reuses_deeper() {
            return reused;
        }
        let Analyser { settings, engine, cache, .. } = self.analyser;
        let need = Need { limit: settings.limit, effort: settings.effort, lines: 1 };
        let asked: Vec<_> = self.open.iter().map(|&ply| (&engine.id, &self.roots[ply])).collect();
        for (&ply, held) in self.open.iter().zip(stored::look_up(cache, &asked).await) {
            let found = held.answering(&need).map(|entry| &entry.evaluation);
            if let Some(found) = found.filter(|found| self.roots[ply].admits(found)) {
                assessments[ply] = Some(assess(found));
                reused.add(found.nodes.0);
            }
        }
        reused
    }

    /// The limit for each open position, and the nodes that went on a glance at the `unknown`.
    async fn limits(
        &self,
        unknown: &[usize],
        assessments: &[Option<Assessment>],
    ) -> Result<(Vec<Limit>, Nodes), GameError> {
        let mean = self.analyser.settings.limit;
        let mut nodes = Nodes(0);
        if self.analyser.settings.effort == Effort::Even || self.open.len() <= 1 {
            return Ok((vec![mean; self.open.len()], nodes));
        }
        let mut scores: Vec<_> =
            assessments.iter().map(|known| Some(known.as_ref()?.score)).collect();
        if let Some(limit) = plygrid_plan::glance(mean) {
            let backwards: Vec<_> = unknown.iter().rev().copied().collect();
            let runs =
                backwards.chunks(GLANCES_IN_A_RUN).map(|plies| self.run(plies, |_| limit, None));
            let answered = self.analyser.memo.answer(&Vec::from_iter(runs)).await?;
            nodes = answered.iter().map(searched_nodes).sum();
            for (&ply, found) in backwards.iter().zip(answered.iter().flat_map(|run| &run.answer)) {
                scores[ply] = Some(found.best().score);
            }
        }
        Ok((adaptive::limits(self.roots, &scores, self.open, self.opening, mean), nodes))
    }

    fn run<'a>(
        &'a self,
        plies: &[usize],
        limit: impl Fn(usize) -> Limit,
        meter: Option<&'a Meter>,
    ) -> Run<'a> {
        let search =
            |&ply: &usize| Search { position: (&self.roots[ply]).into(), limit: limit(ply) };
        let roots = plies.iter().map(|&ply| &self.roots[ply]).collect();
        Run { analyser: self.analyser, roots, searches: plies.iter().map(search).collect(), meter }
    }
}

/// Positions that one slot searches in turn.
struct Run<'a> {
    analyser: &'a Analyser,
    roots: Vec<&'a Root>,
    searches: Vec<Search>,
    /// `None` for a glance, whose results are nobody's answer.
    meter: Option<&'a Meter>,
}

impl Task for Run<'_> {
    type Answer = Vec<Evaluation>;

    fn describe(&self) -> String {
        let mut text = if self.meter.is_some() { "run" } else { "glance" }.to_owned();
        for Search { position, limit } in &self.searches {
            _ = write!(text, "; {limit}: {} {:?}", position.fen, position.moves);
        }
        text
    }

    fn admits(&self, found: &Self::Answer) -> bool {
        found.len() == self.roots.len()
            && self.roots.iter().zip(found).all(|(root, found)| root.admits(found))
    }

    async fn search(&self) -> Result<Self::Answer, GameError> {
        let Analyser { settings, engine, cache, .. } = self.analyser;
        let found = self.analyser.run(Work::Run(self.searches.clone()), self.meter).await?;
        let mut found = if let Found::Evaluations(found) = found { found } else { Vec::new() };
        if self.meter.is_none() {
            found
                .iter_mut()
                .flat_map(|found| &mut found.lines)
                .for_each(|line| line.pv.truncate(1));
        }
        if !self.admits(&found) {
            return Err(GameError::Engine("a worker answered for other positions".to_owned()));
        }
        if self.meter.is_some() && self.analyser.uses_cache() {
            let entry = |(root, evaluation): (&&Root, &Evaluation)| {
                let BatchSettings { limit: asked, effort, .. } = *settings;
                let entry = Entry { asked, effort, evaluation: evaluation.clone() };
                (stored::key(&engine.id, root), entry)
            };
            cache.store(self.roots.iter().zip(&found).map(entry).collect()).await;
        }
        Ok(found)
    }

    fn skip(&self) {
        self.meter.inspect(|meter| meter.advance(self.roots.len() as u64));
    }
}

fn searched_nodes(run: &Answered<Vec<Evaluation>>) -> Nodes {
    if run.is_cached { Nodes(0) } else { run.answer.iter().map(|found| found.nodes).sum() }
}

fn assess(evaluation: &Evaluation) -> Assessment {
    Assessment { score: evaluation.best().score, pv: evaluation.best().pv.clone() }
}
