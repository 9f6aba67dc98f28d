//! `/api/games` and `/api/review`: a file in, and its games out in order as they are analysed.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::ops::ControlFlow;
use std::sync::Arc;

use axum::extract::State;
use axum::response::IntoResponse;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use plygrid_api::convert::InvalidField;
use plygrid_batch::{Credit, Fate, Game, Record, Stream, Totals, Unreadable};
use plygrid_model::GameKind;
use tokio::sync::mpsc;
use tonic::Status;

use super::extract::{Parameters, Upload};
use super::output::{Output, Shape};
use super::work::{Work, refuse};
use super::{REJECTED, Reply};
use crate::Coordinator;
use crate::access::Caller;
use crate::batch::{Analyser, Streak, WINDOW_FACTOR, games_in_flight, giving_up};
use crate::jobs::Spec;
use crate::scheduler::slots_for;

/// The file is held in memory, because few HTTP clients read an answer while they still send.
const MAX_FILE_BYTES: usize = 8 << 20;

pub(super) async fn analyse(
    State(coordinator): State<Coordinator>,
    caller: Caller,
    Parameters(work): Parameters<Work>,
    upload: Upload,
) -> Reply {
    let shape = |game| Shape::named(work.format.as_deref(), work.table.as_deref(), game);
    respond(coordinator, &caller, &work, upload, shape).await
}

pub(super) async fn review(
    State(coordinator): State<Coordinator>,
    caller: Caller,
    Parameters(work): Parameters<Work>,
    upload: Upload,
) -> Reply {
    refuse("format", work.format.as_ref()).and(refuse("table", work.table.as_ref()))?;
    respond(coordinator, &caller, &work, upload, |_| Ok(Shape::Reviews)).await
}

async fn respond(
    coordinator: Coordinator,
    caller: &Caller,
    work: &Work,
    upload: Upload,
    shape: impl FnOnce(GameKind) -> Result<Shape, InvalidField>,
) -> Reply {
    refuse("key", work.key.as_ref())?;
    let file = upload.whole(MAX_FILE_BYTES, "; a larger file goes to /api/jobs").await?;
    let spec = Spec::try_from(work.spec(&file).await?)?;
    let shape = shape(spec.settings.game)?;
    caller.check_effort(spec.settings.limit)?;
    let file = File { bytes: file.into(), spec: Arc::new(spec) };
    let unreadable = file.check(shape).await?;
    let analyser = Analyser::open(&coordinator, &caller.name, &file.spec.settings, None).await?;
    let credit = Credit::new(&(&analyser.engine).into(), &file.spec.settings);
    let theirs = coordinator.clone();
    let response =
        shape.respond(&coordinator, credit, |output| in_order(theirs, analyser, file, output))?;
    Ok(([(REJECTED, unreadable)], response).into_response())
}

type Parsed = (Record, Result<Game, Unreadable>);

struct File {
    bytes: Arc<[u8]>,
    spec: Arc<Spec>,
}

impl File {
    /// The games, which a thread reads for as long as they are wanted.
    fn games(&self) -> mpsc::Receiver<Result<Parsed, Status>> {
        let (bytes, spec, (sender, games)) =
            (Arc::clone(&self.bytes), Arc::clone(&self.spec), mpsc::channel(16));
        tokio::task::spawn_blocking(move || {
            let stream: Stream<'_> = (spec.message.name.clone(), Box::new(Cursor::new(bytes)));
            let read = spec.selection.read([Ok(stream)], None, |record, game| {
                match sender.blocking_send(Ok((record, game))) {
                    Ok(()) => ControlFlow::Continue(()),
                    Err(_) => ControlFlow::Break(()),
                }
            });
            read.map_err(|cause| {
                sender.blocking_send(Err(Status::internal(cause.to_string()))).ok()
            })
        });
        games
    }

    /// Counts the unreadable games while a reply can still say so in its head.
    async fn check(&self, shape: Shape) -> Result<u64, Status> {
        let (mut games, mut unreadable, mut first_fault, mut is_any_readable) =
            (self.games(), 0, None, false);
        while let Some((record, game)) = games.recv().await.transpose()? {
            is_any_readable |= game.is_ok();
            if let Err(Unreadable { line, message }) = game {
                unreadable += 1;
                first_fault.get_or_insert_with(|| format!("{}: {message}", record.place(line)));
            }
        }
        let cause = match first_fault {
            None if !is_any_readable => "it holds no games".to_owned(),
            Some(fault) if !is_any_readable && !shape.shows_rejects() => {
                format!("no game can be read: {fault}")
            }
            _ => return Ok(unreadable),
        };
        Err(InvalidField::new("body", cause).into())
    }
}

async fn in_order(
    coordinator: Coordinator,
    analyser: Analyser,
    file: File,
    mut output: Output,
) -> Result<(), Status> {
    let (mut games, mut offers) = (file.games(), coordinator.scheduler.offers());
    let (mut in_flight, mut finished) = (FuturesUnordered::new(), BTreeMap::new());
    let (mut totals, mut streak, mut more) = (Totals::default(), Streak::default(), true);
    while more || !in_flight.is_empty() {
        let room = games_in_flight(slots_for(&offers.borrow_and_update(), &analyser.engine.id));
        let open = in_flight.len() + finished.len();
        tokio::select! {
            game = games.recv(), if more && in_flight.len() < room && open < WINDOW_FACTOR * room => {
                more = game.is_some();
                let keeps_evals = file.spec.message.keep_existing_evals;
                in_flight.extend(game.transpose()?.map(|game| settle(&analyser, keeps_evals, game)));
            }
            Some(settled) = in_flight.next() => {
                let (record, fate, engine_failed) = settled?;
                streak.note(&fate, engine_failed).map_err(giving_up)?;
                finished.insert(record.mark.index, (record, fate));
            }
            Ok(()) = offers.changed() => {}
        }
        while let Some((record, fate)) = finished.remove(&totals.games()) {
            totals.count(&record, &fate);
            output = output.put(std::iter::once(Ok((record, fate)))).await?;
        }
    }
    streak.conclude(totals.analysed)?;
    output.finish().await
}

/// A game's fate, and whether it is the engine's fault.
async fn settle(
    analyser: &Analyser,
    keeps_evals: bool,
    (record, game): Parsed,
) -> Result<(Record, Fate, bool), Status> {
    let (fate, engine_failed) = match game {
        Err(Unreadable { line, message }) => (Fate::Rejected { line, message }, false),
        Ok(game) if keeps_evals && game.has_evals() => (Fate::Kept(game), false),
        Ok(game) => analyser.settle(game, record.line).await?,
    };
    Ok((record, fate, engine_failed))
}
