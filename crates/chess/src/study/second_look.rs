//! Spends the rest of the reserve on the positions before and after the moves that stand accused.

use std::cmp::Reverse;

use plygrid_model::{Curve, Limit, Nodes};

use super::{Question, SUSPECT, Study};
use crate::move_text;
use crate::tactics::is_sacrifice;

/// Each round spends this percentage of what is left. One round can bring new accusations, and the
/// last leaves a little for the lines.
const ROUNDS: [u64; 2] = [65, 92];
/// How much a move needs a second look, by its loss in tenths of a point of win percentage. A verdict
/// is the most in doubt just above its threshold.
const BY_LOSS: Curve = Curve(&[(15, 0), (SUSPECT, 60), (50, 100), (80, 100), (160, 65), (300, 25)]);
/// The same for a sacrifice, which shallow searches are the most often wrong about.
const FOR_A_SACRIFICE: u32 = 160;

impl<E> Study<'_, E> {
    pub(super) fn look_again(&mut self, reserve: Nodes) -> Result<(), E> {
        let Some(mean) = self.run.mean.nodes else { return Ok(()) };
        for percent in ROUNDS {
            let nodes = self.left(reserve) * percent / 100;
            for (index, nodes) in self.share(nodes, mean) {
                self.look_at(index, nodes)?;
            }
        }
        Ok(())
    }

    /// The positions that get a share of `nodes`, in the run's order. A look far shorter than the one
    /// before would see nothing new, so only the neediest get one.
    fn share(&self, nodes: u64, mean: Nodes) -> Vec<(usize, u64)> {
        let wanted = |index| (self.nodes_had(index) * 3 / 4).max(mean.0 / 2).max(1);
        let mut chosen = Vec::new();
        let mut total = 0;
        for index in self.neediest_first(mean) {
            if chosen.is_empty() || total + wanted(index) / 2 < nodes {
                total += wanted(index);
                chosen.push(index);
            }
        }
        chosen.sort_unstable();
        let share = |index| u128::from(nodes) * u128::from(wanted(index)) / u128::from(total);
        let shares = chosen.into_iter().map(|index| (index, share(index) as u64));
        shares.filter(|&(index, nodes)| nodes > self.nodes_had(index) / 16).collect()
    }

    /// The positions that can still go deeper. Where nothing is accused, those with the most nodes
    /// for their first look come first.
    fn neediest_first(&self, mean: Nodes) -> Vec<usize> {
        let by_move: Vec<_> = (0..self.positions.len()).map(|index| self.need(index)).collect();
        let gain = |index: usize| {
            let need = by_move[index].max(self.previous(index).map_or(0, |it| by_move[it]));
            // An error shrinks with the nodes, so a position that has had few gains most.
            u128::from(need).pow(2) * u128::from(mean.0) / u128::from(self.nodes_had(index))
        };
        let depth = |index: usize| self.positions[index].finding.evaluation.depth;
        let mut order: Vec<_> = (0..self.positions.len()).collect();
        order.retain(|&index| self.run.mean.depth.is_none_or(|most| depth(index) < most));
        order.sort_by_cached_key(|&it| Reverse((gain(it), self.run.searches[it].limit.nodes)));
        order
    }

    fn nodes_had(&self, index: usize) -> u64 {
        self.positions[index].finding.evaluation.nodes.0.max(1)
    }

    fn need(&self, index: usize) -> u32 {
        if self.is_accused_sacrifice(index) {
            return FOR_A_SACRIFICE;
        }
        self.loss(index).map_or(0, |loss| BY_LOSS.at(loss))
    }

    fn is_accused_sacrifice(&self, index: usize) -> bool {
        let studied = &self.positions[index];
        self.loss(index).is_some_and(|loss| loss >= SUSPECT)
            && studied.played.is_some_and(|played| is_sacrifice(studied.root.position(), played))
    }

    fn look_at(&mut self, index: usize, nodes: u64) -> Result<(), E> {
        let root = self.positions[index].root.clone();
        let limit = Limit { nodes: Some(Nodes(nodes.clamp(1, Limit::MAX_NODES))), ..self.run.mean };
        let question = Question { root: &root, limit, lines: self.run.lines, only: &[] };
        let mut found = self.search(index, question)?;
        let studied = &mut self.positions[index];
        found.nodes += studied.finding.evaluation.nodes;
        let earlier = std::mem::replace(&mut studied.finding.evaluation, found);
        studied.finding.earlier = Some(earlier.best().score);
        // The engine has come round to the move played, so its earlier choice is the best other one.
        if studied.is_first_choice()
            && studied.played.map(move_text) != Some(earlier.best().root_move())
        {
            studied.finding.rival = Some(earlier.best().score);
        }
        Ok(())
    }
}
