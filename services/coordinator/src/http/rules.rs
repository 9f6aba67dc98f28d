//! What the rules alone can answer, with no worker: legal moves, the evaluation's terms, a count.

use plygrid_api::{ChessFields, GoFields};
use plygrid_go::score::Survey;
use plygrid_views::board::Board;
use plygrid_views::explanation;
use plygrid_views::score::Report;
use tokio::sync::Semaphore;
use tonic::Status;

use super::extract::Json;
use super::{Reply, reply};

/// A count runs playouts in this process, which must not starve the scheduler of its cores.
pub(super) static COUNTING: Semaphore = Semaphore::const_new(1);

pub(super) async fn board(Json(position): Json<ChessFields>) -> Reply {
    Ok(reply::json(&Board::of(&position.game()?)))
}

pub(super) async fn explain(Json(position): Json<ChessFields>) -> Reply {
    let game = position.game()?;
    Ok(reply::json(&explanation::json(game.end().position())))
}

pub(super) async fn score(Json(position): Json<GoFields>) -> Reply {
    let position = position.position()?;
    let turn = COUNTING.acquire().await;
    let counting = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        reply::json(&Report::new(&position, Survey::PLAYOUTS, 0).json())
    });
    Ok(counting.await.map_err(|panic| Status::internal(panic.to_string()))?)
}
