//! Connects the reader, the coordinator and the writer.

use std::io::Write;
use std::ops::ControlFlow;
use std::thread;

use plygrid_api::{Batch, BatchEvent, BatchSettings, Client};
use plygrid_chess::Mainline;
use tokio::sync::{mpsc, oneshot, watch};

use crate::format::Credit;
use crate::record::{Fate, Record};
use crate::window::{Parsed, Window, nonsense};
use crate::{BatchError, Format, Source, Totals, input, writer};

/// Games that may wait between two stages.
const QUEUE: usize = 4;

/// What to do with a game that already has evaluations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExistingEvals {
    Replace,
    Keep,
}

/// What to analyse, and how.
#[derive(Clone, Debug)]
pub struct Run {
    pub sources: Vec<Source>,
    /// Stop after this many games of the input.
    pub max_games: Option<u64>,
    pub settings: BatchSettings,
    pub existing_evals: ExistingEvals,
    pub format: Format,
}

/// Analyses `run`'s games into `output`. `on_start` learns the engine's title, and `progress`
/// follows what has been written.
pub async fn analyse(
    client: &Client,
    run: &Run,
    output: impl Write + Send + 'static,
    on_start: impl FnOnce(&str),
    progress: watch::Sender<Totals>,
) -> Result<Totals, BatchError> {
    let (to_coordinator, games) = mpsc::channel(QUEUE);
    let batch = client.analyse_games(&run.settings, games).await?;
    on_start(&batch.engine().title);

    let (parsed, from_reader) = mpsc::channel(QUEUE);
    let (sources, last) = (run.sources.clone(), run.max_games);
    let reading = spawn("reader", move || {
        input::read(&sources, |record| {
            let enough = Some(record.index + 1) == last;
            let game = record.raw.parse();
            let abandoned = parsed.blocking_send((record, game)).is_err();
            if enough || abandoned { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    })?;

    let (to_writer, finished) = mpsc::channel(QUEUE);
    let (format, effort) = (run.format, run.settings.limit.to_string());
    let credit = Credit { engine: batch.engine().title.clone(), effort };
    let writing =
        spawn("writer", move || writer::write(finished, format, &credit, output, &progress))?;

    let window = Window::new(run.existing_evals);
    let exchanging = exchange(window, batch, from_reader, to_coordinator, to_writer);
    let (_, totals) = tokio::try_join!(exchanging, writing)?;
    reading.await?;
    Ok(totals)
}

/// Runs `work` on a thread that nothing has to wait for: a read from a terminal may never return.
fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> Result<T, BatchError> + Send + 'static,
) -> Result<impl Future<Output = Result<T, BatchError>>, BatchError> {
    let (sender, result) = oneshot::channel();
    let thread = thread::Builder::new().name(name.to_owned());
    thread.spawn(move || _ = sender.send(work())).map_err(BatchError::Thread)?;
    Ok(async { result.await.unwrap_or(Err(BatchError::Crashed)) })
}

async fn exchange(
    mut window: Window,
    mut batch: Batch,
    mut from_reader: mpsc::Receiver<Parsed>,
    to_coordinator: mpsc::Sender<Mainline>,
    to_writer: mpsc::Sender<(Record, Fate)>,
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
                Some(_) => {}
                None if to_coordinator.is_none() && window.is_empty() => return Ok(()),
                None => return Err(nonsense("finished", "games are unanswered")),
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
