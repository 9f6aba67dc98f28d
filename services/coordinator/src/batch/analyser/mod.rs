//! Reviews a game or runs a tree's search, with what all the work of a batch shares.

mod chess;
mod go;
mod memo;
mod single;

use std::sync::Arc;

use plygrid_api::{BatchSettings, Cost, GameReview, Position};
use plygrid_cache::Cache;
use plygrid_model::{EngineInfo, Found, Work};
use plygrid_records::Provenance;
use tokio::time::Instant;

use self::memo::Memo;
use crate::access::GameAccount;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::metrics::Metrics;
use crate::scheduler::{Failure, Meter, Origin, Owner, Pace, Progress};
use crate::slots::{Borrowing, ClusterQueue};

#[derive(Debug)]
pub(crate) enum GameError {
    /// The engine cannot play this kind of game.
    Unsupported(String),
    /// The engine kept failing on it, and works on other positions.
    Engine(String),
    /// No game can be analysed now. That is no game's fault, so none is rejected for it.
    Halt(Error),
}

#[derive(Debug)]
pub(crate) struct Analyser {
    pub settings: BatchSettings,
    pub engine: EngineInfo,
    pub progress: Progress,
    pub games: GameAccount,
    cache: Cache,
    memo: Memo,
    queue: ClusterQueue,
    metrics: Metrics,
}

impl Analyser {
    /// Chooses the engine, and opens a queue for it.
    pub async fn open(
        context: &Context,
        owner: &Owner,
        settings: &BatchSettings,
        pace: Pace,
        deadline: Option<Instant>,
    ) -> Result<Self> {
        Self::open_borrowing(context, owner, settings, pace, Borrowing::All, deadline).await
    }

    /// The same for a job's parts, of which every coordinator takes some.
    pub async fn open_for_parts(
        context: &Context,
        owner: &Owner,
        settings: &BatchSettings,
    ) -> Result<Self> {
        Self::open_borrowing(context, owner, settings, Pace::Steady, Borrowing::Idle, None).await
    }

    async fn open_borrowing(
        context: &Context,
        owner: &Owner,
        settings: &BatchSettings,
        pace: Pace,
        borrowing: Borrowing,
        deadline: Option<Instant>,
    ) -> Result<Self> {
        let pinned = settings.identity.as_ref();
        let engine = context
            .engines
            .choose(settings.capability(), &settings.engine, pinned, deadline)
            .await?;
        let queue =
            context.slots.open_batch(Origin::new(&engine.id, owner), pace, borrowing).await?;
        let cache = if settings.use_cache { context.cache.clone() } else { Cache::off() };
        Ok(Self {
            // Work that is pinned to an identity keeps the limit that it began with.
            settings: settings.for_engine(pinned.unwrap_or(&engine.id)),
            memo: Memo::new(cache.clone(), settings.game, engine.id.clone()),
            progress: Progress::default(),
            games: context.limits.games.open(&engine.id, owner),
            engine,
            cache,
            queue,
            metrics: context.metrics.clone(),
        })
    }

    pub fn provenance(&self) -> Provenance {
        Provenance::new(&self.engine.title, &self.engine.id, &self.settings)
    }

    /// How many games this coordinator may have under way, if the engine has so many `slots`.
    pub fn most_games(&self, slots: usize) -> usize {
        self.queue.most_games(slots)
    }

    pub async fn review(&self, game: &Position) -> Result<(GameReview, Cost), GameError> {
        let kind = self.settings.game;
        let (review, cost) = match (game.kind() == kind).then_some(game) {
            Some(Position::Chess(game)) => self.review_chess(game.mainline()).await?,
            Some(Position::Go(game)) => self.review_go(game).await?,
            _ => {
                return Err(GameError::Unsupported(format!(
                    "this game is of another kind than the batch, whose settings.game is {}",
                    kind.name()
                )));
            }
        };
        self.metrics.analysed_game(cost, self.uses_cache());
        Ok((review, cost))
    }

    fn uses_cache(&self) -> bool {
        self.cache.is_up().is_some()
    }

    fn reuses_deeper(&self) -> bool {
        self.settings.reuses_deeper() && self.uses_cache()
    }

    /// Whether a game of `length` plies has none that the batch wants. A game without moves is
    /// reviewed as a position, unless plies are skipped.
    fn skips_all(&self, length: usize) -> bool {
        self.settings.plies.start >= length.max(1)
    }

    /// Has the fleet do `work`, whose searches `meter` counts as they end.
    async fn run(&self, work: Arc<Work>, meter: Option<&Meter>) -> Result<Found, GameError> {
        let done = self.queue.run(work, meter.cloned()).await;
        done.map_err(GameError::Halt)?.map_err(|failure| match failure {
            Failure::Task(cause) => GameError::Engine(cause),
            Failure::Engine(cause) => {
                let message = format!("the engine does not work: {cause}");
                GameError::Halt(Error::new(ErrorKind::Aborted, message))
            }
        })
    }
}
