//! Passes the top of a tree to other trees of the same position, and takes theirs in.

use std::collections::BinaryHeap;

use plygrid_model::{Branch, Code};

use super::Tree;
use super::nodes::{Counts, ROOT};
use crate::Game;

impl<G: Game> Tree<G> {
    /// What this tree alone has found at its `count` most visited nodes, parents first.
    pub fn branches(&self, count: usize) -> Vec<Branch> {
        let (mut branches, mut frontier) = (Vec::new(), BinaryHeap::from([(0, ROOT, Vec::new())]));
        while let Some((_, node, path)) = frontier.pop().filter(|_| branches.len() < count) {
            let mut moves = Vec::new();
            for child in self.nodes.children(node) {
                let (code, counts) = (self.nodes.code(child), self.nodes.counts(child));
                if !self.nodes.children(child).is_empty() {
                    frontier.push((counts.visits, child, [path.as_slice(), &[code]].concat()));
                }
                let own = counts - self.foreign.get(&child).copied().unwrap_or_default();
                moves.extend((own != Counts::default()).then_some((code, own.into())));
            }
            branches.push(Branch { path, moves });
        }
        branches
    }

    /// Takes in all that the other trees have found at a node, in place of what it heard before.
    pub fn hear(&mut self, branch: &Branch) {
        let Some(node) = self.reach(&branch.path) else { return };
        let mut by_code = vec![None; G::CODES];
        for child in self.nodes.children(node) {
            by_code[usize::from(self.nodes.code(child))] = Some(child);
        }
        for &(code, sums) in &branch.moves {
            let counts = Counts::from(sums);
            if let Some(&Some(child)) = by_code.get(usize::from(code)) {
                let before = self.foreign.insert(child, counts).unwrap_or_default();
                self.nodes.add(child, counts - before);
            }
        }
    }

    /// The node at the end of `path`, expanded, unless a move is not this tree's or it is full.
    fn reach(&mut self, path: &[Code]) -> Option<usize> {
        let (mut node, mut game) = (ROOT, self.root.clone());
        for &code in path {
            node = self.nodes.children(node).find(|&child| self.nodes.code(child) == code)?;
            game.play(code);
            if self.nodes.children(node).is_empty() && self.nodes.len() + G::CODES < self.most_nodes
            {
                let mut priors = Vec::new();
                game.moves(&mut priors);
                self.nodes.expand(node, &priors);
            }
        }
        Some(node)
    }
}
