//! `/api/judge`: whether a move solves an exercise as well as the best one.

use std::time::Duration;

use axum::extract::State;
use plygrid_api::{PositionOptions, PositionQuery};
use plygrid_model::Limit;
use plygrid_views::attempt::Attempt;
use serde::Deserialize;
use utoipa::ToSchema;

use super::extract::Json;
use super::{Reply, reply};
use crate::access::Caller;
use crate::error::{Error, Result};
use crate::services::Services;

/// Somebody is waiting at the board.
const QUICK: Limit = Limit { movetime: Some(Duration::from_millis(700)), ..Limit::NONE };

/// A position, a move that was tried in it, and the move to compare that with.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"position": {"depth": 8}, "move": "g1f3", "best": "e2e4"})))]
pub(super) struct AttemptQuery {
    /// Of chess or Go. Its limit is for each move, and is by default 700 ms or the token's cap.
    position: PositionOptions,
    r#move: String,
    best: String,
}

/// Compare a move with the best one
#[utoipa::path(post, path = "/api/judge", operation_id = "judgeMove", request_body = AttemptQuery,
    responses((status = 200, description = "How the move compares.", body = Attempt)))]
pub(super) async fn judge(
    State(Services { context, positions, .. }): State<Services>,
    caller: Caller,
    Json(fields): Json<AttemptQuery>,
) -> Reply {
    let query = resolve(fields.position, &caller).map_err(|error| error.within("position"))?;
    let parse =
        |field, text| query.position.parse_move(text).map_err(|it| Error::invalid(field, it));
    let (tried, best) = (parse("move", &fields.r#move)?, parse("best", &fields.best)?);
    // One search of both would spend next to nothing on the worse move.
    let search = async |m| {
        let mut query = query.clone();
        query.only = vec![m];
        positions.analyse(&context, &caller, query, None).await?.finish().await
    };
    let (of_best, of_tried) = match tried == best {
        true => search(best).await.map(|found| (found.clone(), found))?,
        false => tokio::try_join!(search(best), search(tried))?,
    };
    let attempt = Attempt::of(&query, of_best, of_tried);
    Ok(reply::json(&attempt.ok_or_else(|| Error::internal("the search found no move"))?))
}

fn resolve(options: PositionOptions, caller: &Caller) -> Result<PositionQuery> {
    let unwanted = [
        ("method", options.method.is_some()),
        ("multipv", options.multipv > 0),
        ("only", !options.only.is_empty()),
        ("infinite", options.infinite),
    ];
    if let Some((field, _)) = unwanted.into_iter().find(|(_, is_given)| *is_given) {
        return Err(Error::invalid(field, "it plays no part in judging a move; leave it out"));
    }
    let PositionOptions { nodes, depth, movetime, playouts, .. } = options;
    let mut query = PositionQuery::try_from(options)?;
    if query.is_minimax() {
        return Err(Error::invalid("game", "moves are judged in chess and Go"));
    }
    if query.position.ending().is_some() {
        return Err(Error::invalid("moves", "the game is over"));
    }
    if (nodes, depth, movetime, playouts) == (None, None, None, None) {
        query.limit = caller.within_caps(QUICK, query.position.kind());
    }
    Ok(query)
}
