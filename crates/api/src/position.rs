//! The client's end of `AnalysePosition`.

use std::num::NonZero;

use plygrid_chess::Mainline;
use plygrid_model::{Limit, Line, MoveText, Nodes, Side, WhiteScore};
use shakmaty::Move;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;
use tonic::Streaming;

use crate::convert::InvalidField;
use crate::{Client, ClientError, v1};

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
    pub const ALL_LINES: usize = 256;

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
pub enum Ending {
    Checkmate,
    Stalemate,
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

/// A running search. Dropping it cancels the work.
#[derive(Debug)]
pub struct Updates {
    newest: watch::Receiver<Option<Update>>,
    /// Reads the stream at its own pace, so that no backlog builds up behind a slow caller.
    reader: Option<AbortOnDropHandle<Result<(), ClientError>>>,
}

impl Updates {
    pub(crate) async fn start(
        mut client: Client,
        query: &PositionQuery,
    ) -> Result<Self, ClientError> {
        let call = client.analysis.analyse_position(v1::AnalysePositionRequest::from(query)).await;
        let responses = call.map_err(|status| client.error(&status))?.into_inner();
        let (publish, newest) = watch::channel(None);
        let reader = AbortOnDropHandle::new(tokio::spawn(read(client, responses, publish)));
        Ok(Self { newest, reader: Some(reader) })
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
        loop {
            let update = self.next().await?.ok_or_else(|| InvalidField::missing("final"))?;
            if update.is_final {
                return Ok(update);
            }
        }
    }
}

async fn read(
    client: Client,
    mut responses: Streaming<v1::AnalysePositionResponse>,
    publish: watch::Sender<Option<Update>>,
) -> Result<(), ClientError> {
    let mut is_final = false;
    // Reading on to the end of the stream closes it without a reset.
    while let Some(response) = responses.message().await.map_err(|status| client.error(&status))? {
        is_final = response.r#final;
        publish.send_replace(Some(response.try_into()?));
    }
    if is_final { Ok(()) } else { Err(InvalidField::missing("final").into()) }
}
