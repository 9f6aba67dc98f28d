//! One `AnalyseGames` call: keeps as many games in flight as the fleet can use.

use std::sync::Arc;

use plygrid_api::v1::analyse_games_response::Event;
use plygrid_api::{Cost, v1};
use plygrid_records::Flaw;
use plygrid_records::sent::SentGame;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;
use tonic::Status;

use super::analyser::{Analyser, GameError};
use super::source::GameSource;
use super::{PROGRESS_EVERY, Streak, WINDOW_FACTOR, games_in_flight, giving_up};
use crate::Coordinator;
use crate::access::{BatchPlace, Limits};
use crate::scheduler::{Offer, slots_for};

type Responses = mpsc::Sender<Result<v1::AnalyseGamesResponse, Status>>;
type Finished = (u64, Result<v1::AnalysedGame, GameError>);

pub(crate) struct Session {
    analyser: Arc<Analyser>,
    responses: Responses,
    offers: watch::Receiver<Vec<Offer>>,
    slots: usize,
    in_flight: JoinSet<Finished>,
    limits: Limits,
    /// Held only while games are under way, so that a silent client keeps nobody out.
    place: Option<BatchPlace>,
    received: u64,
    rejected: u64,
    /// Games that were analysed up to a fault.
    partial: u64,
    cost: Cost,
    streak: Streak,
}

impl Session {
    pub fn new(coordinator: &Coordinator, analyser: Analyser, responses: Responses) -> Self {
        let mut session = Self {
            analyser: Arc::new(analyser),
            responses,
            offers: coordinator.scheduler.offers(),
            slots: 0,
            in_flight: JoinSet::new(),
            limits: coordinator.limits.clone(),
            place: None,
            received: 0,
            rejected: 0,
            partial: 0,
            cost: Cost::default(),
            streak: Streak::default(),
        };
        session.slots = session.slots_on_offer();
        session
    }

    pub async fn run(
        mut self,
        mut source: GameSource,
        reports_progress: bool,
    ) -> Result<(), Status> {
        drop(self.limits.begin_batch()?);
        self.send(Event::Started((&self.analyser.engine).into())).await?;
        let mut more = true;
        let (mut ticks, mut told) = (tokio::time::interval(PROGRESS_EVERY), 0);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while more || !self.in_flight.is_empty() {
            let room = more && self.in_flight.len() < games_in_flight(self.slots);
            tokio::select! {
                next = source.next(), if room => match next? {
                    Some(game) => self.admit(game).await?,
                    None => more = false,
                },
                Some(finished) = self.in_flight.join_next() => {
                    self.place.take_if(|_| self.in_flight.is_empty());
                    self.answer(finished.map_err(|panic| Status::internal(panic.to_string()))?).await?;
                }
                Ok(()) = self.offers.changed() => self.follow_fleet().await?,
                _ = ticks.tick(), if reports_progress && !self.in_flight.is_empty() => {
                    let positions = self.analyser.progress.positions();
                    if std::mem::replace(&mut told, positions) != positions {
                        let games_under_way = self.analyser.progress.unfinished_games();
                        self.send(Event::Progress(v1::BatchProgress { positions, games_under_way })).await?;
                    }
                }
            }
        }
        self.streak.conclude(self.received - self.rejected)?;
        let rejected = self.rejected + self.partial;
        let games = self.received - rejected;
        let totals = v1::BatchTotals { games, rejected, cost: Some(self.cost.into()) };
        tracing::info!(games, rejected, nodes = self.cost.nodes.0, "batch finished");
        self.send(Event::Finished(totals)).await
    }

    fn slots_on_offer(&mut self) -> usize {
        slots_for(&self.offers.borrow_and_update(), &self.analyser.engine.id)
    }

    async fn follow_fleet(&mut self) -> Result<(), Status> {
        let before = self.slots;
        self.slots = self.slots_on_offer();
        let engine = &self.analyser.engine.id;
        let notice = match (before, self.slots) {
            (1.., 0) => format!("no worker offers {engine} any more; waiting for one"),
            (0, 1..) => format!("a worker offers {engine} again"),
            _ => return Ok(()),
        };
        self.send(Event::Notice(notice)).await
    }

    async fn admit(&mut self, game: Result<SentGame, Flaw>) -> Result<(), Status> {
        let index = self.received;
        self.received += 1;
        match game {
            Ok(game) => {
                if self.place.is_none() {
                    self.place = self.limits.resume_batch().await;
                }
                let analyser = Arc::clone(&self.analyser);
                self.in_flight.spawn(async move { (index, analyse(&analyser, game).await) });
                Ok(())
            }
            Err(rejection) => self.reject(index, rejection).await,
        }
    }

    async fn answer(&mut self, (index, result): Finished) -> Result<(), Status> {
        let message = match result {
            Ok(game) => {
                self.streak.analysed();
                self.partial += u64::from(game.fault.is_some());
                self.cost += game.cost.unwrap_or_default().into();
                return self.send(Event::Analysed(v1::AnalysedGame { index, ..game })).await;
            }
            Err(GameError::Halt(halt)) => return Err(halt.into()),
            Err(GameError::Unsupported(message)) => message,
            Err(GameError::Engine(message)) => {
                self.streak.failed(&message).map_err(giving_up)?;
                message
            }
        };
        self.reject(index, Flaw { line: 0, message }).await
    }

    async fn reject(&mut self, index: u64, Flaw { line, message }: Flaw) -> Result<(), Status> {
        self.rejected += 1;
        self.send(Event::Rejected(v1::RejectedGame { index, message, line })).await
    }

    async fn send(&self, event: Event) -> Result<(), Status> {
        let window = u32::try_from(WINDOW_FACTOR * games_in_flight(self.slots)).unwrap_or(u32::MAX);
        let response = v1::AnalyseGamesResponse { event: Some(event), window };
        self.responses.send(Ok(response)).await.map_err(|_| Status::cancelled("the client left"))
    }
}

async fn analyse(analyser: &Analyser, game: SentGame) -> Result<v1::AnalysedGame, GameError> {
    let (review, cost) = analyser.review(&game.played).await?;
    Ok(v1::AnalysedGame { cost: Some(cost.into()), ..game.answer(review, &analyser.provenance()) })
}
