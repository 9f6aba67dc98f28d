//! Chooses the move to follow next, by drop-out expansion (Lincke, 2000).
//!
//! Each move has a price: what it gives away, and fees for the ply and for its rank. The open move
//! whose line from the focus is the cheapest goes first. Good lines thus grow deep, and doubtful
//! ones drop out early.

use std::cmp::Reverse;
use std::collections::HashSet;

use plygrid_model::Score;
use shakmaty::Move;

use crate::backup::distinct;
use crate::labels::Labels;
use crate::repertoire::Repertoire;
use crate::settings::{Settings, Shape};
use crate::tree::{Edge, Id, MAX_PLIES, Target, Tree};

/// In tenths of a point of win percentage, which near equality are about centipawns.
pub(crate) type Price = u64;

/// The price of a blunder. A line that has one is followed only when no other is left.
pub(crate) const LAST_RESORT: Price = 1 << 24;
const BLUNDER: Price = 200;
/// For each move by which a mate is slower than the best, or a defence shorter.
const MATE_DELAY: Price = 30;

/// What a move that scores `score` gives away against the `best`.
pub(crate) fn loss(best: Score, score: Score) -> Price {
    let lost = match (best, score) {
        (Score::Mate(a), Score::Mate(b)) | (Score::Mated(a), Score::Mated(b)) => {
            return Price::from(a.abs_diff(b)) * MATE_DELAY;
        }
        // Win percentages hardly differ once a game is decided, so centipawns count a little too.
        (Score::Cp(a), Score::Cp(b)) => {
            Price::from(best.lead_over(score).unsigned_abs() + a.abs_diff(b) / 10)
        }
        _ => BLUNDER,
    };
    if lost >= BLUNDER { LAST_RESORT + lost } else { lost }
}

#[derive(Debug)]
struct Prices {
    ply: Price,
    /// For each move of its position that was found earlier, unless it is the best. Without it, a quiet position with many
    /// equal moves would take as much of the tree as all of them can.
    rank: Price,
    focus: Id,
    /// The moves that may be followed at the focus, whatever they give away; empty means any.
    only: Vec<Move>,
    repertoire: Repertoire,
    /// The open moves that are being followed.
    taken: HashSet<(Id, Move)>,
}

impl Prices {
    /// Each move of a position that has an open one behind it, with the price of getting there.
    fn offers<'a>(
        &'a self,
        tree: &'a Tree,
        cheapest: &'a Labels<Reverse<Price>>,
        id: Id,
    ) -> impl Iterator<Item = (&'a Edge, Price)> {
        let (node, score, best) = (tree.node(id), tree.score(id), tree.best_move(id));
        let is_named = id == self.focus && !self.only.is_empty();
        let sole = self.repertoire.choice(tree, id).map(|edge| edge.m);
        node.edges.iter().zip(0..).filter_map(move |(edge, rank)| {
            let rest = match edge.target {
                Target::Position(child) => cheapest.get(child)?.0,
                Target::Open if node.plies < MAX_PLIES && !self.taken.contains(&(id, edge.m)) => 0,
                Target::Open | Target::End => return None,
            };
            let toll = match sole {
                _ if is_named => self.only.contains(&edge.m).then_some(0)?,
                Some(sole) => (edge.m == sole).then_some(0)?,
                None if edge.m == best.m => 0,
                None => loss(score, tree.move_score(edge)) + rank * self.rank,
            };
            Some((edge, toll + self.ply + rest))
        })
    }
}

#[derive(Debug)]
pub(crate) struct Frontier {
    prices: Prices,
    /// For each position, the price of the cheapest line from there to an open move.
    cheapest: Labels<Reverse<Price>>,
}

impl Frontier {
    pub fn new(
        tree: &Tree,
        settings: &Settings,
        focus: Id,
        only: &[Move],
        taken: HashSet<(Id, Move)>,
    ) -> Self {
        let (ply, rank) = match settings.shape {
            Shape::Wide => (24, 2),
            Shape::Balanced => (13, 5),
            Shape::Deep => (1, 12),
        };
        let repertoire = Repertoire::new(tree, settings.side);
        let prices = Prices { ply, rank, focus, only: only.to_vec(), repertoire, taken };
        let mut frontier = Self { prices, cheapest: Labels::default() };
        frontier.mend(tree, 0..tree.len());
        frontier
    }

    /// The price of the next move to follow.
    pub fn price(&self) -> Option<Price> {
        self.cheapest.get(self.prices.focus).map(|Reverse(price)| price)
    }

    /// The cheapest open move, which is not offered again.
    pub fn take(&mut self, tree: &Tree) -> Option<(Id, Move)> {
        let mut id = self.prices.focus;
        loop {
            let offers = self.prices.offers(tree, &self.cheapest, id);
            let (&Edge { m, target, .. }, _) = offers.min_by_key(|&(_, price)| price)?;
            if let Target::Position(child) = target {
                id = child;
                continue;
            }
            self.prices.taken.insert((id, m));
            self.mend(tree, [id]);
            return Some((id, m));
        }
    }

    pub fn is_taken(&self, id: Id, m: Move) -> bool {
        self.prices.taken.contains(&(id, m))
    }

    /// Takes note that the moves or the scores of these positions have `changed`.
    pub fn update(&mut self, tree: &Tree, changed: &[Id]) {
        for &id in changed {
            for edge in tree.node(id).edges.iter().filter(|edge| edge.target != Target::Open) {
                self.prices.taken.remove(&(id, edge.m));
            }
        }
        // A score is also a part of the price of every move that leads there.
        let parents = changed.iter().flat_map(|&id| tree.node(id).parents());
        self.mend(tree, distinct(parents.chain(changed.iter().copied()).collect()));
    }

    fn mend(&mut self, tree: &Tree, doubtful: impl IntoIterator<Item = Id>) {
        let derive = |cheapest: &Labels<_>, id| {
            self.prices.offers(tree, cheapest, id).map(|(_, price)| Reverse(price)).max()
        };
        self.cheapest.mend(&tree.nodes, doubtful, derive, |_| {});
    }
}
