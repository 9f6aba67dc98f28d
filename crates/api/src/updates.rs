//! What is found out about a position, and the client's end of `AnalysePosition`.

use std::time::{Duration, Instant};

use backon::Retryable;
use plygrid_model::{Candidate, Ending, Line, MoveText, Nodes, Side, Tally, Value, WhiteScore};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;
use tonic::{Code, Streaming};
use tracing::Instrument;

use crate::client::first_call;
use crate::convert::InvalidField;
use crate::{BACKOFF, Client, ClientError, v1};

/// Before a lost search starts again, since a coordinator that is closing may still take the call.
const PAUSE: Duration = Duration::from_millis(75);
/// How long a coordinator may take to come back in the middle of a search.
const PATIENCE: Duration = Duration::from_secs(30);

/// What a move is worth. Its kind follows from the query's method.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Eval {
    /// A chess engine's score.
    Score(WhiteScore),
    /// The results of playouts or a tree search, for the side to move.
    Sampled(Tally),
    /// The result of minimax, for the side to move.
    Solved(Value),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ScoredLine {
    pub eval: Eval,
    /// As users expect the game's moves written: in chess, UCI for the game's castling mode. Never
    /// empty.
    pub pv: Vec<MoveText>,
}

/// All that is known about the position so far.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Update {
    pub is_final: bool,
    pub cached: bool,
    /// Of a chess search, or else the length of the best line.
    pub depth: u32,
    /// Those that a search visited, or else the playouts.
    pub nodes: Nodes,
    pub playouts: u64,
    /// The nodes at which minimax found the game over.
    pub games: u64,
    pub slots: u32,
    /// Best first for the side to move. Empty only with an `ending`.
    pub lines: Vec<ScoredLine>,
    pub ending: Option<Ending>,
    /// The engine's title, unless none was needed.
    pub engine: Option<String>,
}

impl Update {
    /// What to show of an update of a search that has started again, having reached `known` before.
    /// It has nothing to say until it is as deep, unless it is the last.
    pub fn after(self, known: Option<&Self>) -> Option<Self> {
        let extent = |update: &Self| (update.playouts, update.depth);
        match known.filter(|known| extent(&self) < extent(known)) {
            None => Some(self),
            Some(known) => self.is_final.then(|| Self { is_final: true, ..known.clone() }),
        }
    }

    /// The lines of a chess search as an engine gives them, if `player` is the side to move.
    pub fn lines_seen_by(&self, player: Side) -> Vec<Line> {
        let line = |line: &ScoredLine| match line.eval {
            Eval::Score(score) => Some(Line::new(score.seen_by(player), line.pv.clone())),
            Eval::Sampled(_) | Eval::Solved(_) => None,
        };
        self.lines.iter().filter_map(line).collect()
    }

    /// The moves that playouts or a tree search have tried, best first.
    pub fn into_candidates(self) -> Vec<Candidate> {
        let candidate = |line: ScoredLine| match line.eval {
            Eval::Sampled(tally) => Some(Candidate { pv: line.pv, tally }),
            Eval::Score(_) | Eval::Solved(_) => None,
        };
        self.lines.into_iter().filter_map(candidate).collect()
    }
}

/// A running search, which outlasts a restart of its coordinator. Dropping it cancels the work.
#[derive(Debug)]
pub struct Updates {
    newest: watch::Receiver<Option<Update>>,
    /// Reads the stream at its own pace, so that no backlog builds up behind a slow caller.
    reader: Option<AbortOnDropHandle<Result<(), ClientError>>>,
}

impl Updates {
    pub(crate) async fn start(
        client: Client,
        request: v1::AnalysePositionRequest,
    ) -> Result<Self, ClientError> {
        let responses = first_call(|| call(&client, &request)).await?;
        let (publish, newest) = watch::channel(None);
        let reading = follow(client, request, responses, publish).in_current_span();
        Ok(Self { newest, reader: Some(AbortOnDropHandle::new(tokio::spawn(reading))) })
    }

    /// The newest update not yet seen, or `None` after the final one. It is safe to cancel.
    pub async fn next(&mut self) -> Result<Option<Update>, ClientError> {
        if self.newest.changed().await.is_ok() {
            return Ok(self.newest.borrow_and_update().clone());
        }
        let Some(reader) = &mut self.reader else { return Ok(None) };
        let ended = reader.await;
        self.reader = None;
        ended.unwrap_or_else(|_| Err(InvalidField::missing("final").into())).map(|()| None)
    }

    /// Waits for the final update.
    pub async fn finish(mut self) -> Result<Update, ClientError> {
        let mut last = None;
        while let Some(update) = self.next().await? {
            last = Some(update);
        }
        Ok(last.ok_or_else(|| InvalidField::missing("final"))?)
    }
}

type Responses = Streaming<v1::AnalysePositionResponse>;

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
    publish: watch::Sender<Option<Update>>,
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
        let lost_at = Instant::now();
        tokio::time::sleep(PAUSE).await;
        let may_pass = |error: &ClientError| {
            // The lost call may still hold its place among the token's.
            matches!(
                error,
                ClientError::Connection { .. }
                    | ClientError::Refused { code: Code::ResourceExhausted, .. }
            )
        };
        let calling = (|| call(&client, &request)).retry(BACKOFF);
        responses = calling.when(|error| may_pass(error) && lost_at.elapsed() < PATIENCE).await?;
    }
}

/// `began` is set once the search is known to have a slot.
async fn read(
    client: &Client,
    mut responses: Responses,
    publish: &watch::Sender<Option<Update>>,
    began: &mut Option<Instant>,
) -> Result<(), ClientError> {
    let known = publish.borrow().clone();
    while let Some(response) = responses.message().await.map_err(|status| client.error(&status))? {
        let update = Update::try_from(response)?;
        if !update.cached {
            began.get_or_insert_with(Instant::now);
        }
        let is_final = update.is_final;
        if let Some(update) = update.after(known.as_ref()) {
            publish.send_replace(Some(update));
        }
        if is_final {
            // Reading on to the end of the stream closes it without a reset.
            let _ = responses.message().await;
            return Ok(());
        }
    }
    Err(InvalidField::missing("final").into())
}
