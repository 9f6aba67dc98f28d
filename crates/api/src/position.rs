//! The client's end of `AnalysePosition`.

use std::marker::PhantomData;
use std::num::NonZero;
use std::time::{Duration, Instant};

use plygrid_chess::Mainline;
use plygrid_model::{Limit, Line, MoveText, Nodes, Side, WhiteScore};
use shakmaty::Move;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;
use tonic::{Code, Streaming};
use tracing::Instrument;

use crate::convert::InvalidField;
use crate::{Backoff, Client, ClientError, v1};

/// How long a coordinator may take to come back in the middle of a search.
const PATIENCE: Duration = Duration::from_secs(30);

/// What to find out about the position at the end of a game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PositionQuery {
    pub game: Mainline,
    /// The name of an engine on offer, or `auto`.
    pub engine: String,
    /// For each slot. [`Limit::NONE`] searches until the updates are dropped.
    pub limit: Limit,
    /// How many of the best moves to score. More than there are ranks them all.
    pub lines: usize,
    /// The moves to consider; empty means all.
    pub only: Vec<Move>,
    /// The most slots to use.
    pub width: Option<NonZero<u32>>,
    pub use_cache: bool,
}

impl PositionQuery {
    /// More lines than any position has moves.
    pub const ALL_LINES: usize = 512;

    /// Asks for the best move, in the default time.
    pub fn new(game: Mainline) -> Self {
        Self {
            game,
            engine: "auto".to_owned(),
            limit: Limit::POSITION_DEFAULT,
            lines: 1,
            only: Vec::new(),
            width: None,
            use_cache: true,
        }
    }
}

/// Why a position has no moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    Checkmate,
    Stalemate,
    ThreeInARow,
    FullGrid,
}

impl Ending {
    /// Otherwise the side to move has lost.
    pub fn is_draw(self) -> bool {
        matches!(self, Self::Stalemate | Self::FullGrid)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Checkmate => "checkmate",
            Self::Stalemate => "stalemate",
            Self::ThreeInARow => "three in a row",
            Self::FullGrid => "full grid",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScoredLine {
    pub eval: WhiteScore,
    /// In UCI as users expect it for the game's castling mode. Never empty.
    pub pv: Vec<MoveText>,
}

/// All that is known about the position so far.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Update {
    pub is_final: bool,
    pub cached: bool,
    pub depth: u32,
    pub nodes: Nodes,
    pub slots: u32,
    /// Best first for the side to move. Empty only with an `ending`.
    pub lines: Vec<ScoredLine>,
    pub ending: Option<Ending>,
    /// The engine's title, unless none was needed.
    pub engine: Option<String>,
}

impl Update {
    /// The lines as an engine gives them, if `player` is the side to move.
    pub fn lines_seen_by(&self, player: Side) -> Vec<Line> {
        let line =
            |line: &ScoredLine| Line { score: line.eval.seen_by(player), pv: line.pv.clone() };
        self.lines.iter().map(line).collect()
    }
}

/// A running search, which outlasts a restart of its coordinator. Dropping it cancels the work.
#[derive(Debug)]
pub struct Updates<U = Update> {
    newest: watch::Receiver<Option<Response>>,
    form: PhantomData<fn() -> U>,
    /// Reads the stream at its own pace, so that no backlog builds up behind a slow caller.
    reader: Option<AbortOnDropHandle<Result<(), ClientError>>>,
}

impl<U: TryFrom<Response, Error = InvalidField>> Updates<U> {
    pub(crate) async fn start(
        client: Client,
        request: v1::AnalysePositionRequest,
    ) -> Result<Self, ClientError> {
        let responses = call(&client, &request).await?;
        let (publish, newest) = watch::channel(None);
        let reading = follow(client, request, responses, publish).in_current_span();
        Ok(Self {
            newest,
            form: PhantomData,
            reader: Some(AbortOnDropHandle::new(tokio::spawn(reading))),
        })
    }

    /// The newest update not yet seen, or `None` after the final one. It is safe to cancel.
    pub async fn next(&mut self) -> Result<Option<U>, ClientError> {
        if self.newest.changed().await.is_ok() {
            return Ok(self.newest.borrow_and_update().clone().map(U::try_from).transpose()?);
        }
        let Some(reader) = &mut self.reader else { return Ok(None) };
        let ended = reader.await;
        self.reader = None;
        ended.unwrap_or_else(|_| Err(InvalidField::missing("final").into())).map(|()| None)
    }

    /// Waits for the final update.
    pub async fn finish(mut self) -> Result<U, ClientError> {
        let mut last = None;
        while let Some(update) = self.next().await? {
            last = Some(update);
        }
        Ok(last.ok_or_else(|| InvalidField::missing("final"))?)
    }
}

type Response = v1::AnalysePositionResponse;
type Responses = Streaming<Response>;

async fn call(
    client: &Client,
    request: &v1::AnalysePositionRequest,
) -> Result<Responses, ClientError> {
    let called = client.analysis.clone().analyse_position(request.clone()).await;
    Ok(called.map_err(|status| client.error(&status))?.into_inner())
}

/// Reads the updates, asking again whenever the connection is lost. A timed search then goes on
/// with the time that it had left.
async fn follow(
    client: Client,
    mut request: v1::AnalysePositionRequest,
    mut responses: Responses,
    publish: watch::Sender<Option<Response>>,
) -> Result<(), ClientError> {
    loop {
        let mut began = None;
        match read(&client, responses, &publish, &mut began).await {
            Err(lost @ ClientError::Connection { .. }) => {
                tracing::warn!("{lost}; trying for {PATIENCE:?}")
            }
            ended => return ended,
        }
        let time = request.limit.as_mut().and_then(|limit| limit.movetime_ms.as_mut());
        if let Some((time, began)) = time.zip(began) {
            let used = u32::try_from(began.elapsed().as_millis()).unwrap_or(u32::MAX);
            *time = time.saturating_sub(used).max(1);
        }
        let (lost_at, mut backoff) = (Instant::now(), Backoff::default());
        responses = loop {
            tokio::time::sleep(backoff.next_pause()).await;
            match call(&client, &request).await {
                // The lost call may still hold its place among the token's.
                Err(
                    ClientError::Connection { .. }
                    | ClientError::Refused { code: Code::ResourceExhausted, .. },
                ) if lost_at.elapsed() < PATIENCE => {}
                called => break called?,
            }
        };
    }
}

/// `began` is set once the search is known to have a slot.
async fn read(
    client: &Client,
    mut responses: Responses,
    publish: &watch::Sender<Option<Response>>,
    began: &mut Option<Instant>,
) -> Result<(), ClientError> {
    let extent = |response: &Response| (response.playouts, response.depth);
    // A search that starts again has nothing to say until it is as deep as before.
    let known = publish.borrow().clone();
    while let Some(response) = responses.message().await.map_err(|status| client.error(&status))? {
        if !response.cached {
            began.get_or_insert_with(Instant::now);
        }
        let is_final = response.r#final;
        match known.as_ref().filter(|known| extent(&response) < extent(known)) {
            None => _ = publish.send_replace(Some(response)),
            Some(known) if is_final => {
                publish.send_replace(Some(Response { r#final: true, ..known.clone() }));
            }
            Some(_) => {}
        }
        if is_final {
            // Reading on to the end of the stream closes it without a reset.
            let _ = responses.message().await;
            return Ok(());
        }
    }
    Err(InvalidField::missing("final").into())
}
