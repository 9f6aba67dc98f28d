//! Finds out how good the other moves are, where the move played may deserve praise.

use plygrid_model::{Limit, Nodes, Score};
use shakmaty::Position;

use super::{Question, Sequel, Study};
use crate::review::{Praise, merit};

/// A probe gets this fraction of the mean, and shows that most moves have a good rival.
const PROBE: u32 = 40;
/// A rival that the probe has missed would make the praise false, so the rest are searched properly.
const PROOF: u32 = 2;
/// Less than this fraction proves nothing.
const LEAST_PROOF: u32 = 8;

impl<E> Study<'_, E> {
    pub(super) fn look_for_rivals(&mut self, reserve: Nodes) -> Result<(), E> {
        let mean = self.run.mean;
        for index in 0..self.positions.len() {
            let left = Nodes(self.left(reserve));
            if mean.divided(LEAST_PROOF).nodes > Some(left) {
                break;
            }
            let Some(praise) = self.merit(index) else { continue };
            let guess = self.rival(index, mean.divided(PROBE))?;
            if praise.is_in_reach(self.positions[index].score(), guess) {
                let limit = mean.divided(PROOF);
                let limit = Limit { nodes: limit.nodes.map(|nodes| nodes.min(left)), ..limit };
                self.positions[index].finding.rival = Some(self.rival(index, limit)?);
            }
        }
        Ok(())
    }

    /// With several lines, the second one is the rival, and costs nothing more.
    fn merit(&self, index: usize) -> Option<Praise> {
        let studied = Some(&self.positions[index])
            .filter(|it| it.is_first_choice() && self.run.lines == 1)?;
        let position = studied.root.position();
        let previous = self.positions.get(index + 1).filter(|it| it.sequel == Sequel::Searched(1));
        let praise =
            merit(position, previous.and_then(|it| it.played), studied.played?, studied.score());
        praise.filter(|_| position.legal_moves().len() > 1)
    }

    /// The score of the best move other than the one played.
    fn rival(&mut self, index: usize, limit: Limit) -> Result<Score, E> {
        let root = self.positions[index].root.clone();
        let mut others = root.position().legal_moves();
        others.retain(|m| Some(*m) != self.positions[index].played);
        Ok(self
            .search(index, Question { root: &root, limit, lines: 1, only: &others })?
            .best()
            .score)
    }
}
