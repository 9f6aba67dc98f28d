//! Decides which runs a game gets, and with how many nodes.

use std::collections::HashMap;
use std::ops::Range;

use plygrid_chess::study::SUSPECT;
use plygrid_chess::tactics::is_sacrifice;
use plygrid_model::{Finding, Limit, MoveText, Nodes, Run, RunKind, Score, Search};
use plygrid_plan::{Budget, OPENING, Outline};
use shakmaty::{Chess, Position};

use super::positions::Positions;
use super::run::PlannedRun;

const GLANCES_IN_A_RUN: usize = 256;

impl<'a> Positions<'a> {
    /// How many of the first positions are searched as in every game that has them. In a short game,
    /// the nodes that these leave would all go to a few others.
    fn opening(&self) -> usize {
        let is_usual = *self.roots[0].position() == Chess::default();
        if is_usual && self.roots.len() >= 2 * OPENING { OPENING } else { 0 }
    }

    fn after_the_opening(&self) -> &[usize] {
        self.missing_in(self.opening()..self.roots.len())
    }

    fn mean(&self) -> Limit {
        self.analyser.settings.limit
    }

    fn lines(&self) -> usize {
        self.analyser.settings.multipv.unwrap_or(1)
    }

    /// Whether there are positions between which the effort can be shifted.
    fn is_shifted(&self) -> bool {
        self.is_adaptive() && self.missing.len() > 1
    }

    fn glance(&self) -> Option<Limit> {
        plygrid_plan::glance(self.mean()).filter(|_| self.is_shifted())
    }

    /// The runs of the opening. They are not told how the game goes on after them, so that games
    /// share them.
    pub fn opening_runs(&self, wanted: &Range<usize>) -> Vec<PlannedRun<'a>> {
        let (kind, limit) = match self.is_shifted() {
            true => (RunKind::Bare, plygrid_plan::opening_limit(self.mean())),
            false => (RunKind::Plain, self.mean()),
        };
        // What the opening needs decides how many nodes are left for the rest.
        let shares_nodes = self.is_shifted() && limit.nodes.is_some();
        let is_needed = shares_nodes || wanted.start < self.opening();
        let stretches = plygrid_plan::opening_stretches();
        let stretches = stretches.filter(|stretch| is_needed && stretch.end <= self.opening());
        let run = |stretch: Range<usize>| {
            let played = |ply| self.played(ply).filter(|_| ply + 1 < stretch.end);
            self.run(kind, self.lines(), self.missing_in(stretch.clone()), |ply| {
                (limit, played(ply))
            })
        };
        stretches.filter_map(run).collect()
    }

    pub fn glances(&self) -> Vec<PlannedRun<'a>> {
        let Some(limit) = self.glance() else { return Vec::new() };
        let run = |plies| Some(self.run(RunKind::Bare, 1, plies, |_| (limit, None))?.into_glance());
        self.after_the_opening().rchunks(GLANCES_IN_A_RUN).filter_map(run).collect()
    }

    /// What is known of each position, once the opening is recorded and the rest `glanced` at.
    pub fn outlines(&self, glanced: impl Iterator<Item = (usize, Finding)>) -> Vec<Outline> {
        let outline = |ply: usize, known: Option<(Score, &[MoveText])>| Outline {
            men: self.roots[ply].position().board().occupied().count() as u32,
            score: known.map(|(score, _)| score),
            is_first_choice: known.is_some_and(|(_, pv)| pv.first().copied() == self.played(ply)),
        };
        let known = |ply: usize| self.assessments[ply].as_ref().map(|it| (it.score, &it.pv[..]));
        let mut outlines: Vec<_> =
            (0..self.roots.len()).map(|ply| outline(ply, known(ply))).collect();
        for (ply, found) in glanced {
            let best = found.evaluation.best();
            outlines[ply] = outline(ply, Some((best.score, &best.pv)));
        }
        for ply in (0..self.plies.len()).rev() {
            if outlines[ply].score.is_none() && self.is_forced(ply) {
                outlines[ply].score = outlines[ply + 1].score.map(Score::before_move);
                outlines[ply].is_first_choice = true;
            }
        }
        outlines
    }

    /// The stretches that have a `wanted` position. The opening is one, and none ends at a forced move.
    pub fn stretches(&self, outlines: &[Outline], wanted: &Range<usize>) -> Vec<Range<usize>> {
        let rest = self.opening()..self.roots.len();
        let rest = plygrid_plan::stretches(rest, |ply| plygrid_plan::stake(outlines, ply));
        let unforced =
            |end: usize| end - (0..end).rev().take_while(|&it| self.is_forced(it)).count();
        let all = std::iter::once(0..self.opening()).chain(rest);
        let is_wanted = |it: &Range<usize>| it.start.max(wanted.start) < it.end.min(wanted.end);
        all.map(|it| unforced(it.start)..unforced(it.end)).filter(is_wanted).collect()
    }

    /// A run for each of the `stretches`. The opening's has only the positions that need another look.
    pub fn main_runs(
        &self,
        outlines: &[Outline],
        stretches: &[Range<usize>],
    ) -> Vec<PlannedRun<'a>> {
        let suspects = self.suspects(outlines);
        let budgets = self.budgets(outlines, &suspects);
        let run = |stretch: &Range<usize>| {
            if stretch.end <= self.opening() {
                Some(self.main_run(&suspects, &budgets)?.into_second_opinion())
            } else {
                self.main_run(self.missing_in(stretch.clone()), &budgets)
            }
        };
        stretches.iter().filter_map(run).collect()
    }

    /// A position without a budget gets the batch's limit.
    fn main_run(
        &self,
        plies: &[usize],
        budgets: &HashMap<usize, Budget>,
    ) -> Option<PlannedRun<'a>> {
        let reserve = plies.iter().filter_map(|ply| budgets.get(ply)).map(|it| it.reserve).sum();
        let kind = if self.is_adaptive() { RunKind::Adaptive { reserve } } else { RunKind::Plain };
        self.run(kind, self.lines(), plies, |ply| {
            let nodes = budgets.get(&ply).map(|it| it.first_look).or(self.mean().nodes);
            (Limit { nodes, ..self.mean() }, self.played(ply))
        })
    }

    /// For the `suspects` and the positions after the opening, if there are nodes to share.
    fn budgets(&self, outlines: &[Outline], suspects: &[usize]) -> HashMap<usize, Budget> {
        let nodes = self.mean().nodes.zip(self.left_for_the_rest(suspects));
        let Some((mean, left)) = nodes.filter(|_| self.is_shifted()) else { return HashMap::new() };
        let rest = self.after_the_opening();
        let shared = rest.iter().copied().zip(plygrid_plan::budgets(outlines, rest, left));
        shared.chain(suspects.iter().map(|&ply| (ply, Budget::of(mean)))).collect()
    }

    /// The positions of the opening before and after a move that may get a verdict or praise.
    fn suspects(&self, outlines: &[Outline]) -> Vec<usize> {
        let is_suspect = |ply: usize| match (outlines.get(ply), self.plies.get(ply)) {
            (Some(Outline { is_first_choice: true, .. }), Some(played)) => {
                played.as_move().is_some_and(|m| is_sacrifice(self.roots[ply].position(), m))
            }
            (Some(&Outline { score: Some(before), .. }), Some(_)) => {
                outlines[ply + 1].score.is_none_or(|after| before.lead_over(-after) >= SUSPECT)
            }
            _ => false,
        };
        let opening = if self.is_shifted() { self.missing_in(0..self.opening()) } else { &[] };
        let marked: Vec<_> = (0..self.opening()).map(is_suspect).collect();
        opening
            .iter()
            .copied()
            .filter(|&ply| marked[ply.saturating_sub(1)..=ply].contains(&true))
            .collect()
    }

    /// The nodes that keep the game's mean, after the glance and the opening with its `suspects`.
    fn left_for_the_rest(&self, suspects: &[usize]) -> Option<Nodes> {
        let rest = self.after_the_opening().len();
        let times = |limit: Limit, count: usize| Some(limit.nodes?.0.saturating_mul(count as u64));
        let taken = times(plygrid_plan::opening_limit(self.mean()), self.missing.len() - rest)?
            + times(self.mean(), suspects.len())?
            + self.glance().and_then(|glance| times(glance, rest)).unwrap_or(0);
        let left = times(self.mean(), self.missing.len())?.saturating_sub(taken);
        Some(Nodes(left.max(times(self.mean(), rest)? / 2)))
    }

    /// A run over `plies` from the last to the first, each with a limit and perhaps its move.
    fn run(
        &self,
        kind: RunKind,
        lines: usize,
        plies: &[usize],
        limit_and_move: impl Fn(usize) -> (Limit, Option<MoveText>),
    ) -> Option<PlannedRun<'a>> {
        let plies: Vec<_> = plies.iter().rev().copied().collect();
        let search = |&ply: &usize| {
            let (limit, played) = limit_and_move(ply);
            Search { played, ..Search::new((&self.roots[ply]).into(), limit) }
        };
        let run =
            Run { searches: plies.iter().map(search).collect(), lines, mean: self.mean(), kind };
        (!plies.is_empty()).then(|| PlannedRun::new(self, plies, run))
    }
}
