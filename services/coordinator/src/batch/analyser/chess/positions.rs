//! What is known of a game's positions, as the rules, the cache and the runs fill it in.

use std::ops::Range;

use plygrid_api::Cost;
use plygrid_cache::{Entry, Need};
use plygrid_chess::review::{Assessment, look_back};
use plygrid_chess::{Ply, Root, has_one_move, move_text};
use plygrid_model::{Effort, Finding, MoveText, Reused};
use shakmaty::Position;

use super::run::PlannedRun;
use crate::batch::analyser::Analyser;
use crate::batch::analyser::memo::Answered;
use crate::scheduler::Meter;
use crate::stored;

/// Each position goes by the number of plies before it.
pub(super) struct Positions<'a> {
    pub analyser: &'a Analyser,
    pub roots: &'a [Root],
    pub plies: &'a [Ply],
    /// Those that need a search: neither the rules, the next position nor the cache say it all.
    pub missing: Vec<usize>,
    pub assessments: Vec<Option<Assessment>>,
    pub cost: Cost,
    pub meter: Meter,
}

impl<'a> Positions<'a> {
    pub fn new(analyser: &'a Analyser, roots: &'a [Root], plies: &'a [Ply]) -> Self {
        // Where the players went on past a draw that they could have claimed, so does the engine.
        let settle = |(ply, root): (usize, &Root)| {
            let score =
                if ply == plies.len() { root.result_by_rule() } else { root.final_result() };
            score.map(|score| Assessment::new(score, Vec::new()))
        };
        let assessments: Vec<_> = roots.iter().enumerate().map(settle).collect();
        let is_missing = |&ply: &usize| {
            assessments[ply].is_none() && !is_forced(analyser, &roots[ply], plies.get(ply))
        };
        let missing: Vec<_> = (0..roots.len()).filter(is_missing).collect();
        let meter = analyser.progress.begin(missing.len());
        Self { analyser, roots, plies, missing, assessments, cost: Cost::default(), meter }
    }

    pub fn is_adaptive(&self) -> bool {
        self.analyser.settings.effort == Effort::Adaptive
    }

    pub fn is_forced(&self, ply: usize) -> bool {
        is_forced(self.analyser, &self.roots[ply], self.plies.get(ply))
    }

    pub fn played(&self, ply: usize) -> Option<MoveText> {
        self.plies.get(ply)?.as_move().map(move_text)
    }

    pub fn missing_in(&self, stretch: Range<usize>) -> &[usize] {
        let place = |bound| self.missing.partition_point(|&ply| ply < bound);
        &self.missing[place(stretch.start)..place(stretch.end)]
    }

    /// Takes what any search that is good enough has found, if the batch asks for that. Returns
    /// what that gives of the `wanted` positions.
    pub async fn take_deeper(&mut self, wanted: &Range<usize>) -> Reused {
        let mut reused = Reused::default();
        if !self.analyser.reuses_deeper() {
            return reused;
        }
        let Analyser { settings, engine, cache, .. } = self.analyser;
        let asked: Vec<_> =
            self.missing.iter().map(|&ply| (&engine.id, &self.roots[ply])).collect();
        let held = stored::look_up(cache, &asked).await;
        for (ply, held) in std::mem::take(&mut self.missing).into_iter().zip(held) {
            let root = &self.roots[ply];
            let lines = settings.multipv.unwrap_or(1).min(root.position().legal_moves().len());
            let need = Need { limit: settings.limit, effort: settings.effort, lines };
            match held.answering(&need).filter(|entry| root.admits(&entry.evaluation)) {
                Some(Entry { evaluation, runner_up, .. }) => {
                    if wanted.contains(&ply) {
                        reused.add(evaluation.nodes.0);
                    }
                    let is_played = self.played(ply) == Some(evaluation.best().root_move());
                    let rival = runner_up.filter(|_| is_played);
                    self.assess(ply, Finding { rival, ..evaluation.clone().into() });
                }
                None => self.missing.push(ply),
            }
        }
        self.meter.advance(reused.positions);
        self.cost.positions += reused.positions;
        self.cost.cache_hits += reused.positions;
        reused
    }

    pub fn record(&mut self, runs: Vec<PlannedRun>, answers: Vec<Answered<Vec<Finding>>>) {
        for (run, Answered { answer, is_cached }) in runs.iter().zip(answers) {
            for (&ply, mut found) in run.plies.iter().zip(answer) {
                if !is_cached {
                    self.cost.nodes += found.spent;
                }
                match &self.assessments[ply] {
                    Some(earlier) => _ = found.earlier.get_or_insert(earlier.score),
                    None => {
                        self.cost.positions += 1;
                        self.cost.cache_hits += u64::from(is_cached);
                    }
                }
                self.assess(ply, found);
            }
        }
    }

    fn assess(&mut self, ply: usize, found: Finding) {
        let lines = self.analyser.settings.multipv.unwrap_or(0);
        self.assessments[ply] = Some(Assessment::of(found, self.played(ply), lines));
    }

    /// The assessments of the `wanted` positions, once the `stretches` that have them are searched.
    pub fn conclude(mut self, stretches: &[Range<usize>], wanted: Range<usize>) -> Vec<Assessment> {
        let Analyser { engine, settings, .. } = self.analyser;
        if engine.capabilities.forecasts {
            self.assessments.iter_mut().flatten().for_each(Assessment::add_certain_forecast);
        }
        let mut all = Vec::new();
        for stretch in stretches {
            let found: Vec<_> =
                self.assessments[stretch.clone()].iter_mut().map(Option::take).collect();
            all.extend(if self.is_adaptive() {
                let plies = &self.plies[stretch.start..stretch.end - 1];
                look_back(found, plies, settings.multipv.is_some())
            } else {
                found.into_iter().flatten().collect()
            });
        }
        all.into_iter().skip(wanted.start - stretches[0].start).take(wanted.len()).collect()
    }
}

/// Whether the game went on with the only legal move, and the next position is to say it all.
fn is_forced(analyser: &Analyser, root: &Root, played: Option<&Ply>) -> bool {
    analyser.settings.effort == Effort::Adaptive
        && matches!(played, Some(Ply::Move(_)))
        && has_one_move(root.position())
}
