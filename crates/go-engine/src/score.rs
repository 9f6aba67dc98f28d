//! The result of a game, whether or not it is over.

use plygrid_go::score::{Owners, Score};
use plygrid_go::{Move, Policy, Position};
use plygrid_model::Candidate;

use crate::Tree;

/// They take about a tenth of a second.
const VISITS: u32 = 100;

/// Counts a game with the help of so many `playouts`, or estimates it by a short search.
pub fn score(position: &Position, playouts: u32, seed: u64) -> Score {
    Score::new(position, playouts, seed, || estimate(position, seed))
}

fn estimate(position: &Position, seed: u64) -> (Owners, f64) {
    let moves: Vec<_> = position.candidates().into_iter().map(Move::code).collect();
    let mut tree = Tree::new(position.state(Policy::Shapes), &moves, seed, usize::MAX);
    (0..VISITS).for_each(|_| tree.visit());
    let mut owners = Owners::filled(0.0);
    for (point, share) in position.board().points().zip(tree.ownership().shares()) {
        owners[point] = share;
    }
    let best = tree.candidates().into_iter().min_by(Candidate::by_merit);
    let lead = best.expect("a visit tries a move").tally.mean_lead();
    (owners, f64::from(position.turn().sign()) * lead)
}
