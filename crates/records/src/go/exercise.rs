//! A game's errors, spelt out so that a viewer can check a move without the rules.

use plygrid_go::review::MoveReview;
use plygrid_go::{Move, Position};
use plygrid_model::Basis;
use plygrid_views::go_board::GoStep;
use serde::Serialize;
use utoipa::ToSchema;

use crate::view::answers;

/// A position in which a good move is to be found.
#[derive(Debug, Serialize, ToSchema)]
pub(super) struct GoExercise {
    /// The empty points that may not be played.
    forbidden: Vec<String>,
    /// The best move, and then those that are known to be as good.
    answers: Vec<GoStep>,
}

impl GoExercise {
    /// In the position `before` a move, if that has a verdict and a better move is known.
    pub fn of(reviewed: &MoveReview, basis: Basis, before: &Position) -> Option<Self> {
        reviewed.verdict?;
        let is_legal = |m: &Move| before.check(reviewed.colour, *m).is_ok();
        let best = answers(reviewed.best_moves(basis).filter(is_legal), Some(reviewed.played));
        let step = |m| GoStep::play(&mut before.clone(), reviewed.colour, m);
        let answers: Vec<_> = best.into_iter().filter_map(step).collect();
        let board = before.board();
        let empty = board.points().filter(|&point| board.is_empty(point)).map(Move::Play);
        let forbidden = empty.filter(|m| !is_legal(m)).map(|m| m.to_string());
        (!answers.is_empty()).then(|| Self { forbidden: forbidden.collect(), answers })
    }
}
