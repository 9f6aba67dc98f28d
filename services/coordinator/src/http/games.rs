//! `/api/games` and `/api/review`: a file in, and its games out in order as they are analysed.

use std::io::Cursor;
use std::ops::ControlFlow;

use axum::extract::State;
use futures_util::StreamExt;
use futures_util::stream::FuturesOrdered;
use plygrid_api::convert::InvalidField;
use plygrid_batch::{Credit, Fate, Game, Record, Stream, Unreadable};
use plygrid_model::GameKind;
use tokio::sync::mpsc;
use tonic::Status;

use super::Reply;
use super::extract::{Parameters, Upload};
use super::output::{Output, Shape};
use super::work::{Work, refuse};
use crate::Coordinator;
use crate::access::Caller;
use crate::batch::{Analyser, games_in_flight};
use crate::jobs::Spec;
use crate::scheduler::slots_for;
use crate::server::shutting_down;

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
    let analyser = Analyser::open(&coordinator, &caller.name, &spec.settings, None).await?;
    let credit = Credit::new(&(&analyser.engine).into(), &spec.settings);
    let theirs = coordinator.clone();
    Ok(shape
        .respond(&coordinator, credit, |output| in_order(theirs, analyser, spec, file, output))?)
}

async fn in_order(
    coordinator: Coordinator,
    analyser: Analyser,
    spec: Spec,
    file: Vec<u8>,
    mut output: Output,
) -> Result<(), Status> {
    let keeps_evals = spec.message.keep_existing_evals;
    let (sender, mut games) = mpsc::channel(1);
    let reading = tokio::task::spawn_blocking(move || {
        let stream: Stream<'_> = (spec.message.name, Box::new(Cursor::new(file)));
        spec.selection.read([Ok(stream)], None, |record, game| {
            match sender.blocking_send((record, game)) {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            }
        })
    });
    let (offers, mut in_flight) = (coordinator.scheduler.offers(), FuturesOrdered::new());
    loop {
        let room = games_in_flight(slots_for(&offers.borrow(), &analyser.engine.id));
        tokio::select! {
            Some((record, game)) = games.recv(), if in_flight.len() < room => {
                in_flight.push_back(settle(&analyser, keeps_evals, record, game));
            }
            Some(finished) = in_flight.next() => output = output.put([Ok(finished?)]).await?,
            else => break,
        }
    }
    let read = reading.await.map_err(|panic| Status::internal(panic.to_string()))?;
    read.map_err(|cause| Status::internal(cause.to_string()))?;
    output.finish().await
}

async fn settle(
    analyser: &Analyser,
    keeps_evals: bool,
    record: Record,
    game: Result<Game, Unreadable>,
) -> Result<(Record, Fate), Status> {
    let fate = match game {
        Err(Unreadable { line, message }) => Fate::Rejected { line, message },
        Ok(game) if keeps_evals && game.has_evals() => Fate::Kept(game),
        Ok(game) => analyser.settle(game, record.line).await.map_err(|_| shutting_down())?.0,
    };
    Ok((record, fate))
}
