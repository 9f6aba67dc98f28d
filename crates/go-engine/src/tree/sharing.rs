//! Makes one search of the trees on several slots.
//!
//! The trees tell each other the records and the priors at their top nodes, so all of them would
//! choose the same leaves. Each leaf is therefore left to one tree. The others only count a visit
//! that they expect of it, which turns them to the next best leaf.

use std::collections::BinaryHeap;

use plygrid_model::{Branch, Code, Place, Sums};
use plygrid_search::Rng;

use super::Tree;
use super::nodes::{ROOT, Record};

/// The unit of a prior that is passed on.
const PRIOR: f32 = 65_536.0;
/// A tree expects at least so many visits of another's leaf before it judges that itself.
const PATIENCE: u64 = 8;

/// The trees that search together in one step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Team {
    place: Place,
    /// The visits that each makes.
    visits: u64,
}

impl Team {
    pub const ALONE: Self = Self { place: Place::ALONE, visits: 0 };
}

impl Tree {
    /// What this tree alone has found at the `count` most visited nodes, parents first.
    pub fn branches(&self, count: usize) -> Vec<Branch> {
        let (mut branches, mut frontier) = (Vec::new(), BinaryHeap::from([(0, ROOT, Vec::new())]));
        for _ in 0..count {
            let Some((_, node, path)) = frontier.pop() else { break };
            let prior_unit = if self.nodes.nodes[node].has_own_priors { PRIOR } else { 0.0 };
            let mut moves = Vec::new();
            for edge in &self.nodes.edges[self.nodes.edges_of(node)] {
                let child = edge.node().map(|child| &self.nodes.nodes[child]);
                let Record { visits, wins, lead } =
                    child.map(|child| child.own).unwrap_or_default();
                let sums = Sums([visits, wins, lead, (edge.prior * prior_unit).ceil() as i64]);
                moves.extend((sums != Sums::default()).then_some((edge.code, sums)));
            }
            for (code, child) in self.nodes.children(node) {
                if !self.nodes.edges_of(child).is_empty() {
                    let visits = self.nodes.nodes[child].record().visits;
                    frontier.push((visits, child, [path.as_slice(), &[code]].concat()));
                }
            }
            branches.extend((!moves.is_empty()).then_some(Branch { path, moves }));
        }
        branches
    }

    /// Begins a step of so many `visits`, in this `place` among the trees. What it has `heard` of
    /// the others, parents first, takes the place of what it heard before.
    pub fn join(&mut self, place: Place, visits: u64, heard: &[Branch]) {
        self.team = Team { place, visits };
        self.nodes.nodes.iter_mut().for_each(|node| node.expected = 0);
        self.nodes.nodes[ROOT].is_shared = true;
        heard.iter().for_each(|branch| self.hear(branch));
        let mut foreign = Record::default();
        self.nodes.children(ROOT).for_each(|(_, child)| foreign += self.nodes.nodes[child].foreign);
        self.nodes.nodes[ROOT].foreign = foreign.flipped();
        if !heard.is_empty() {
            self.nodes.reweigh(ROOT, self.stakes);
        }
    }

    /// Takes in as much of it as the tree has a place for.
    fn hear(&mut self, Branch { path, moves }: &Branch) {
        let child = |node, code: &Code| {
            self.nodes.children(node).find(|child| child.0 == *code).map(|child| child.1)
        };
        let Some(node) = path.iter().try_fold(ROOT, child) else { return };
        let has_room = node == ROOT || !self.nodes.is_full();
        if has_room && self.nodes.edges_of(node).is_empty() {
            let priors = moves.iter().map(|&(code, Sums([.., prior]))| (code, prior as f32));
            // An illegal move would break the board, so another worker's word is not enough.
            let state = self.after(path.iter().copied());
            let priors = priors.filter(|&(code, prior)| prior > 0.0 && state.allows(code));
            self.nodes.expand(node, &priors.collect::<Vec<_>>());
        }
        self.nodes.nodes[node].is_shared = true;
        for &(code, Sums([visits, wins, lead, _])) in moves.iter().filter(|m| m.1.0[0] > 0) {
            let edge = self.nodes.edges_of(node).find(|&edge| self.nodes.edges[edge].code == code);
            if let Some(edge) =
                edge.filter(|&edge| has_room || self.nodes.edges[edge].node().is_some())
            {
                let child = self.nodes.follow(edge);
                self.nodes.nodes[child].foreign = Record { visits, wins, lead };
            }
        }
    }

    /// Descends until it comes to a leaf that is this tree's to judge.
    pub(super) fn choose_leaf(&mut self) {
        self.descend();
        // Bounded, since all that is worth a visit may be other trees'.
        for _ in 0..8 * (self.team.place.of - 1) {
            if self.is_leaf_ours() {
                break;
            }
            self.path.iter().for_each(|&(_, node)| self.nodes.nodes[node].expected += 1);
            self.descend();
        }
    }

    fn is_leaf_ours(&self) -> bool {
        let mut upwards = self.path.iter().rev().map(|&(_, node)| &self.nodes.nodes[node]);
        let Some(leaf) = upwards.next() else { return true };
        let Team { place, visits } = self.team;
        // More than one tree could make in a step calls for help, as does a tree that is lost.
        if leaf.own.visits > 0 || u64::from(leaf.expected) >= visits.max(PATIENCE) {
            return true;
        }
        let is_parent_shared = upwards.next().is_none_or(|parent| parent.is_shared);
        let line = self.path.iter().map(|&(code, _): &(Code, usize)| u64::from(code));
        let falls_to_us = Rng::from_words(line).below(place.of as usize) == place.index as usize;
        leaf.foreign.visits == 0 && (falls_to_us || !is_parent_shared)
    }
}
