//! Evaluates every position of one game, from the cache or by runs on the fleet.

use futures_util::future::try_join_all;
use plygrid_api::Cost;
use plygrid_cache::{Cache, Entries, Entry, Key, Need};
use plygrid_chess::review::{Assessment, Review};
use plygrid_chess::{Mainline, Root};
use plygrid_model::{Effort, EngineInfo, Evaluation, Limit, Nodes, Search, Work};

use crate::engines;
use crate::scheduler::{BatchQueue, Stopped};

#[derive(Debug)]
pub(super) enum GameError {
    /// The engine cannot play this kind of game.
    Unsupported(String),
    /// The engine kept failing on it.
    Engine(String),
    Stopped,
}

impl From<Stopped> for GameError {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

/// What the games of one batch share.
#[derive(Debug)]
pub(super) struct Analyser {
    pub engine: EngineInfo,
    pub limit: Limit,
    pub queue: BatchQueue,
    pub cache: Cache,
}

/// A position of the game that needs an evaluation.
struct Open<'a> {
    ply: usize,
    root: &'a Root,
    key: Key,
}

impl Analyser {
    pub async fn review(&self, game: &Mainline) -> Result<(Review, Cost), GameError> {
        if game.plies().is_empty() {
            return Ok(Default::default());
        }
        let roots: Vec<Root> = game.roots().collect();
        engines::check_can_play(&self.engine, &roots[0]).map_err(GameError::Unsupported)?;
        // Where the players went on past a draw that they could have claimed, so does the engine.
        let settle = |(ply, root): (usize, &Root)| {
            let score =
                if ply == game.plies().len() { root.result_by_rule() } else { root.settled() };
            score.map(|score| Assessment { score, pv: Vec::new() })
        };
        let mut assessments: Vec<_> = roots.iter().enumerate().map(settle).collect();
        let open: Vec<Open> = (roots.iter().enumerate())
            .filter(|&(ply, _)| assessments[ply].is_none())
            .map(|(ply, root)| Open {
                ply,
                root,
                key: Key::chess(&self.engine.id, &root.cache_key(self.engine.tablebases)),
            })
            .collect();

        let keys: Vec<_> = open.iter().map(|position| position.key.clone()).collect();
        for (position, held) in open.iter().zip(self.cache.lookup(&keys).await) {
            assessments[position.ply] = self.answer(position.root, &held).map(assess);
        }
        let missing: Vec<_> = open.iter().filter(|p| assessments[p.ply].is_none()).collect();
        let mut cost = Cost {
            positions: open.len() as u64,
            cache_hits: (open.len() - missing.len()) as u64,
            nodes: Nodes(0),
        };

        let runs = plygrid_plan::runs(&missing);
        let results = try_join_all(runs.iter().map(|run| self.search(run))).await?;
        for (run, (found, nodes)) in runs.iter().zip(results) {
            cost.nodes += nodes;
            for (position, assessment) in run.iter().zip(found) {
                assessments[position.ply] = Some(assessment);
            }
        }
        let assessments: Vec<_> = assessments.into_iter().flatten().collect();
        Ok((Review::new(game, &assessments), cost))
    }

    async fn search(&self, run: &[&Open<'_>]) -> Result<(Vec<Assessment>, Nodes), GameError> {
        let search =
            |position: &&Open| Search { position: position.root.into(), limit: self.limit };
        let outcome = self.queue.run(Work::Run(run.iter().map(search).collect())).await?;
        let evaluations = outcome.map_err(GameError::Engine)?;
        let found = || run.iter().zip(&evaluations);
        if evaluations.len() != run.len() || !found().all(|(p, found)| p.root.admits(found)) {
            return Err(GameError::Engine("a worker answered with illegal moves".to_owned()));
        }
        let entry = |evaluation: &Evaluation| Entry {
            asked: self.limit,
            effort: Effort::Even,
            evaluation: evaluation.clone(),
        };
        let held =
            self.cache.store(found().map(|(p, e)| (p.key.clone(), entry(e))).collect()).await;
        // Another game may have cached the same position meanwhile. Taking its word, as the next
        // run over these games will, keeps that run's output equal to this one's.
        let assessments = (found().zip(&held))
            .map(|((position, own), held)| assess(self.answer(position.root, held).unwrap_or(own)));
        Ok((assessments.collect(), evaluations.iter().map(|found| found.nodes).sum()))
    }

    fn answer<'a>(&self, root: &Root, held: &'a Entries) -> Option<&'a Evaluation> {
        let need = Need { limit: self.limit, effort: Effort::Even, lines: 1 };
        held.answering(&need).map(|entry| &entry.evaluation).filter(|found| root.admits(found))
    }
}

fn assess(evaluation: &Evaluation) -> Assessment {
    Assessment { score: evaluation.best().score, pv: evaluation.best().pv.clone() }
}
