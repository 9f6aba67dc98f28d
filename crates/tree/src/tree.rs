//! The positions of a tree, and the moves that join them.
//!
//! A position lists only the moves that its searches have chosen. Unless it lists all that it has,
//! one of them is [open](Target::Open). That one was the best of the rest when it was found, so it
//! stands for them, and a position is worth what its best listed move is.

use plygrid_chess::{Mainline, Ply, Root};
use plygrid_model::{Nodes, Score};
use shakmaty::{Chess, Move, Position};

use crate::backup::Scores;

/// A position's place in the order in which they joined the tree.
pub(crate) type Id = u32;

pub(crate) const ROOT: Id = 0;
/// No line grows longer than this, which bounds the time that finding a board takes.
pub(crate) const MAX_PLIES: u32 = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// The move has not been followed.
    Open,
    Position(Id),
    /// The game is over by the rules.
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub m: Move,
    /// For the mover, by the search that chose the move or by the rules.
    pub found: Score,
    pub target: Target,
}

#[derive(Debug)]
pub(crate) struct Node {
    /// The move by which the position joined the tree. The root has none.
    pub origin: Option<(Id, Move)>,
    /// From the root, by way of `origin`.
    pub plies: u32,
    /// The score and the depth of its own search.
    pub own: Score,
    pub depth: u32,
    /// In the order in which they were found.
    pub edges: Vec<Edge>,
    /// The positions other than its origin that have a move to it.
    transposing: Vec<Id>,
}

impl Node {
    pub fn edge(&self, m: Move) -> Option<&Edge> {
        self.edges.iter().find(|edge| edge.m == m)
    }

    pub fn parents(&self) -> impl Iterator<Item = Id> {
        self.origin.map(|(parent, _)| parent).into_iter().chain(self.transposing.iter().copied())
    }
}

#[derive(Debug)]
pub struct Tree {
    /// The game up to the root.
    pub(crate) start: Mainline,
    root: Root,
    /// The moves that the root may have; empty means all.
    pub(crate) first_moves: Vec<Move>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) scores: Scores,
    /// By all of its searches.
    pub(crate) spent: Nodes,
    /// The positions whose moves have changed since the scores were last backed up.
    pub(crate) changed: Vec<Id>,
}

impl Tree {
    pub(crate) fn new(start: Mainline, first_moves: Vec<Move>) -> Self {
        Self {
            root: start.end(),
            start,
            first_moves,
            nodes: Vec::new(),
            scores: Scores::default(),
            spent: Nodes(0),
            changed: Vec::new(),
        }
    }

    /// How many positions have been searched.
    pub fn len(&self) -> u32 {
        self.nodes.len() as u32
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    pub(crate) fn node(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }

    /// The moves by which a position joined the tree.
    fn path(&self, mut id: Id) -> Vec<Move> {
        let mut moves = Vec::new();
        while let Some((parent, m)) = self.nodes.get(id as usize).and_then(|node| node.origin) {
            moves.push(m);
            id = parent;
        }
        moves.reverse();
        moves
    }

    /// Boards are not kept: playing a line again costs little beside a search.
    pub(crate) fn position(&self, id: Id) -> Chess {
        played(self.root.position(), &self.path(id))
    }

    /// The position with its history, which only reaches back to the last capture or pawn move.
    pub(crate) fn root_at(&self, id: Id) -> Root {
        let path = self.path(id);
        let (before, since) =
            path.split_at(path.iter().rposition(|m| m.is_zeroing()).map_or(0, |last| last + 1));
        let mut root = match before {
            [] => self.root.clone(),
            _ => Root::new(played(self.root.position(), before)),
        };
        since.iter().for_each(|&m| root.play(Ply::Move(m)));
        root
    }

    /// The moves that the position may have and does not list yet.
    pub(crate) fn unlisted(&self, id: Id, position: &Chess) -> Vec<Move> {
        let node = self.nodes.get(id as usize);
        let is_allowed =
            |m: &Move| id != ROOT || self.first_moves.is_empty() || self.first_moves.contains(m);
        let is_unlisted = |&m: &Move| node.is_none_or(|node| node.edge(m).is_none());
        position.legal_moves().into_iter().filter(is_allowed).filter(is_unlisted).collect()
    }

    /// The position to which `line` leads from the root, for as long as the tree has it, and the
    /// rest of the line.
    pub(crate) fn follow<'a>(&self, mut line: &'a [Move]) -> (Id, &'a [Move]) {
        let mut id = ROOT;
        while let [m, rest @ ..] = line
            && let Some(Target::Position(next)) = self.node(id).edge(*m).map(|edge| edge.target)
        {
            (id, line) = (next, rest);
        }
        (id, line)
    }

    /// Adds a position. It needs a move of its own before the scores are backed up.
    pub(crate) fn push(&mut self, origin: Option<(Id, Move)>, own: Score, depth: u32) -> Id {
        let plies = origin.map_or(0, |(parent, _)| self.node(parent).plies + 1);
        let (edges, transposing) = Default::default();
        self.nodes.push(Node { origin, plies, own, depth, edges, transposing });
        self.len() - 1
    }

    /// Lists a move, or changes one that is listed.
    pub(crate) fn put(&mut self, from: Id, edge: Edge) {
        let edges = &mut self.nodes[from as usize].edges;
        match edges.iter_mut().find(|listed| listed.m == edge.m) {
            Some(listed) => *listed = edge,
            None => {
                // Most positions never have a third move.
                edges.reserve_exact(1);
                edges.push(edge);
            }
        }
        self.changed.push(from);
    }

    /// Lets the move `m` lead to the position `to`.
    pub(crate) fn link(&mut self, from: Id, m: Move, to: Id) {
        // A move that a user has named was chosen by no search, and is worth what it leads to.
        let found = self.node(from).edge(m).map_or(Score::DRAW, |edge| edge.found);
        self.put(from, Edge { m, found, target: Target::Position(to) });
        let child = &mut self.nodes[to as usize];
        if child.origin != Some((from, m)) {
            child.transposing.push(from);
        }
    }
}

pub(crate) fn played(start: &Chess, moves: &[Move]) -> Chess {
    let mut position = start.clone();
    moves.iter().for_each(|&m| position.play_unchecked(m));
    position
}
