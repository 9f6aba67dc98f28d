//! The client's end of `AnalyseGames`.

use std::ops::AddAssign;

use plygrid_chess::Mainline;
use plygrid_chess::review::Review;
use plygrid_model::{Limit, Nodes};
use tokio::sync::mpsc;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Streaming;

use crate::convert::InvalidField;
use crate::v1::analyse_games_request::Games;
use crate::v1::analyse_games_response::Event;
use crate::{Client, ClientError, v1};

/// What holds for every game of a batch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BatchSettings {
    /// The name of an engine on offer, or `auto`.
    pub engine: String,
    /// For each position.
    pub limit: Limit,
    pub use_cache: bool,
}

impl Default for BatchSettings {
    fn default() -> Self {
        Self { engine: "auto".to_owned(), limit: Limit::BATCH_DEFAULT, use_cache: true }
    }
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
    Analysed(Review, Cost),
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
}

/// A running batch. Dropping it cancels the work.
#[derive(Debug)]
pub struct Batch {
    client: Client,
    responses: Streaming<v1::AnalyseGamesResponse>,
    engine: v1::Engine,
    window: usize,
    finished: bool,
}

impl Batch {
    pub(crate) async fn start(
        mut client: Client,
        settings: &BatchSettings,
        games: mpsc::Receiver<Mainline>,
    ) -> Result<Self, ClientError> {
        let first = v1::AnalyseGamesRequest { settings: Some(settings.into()), games: None };
        let games = ReceiverStream::new(games).map(|game| v1::AnalyseGamesRequest {
            settings: None,
            games: Some(Games::Chess((&game).into())),
        });
        let call = client.analysis.analyse_games(tokio_stream::once(first).chain(games)).await;
        let responses = call.map_err(|status| client.error(&status))?.into_inner();
        let mut batch =
            Self { client, responses, engine: v1::Engine::default(), window: 1, finished: false };
        let Event::Started(engine) = batch.receive().await? else {
            return Err(InvalidField::new("started", "it must come first").into());
        };
        Ok(Self { engine, ..batch })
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
        if self.finished {
            return Ok(None);
        }
        Ok(Some(match self.receive().await? {
            Event::Analysed(game) => {
                let (index, cost) = (game.index, game.cost.unwrap_or_default().into());
                BatchEvent::Answered { index, answer: Answer::Analysed(game.try_into()?, cost) }
            }
            Event::Rejected(game) => {
                BatchEvent::Answered { index: game.index, answer: Answer::Rejected(game.message) }
            }
            Event::Notice(text) => BatchEvent::Notice(text),
            Event::Finished(_) => {
                self.finished = true;
                return Ok(None);
            }
            Event::Started(_) => return Err(InvalidField::new("started", "it came twice").into()),
        }))
    }

    async fn receive(&mut self) -> Result<Event, ClientError> {
        loop {
            let response = self.responses.message().await.map_err(|e| self.client.error(&e))?;
            let response = response.ok_or_else(|| InvalidField::missing("finished"))?;
            self.window = (response.window as usize).max(1);
            // A newer coordinator may send events that this client does not know.
            if let Some(event) = response.event {
                return Ok(event);
            }
        }
    }
}
