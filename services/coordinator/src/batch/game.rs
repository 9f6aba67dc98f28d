//! Evaluates every position of one game, from the cache or by runs on the fleet.

use std::ops::Range;

use futures_util::future::try_join_all;
use plygrid_api::{BatchSettings, Cost, GameReview, Played};
use plygrid_batch::{Fate, Game};
use plygrid_cache::{Cache, Entries, Entry, Key, Need};
use plygrid_chess::review::{Assessment, Review};
use plygrid_chess::{Mainline, Root};
use plygrid_model::{
    ChessPosition, Effort, EngineInfo, Evaluation, Found, GameKind, Limit, Nodes, Score, Search,
    Work,
};
use tokio::time::Instant;
use tonic::Status;

use super::adaptive;
use crate::metrics::Metrics;
use crate::scheduler::{BatchQueue, Origin, Owner, Stopped};
use crate::{Coordinator, engines};

const GLANCES_IN_A_RUN: usize = 256;

#[derive(Debug)]
pub(crate) enum GameError {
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
pub(crate) struct Analyser {
    pub game: GameKind,
    pub engine: EngineInfo,
    pub limit: Limit,
    pub effort: Effort,
    pub plies: Range<usize>,
    pub queue: BatchQueue,
    pub cache: Cache,
    pub(super) metrics: Metrics,
}

/// A position of the game that needs an evaluation.
struct Open<'a> {
    ply: usize,
    root: &'a Root,
    in_transit: ChessPosition,
    /// `None` with the cache off.
    key: Option<Key>,
    limit: Limit,
}

impl Analyser {
    /// Chooses the engine, and opens a queue for it.
    pub async fn open(
        coordinator: &Coordinator,
        owner: &Owner,
        settings: &BatchSettings,
        deadline: Option<Instant>,
    ) -> Result<Self, Status> {
        let engine = engines::choose(
            coordinator,
            settings.skill(),
            &settings.engine,
            settings.identity.as_ref(),
            deadline,
        )
        .await?;
        let queue = coordinator.scheduler.open_batch(Origin::new(&engine.id, owner)).await?;
        let cache = if settings.use_cache { coordinator.cache.clone() } else { Cache::off() };
        Ok(Self {
            game: settings.game,
            engine,
            limit: settings.limit,
            effort: settings.effort,
            plies: settings.plies.clone(),
            queue,
            cache,
            metrics: coordinator.metrics.clone(),
        })
    }

    pub async fn review(&self, game: &Played) -> Result<(GameReview, Cost), GameError> {
        match (game, self.game) {
            (Played::Chess(game), GameKind::Chess) => self
                .review_chess(game)
                .await
                .map(|(review, cost)| (GameReview::Chess(review), cost)),
            (Played::Go(game), GameKind::Go) => {
                self.review_go(game).await.map(|(review, cost)| (GameReview::Go(review), cost))
            }
            (_, kind) => Err(GameError::Unsupported(format!(
                "this game is of another kind than the batch, whose settings.game is {}",
                kind.name()
            ))),
        }
    }

    /// The fate of a game that starts at `line`, and whether it is the engine's fault.
    pub async fn settle(&self, game: Game, line: u64) -> Result<(Fate, bool), Stopped> {
        let rejected = |message| Fate::Rejected { line, message };
        Ok(match self.review(&game.played()).await {
            Ok((review, cost)) => match game.with(review) {
                Some(reviewed) => (Fate::Analysed(reviewed, cost), false),
                None => (rejected("the review is not this game's".to_owned()), true),
            },
            Err(GameError::Unsupported(message)) => (rejected(message), false),
            Err(GameError::Engine(message)) => (rejected(message), true),
            Err(GameError::Stopped) => return Err(Stopped),
        })
    }

    async fn review_chess(&self, game: &Mainline) -> Result<(Review, Cost), GameError> {
        let (length, skipped) = (game.plies().len(), self.plies.start);
        let span = game.slice(self.plies.clone());
        if span.plies().is_empty() && (length, skipped) != (0, 0) {
            return Ok(Default::default());
        }
        let mut roots = Vec::with_capacity(span.plies().len() + 1);
        roots.extend(game.roots().skip(skipped).take(span.plies().len() + 1));
        engines::check_can_play(&self.engine, &roots[0]).map_err(GameError::Unsupported)?;
        // Where the players went on past a draw that they could have claimed, so does the engine.
        let settle = |(ply, root): (usize, &Root)| {
            let score =
                if skipped + ply == length { root.result_by_rule() } else { root.settled() };
            score.map(|score| Assessment { score, pv: Vec::new() })
        };
        let mut assessments: Vec<_> = roots.iter().enumerate().map(settle).collect();
        let is_adaptive = self.effort == Effort::Adaptive;
        let is_open = |&ply: &usize| {
            assessments[ply].is_none()
                && !(is_adaptive && adaptive::is_forced(&roots[ply], span.plies().get(ply)))
        };
        let open: Vec<usize> = (0..roots.len()).filter(is_open).collect();
        let key = |&ply: &usize| {
            Key::chess(&self.engine.id, &roots[ply].cache_key(self.engine.tablebases))
        };
        let uses_cache = self.cache.is_up().is_some();
        let keys: Vec<_> = open.iter().filter(|_| uses_cache).map(key).collect();
        let mut held = self.cache.lookup(&keys).await.into_iter().zip(keys);
        let mut missing = Vec::with_capacity(open.len());
        for &ply in &open {
            let (root, (entries, key)) = (&roots[ply], held.next().unzip());
            assessments[ply] = entries.and_then(|entries| self.answer(root, &entries).map(assess));
            if assessments[ply].is_none() {
                missing.push(Open { ply, root, in_transit: root.into(), key, limit: self.limit });
            }
        }
        let mut cost = Cost {
            positions: open.len() as u64,
            cache_hits: (open.len() - missing.len()) as u64,
            nodes: Nodes(0),
        };
        if is_adaptive && open.len() > 1 && !missing.is_empty() {
            let mut scores: Vec<_> =
                assessments.iter().map(|known| Some(known.as_ref()?.score)).collect();
            cost.nodes += self.glance(&missing, &mut scores).await?;
            let limits = adaptive::limits(&roots, &scores, &open, self.limit);
            for position in &mut missing {
                position.limit = limits[open.partition_point(|&ply| ply < position.ply)];
            }
        }

        let runs = plygrid_plan::runs(&Vec::from_iter(&missing));
        let results = try_join_all(runs.iter().map(|run| self.search(run))).await?;
        for (run, (found, nodes)) in runs.iter().zip(results) {
            cost.nodes += nodes;
            for (position, assessment) in run.iter().zip(found) {
                assessments[position.ply] = Some(assessment);
            }
        }
        if is_adaptive {
            adaptive::look_back(&mut assessments, span.plies());
        }
        let assessments: Vec<_> = assessments.into_iter().flatten().collect();
        self.metrics.analysed_game(cost, uses_cache);
        Ok((Review { skipped, ..Review::new(&span, &assessments) }, cost))
    }

    /// Fills in `scores` by a short search of `positions`, if that pays, and returns its nodes.
    async fn glance(
        &self,
        positions: &[Open<'_>],
        scores: &mut [Option<Score>],
    ) -> Result<Nodes, GameError> {
        let limit = plygrid_plan::glance(self.limit);
        let Some(limit) = limit else { return Ok(Nodes(0)) };
        let backwards: Vec<_> = positions.iter().rev().collect();
        let runs = backwards.chunks(GLANCES_IN_A_RUN).map(|run| self.run(run, Some(limit)));
        let mut nodes = Nodes(0);
        for (position, found) in backwards.iter().zip(try_join_all(runs).await?.iter().flatten()) {
            scores[position.ply] = Some(found.best().score);
            nodes += found.nodes;
        }
        Ok(nodes)
    }

    /// An evaluation of each position, at its own limit or at `limit`.
    async fn run(
        &self,
        run: &[&Open<'_>],
        limit: Option<Limit>,
    ) -> Result<Vec<Evaluation>, GameError> {
        let search = |position: &&Open| Search {
            position: position.in_transit.clone(),
            limit: limit.unwrap_or(position.limit),
        };
        let outcome = self.queue.run(Work::Run(run.iter().map(search).collect())).await?;
        match outcome.map_err(GameError::Engine)? {
            Found::Evaluations(evaluations) if evaluations.len() == run.len() => Ok(evaluations),
            _ => Err(GameError::Engine("a worker answered for other positions".to_owned())),
        }
    }

    async fn search(&self, run: &[&Open<'_>]) -> Result<(Vec<Assessment>, Nodes), GameError> {
        let evaluations = self.run(run, None).await?;
        let found = || run.iter().zip(&evaluations);
        if !found().all(|(position, found)| position.root.admits(found)) {
            return Err(GameError::Engine("a worker answered with illegal moves".to_owned()));
        }
        let entry = |(position, evaluation): (&&Open, &Evaluation)| {
            let (key, asked, effort) = (position.key.clone()?, self.limit, self.effort);
            Some((key, Entry { asked, effort, evaluation: evaluation.clone() }))
        };
        let mut held = self.cache.store(found().filter_map(entry).collect()).await.into_iter();
        // Another game may have cached the same position meanwhile. Taking its word, as the next
        // run over these games will, keeps that run's output equal to this one's.
        let assessments = found().map(|(position, own)| {
            let held = held.next().unwrap_or_default();
            assess(self.answer(position.root, &held).unwrap_or(own))
        });
        Ok((assessments.collect(), evaluations.iter().map(|found| found.nodes).sum()))
    }

    fn answer<'a>(&self, root: &Root, held: &'a Entries) -> Option<&'a Evaluation> {
        let need = Need { limit: self.limit, effort: self.effort, lines: 1 };
        held.answering(&need).map(|entry| &entry.evaluation).filter(|found| root.admits(found))
    }
}

fn assess(evaluation: &Evaluation) -> Assessment {
    Assessment { score: evaluation.best().score, pv: evaluation.best().pv.clone() }
}
