//! `/api/cloud-eval`: the cache, asked and answering as Lichess's API does.

use std::num::NonZero;

use axum::extract::State;
use plygrid_api::convert::InvalidField;
use plygrid_chess::{Root, read_position};
use plygrid_views::lichess::CloudEval;
use serde::Deserialize;
use shakmaty::Position;
use utoipa::{IntoParams, ToSchema};

use super::extract::Parameters;
use super::{Reply, reply};
use crate::context::Context;
use crate::error::Error;
use crate::position;

// Tools written for Lichess may send further parameters, which it ignores too.
#[derive(Debug, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub(super) struct CloudEvalQuery {
    #[param(example = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1")]
    fen: String,
    #[param(value_type = Option<u32>, minimum = 1, maximum = 4294967295u32, default = 1)]
    multi_pv: Option<NonZero<u32>>,
    #[param(inline)]
    variant: Option<Variant>,
    /// Only this engine's evaluation. By default, that of the best engine that has one.
    engine: Option<String>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
enum Variant {
    Standard,
    Chess960,
    FromPosition,
}

/// Look a chess position up in the cache, as Lichess's API does
///
/// It never starts a search. Castling is written as king takes rook, `e1h1`.
#[utoipa::path(get, path = "/api/cloud-eval", operation_id = "cloudEval", params(CloudEvalQuery),
    responses((status = 200, description = "The deepest evaluation with that many lines.",
        body = CloudEval)))]
pub(super) async fn look_up(
    State(context): State<Context>,
    Parameters(query): Parameters<CloudEvalQuery>,
) -> Reply {
    if query.fen.trim().is_empty() {
        return Err(InvalidField::missing("fen").into());
    }
    let position = read_position(&query.fen, matches!(query.variant, Some(Variant::Chess960)));
    let root = Root::new(position.map_err(|cause| Error::invalid("fen", cause))?);
    let wanted = query.multi_pv.map_or(1, NonZero::get) as usize;
    let lines = wanted.min(root.position().legal_moves().len());
    let engine = query.engine.as_deref().filter(|&name| name != "auto");
    let found = position::look_up(&context, &root, lines, engine).await?;
    Ok(reply::json(&CloudEval::new(&root, &found, lines)))
}
