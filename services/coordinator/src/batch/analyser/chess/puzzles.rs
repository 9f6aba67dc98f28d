//! Runs the searches that a game's puzzles need. The puzzles' searches go side by side, and each
//! puzzle's in turn.

use futures_util::future::try_join_all;
use plygrid_api::Cost;
use plygrid_chess::Mainline;
use plygrid_chess::puzzle::{self, Care, Draft, Puzzle, Question};
use plygrid_chess::review::Review;
use plygrid_model::Nodes;

use crate::batch::analyser::single::Single;
use crate::batch::analyser::{Analyser, GameError};

impl Analyser {
    pub(super) async fn find_puzzles(
        &self,
        game: &Mainline,
        review: &Review,
        cost: &mut Cost,
    ) -> Result<Vec<Puzzle>, GameError> {
        let drafts = puzzle::drafts(game, review).into_iter();
        let finished = try_join_all(drafts.map(|draft| self.work_out(draft))).await?;
        cost.nodes += finished.iter().map(|(_, nodes)| *nodes).sum();
        Ok(puzzle::distinct(finished.into_iter().map(|(draft, _)| draft)))
    }

    async fn work_out(&self, mut draft: Draft) -> Result<(Draft, Nodes), GameError> {
        let mut spent = Nodes(0);
        while let Some(Question { root, care, lines }) = draft.question() {
            let limit = match care {
                Care::Look => self.settings.limit,
                Care::Confirm => self.settings.deepest_limit(),
            };
            let (found, is_cached) =
                Single { analyser: self, root, only: &[], limit, lines }.ask().await?;
            if found.lines.len() < lines {
                let engine = &self.engine.title;
                return Err(GameError::Unsupported(format!(
                    "puzzles need two lines, and {engine} gave one"
                )));
            }
            spent += if is_cached { Nodes(0) } else { found.nodes };
            draft.answer(&found);
        }
        Ok((draft, spent))
    }
}
