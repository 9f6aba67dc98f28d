//! Carries a batch's games to the coordinator and its answers back, over as many calls as it takes.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use backon::BackoffBuilder;
use tokio::sync::mpsc;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Streaming};

use crate::convert::InvalidField;
use crate::v1::analyse_games_request::Games;
use crate::v1::analyse_games_response::Event;
use crate::{Answer, BACKOFF, BatchEvent, BatchSettings, Client, ClientError, Position, v1};

/// How long a coordinator, and a worker with the batch's engine, may take to come back.
const PATIENCE: Duration = Duration::from_secs(600);

/// One `AnalyseGames` call.
pub(crate) struct Call {
    /// `None` once every game has been sent.
    requests: Option<mpsc::Sender<v1::AnalyseGamesRequest>>,
    responses: Streaming<v1::AnalyseGamesResponse>,
    /// The batch's number for each open game, by this call's.
    numbers: HashMap<u64, u64>,
    sent: u64,
    /// The games before this number need not be sent on this call.
    next: u64,
    pub window: usize,
    pub slots: u32,
}

impl Call {
    pub async fn open(
        client: &Client,
        settings: &BatchSettings,
    ) -> Result<(Self, v1::Engine), ClientError> {
        let first = v1::AnalyseGamesRequest {
            settings: Some(settings.into()),
            games: None,
            report_progress: true,
        };
        let (requests, rest) = mpsc::channel(4);
        let stream = tokio_stream::once(first).chain(ReceiverStream::new(rest));
        let called = client.analysis.clone().analyse_games(stream).await;
        let responses = called.map_err(|status| client.error(&status))?.into_inner();
        let mut call = Self {
            requests: Some(requests),
            responses,
            numbers: HashMap::new(),
            sent: 0,
            next: 0,
            window: 1,
            slots: 0,
        };
        match call.receive(client).await? {
            Event::Started(engine) => Ok((call, engine)),
            _ => Err(InvalidField::new("started", "it must come first").into()),
        }
    }

    async fn receive(&mut self, client: &Client) -> Result<Event, ClientError> {
        loop {
            let response =
                self.responses.message().await.map_err(|status| client.error(&status))?;
            let response = response.ok_or_else(|| InvalidField::missing("finished"))?;
            self.window = (response.window as usize).max(1);
            self.slots = response.slots;
            // A newer coordinator may send events that this client does not know.
            if let Some(event) = response.event {
                return Ok(event);
            }
        }
    }
}

pub(crate) struct Relay<G> {
    client: Client,
    settings: BatchSettings,
    games: mpsc::Receiver<G>,
    more_games: bool,
    taken: u64,
    /// Kept so that a new call can be sent them again.
    unanswered: BTreeMap<u64, Games>,
    events: mpsc::Sender<(BatchEvent, usize)>,
}

impl<G: Into<Position>> Relay<G> {
    pub fn new(
        client: Client,
        settings: BatchSettings,
        games: mpsc::Receiver<G>,
        events: mpsc::Sender<(BatchEvent, usize)>,
    ) -> Self {
        Self {
            client,
            settings,
            games,
            more_games: true,
            taken: 0,
            unanswered: BTreeMap::new(),
            events,
        }
    }

    pub async fn run(mut self, mut call: Call) -> Result<(), ClientError> {
        loop {
            match self.converse(&mut call).await {
                Err(lost @ ClientError::Connection { .. }) => {
                    call = self.reconnect(lost, call.window).await?
                }
                ended => return ended,
            }
        }
    }

    async fn converse(&mut self, call: &mut Call) -> Result<(), ClientError> {
        loop {
            let unsent = self.unanswered.range(call.next..).next();
            if unsent.is_none() && !self.more_games {
                call.requests = None;
            }
            let wants_game =
                self.more_games && unsent.is_none() && self.unanswered.len() < call.window;
            let sender = call.requests.clone().filter(|_| unsent.is_some());
            tokio::select! {
                game = self.games.recv(), if wants_game => self.take(game)?,
                Some((room, (number, game))) = async { sender?.reserve_owned().await.ok().zip(unsent) } => {
                    room.send(v1::AnalyseGamesRequest { games: Some(game.clone()), ..Default::default() });
                    call.numbers.insert(call.sent, *number);
                    (call.sent, call.next) = (call.sent + 1, number + 1);
                }
                event = call.receive(&self.client) => match self.translate(call, event?)? {
                    Some(event) => self.tell(event, call.window).await,
                    None => return Ok(()),
                },
            }
        }
    }

    fn take(&mut self, game: Option<G>) -> Result<(), ClientError> {
        self.more_games = game.is_some();
        if let Some(game) = game {
            let game = Games::try_from(&game.into()).map_err(|invalid| ClientError::Refused {
                code: Code::InvalidArgument,
                message: invalid.to_string(),
            })?;
            self.unanswered.insert(self.taken, game);
            self.taken += 1;
        }
        Ok(())
    }

    /// `None` at the end of the batch.
    fn translate(
        &mut self,
        call: &mut Call,
        event: Event,
    ) -> Result<Option<BatchEvent>, InvalidField> {
        let (index, answer) = match event {
            Event::Analysed(game) => {
                let cost = game.cost.unwrap_or_default().into();
                (game.index, Answer::Analysed(game.try_into()?, cost))
            }
            Event::Rejected(game) => (game.index, Answer::Rejected(game.message)),
            Event::Notice(text) => return Ok(Some(BatchEvent::Notice(text))),
            Event::Progress(progress) => return Ok(Some(BatchEvent::Progress(progress))),
            Event::Finished(_) if self.unanswered.is_empty() && !self.more_games => {
                return Ok(None);
            }
            Event::Finished(_) => {
                return Err(InvalidField::new("finished", "games are unanswered"));
            }
            Event::Started(_) => return Err(InvalidField::new("started", "it came twice")),
        };
        let index = call.numbers.remove(&index);
        let index = index.ok_or_else(|| InvalidField::new("index", "no such game is open"))?;
        self.unanswered.remove(&index);
        Ok(Some(BatchEvent::Answered { index, answer }))
    }

    async fn reconnect(&self, mut error: ClientError, window: usize) -> Result<Call, ClientError> {
        let (started, mut told) = (Instant::now(), Vec::new());
        for pause in BACKOFF.build().take_while(|_| started.elapsed() < PATIENCE) {
            let notice = format!("{error}; trying for {} minutes", PATIENCE.as_secs() / 60);
            if !told.contains(&std::mem::discriminant(&error)) {
                told.push(std::mem::discriminant(&error));
                self.tell(BatchEvent::Notice(notice), window).await;
            }
            tokio::time::sleep(pause).await;
            error = match Call::open(&self.client, &self.settings).await {
                Ok((call, _)) => {
                    self.tell(BatchEvent::Notice("connected again; going on".into()), window).await;
                    return Ok(call);
                }
                Err(
                    error @ (ClientError::Connection { .. }
                    | ClientError::Refused {
                        code: Code::FailedPrecondition | Code::ResourceExhausted,
                        ..
                    }),
                ) => error,
                Err(error) => return Err(error),
            };
        }
        Err(error)
    }

    async fn tell(&self, event: BatchEvent, window: usize) {
        // If the batch has been dropped, this task is being aborted.
        let _ = self.events.send((event, window)).await;
    }
}
