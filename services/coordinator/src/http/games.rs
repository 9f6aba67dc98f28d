//! `/api/games` and `/api/review`: a file in, and its games out in order as they are analysed.

use std::sync::Arc;

use axum::extract::State;
use axum::response::IntoResponse;
use plygrid_api::BatchSettings;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use super::file_query::FileQuery;
use super::output::{Games, Output, Shape, format_names, table_names};
use super::reply::{self, REJECTED};
use super::upload::{FileBody, Upload};
use crate::access::Caller;
use crate::batch::unpacking::BATCH_INPUT;
use crate::batch::{Analyser, Batch, Event, GameFile, MAX_FILE_BYTES, OutputOrder};
use crate::context::Context;
use crate::error::Result;
use crate::scheduler::Pace;

#[derive(Debug, Deserialize, IntoParams)]
pub(super) struct GamesOptions {
    #[param(schema_with = format_names)]
    format: Option<String>,
    #[param(schema_with = table_names)]
    table: Option<String>,
}

#[derive(Debug, Deserialize, IntoParams)]
pub(super) struct ReviewOptions {
    /// Also send a `Progress` line twice a second while positions are being evaluated.
    #[param(default = false)]
    progress: Option<bool>,
    /// Give each game its `stored` form, which `/api/render` writes in any format.
    #[param(default = false)]
    stored: Option<bool>,
}

#[derive(Debug, Serialize, ToSchema)]
pub(super) struct Progress {
    positions: u64,
    /// The share of the file that is evaluated, from 0 to 1.
    progress: f64,
}

/// Analyse the games of a file of up to 8 MiB, and stream them in order
#[utoipa::path(post, path = "/api/games", operation_id = "analyseGames",
    params(FileQuery<GamesOptions>),
    request_body(content = inline(FileBody), content_type = "application/octet-stream"),
    responses(Games))]
pub(super) async fn analyse(
    State(context): State<Context>,
    caller: Caller,
    query: FileQuery<GamesOptions>,
    upload: Upload,
) -> Reply {
    let GamesOptions { format, table } = &query.route;
    let shape = |settings: &BatchSettings| {
        Shape::named(format.as_deref(), table.as_deref(), settings.game, settings.puzzles)
    };
    respond(context, &caller, &query, upload, shape, false).await
}

/// The same, with all that it takes to show the games without knowing their rules
#[utoipa::path(post, path = "/api/review", operation_id = "reviewGames",
    params(FileQuery<ReviewOptions>),
    request_body(content = inline(FileBody), content_type = "application/octet-stream"),
    responses((status = 200, content_type = "application/x-ndjson",
        description = "JSON Lines: a `ChessReview`, a `GoReview` or a `Rejected` for each game. \
                       If the analysis breaks off, the last line is an `Error`.")))]
pub(super) async fn review(
    State(context): State<Context>,
    caller: Caller,
    query: FileQuery<ReviewOptions>,
    upload: Upload,
) -> Reply {
    let reports_progress = query.route.progress == Some(true);
    let shape = |_: &_| Ok(Shape::Reviews { stored: query.route.stored == Some(true) });
    respond(context, &caller, &query, upload, shape, reports_progress).await
}

async fn respond<R>(
    context: Context,
    caller: &Caller,
    query: &FileQuery<R>,
    upload: Upload,
    shape: impl FnOnce(&BatchSettings) -> Result<Shape>,
    reports_progress: bool,
) -> Reply {
    // The file is taken whole, because few HTTP clients read an answer while they still send.
    let body = upload.whole(MAX_FILE_BYTES, "; a larger file goes to /api/jobs").await?;
    let place = context.limits.begin_batch()?;
    let (spec, body) = query.resolve(&context, body.load().await?, BATCH_INPUT).await?;
    let settings = spec.settings.clone();
    let shape = shape(&settings)?;
    caller.check_effort(settings.deepest_limit())?;
    let file = GameFile::read(&context, spec, body).await?;
    file.check_not_empty(shape.shows_rejects())?;
    let analyser =
        Arc::new(Analyser::open(&context, &caller.name, &settings, Pace::Steady, None).await?);

    let (games, unreadable) = (file.games as f64, file.unreadable);
    let provenance = analyser.provenance();
    let order = OutputOrder::AsSubmitted { within_window: true };
    let mut batch = Batch::new(&context, Arc::clone(&analyser), file.into_entries(), order);
    let write = move |mut output: Output| async move {
        let _place = place;
        while let Some(event) = batch.next().await? {
            match event {
                Event::Finished { outcome, .. } => {
                    output = batch.deliver(output.put([Ok(outcome)])).await?;
                }
                Event::Progress { positions } if reports_progress => {
                    let finished = batch.counts().finished() as f64;
                    let progress = (finished + analyser.progress.unfinished_games()) / games;
                    batch
                        .deliver(output.send(reply::line(&Progress { positions, progress })))
                        .await?;
                }
                Event::Progress { .. } | Event::Notice(_) => {}
            }
        }
        batch.check_any_analysed()?;
        output.finish().await
    };
    Ok(([(REJECTED, unreadable)], shape.respond(&context, provenance, write)?).into_response())
}
