//! Tree search in which the network proposes the moves and judges the leaves.

mod nodes;
mod opinion;
mod reweigh;
mod sharing;

use plygrid_go::State;
use plygrid_model::{Candidate, Code, Ownership};
use plygrid_search::{Game, Rng};

use self::nodes::{Nodes, ROOT, Record, Stakes};
use self::opinion::Opinion;
use self::sharing::Team;
use crate::Symmetry;
use crate::network::Workspace;

/// The root is judged in so many symmetries, and its priors are flattened by this temperature.
const ROOT_SYMMETRIES: u8 = 4;
const ROOT_TEMPERATURE: f32 = 1.2;
/// Below the root, a position keeps so many moves, of at least this weight beside the likeliest.
const MOST_MOVES: usize = 32;
const LEAST_WEIGHT: f32 = 0.001;
/// A line goes on while its last move has this many visits.
const VISITS_IN_A_LINE: i64 = 2;
const LONGEST_LINE: usize = 24;

/// One slot's search of one position.
#[derive(Debug)]
pub struct Tree {
    root: State,
    nodes: Nodes,
    /// Those of the side to move at the root.
    stakes: Stakes,
    rng: Rng,
    /// For each point, the sum of Black's ownership over this tree's visits.
    ownership: Vec<f64>,
    team: Team,
    space: Workspace,
    /// The moves from the root to the latest leaf, each with its node.
    path: Vec<(Code, usize)>,
}

impl Tree {
    /// Chooses among `moves`, which are legal and not empty, in about `bytes` of memory.
    pub fn new(root: State, moves: &[Code], seed: u64, bytes: usize) -> Self {
        let (mut rng, mut space) = (Rng::from_words([seed]), Workspace::default());
        let first = rng.below(8) as u8;
        let symmetries: Vec<_> =
            (0..ROOT_SYMMETRIES).map(|step| Symmetry(first + 3 * step)).collect();
        let opinion = Opinion::new(&root, &symmetries, &mut space);
        // Edges and nodes are counted in 32 bits.
        let mut nodes = Nodes::new(bytes.min(u32::MAX as usize));
        nodes.expand(ROOT, &opinion.weights(ROOT_TEMPERATURE, |code, _| moves.contains(&code)));
        nodes.nodes[ROOT].own = Record::of(opinion.win, opinion.lead).flipped();
        Self {
            stakes: Stakes { centre: opinion.lead, scale: 0.7 * f32::from(root.board().width()) },
            ownership: vec![0.0; opinion.ownership.len()],
            team: Team::ALONE,
            path: Vec::new(),
            root,
            nodes,
            rng,
            space,
        }
    }

    /// Goes down the tree, has the network judge the position there, and counts that.
    pub fn visit(&mut self) {
        self.choose_leaf();
        let state = self.after(self.path.iter().map(|&(code, _)| code));
        let opinion = Opinion::new(&state, &[Symmetry(self.rng.below(8) as u8)], &mut self.space);

        let leaf = self.path.last().map_or(ROOT, |&(_, node)| node);
        if !state.is_over() && !self.nodes.is_full() && self.nodes.edges_of(leaf).is_empty() {
            let mut moves = opinion.weights(1.0, |_, is_legal| is_legal);
            moves.retain(|&(_, weight)| weight >= LEAST_WEIGHT);
            moves.sort_by(|one, other| other.1.total_cmp(&one.1));
            self.nodes.expand(leaf, &moves[..moves.len().min(MOST_MOVES)]);
            self.nodes.nodes[leaf].has_own_priors = true;
        }
        let mut record = Record::of(opinion.win, opinion.lead);
        for node in self.path.iter().rev().map(|&(_, node)| node).chain([ROOT]) {
            record = record.flipped();
            self.nodes.nodes[node].own += record;
        }
        let for_black = f64::from(state.board().turn().sign());
        for (sum, &owner) in self.ownership.iter_mut().zip(&opinion.ownership) {
            *sum += for_black * f64::from(owner);
        }
    }

    fn after(&self, line: impl Iterator<Item = Code>) -> State {
        let mut state = self.root.clone();
        line.for_each(|code| state.play(code));
        state
    }

    /// Follows the most promising moves as far as the tree goes.
    fn descend(&mut self) {
        self.path.clear();
        let (mut node, mut stakes) = (ROOT, self.stakes);
        while let Some(edge) = self.nodes.select(node, stakes) {
            (node, stakes) = (self.nodes.follow(edge), stakes.flipped());
            self.path.push((self.nodes.edges[edge].code, node));
        }
    }

    /// The root moves that this tree has tried, with its own visits alone.
    pub fn candidates(&self) -> Vec<Candidate> {
        let visits = |&(_, node): &(Code, usize)| self.nodes.nodes[node].record().visits;
        let next = |&(_, node): &(Code, usize)| {
            // Of moves with equal visits, the likelier comes first.
            let best = self.nodes.children(node).min_by_key(|child| -visits(child));
            best.filter(|child| visits(child) >= VISITS_IN_A_LINE)
        };
        let candidate = |first: (Code, usize)| {
            let line = std::iter::successors(Some(first), next).take(LONGEST_LINE);
            let pv = line.map(|(code, _)| self.root.text(code)).collect();
            Candidate { pv, tally: self.nodes.nodes[first.1].own.into() }
        };
        let tried =
            self.nodes.children(ROOT).filter(|&(_, node)| self.nodes.nodes[node].own.visits > 0);
        tried.map(candidate).collect()
    }

    /// The mean over this tree's visits, most of which follow the best move.
    pub fn ownership(&self) -> Ownership {
        let visits = (self.nodes.nodes[ROOT].own.visits - 1).max(1) as f64;
        Ownership::new(self.ownership.iter().map(|sum| sum / visits))
    }
}
