//! The client's end of `AnalyseGames`.

use std::ops::{AddAssign, Range};

use plygrid_chess::Mainline;
use plygrid_chess::review::Review;
use plygrid_go::sgf::Overrides;
use plygrid_model::{Effort, EngineId, GameKind, Limit, Nodes, Reuse, Skill};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use crate::convert::InvalidField;
use crate::relay::{Call, Relay};
use crate::{Client, ClientError, v1};

/// What holds for every game of a batch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BatchSettings {
    /// Chess or Go.
    pub game: GameKind,
    /// The name of an engine on offer, or `auto`.
    pub engine: String,
    /// For each position.
    pub limit: Limit,
    /// Whether the user named no limit, so that an engine with slow nodes gets fewer.
    pub is_default_limit: bool,
    pub effort: Effort,
    pub use_cache: bool,
    pub reuse: Reuse,
    /// Accept only the engine with this identity.
    pub identity: Option<EngineId>,
    /// The plies to analyse, counted from 0.
    pub plies: Range<usize>,
    /// For games in SGF, the komi and the rules in place of the file's.
    pub overrides: Overrides,
}

impl Default for BatchSettings {
    fn default() -> Self {
        Self {
            game: GameKind::Chess,
            engine: "auto".to_owned(),
            limit: Limit::BATCH_DEFAULT,
            is_default_limit: false,
            effort: Effort::Adaptive,
            use_cache: true,
            reuse: Reuse::Exact,
            identity: None,
            plies: 0..Mainline::MAX_PLIES,
            overrides: Overrides::default(),
        }
    }
}

impl BatchSettings {
    /// The defaults for a kind of game.
    pub fn of(game: GameKind) -> Self {
        match game {
            GameKind::Go => {
                Self { game, limit: Limit::playouts(2000), effort: Effort::Even, ..Self::default() }
            }
            _ => Self::default(),
        }
    }

    /// These settings with the limit that `engine` gets. It follows from the identity and not from
    /// a measured speed, so that the output does not depend on the machine.
    pub fn for_engine(&self, engine: &EngineId) -> Self {
        let is_lowered = self.is_default_limit && engine.has_slow_nodes();
        let limit = if is_lowered { Limit::SLOW_BATCH_DEFAULT } else { self.limit };
        Self { limit, is_default_limit: false, ..self.clone() }
    }

    pub fn skill(&self) -> Skill {
        if self.game == GameKind::Go { Skill::GoSearch } else { Skill::ChessSearch }
    }

    /// How hard each position is searched, as outputs say it.
    pub fn describe_effort(&self) -> String {
        let effort = match self.game {
            GameKind::Go => self.limit.to_string(),
            _ => self.effort.describe(self.limit),
        };
        if self.reuses_deeper() { format!("{effort}, or deeper from the cache") } else { effort }
    }

    /// Whether results may depend on what the cache holds.
    pub fn reuses_deeper(&self) -> bool {
        self.use_cache && self.reuse == Reuse::Deeper
    }
}

/// A game's start and moves.
#[derive(Clone, Debug)]
pub enum Played {
    Chess(Box<Mainline>),
    Go(Box<plygrid_go::Position>),
}

impl From<Mainline> for Played {
    fn from(game: Mainline) -> Self {
        Self::Chess(Box::new(game))
    }
}

impl From<plygrid_go::Position> for Played {
    fn from(game: plygrid_go::Position) -> Self {
        Self::Go(Box::new(game))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum GameReview {
    Chess(Review),
    Go(plygrid_go::review::Review),
}

/// What it took to analyse one or more games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// Positions evaluated, by the cache or by an engine.
    pub positions: u64,
    pub cache_hits: u64,
    pub nodes: Nodes,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.positions += other.positions;
        self.cache_hits += other.cache_hits;
        self.nodes += other.nodes;
    }
}

/// What became of one game.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Analysed(GameReview, Cost),
    /// The game could not be analysed, for this reason.
    Rejected(String),
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum BatchEvent {
    Answered {
        index: u64,
        answer: Answer,
    },
    /// Something that the user should hear.
    Notice(String),
    /// Positions have been evaluated, perhaps of games that are not answered yet.
    Progress(v1::BatchProgress),
}

/// A running batch, which outlasts a restart of its coordinator. Dropping it cancels the work.
#[derive(Debug)]
pub struct Batch {
    engine: v1::Engine,
    /// Each event comes with the window at the time.
    events: mpsc::Receiver<(BatchEvent, usize)>,
    window: usize,
    relay: Option<AbortOnDropHandle<Result<(), ClientError>>>,
}

impl Batch {
    pub(crate) async fn start(
        client: Client,
        settings: &BatchSettings,
        games: mpsc::Receiver<impl Into<Played> + Send + 'static>,
    ) -> Result<Self, ClientError> {
        let (call, engine) = Call::open_first(&client, settings).await?;
        let identity = Some(EngineId::new(engine.identity.as_str()));
        let (sender, events) = mpsc::channel(4);
        let relay =
            Relay::new(client, BatchSettings { identity, ..settings.clone() }, games, sender);
        let window = call.window;
        let relay = Some(AbortOnDropHandle::new(tokio::spawn(relay.run(call).in_current_span())));
        Ok(Self { engine, events, window, relay })
    }

    /// The engine that analyses every game of this batch.
    pub fn engine(&self) -> &v1::Engine {
        &self.engine
    }

    /// How many games to have outstanding when answers are put back in order.
    pub fn window(&self) -> usize {
        self.window
    }

    /// The next event, or `None` once every game is answered. It is safe to cancel.
    pub async fn next(&mut self) -> Result<Option<BatchEvent>, ClientError> {
        if let Some((event, window)) = self.events.recv().await {
            self.window = window;
            return Ok(Some(event));
        }
        let Some(relay) = &mut self.relay else { return Ok(None) };
        let ended = relay.await;
        self.relay = None;
        ended.unwrap_or_else(|_| Err(InvalidField::missing("finished").into())).map(|()| None)
    }
}
