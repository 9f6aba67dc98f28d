//! How a move that was tried in an exercise compares with the best one.

use plygrid_api::{Position, PositionQuery, Update};
use plygrid_chess::{review as chess, side_to_move};
use plygrid_go::review as go;
use plygrid_model::{Basis, Statistics};
use serde::Serialize;
use shakmaty::Chess;
use utoipa::ToSchema;

use crate::board::san;

#[derive(Debug, Serialize, ToSchema)]
pub struct Attempt {
    /// Whether it is as good, by the rule that also gives an exercise its `answers`.
    equal: bool,
    /// In points of win percentage.
    loss: f64,
    /// In Go, in points on the board.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    lead_loss: Option<f64>,
    /// The best answer to the move, and its line: SAN in chess, and points in Go.
    reply: Vec<String>,
}

impl Attempt {
    /// From a search of the `best` move alone, and one of that which was `tried`.
    pub fn of(query: &PositionQuery, best: Update, tried: Update) -> Option<Self> {
        match &query.position {
            Position::Chess(game) => Self::in_chess(game.root().position(), [best, tried]),
            Position::Go(game) => Self::in_go(game, query.basis(), [best, tried]),
            _ => None,
        }
    }

    fn in_chess(position: &Chess, searches: [Update; 2]) -> Option<Self> {
        let mover = side_to_move(position);
        let [best, tried] = searches.map(|found| found.lines_seen_by(mover).into_iter().next());
        let (best, tried) = (best?, tried?);
        Some(Self {
            equal: chess::is_equally_good(best.score, tried.score),
            loss: chess::to_one_decimal(chess::loss(best.score, tried.score)),
            lead_loss: None,
            reply: san(position, &tried.pv).into_iter().skip(1).take(chess::LINE_PLIES).collect(),
        })
    }

    fn in_go(game: &plygrid_go::Position, basis: Basis, searches: [Update; 2]) -> Option<Self> {
        let found = searches.map(|found| Statistics::new(found.into_candidates()));
        let [best, tried] = found.map(|found| go::Assessment::of(&found, game.turn(), basis));
        let (best, tried) = (best?, tried?);
        let losses @ [loss, lead_loss] = best.eval.losses(tried.eval, game.turn());
        Some(Self {
            equal: go::is_equally_good(basis, losses),
            loss,
            lead_loss: Some(lead_loss),
            reply: tried.pv.iter().skip(1).map(ToString::to_string).collect(),
        })
    }
}
