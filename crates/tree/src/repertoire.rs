//! The one move that a side keeps to in each position of its repertoire.

use plygrid_chess::side_to_move;
use plygrid_model::Side;

use crate::frontier::{Price, loss};
use crate::tree::{Edge, Id, Target, Tree};

/// Scores wander as lines grow. A side that changed its move at every turn of them would throw most
/// of the tree away. So a move may give away this much for each reply that has been followed.
const LOYALTY: Price = 6;
const MOST_LOYALTY: Price = 20;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Repertoire {
    /// The parity of the plies at which its side is to move, if there is such a side.
    turns: Option<u32>,
}

impl Repertoire {
    pub fn new(tree: &Tree, side: Option<Side>) -> Self {
        let first = side_to_move(tree.root().position());
        Self { turns: side.map(|side| u32::from(side != first)) }
    }

    /// The move to play, if it is the turn of the repertoire's side.
    pub fn choice(self, tree: &Tree, id: Id) -> Option<&Edge> {
        let node = tree.node(id);
        (self.turns == Some(node.plies % 2)).then(|| {
            let best = tree.score(id);
            let kept = node.edges.iter().filter_map(|edge| {
                let Target::Position(child) = edge.target else { return None };
                let replies = tree.node(child).edges.len() as Price - 1;
                let allowance = (LOYALTY * replies).min(MOST_LOYALTY);
                // An older position may be one that the line has passed through.
                (child > id && loss(best, tree.move_score(edge)) <= allowance)
                    .then_some((child, edge))
            });
            kept.min_by_key(|&(child, _)| child)
                .map_or_else(|| tree.best_move(id), |(_, edge)| edge)
        })
    }
}
