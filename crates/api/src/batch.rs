//! The client's end of `AnalyseGames`.

use std::ops::AddAssign;

use plygrid_model::{EngineId, Nodes};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use crate::client::first_call;
use crate::convert::InvalidField;
use crate::relay::{Call, Relay};
use crate::{BatchSettings, Client, ClientError, GameReview, Position, v1};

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
#[expect(clippy::large_enum_variant, reason = "nearly every answer is a review")]
pub enum Answer {
    Analysed(GameReview, Cost),
    /// The game could not be analysed, for this reason.
    Rejected(String),
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "nearly every event is an answer")]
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
    slots: u32,
    relay: Option<AbortOnDropHandle<Result<(), ClientError>>>,
}

impl Batch {
    pub(crate) async fn start(
        client: Client,
        settings: &BatchSettings,
        games: mpsc::Receiver<impl Into<Position> + Send + 'static>,
    ) -> Result<Self, ClientError> {
        let (call, engine) = first_call(|| Call::open(&client, settings)).await?;
        let identity = Some(EngineId::new(engine.identity.as_str()));
        let (sender, events) = mpsc::channel(4);
        let relay =
            Relay::new(client, BatchSettings { identity, ..settings.clone() }, games, sender);
        let Call { window, slots, .. } = call;
        let relay = Some(AbortOnDropHandle::new(tokio::spawn(relay.run(call).in_current_span())));
        Ok(Self { engine, events, window, slots, relay })
    }

    /// The engine that analyses every game of this batch.
    pub fn engine(&self) -> &v1::Engine {
        &self.engine
    }

    /// The slots that could run its engine when the batch began.
    pub fn slots(&self) -> u32 {
        self.slots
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
