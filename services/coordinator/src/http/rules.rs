//! What the rules alone can answer, with no worker: legal moves, the evaluation's terms, a count.

use axum::extract::State;
use plygrid_api::{ChessFields, GoFields};
use plygrid_go::score::LifeAndDeath;
use plygrid_views::board::Board;
use plygrid_views::explanation::{self, Explanation};
use plygrid_views::go_board::GoBoard;
use plygrid_views::score::{Report, ScoreJson};

use super::extract::Json;
use super::{Reply, reply};
use crate::context::Context;

/// Play chess moves, and list the legal ones
#[utoipa::path(post, path = "/api/board",
    request_body(content = ChessFields, example = json!({"moves": ["e4", "e5"]})),
    responses((status = 200, description = "The position after the moves.", body = Board)))]
pub(super) async fn board(Json(fields): Json<ChessFields>) -> Reply {
    Ok(reply::json(&Board::of(&fields.game()?)))
}

/// Play Go moves, and list the legal ones
#[utoipa::path(post, path = "/api/go-board", operation_id = "goBoard",
    request_body(content = GoFields, example = json!({"size": 9, "moves": ["E5", "C3"]})),
    responses((status = 200, description = "The position after the moves.", body = GoBoard)))]
pub(super) async fn go_board(Json(fields): Json<GoFields>) -> Reply {
    Ok(reply::json(&GoBoard::of(&fields.position()?)))
}

/// The hand-written evaluation of a chess position, term by term
#[utoipa::path(post, path = "/api/explain",
    request_body(content = ChessFields, example = json!({"moves": ["e4", "e5"]})),
    responses((status = 200, description = "In centipawns.", body = Explanation)))]
pub(super) async fn explain(Json(fields): Json<ChessFields>) -> Reply {
    Ok(reply::json(&explanation::json(fields.game()?.end().position())))
}

/// Count a Go position, or estimate one that is not over
#[utoipa::path(post, path = "/api/score",
    request_body(content = GoFields, example = json!({"size": 9, "moves": ["E5", "C3"]})),
    responses((status = 200, description = "The result, the dead stones and the territory.",
        body = ScoreJson)))]
pub(super) async fn score(State(context): State<Context>, Json(fields): Json<GoFields>) -> Reply {
    let position = fields.position()?;
    let count = move || reply::json(&Report::new(&position, LifeAndDeath::PLAYOUTS, 0).json());
    context.limits.counting.run(count).await
}
