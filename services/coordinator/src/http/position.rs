//! `/api/position`: a position's updates, as `plygrid position --json` writes them.

use axum::extract::State;
use futures_util::{Stream, TryStreamExt};
use plygrid_api::{PositionOptions, PositionQuery, Update};
use plygrid_views::update::{self, UpdateJson};

use super::extract::Json;
use super::{Reply, reply};
use crate::access::Caller;
use crate::error::{Error, Result};
use crate::services::Services;

/// Analyse a position, and answer once
///
/// Without a limit, the search takes 5 seconds. `infinite` needs the stream.
#[utoipa::path(post, path = "/api/position", operation_id = "analysePosition",
    request_body = PositionOptions,
    responses((status = 200, description = "The final update.", body = UpdateJson)))]
pub(super) async fn analyse(
    State(services): State<Services>,
    caller: Caller,
    Json(options): Json<PositionOptions>,
) -> Reply {
    if options.infinite {
        let cause = "such a search has no last answer; ask /api/position/stream";
        return Err(Error::invalid("infinite", cause));
    }
    let lines = json_lines(&services, &caller, options).await?;
    let last = lines.try_fold(None, async |_, line| Ok(Some(line))).await?;
    Ok(reply::written(last.ok_or_else(|| Error::internal("the search ended without an update"))?))
}

/// Analyse a position, and stream better answers as they are found
#[utoipa::path(post, path = "/api/position/stream", operation_id = "streamPosition",
    request_body = PositionOptions,
    responses((status = 200, content_type = "application/x-ndjson",
        description = "JSON Lines: an `Update` on each. The last is final, or is an `Error`. \
            Spaces before a line keep a silent connection open.")))]
pub(super) async fn stream(
    State(services): State<Services>,
    caller: Caller,
    Json(options): Json<PositionOptions>,
) -> Reply {
    Ok(reply::json_lines(json_lines(&services, &caller, options).await?))
}

async fn json_lines(
    Services { context, positions, .. }: &Services,
    caller: &Caller,
    options: PositionOptions,
) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
    let query = PositionQuery::try_from(options)?;
    let analysis = positions.analyse(context, caller, query.clone(), None).await?;
    let line = move |found: Update| update::json(&query, &found, found.is_final) + "\n";
    Ok(analysis.updates.map_ok(line).map_ok(String::into_bytes))
}
