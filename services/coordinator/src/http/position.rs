//! `/api/position`: a position's updates, as `plygrid position --json` writes them.

use axum::extract::State;
use futures_util::{Stream, TryStreamExt};
use plygrid_api::{LimitFields, PositionOptions, PositionQuery, Update};
use plygrid_views::update::{self, UpdateJson};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::extract::Json;
use super::refusal::ErrorBody;
use super::{Reply, reply};
use crate::access::Caller;
use crate::error::{Error, Result};
use crate::position::Listed;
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

/// Positions to analyse side by side.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"positions": [{"moves": ["e4"]}, {"moves": ["d4"]}], "depth": 8})))]
pub(super) struct PositionList {
    /// Each is searched on one slot, unless it has a `width`.
    #[schema(max_items = 1000)]
    positions: Vec<PositionOptions>,
    /// `nodes`, `depth` and `movetime` are the limit of the positions that have none.
    #[schema(minimum = 1, maximum = 1000000000000u64)]
    nodes: Option<u64>,
    #[schema(minimum = 1, maximum = 100)]
    depth: Option<u32>,
    #[schema(minimum = 1, maximum = 604800000)]
    movetime: Option<u32>,
}

/// One line of the answer to a list.
#[derive(Serialize)]
struct ListedJson<'a> {
    index: usize,
    #[serde(flatten)]
    update: Option<UpdateJson<'a>>,
    #[serde(flatten)]
    error: Option<ErrorBody>,
}

/// Analyse a list of positions, and answer each as it finishes
#[utoipa::path(post, path = "/api/positions", operation_id = "analysePositions",
    request_body = PositionList,
    responses((status = 200, content_type = "application/x-ndjson",
        description = "JSON Lines: for each position its final `Update` or an `Error`, with its \
            place in the list as `index`. An `Error` without one ends the whole list.")))]
pub(super) async fn list(
    State(Services { context, positions: searches, .. }): State<Services>,
    caller: Caller,
    Json(PositionList { mut positions, nodes, depth, movetime }): Json<PositionList>,
) -> Reply {
    LimitFields { nodes, depth, movetime, playouts: None }.check()?;
    for it in &mut positions {
        if (it.nodes, it.depth, it.movetime, it.playouts) == (None, None, None, None) {
            (it.nodes, it.depth, it.movetime) = (nodes, depth, movetime);
        }
    }
    let answers = searches.analyse_list(&context, &caller, positions, None).await?;
    Ok(reply::json_lines(answers.map_ok(|Listed { index, query, outcome, .. }| {
        let update = outcome.as_ref().ok().map(|update| UpdateJson::new(&query, update, true));
        let error = outcome.as_ref().err().cloned().map(ErrorBody::from);
        reply::line(&ListedJson { index, update, error })
    })))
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
