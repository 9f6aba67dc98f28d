//! What the games of one batch share, and what becomes of each.

use plygrid_api::{BatchSettings, Cost, GameReview, Played};
use plygrid_cache::Cache;
use plygrid_model::{EngineInfo, Found, GameKind, Work};
use plygrid_records::{Flaw, Game, GameOutcome};
use tokio::time::Instant;
use tonic::Status;

use super::memo::Memo;
use crate::metrics::Metrics;
use crate::scheduler::{BatchQueue, Failure, Meter, Origin, Owner, Progress, Stopped};
use crate::server::shutting_down;
use crate::{Coordinator, engines};

#[derive(Debug)]
pub(crate) enum GameError {
    /// The engine cannot play this kind of game.
    Unsupported(String),
    /// The engine kept failing on it, and works on other positions.
    Engine(String),
    Halt(Halt),
}

/// Why no game can be analysed now. It is no game's fault, so none is rejected for it.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Halt {
    #[error("the engine does not work: {0}")]
    EngineDown(String),
    #[error("the coordinator is shutting down")]
    Stopped,
}

impl From<Halt> for Status {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::EngineDown(_) => Self::aborted(halt.to_string()),
            Halt::Stopped => shutting_down(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Analyser {
    pub settings: BatchSettings,
    pub engine: EngineInfo,
    pub progress: Progress,
    pub(super) cache: Cache,
    pub(super) memo: Memo,
    queue: BatchQueue,
    metrics: Metrics,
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
            // Work that is pinned to an identity keeps the limit that it began with.
            settings: settings.for_engine(settings.identity.as_ref().unwrap_or(&engine.id)),
            memo: Memo::new(cache.clone(), settings.game, engine.id.clone()),
            progress: Progress::default(),
            engine,
            cache,
            queue,
            metrics: coordinator.metrics.clone(),
        })
    }

    pub async fn review(&self, game: &Played) -> Result<(GameReview, Cost), GameError> {
        let (review, cost) = match (game, self.settings.game) {
            (Played::Chess(game), GameKind::Chess) => {
                let (review, cost) = self.review_chess(game).await?;
                (GameReview::Chess(review), cost)
            }
            (Played::Go(game), GameKind::Go) => {
                let (review, cost) = self.review_go(game).await?;
                (GameReview::Go(review), cost)
            }
            (_, kind) => {
                return Err(GameError::Unsupported(format!(
                    "this game is of another kind than the batch, whose settings.game is {}",
                    kind.name()
                )));
            }
        };
        self.metrics.analysed_game(cost, self.uses_cache());
        Ok((review, cost))
    }

    /// The outcome of a game that starts at `line`, and whether it is the engine's fault.
    pub async fn settle(&self, game: Game, line: u64) -> Result<(GameOutcome, bool), Halt> {
        let rejected = |message| GameOutcome::Rejected(Flaw { line, message });
        Ok(match self.review(&game.played()).await {
            Ok((review, cost)) => match game.with(review) {
                Some(reviewed) => (GameOutcome::Analysed(reviewed, cost), false),
                None => (rejected("the review is not this game's".to_owned()), true),
            },
            Err(GameError::Unsupported(message)) => (rejected(message), false),
            Err(GameError::Engine(message)) => (rejected(message), true),
            Err(GameError::Halt(halt)) => return Err(halt),
        })
    }

    pub(super) fn uses_cache(&self) -> bool {
        self.cache.is_up().is_some()
    }

    pub(super) fn reuses_deeper(&self) -> bool {
        self.settings.reuses_deeper() && self.uses_cache()
    }

    /// Has the fleet do `work`, whose searches `meter` counts as they end.
    pub(super) async fn run(&self, work: Work, meter: Option<&Meter>) -> Result<Found, GameError> {
        match self.queue.run(work, meter.cloned()).await {
            Ok(Ok(found)) => Ok(found),
            Ok(Err(Failure::Task(cause))) => Err(GameError::Engine(cause)),
            Ok(Err(Failure::Engine(cause))) => Err(GameError::Halt(Halt::EngineDown(cause))),
            Err(Stopped) => Err(GameError::Halt(Halt::Stopped)),
        }
    }
}
