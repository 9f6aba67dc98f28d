//! A game's plies as JSON and the tables show them.

use plygrid_chess::pgn::Game;
use plygrid_chess::review::{MoveReview, PositionReview, Review, Verdict};
use plygrid_chess::to_fen;
use plygrid_model::{MoveText, WhiteScore};
use serde::Serialize;

#[derive(Default, Serialize)]
pub(crate) struct PlyView<'a> {
    /// From 1; 0 stands for a position on its own.
    pub ply: usize,
    pub san: String,
    pub uci: Option<MoveText>,
    pub fen: String,
    pub eval: Option<WhiteScore>,
    pub best: Option<MoveText>,
    pub pv: &'a [MoveText],
    pub loss: Option<f64>,
    pub uncertain: bool,
    pub verdict: Option<&'static str>,
}

impl<'a> PlyView<'a> {
    pub fn of_position(PositionReview { fen, eval, pv }: &'a PositionReview) -> Self {
        Self { fen: fen.clone(), eval: *eval, best: pv.first().copied(), pv, ..Self::default() }
    }

    fn of_move((ply, review): (usize, &'a MoveReview)) -> Self {
        Self {
            ply,
            san: review.san.clone(),
            uci: Some(review.uci),
            fen: review.fen.clone(),
            eval: review.eval,
            best: review.pv.first().copied(),
            pv: &review.pv,
            loss: Some(review.loss),
            uncertain: review.uncertain,
            verdict: review.verdict.map(Verdict::name),
        }
    }
}

/// The reviewed plies; or, without a review, all plies with the evaluations that the game has.
pub(crate) fn plies<'a>(game: &Game, review: Option<&'a Review>) -> Vec<PlyView<'a>> {
    if let Some(review) = review {
        return (review.skipped + 1..).zip(&review.moves).map(PlyView::of_move).collect();
    }
    let mainline = game.mainline();
    let positions: Vec<_> = mainline.positions().collect();
    let moves = (1..).zip(mainline.plies()).zip(game.evals());
    let views = moves.map(|((ply, played), eval)| PlyView {
        ply,
        san: played.san(&positions[ply - 1]),
        uci: Some(played.uci(mainline.mode())),
        fen: to_fen(&positions[ply]),
        eval,
        ..PlyView::default()
    });
    views.collect()
}
