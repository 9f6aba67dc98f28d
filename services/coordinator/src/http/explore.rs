//! `/api/explore`: a tree that grows while its client watches.

use axum::extract::State;
use futures_util::TryStreamExt;
use plygrid_api::TreeFields;
use plygrid_tree::TreePosition;
use plygrid_views::job::Tree;
use serde::Serialize;
use tokio::task::spawn_blocking;
use utoipa::ToSchema;

use super::extract::Json;
use super::{Reply, reply};
use crate::access::Caller;
use crate::batch::{self, Growth};
use crate::context::Context;
use crate::error::Error;

/// How far a tree has come.
#[derive(Serialize, ToSchema)]
#[schema(as = Growth)]
pub(super) struct GrowthJson<'a> {
    tree: Tree<'a>,
    nodes: u64,
    r#final: bool,
    /// The whole tree with its root first: in the first line, in the final one, and whenever it has
    /// grown by a quarter since it was last sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    positions: Option<Vec<TreePosition>>,
    /// With `positions`, the same tree as PGN.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pgn: Option<String>,
}

/// Explore a position, and stream the tree as it grows
///
/// It needs `time`, or `positions` of up to 100,000. `key` and `from` are only for jobs.
#[utoipa::path(post, path = "/api/explore", operation_id = "explore", request_body = TreeFields,
    responses((status = 200, content_type = "application/x-ndjson",
        description = "JSON Lines: a `Growth` about twice a second. The last is final, or is an \
            `Error`.")))]
pub(super) async fn explore(
    State(context): State<Context>,
    caller: Caller,
    Json(fields): Json<TreeFields>,
) -> Reply {
    if !fields.key.is_empty() {
        return Err(Error::invalid("key", "only a job has one; see /api/trees"));
    }
    let growth = batch::explore(&context, &caller, fields.try_into()?).await?;
    // A line can have tens of megabytes.
    Ok(reply::json_lines(growth.and_then(async |it| Ok(spawn_blocking(|| line(it)).await?))))
}

fn line(Growth { summary, is_last, positions, pgn }: Growth) -> Vec<u8> {
    let (tree, nodes) = (Tree::from(&summary), summary.nodes.0);
    reply::line(&GrowthJson { tree, nodes, r#final: is_last, positions, pgn })
}
