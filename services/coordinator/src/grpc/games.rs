//! `AnalyseGames`: a stream of games in, and their answers out as they finish.

use std::borrow::Cow;
use std::sync::{Arc, Weak};

use futures_util::stream;
use plygrid_api::v1::analyse_games_response::Event as Reply;
use plygrid_api::{Answer, BatchSettings, BatchTotals, Position, v1};
use plygrid_records::Flaw;
use plygrid_records::sent::{self, SentGame};
use tokio::time::Instant;
use tonic::Streaming;

use crate::access::{Caller, Turn};
use crate::batch::{Analyser, Batch, Event, InputGame, OutputOrder, Submission};
use crate::context::{Context, Sink};
use crate::error::{Error, Result};
use crate::scheduler::Pace;

/// Each reply goes with the batch's slots at the time.
pub(super) async fn run(
    context: Context,
    caller: Caller,
    deadline: Option<Instant>,
    mut requests: Streaming<v1::AnalyseGamesRequest>,
    sink: Sink<(Reply, usize)>,
) -> Result<()> {
    let first = requests.message().await?.unwrap_or_default();
    let mut settings = first.settings.unwrap_or_default();
    if let Some(games) = first.games.as_ref().filter(|_| settings.game.is_empty()) {
        settings.game = games.kind().name().to_owned();
    }
    let settings = BatchSettings::try_from(settings)?;
    caller.check_effort(settings.deepest_limit())?;
    let analyser =
        Arc::new(Analyser::open(&context, &caller.name, &settings, Pace::Steady, deadline).await?);
    // A full coordinator refuses a new batch, while one that it has accepted waits its turn.
    drop(context.limits.begin_batch()?);

    let games = first.games.map(|games| sent::read(games, settings.overrides));
    let input = Input { context: context.clone(), settings, requests, games, permit: Weak::new() };
    let entries = stream::try_unfold(input, Input::next);
    let mut batch = Batch::new(&context, Arc::clone(&analyser), entries, OutputOrder::AsFinished);
    sink.send((Reply::Started((&analyser.engine).into()), batch.slots())).await?;
    let mut totals = BatchTotals::default();
    while let Some(event) = batch.next().await? {
        let reply = match event {
            Event::Finished { index, outcome: Ok(game) } => {
                let count =
                    if game.fault.is_some() { &mut totals.rejected } else { &mut totals.games };
                *count += 1;
                totals.cost += game.cost.unwrap_or_default().into();
                Reply::Analysed(v1::AnalysedGame { index, ..game })
            }
            Event::Finished { index, outcome: Err(Flaw { line, message }) } => {
                totals.rejected += 1;
                Reply::Rejected(v1::RejectedGame { index, message, line })
            }
            Event::Progress { positions } if first.report_progress => {
                let games_under_way = analyser.progress.unfinished_games();
                Reply::Progress(v1::BatchProgress { positions, games_under_way })
            }
            Event::Progress { .. } => continue,
            Event::Notice(text) => Reply::Notice(text),
        };
        batch.deliver(sink.send((reply, batch.slots()))).await?;
    }
    batch.check_any_analysed()?;
    let BatchTotals { games, rejected, cost } = totals;
    tracing::info!(games, rejected, nodes = cost.nodes.0, "batch finished");
    sink.send((Reply::Finished(totals.into()), batch.slots())).await
}

/// Turns a client's messages into games, one at a time.
struct Input {
    context: Context,
    settings: BatchSettings,
    requests: Streaming<v1::AnalyseGamesRequest>,
    /// A message of text may hold many games, which are taken only as there is room for them.
    games: Option<sent::Games>,
    /// Only the games under way hold it, so that a silent client keeps nobody out.
    permit: Weak<Turn>,
}

impl Input {
    async fn next(mut self) -> Result<Option<(InputGame<StreamedGame>, Self)>> {
        let game = loop {
            match self.games.as_mut().and_then(Iterator::next) {
                Some(Ok(game)) => break game,
                Some(Err(flaw)) => return Ok(Some((InputGame::Done(Err(flaw)), self))),
                None => self.games = None,
            }
            let Some(request) = self.requests.message().await? else { return Ok(None) };
            if request.settings.is_some() {
                return Err(Error::invalid("settings", "only the first message may have them"));
            }
            self.games = request.games.map(|games| sent::read(games, self.settings.overrides));
        };
        let permit = match self.permit.upgrade() {
            Some(permit) => permit,
            None => Arc::new(self.context.limits.batches.take().await),
        };
        self.permit = Arc::downgrade(&permit);
        Ok(Some((InputGame::Pending(StreamedGame { game, _permit: permit }), self)))
    }
}

struct StreamedGame {
    game: SentGame,
    _permit: Arc<Turn>,
}

impl Submission for StreamedGame {
    /// All but the index.
    type Outcome = Result<v1::AnalysedGame, Flaw>;

    fn played(&self) -> Cow<'_, Position> {
        Cow::Borrowed(&self.game.played)
    }

    fn outcome(self, answer: Answer, analyser: &Analyser) -> Self::Outcome {
        match answer {
            Answer::Analysed(review, cost) => {
                let game = self.game.answer(review, &analyser.provenance());
                Ok(v1::AnalysedGame { cost: Some(cost.into()), ..game })
            }
            Answer::Rejected(message) => Err(Flaw { line: 0, message }),
        }
    }
}
