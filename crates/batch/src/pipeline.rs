//! Connects the reader, the coordinator and the writer.

use std::ops::ControlFlow::{Break, Continue};
use std::thread;

use plygrid_api::{Batch, BatchEvent, BatchSettings, Client, Position};
use plygrid_input::{Found, Input, Parsed};
use plygrid_model::EngineId;
use plygrid_output::{Sink, Totals};
use plygrid_records::{ExistingEvals, GameOutcome, Provenance, Record};
use tokio::sync::{mpsc, oneshot, watch};

use crate::window::{Evaluated, Window, bad_answer};
use crate::{BatchError, Checkpoint};

/// Games that may wait between two stages.
const QUEUE: usize = 4;

/// What to analyse, and how.
#[derive(Clone, Debug)]
pub struct BatchRequest {
    pub input: Input,
    pub settings: BatchSettings,
    pub existing_evals: ExistingEvals,
}

/// A request that a coordinator has accepted, and whose engine is therefore known.
#[derive(Debug)]
pub struct Pipeline {
    request: BatchRequest,
    batch: Batch,
    to_coordinator: mpsc::Sender<Position>,
    evaluated: watch::Sender<Evaluated>,
}

impl Pipeline {
    pub async fn start(client: &Client, request: BatchRequest) -> Result<Self, BatchError> {
        let (to_coordinator, games) = mpsc::channel(QUEUE);
        let batch = client.analyse_games(&request.settings, games).await?;
        Ok(Self { request, batch, to_coordinator, evaluated: watch::Sender::default() })
    }

    /// Leaves out the games that `checkpoint` has from an earlier run, unless `afresh`, and returns
    /// how many they are.
    pub fn resume(&mut self, checkpoint: &mut Checkpoint, afresh: bool) -> Result<u64, BatchError> {
        let engine = self.engine_identity();
        checkpoint.begin(&mut self.request, &engine, afresh)
    }

    fn engine_identity(&self) -> EngineId {
        EngineId::new(self.batch.engine().identity.as_str())
    }

    pub fn provenance(&self) -> Provenance {
        Provenance::new(&self.batch.engine().title, &self.engine_identity(), &self.request.settings)
    }

    /// Follows the positions while [`Self::feed`] runs.
    pub fn evaluated(&self) -> watch::Receiver<Evaluated> {
        self.evaluated.subscribe()
    }

    /// Analyses the games, and gives them to `sink`. `progress` follows what it has been given, and
    /// closes only after an abandoned sink has been dropped.
    pub async fn feed<S: Sink<Error: Into<BatchError>>>(
        self,
        mut sink: S,
        progress: watch::Sender<Totals>,
    ) -> Result<(S, Totals), BatchError> {
        let Self { request, batch, to_coordinator, evaluated } = self;
        let (parsed, from_reader) = mpsc::channel(QUEUE);
        let reading = spawn("reader", (), move || {
            let send = |game| parsed.blocking_send(game).map_or(Break(()), Continue);
            Ok(request.input.map(&|| !parsed.is_closed(), Found::parse, send).map(drop)?)
        })?;
        let (to_writer, finished) = mpsc::channel(QUEUE);
        let writing = spawn("writer", progress.clone(), move || {
            drain(finished, &mut sink, &progress).map(|totals| (sink, totals))
        })?;

        let window = Window::new(request.existing_evals);
        let exchanging = exchange(window, batch, from_reader, to_coordinator, to_writer, evaluated);
        let ((), written) = tokio::try_join!(exchanging, writing)?;
        reading.await?;
        Ok(written)
    }
}

/// Runs `work` on a thread that nothing has to wait for: a read from a terminal may never return.
/// `drop_last` is dropped last, after a result that nobody wants any more.
fn spawn<T: Send + 'static>(
    name: &str,
    drop_last: impl Send + 'static,
    work: impl FnOnce() -> Result<T, BatchError> + Send + 'static,
) -> Result<impl Future<Output = Result<T, BatchError>>, BatchError> {
    let (sender, result) = oneshot::channel();
    let thread = thread::Builder::new().name(name.to_owned());
    thread
        .spawn(move || {
            _ = sender.send(work());
            drop(drop_last);
        })
        .map_err(BatchError::Thread)?;
    Ok(async { result.await.unwrap_or(Err(BatchError::Crashed)) })
}

async fn exchange(
    mut window: Window,
    mut batch: Batch,
    mut from_reader: mpsc::Receiver<Parsed>,
    to_coordinator: mpsc::Sender<Position>,
    to_writer: mpsc::Sender<(Record, GameOutcome)>,
    evaluated: watch::Sender<Evaluated>,
) -> Result<(), BatchError> {
    let mut to_coordinator = Some(to_coordinator);
    // Sending must never keep us from reading answers: the coordinator may be waiting for that.
    let mut unsent = None;
    loop {
        let room = to_coordinator.is_some() && unsent.is_none() && window.has_room(batch.window());
        let sender = to_coordinator.clone().filter(|_| unsent.is_some());
        tokio::select! {
            parsed = from_reader.recv(), if room => match parsed {
                Some(parsed) => unsent = window.admit(parsed),
                None => to_coordinator = None,
            },
            Some(permit) = async { sender?.reserve_owned().await.ok() } => {
                permit.send(unsent.take().expect("a sender is offered only with a game"));
            }
            event = batch.next() => match event? {
                Some(BatchEvent::Answered { index, answer }) => window.answer(index, answer)?,
                Some(BatchEvent::Notice(text)) => tracing::warn!("{text}"),
                Some(BatchEvent::Progress(progress)) => _ = evaluated.send_replace(window.evaluated(progress)),
                Some(_) => {}
                None if to_coordinator.is_none() && window.is_empty() => return Ok(()),
                None => return Err(bad_answer("finished", "games are unanswered")),
            },
        }
        while let Some(finished) = window.pop_finished() {
            if to_writer.send(finished).await.is_err() {
                // The writer has failed, and will say why.
                return Ok(());
            }
        }
    }
}

/// Moves games into `sink` until there are no more.
fn drain<S: Sink<Error: Into<BatchError>>>(
    mut finished: mpsc::Receiver<(Record, GameOutcome)>,
    sink: &mut S,
    progress: &watch::Sender<Totals>,
) -> Result<Totals, BatchError> {
    let mut totals = Totals::default();
    while let Some((record, outcome)) = finished.blocking_recv() {
        record.warn(record.error(&outcome));
        totals.count(&record, &outcome);
        sink.put(&record, outcome).map_err(Into::into)?;
        if finished.is_empty() {
            sink.flush().map_err(Into::into)?;
        }
        progress.send_replace(totals);
    }
    Ok(totals)
}
