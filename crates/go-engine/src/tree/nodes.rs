//! A tree's positions and moves, and the choice among moves.

use std::ops::{AddAssign, Range};

use plygrid_model::{Code, Tally};

pub(super) const ROOT: usize = 0;
/// The units of a win and of a point. Whole numbers add up alike in any order, and on any slot.
const WIN: f32 = 65_536.0;
const POINT: f32 = 256.0;

/// The weight of a move's prior against its record.
pub(super) const EXPLORATION: f32 = 1.0;
/// A move that is untried is taken to be this much worse than its position, once the moves that
/// have been tried hold all of the prior.
const UNTRIED_PENALTY: f32 = 0.2;
/// The most that points add to a move's worth, where a sure win adds 1. They keep a search at work
/// when the game is decided.
const POINTS_WEIGHT: f32 = 0.6;
/// A visit that another tree is expected to make counts as this much worse than the move's others,
/// so that the trees spread over many lines.
const EXPECTED_PENALTY: f32 = 1.0;

/// The root tries one more of its moves for each so many visits, however unlikely. The policy has
/// blind spots, and a move that was asked about must get an answer.
const VISITS_FOR_A_ROOT_MOVE: f32 = 10.0;

/// Sums over the visits of a position, for the side that moved into it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Record {
    pub visits: i64,
    pub wins: i64,
    pub lead: i64,
}

impl Record {
    pub fn of(win: f32, lead: f32) -> Self {
        Self { visits: 1, wins: (win * WIN) as i64, lead: (lead * POINT) as i64 }
    }

    /// The same visits as the other side sees them.
    pub fn flipped(self) -> Self {
        Self { wins: self.visits * WIN as i64 - self.wins, lead: -self.lead, ..self }
    }
}

impl AddAssign for Record {
    fn add_assign(&mut self, other: Self) {
        self.visits += other.visits;
        self.wins += other.wins;
        self.lead += other.lead;
    }
}

impl From<Record> for Tally {
    fn from(Record { visits, wins, lead }: Record) -> Self {
        let (wins, lead) = (wins as f64 / f64::from(WIN), lead as f64 / f64::from(POINT));
        Self { playouts: visits.cast_unsigned(), wins, draws: 0.0, lead }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub code: Code,
    pub prior: f32,
    /// [`ROOT`] until the move has a node.
    node: u32,
}

impl Edge {
    pub fn node(&self) -> Option<usize> {
        Some(self.node as usize).filter(|&node| node != ROOT)
    }
}

#[derive(Debug, Default)]
pub(super) struct Node {
    /// Empty until the position is expanded, and if the game is over.
    edges: Range<u32>,
    pub own: Record,
    /// What other trees have added.
    pub foreign: Record,
    /// The visits that other trees are expected to add in this step.
    pub expected: u32,
    /// Whether this tree worked out its priors, and so passes them on.
    pub has_own_priors: bool,
    /// Whether this tree has heard of its moves.
    pub is_shared: bool,
    /// What [`Nodes::reweigh`] adds to the worth of its record.
    pub correction: f32,
}

impl Node {
    pub fn record(&self) -> Record {
        let mut all = self.own;
        all += self.foreign;
        all
    }
}

/// What a lead is worth to one side.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stakes {
    /// The lead that is expected, around which a point counts most.
    pub centre: f32,
    /// So many points beyond it bring half of [`POINTS_WEIGHT`].
    pub scale: f32,
}

impl Stakes {
    pub fn flipped(self) -> Self {
        Self { centre: -self.centre, ..self }
    }

    pub fn worth(self, record: Record) -> f32 {
        let share = (record.visits.max(1) as f32).recip();
        let beyond = record.lead as f32 * share / POINT - self.centre;
        2.0 * record.wins as f32 * share / WIN
            + POINTS_WEIGHT * beyond / (beyond.abs() + self.scale)
    }
}

#[derive(Debug)]
pub(super) struct Nodes {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    most_bytes: usize,
}

impl Nodes {
    pub fn new(most_bytes: usize) -> Self {
        Self { nodes: vec![Node::default()], edges: Vec::new(), most_bytes }
    }

    pub fn is_full(&self) -> bool {
        size_of_val(&*self.nodes) + size_of_val(&*self.edges) >= self.most_bytes
    }

    pub fn edges_of(&self, node: usize) -> Range<usize> {
        let Range { start, end } = self.nodes[node].edges;
        start as usize..end as usize
    }

    /// The moves that have a node, each with it.
    pub fn children(&self, node: usize) -> impl Iterator<Item = (Code, usize)> {
        self.edges[self.edges_of(node)].iter().filter_map(|edge| Some((edge.code, edge.node()?)))
    }

    /// Gives `node` these moves, with priors in proportion to their weights.
    pub fn expand(&mut self, node: usize, moves: &[(Code, f32)]) {
        let (start, sum) = (self.edges.len() as u32, moves.iter().map(|m| m.1).sum::<f32>());
        let edge = |&(code, weight)| Edge { code, prior: weight / sum, node: ROOT as u32 };
        self.edges.extend(moves.iter().map(edge));
        self.nodes[node].edges = start..self.edges.len() as u32;
    }

    /// The node at the end of `edge`, which is made if there is none.
    pub fn follow(&mut self, edge: usize) -> usize {
        self.edges[edge].node().unwrap_or_else(|| {
            self.edges[edge].node = self.nodes.len() as u32;
            self.nodes.push(Node::default());
            self.nodes.len() - 1
        })
    }

    /// The move that is most worth a visit, by the rule known as PUCT. `stakes` are those of the
    /// side to move. A tree that is full tries no new move, except at its root.
    pub fn select(&self, node: usize, stakes: Stakes) -> Option<usize> {
        let visits = |node: &Node| (node.record().visits + i64::from(node.expected)) as f32;
        let child = |edge: &Edge| edge.node().map(|child| &self.nodes[child]);
        let (mut all_visits, mut tried, mut count) = (0.0, 0.0, 0.0);
        for edge in &self.edges[self.edges_of(node)] {
            if let Some(child) = child(edge) {
                all_visits += visits(child);
                tried += edge.prior;
                count += 1.0;
            }
        }
        let here = stakes.worth(self.nodes[node].record().flipped()) - self.nodes[node].correction;
        let untried = here - UNTRIED_PENALTY * f32::sqrt(tried);
        let urge = EXPLORATION * f32::sqrt(all_visits + 0.25);
        let may_add = node == ROOT || !self.is_full();
        let must_add = node == ROOT && all_visits >= VISITS_FOR_A_ROOT_MOVE * count;
        let mut best = (f32::MIN, None);
        for (index, edge) in self.edges_of(node).zip(&self.edges[self.edges_of(node)]) {
            let promise = match child(edge) {
                Some(child) => {
                    let record = child.record();
                    let worth = match record.visits {
                        0 => untried,
                        _ => stakes.worth(record) + child.correction,
                    };
                    let penalty = EXPECTED_PENALTY * child.expected as f32;
                    worth + (urge * edge.prior - penalty) / (1.0 + visits(child))
                }
                // No move is worth more than 3, and the prior orders those that are due.
                None if must_add => 3.0 + urge * (1.0 + edge.prior),
                None if may_add => untried + urge * edge.prior,
                None => continue,
            };
            if promise > best.0 {
                best = (promise, Some(index));
            }
        }
        best.1
    }
}
