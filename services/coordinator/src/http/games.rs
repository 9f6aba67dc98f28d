//! `/api/games` and `/api/review`: a file in, and its games out in order as they are analysed.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use axum::extract::State;
use axum::response::IntoResponse;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use plygrid_api::convert::InvalidField;
use plygrid_model::GameKind;
use plygrid_output::Totals;
use plygrid_records::part::StoredGame;
use plygrid_records::{GameOutcome, Record};
use serde_json::json;
use tonic::Status;

use super::extract::Parameters;
use super::file::{File, MAX_FILE_BYTES};
use super::output::{Output, Shape};
use super::upload::Upload;
use super::work::{Work, refuse};
use super::{REJECTED, Reply, reply};
use crate::Coordinator;
use crate::access::{BatchPlace, Caller};
use crate::batch::{Analyser, PROGRESS_EVERY, Streak, WINDOW_FACTOR, games_in_flight, giving_up};
use crate::jobs::Spec;
use crate::jobs::unpacking::BATCH_INPUT;
use crate::scheduler::slots_for;

pub(super) async fn analyse(
    State(coordinator): State<Coordinator>,
    caller: Caller,
    Parameters(work): Parameters<Work>,
    upload: Upload,
) -> Reply {
    refuse("progress", work.progress)?;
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
    // The file is taken whole, because few HTTP clients read an answer while they still send.
    let file = upload.whole(MAX_FILE_BYTES, "; a larger file goes to /api/jobs").await?;
    let place = coordinator.limits.begin_batch()?;
    let (spec, file) = work.spec(file.load().await?, BATCH_INPUT).await?;
    let spec = Arc::new(Spec::try_from(spec)?);
    let shape = shape(spec.settings.game)?;
    caller.check_effort(spec.settings.limit)?;
    let file = File::read(Arc::clone(&spec), file).await?;
    file.check(shape)?;
    let analyser = Analyser::open(&coordinator, &caller.name, &spec.settings, None).await?;
    let provenance = analyser.provenance();
    let (theirs, unreadable) = (coordinator.clone(), file.unreadable);
    let tells_progress = work.progress == Some(true);
    let work = |output| in_order(theirs, analyser, file, output, tells_progress, place);
    Ok(([(REJECTED, unreadable)], shape.respond(&coordinator, provenance, work)?).into_response())
}

async fn in_order(
    coordinator: Coordinator,
    analyser: Analyser,
    file: File,
    mut output: Output,
    tells_progress: bool,
    _place: BatchPlace,
) -> Result<(), Status> {
    let (mut ticks, mut told) = (tokio::time::interval(PROGRESS_EVERY), 0);
    let all = file.games as f64;
    let (mut games, mut offers) = (file.into_games().fuse(), coordinator.scheduler.offers());
    let (mut in_flight, mut finished) = (FuturesUnordered::new(), BTreeMap::new());
    let (mut totals, mut streak) = (Totals::default(), Streak::default());
    loop {
        let room = games_in_flight(slots_for(&offers.borrow_and_update(), &analyser.engine.id));
        let room = room.min((WINDOW_FACTOR * room).saturating_sub(finished.len()).max(1));
        let admitted = games.by_ref().take(room.saturating_sub(in_flight.len()));
        in_flight.extend(admitted.map(|game| settle(&analyser, game)));
        tokio::select! {
            settled = in_flight.next() => {
                let Some(settled) = settled else { break };
                let (record, outcome, engine_failed) = settled?;
                streak.note(&outcome, engine_failed).map_err(giving_up)?;
                finished.insert(record.mark.index, (record, outcome));
            }
            Ok(()) = offers.changed() => {}
            _ = ticks.tick(), if tells_progress => {
                let positions = analyser.progress.positions();
                if std::mem::replace(&mut told, positions) != positions {
                    let ended = (totals.games() + finished.len() as u64) as f64;
                    let progress = (ended + analyser.progress.unfinished_games()) / all;
                    output.remark(reply::line(&json!({ "progress": progress, "positions": positions })));
                }
            }
        }
        while let Some((record, outcome)) = finished.remove(&totals.games()) {
            totals.count(&record, &outcome);
            output = output.put(std::iter::once(Ok((record, outcome)))).await?;
        }
    }
    streak.conclude(totals.analysed + totals.partial)?;
    output.finish().await
}

/// A game's outcome, and whether it is the engine's fault.
async fn settle(
    analyser: &Analyser,
    game: io::Result<StoredGame>,
) -> Result<(Record, GameOutcome, bool), Status> {
    let (is_waiting, (record, outcome)) =
        game.and_then(|game| Ok((game.is_waiting(), game.restore()?)))?;
    let (outcome, engine_failed) = match outcome {
        GameOutcome::Kept(game) if is_waiting => analyser.settle(game, record.line).await?,
        settled => (settled, false),
    };
    Ok((record, outcome, engine_failed))
}
