//! Monte Carlo tree search: UCT with RAVE and priors.

mod nodes;
mod sharing;

use std::collections::HashMap;

use plygrid_model::{Candidate, Code, Tally};

use self::nodes::{Counts, NODE_BYTES, Nodes, ROOT};
use crate::{Game, Prior, Rng};

/// A line goes on while its last move has this many visits.
const VISITS_IN_A_LINE: i32 = 4;
const LONGEST_LINE: usize = 24;

/// One slot's search of one position.
#[derive(Debug)]
pub struct Tree<G> {
    root: G,
    rng: Rng,
    nodes: Nodes,
    most_nodes: usize,
    /// This tree's own playouts for each root move.
    tallies: Vec<Tally>,
    /// What other trees have added to nodes.
    foreign: HashMap<usize, Counts>,
    scratch: Scratch<G>,
}

/// What one playout needs, kept from one to the next.
#[derive(Debug)]
struct Scratch<G> {
    game: G,
    path: Vec<usize>,
    played: Vec<Code>,
    priors: Vec<Prior>,
    /// For each move, the parity of the ply at which it was first made.
    first_made: Vec<u8>,
}

impl<G: Game> Tree<G> {
    /// Chooses among `moves`, which are legal and not empty, in about `bytes` of memory.
    pub fn new(root: G, moves: &[Code], seed: u64, bytes: usize) -> Self {
        let (mut nodes, mut priors) = (Nodes::default(), Vec::new());
        root.moves(&mut priors);
        let prior = |&code: &Code| {
            priors.iter().copied().find(|prior| prior.code == code).unwrap_or(Prior::even(code))
        };
        nodes.push(&[Prior::even(0)]);
        nodes.expand(ROOT, &moves.iter().map(prior).collect::<Vec<_>>());
        let scratch = Scratch {
            game: root.clone(),
            path: Vec::new(),
            played: Vec::new(),
            priors,
            first_made: vec![0; G::CODES],
        };
        Self {
            root,
            rng: Rng::from_words([seed]),
            nodes,
            most_nodes: (bytes / NODE_BYTES).clamp(1, u32::MAX as usize / 2),
            tallies: vec![Tally::default(); moves.len()],
            foreign: HashMap::new(),
            scratch,
        }
    }

    /// Goes down the tree, plays one game on from there, and counts its result.
    pub fn play_out(&mut self) {
        self.descend();
        let Scratch { game, path, played, first_made, .. } = &mut self.scratch;
        let depth = played.len();
        let margin = game.play_out(&mut self.rng, played) * if depth % 2 == 0 { 1 } else { -1 };
        self.tallies[path[1] - 1] += Tally::of(margin);

        first_made.fill(u8::MAX);
        for (ply, &code) in played.iter().enumerate().skip(depth).rev() {
            first_made[usize::from(code)] = (ply % 2) as u8;
        }
        for ply in (0..depth).rev() {
            let (side, points) =
                ((ply % 2) as u8, 1 + margin.signum() * if ply % 2 == 0 { 1 } else { -1 });
            first_made[usize::from(played[ply])] = side;
            self.nodes.add(path[ply + 1], Counts { visits: 1, points, ..Counts::default() });
            self.nodes.add_rave(path[ply], points, |code| first_made[usize::from(code)] == side);
        }
        self.nodes.visits[ROOT] += 1;
    }

    fn descend(&mut self) {
        let ripe = self.visits_to_expand();
        let Scratch { game, path, played, priors, .. } = &mut self.scratch;
        game.clone_from(&self.root);
        played.clear();
        path.clear();
        let mut node = ROOT;
        loop {
            path.push(node);
            if self.nodes.children(node).is_empty() && self.nodes.counts(node).visits >= ripe {
                priors.clear();
                game.moves(priors);
                self.nodes.expand(node, priors);
            }
            if self.nodes.children(node).is_empty() {
                return;
            }
            node = self.nodes.select::<G>(node);
            game.play(self.nodes.code(node));
            played.push(self.nodes.code(node));
        }
    }

    /// Wide nodes cost more, and as memory fills it is kept for those that are visited most.
    fn visits_to_expand(&self) -> i32 {
        let free = self.most_nodes.saturating_sub(self.nodes.len() + G::CODES);
        let scarcity = (self.most_nodes as f32 / free as f32).powi(2);
        ((2 + self.tallies.len() / 100) as f32 * scarcity) as i32
    }

    /// The root moves that this tree has tried, with its own playouts alone.
    pub fn candidates(&self) -> Vec<Candidate> {
        let tried =
            self.nodes.children(ROOT).zip(&self.tallies).filter(|(_, tally)| tally.playouts > 0);
        let candidate = |(node, &tally)| {
            let line = std::iter::successors(Some(node), |&node| {
                let visits = |&child: &usize| self.nodes.counts(child).visits;
                self.nodes
                    .children(node)
                    .max_by_key(visits)
                    .filter(|child| visits(child) >= VISITS_IN_A_LINE)
            });
            Candidate {
                pv: line
                    .take(LONGEST_LINE)
                    .map(|node| self.root.text(self.nodes.code(node)))
                    .collect(),
                tally,
            }
        };
        tried.map(candidate).collect()
    }
}
