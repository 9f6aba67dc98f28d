//! Evaluates the positions of one game of chess, in runs that depend on that game alone.
//!
//! The game is cut into *stretches*, and a position's score depends on nothing outside its own but
//! the glance. So the plies that a batch wants get the same review as in the whole game, for the
//! price of the stretches that they touch.

mod plan;
mod positions;
mod puzzles;
mod run;

use futures_util::future::try_join;
use plygrid_api::{Cost, GameReview};
use plygrid_chess::review::Review;
use plygrid_chess::{Mainline, Root};
use shakmaty::Position;

use self::positions::Positions;
use super::{Analyser, GameError};
use crate::engines;

/// The lines of one game's review, which must fit into a message.
const MAX_LINES: usize = 50_000;

impl Analyser {
    pub(super) async fn review_chess(
        &self,
        game: &Mainline,
    ) -> Result<(GameReview, Cost), GameError> {
        let length = game.plies().len();
        if self.skips_all(length) {
            return Ok((GameReview::Chess(Review::default()), Cost::default()));
        }
        let plies = self.settings.plies.start..self.settings.plies.end.min(length);
        let roots: Vec<_> = game.roots().collect();
        engines::check_can_play(&self.engine, &roots[0]).map_err(GameError::Unsupported)?;
        self.check_lines(&roots[plies.clone()])?;

        let wanted = plies.start..plies.end + 1;
        let mut positions = Positions::new(self, &roots, game.plies());
        let reused = positions.take_deeper(&wanted).await;

        let opening = positions.opening_runs(&wanted);
        let glances = positions.glances();
        let (searched, glanced) =
            try_join(self.memo.answer(&opening), self.memo.answer(&glances)).await?;
        positions.record(opening, searched);
        let fresh = glanced.iter().filter(|run| !run.is_cached).flat_map(|run| &run.answer);
        positions.cost.nodes += fresh.map(|found| found.spent).sum();
        let glanced = glanced.into_iter().flat_map(|run| run.answer);
        let outlines =
            positions.outlines(glances.into_iter().flat_map(|run| run.plies).zip(glanced));

        let stretches = positions.stretches(&outlines, &wanted);
        let runs = positions.main_runs(&outlines, &stretches);
        let answers = self.memo.answer(&runs).await?;
        positions.record(runs, answers);

        let mut cost = positions.cost;
        let assessments = positions.conclude(&stretches, wanted);
        let mut review = Review { reused, ..Review::of_searches(game, plies, &assessments) };
        if self.settings.puzzles {
            review.puzzles = self.find_puzzles(game, &review, &mut cost).await?;
        }
        Ok((GameReview::Chess(review), cost))
    }

    fn check_lines(&self, roots: &[Root]) -> Result<(), GameError> {
        let Some(most) = self.settings.multipv else { return Ok(()) };
        let lines = |root: &Root| root.position().legal_moves().len().min(most);
        match roots.iter().map(lines).sum() {
            ..=MAX_LINES => Ok(()),
            lines => Err(GameError::Unsupported(format!(
                "with multipv {most} it has {lines} lines, and a game may have {MAX_LINES}"
            ))),
        }
    }
}
