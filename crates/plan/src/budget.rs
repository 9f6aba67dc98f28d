//! Spreads a game's nodes over its positions, by what a node is likely to change in a verdict.
//!
//! A first glance at every position costs little and shows where the game swings. The weights are
//! in proportion to how far scores still moved with more nodes, counting most beside moves that lose
//! something, on the games that docs/benchmarks.md does not report on.

use plygrid_model::{Curve, Limit, Nodes, Score};

/// The share of the nodes that a first glance takes, as a divisor.
const GLANCE: u64 = 25;
/// With fewer nodes than this, a glance says too little to pay for its task.
const SHORTEST_GLANCE: u64 = 100;
/// What a position of the opening gets, in percent of the mean.
const OPENING_SHARE: u64 = 30;
/// The share of a run's nodes that is kept for second looks, as a divisor.
const RESERVE: u64 = 4;

/// Weights in percent. Dead level and decided positions stay what they are.
const BY_CENTIPAWNS: Curve =
    Curve(&[(0, 35), (40, 72), (100, 105), (250, 110), (450, 80), (700, 45), (1000, 8)]);
const BY_MEN: Curve = Curve(&[(8, 115), (14, 105), (28, 92), (32, 55)]);
/// For the move before the position and the one after it, by how far the score jumps there, in
/// tenths of a point of win percentage.
const BY_FIRST_CHOICE: Curve = Curve(&[(0, 62), (40, 95)]);
const BY_OTHER_MOVE: Curve = Curve(&[(0, 100), (20, 108), (60, 148), (150, 175), (400, 115)]);
/// By the mean jump at the four moves around those.
const BY_SURROUNDINGS: Curve = Curve(&[(0, 70), (20, 95), (50, 117), (120, 128)]);

/// What is known of a position before its search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    /// Pieces and pawns on the board.
    pub men: u32,
    /// What a glance, the cache or the rules say, for the side to move.
    pub score: Option<Score>,
    /// Whether the game went on with the move that they prefer.
    pub is_first_choice: bool,
}

/// The nodes of one position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub first_look: Nodes,
    /// What it adds to its run's reserve.
    pub reserve: Nodes,
}

impl Budget {
    pub fn of(nodes: Nodes) -> Self {
        let reserve = nodes.0 / RESERVE;
        Self { first_look: Nodes(nodes.0 - reserve), reserve: Nodes(reserve) }
    }
}

/// The limit for a first glance at each position, if one is worth taking.
pub fn glance(mean: Limit) -> Option<Limit> {
    let nodes = mean.nodes?.0 / GLANCE;
    (nodes >= SHORTEST_GLANCE).then_some(Limit { nodes: Some(Nodes(nodes)), ..mean })
}

/// The limit for a position of the opening, which depends on nothing that comes after it.
pub fn opening_limit(mean: Limit) -> Limit {
    let share = |nodes: Nodes| Nodes((nodes.0 * OPENING_SHARE / 100).max(1));
    Limit { nodes: mean.nodes.map(share), ..mean }
}

/// Shares `nodes` among the positions of `game` at these `plies`.
pub fn budgets(game: &[Outline], plies: &[usize], nodes: Nodes) -> Vec<Budget> {
    let weights: Vec<_> = plies.iter().map(|&ply| weight(game, ply)).collect();
    let total: u128 = weights.iter().sum();
    let share =
        |weight: u128| (u128::from(nodes.0) * weight / total).clamp(1, Limit::MAX_NODES.into());
    weights.into_iter().map(|weight| Budget::of(Nodes(share(weight) as u64))).collect()
}

/// How much is likely to hang on the move from `ply`, in percent of a usual move.
pub fn stake(game: &[Outline], ply: usize) -> u32 {
    let by_jump =
        |jump| if game[ply].is_first_choice { BY_FIRST_CHOICE } else { BY_OTHER_MOVE }.at(jump);
    jump(game, ply).map_or(100, by_jump)
}

fn jump(game: &[Outline], ply: usize) -> Option<i32> {
    let [before, after] = [ply, ply.wrapping_add(1)].map(|ply| game.get(ply)?.score);
    Some(before?.lead_over(-after?).abs())
}

fn weight(game: &[Outline], ply: usize) -> u128 {
    let near = |offset| ply.wrapping_add_signed(offset);
    let size = |offset| Some(game.get(near(offset))?.score?.clamped().abs());
    // A decided position matters if the one beside it is not decided.
    let size =
        size(0).map(|own| own.midpoint([-1, 1].into_iter().filter_map(size).min().unwrap_or(own)));
    let around: i32 = [-3, -2, 1, 2].into_iter().filter_map(|at| jump(game, near(at))).sum();
    let factors = [
        BY_MEN.at(game[ply].men.cast_signed()),
        size.map_or(70, |size| BY_CENTIPAWNS.at(size)),
        stake(game, near(-1)),
        stake(game, ply),
        BY_SURROUNDINGS.at(around / 4),
    ];
    factors.into_iter().map(u128::from).product()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_nodes_are_shared_and_the_positions_beside_an_error_get_most() {
        let game = [(32, 10), (32, -10), (20, 10), (20, 200), (20, -220), (9, 1200), (9, -1300)]
            .map(|(men, cp)| Outline { men, score: Some(Score::Cp(cp)), is_first_choice: cp < 0 });
        let budgets = budgets(&game, &[0, 1, 2, 3, 4, 6], Nodes(60_000));
        let nodes: Vec<_> = budgets.iter().map(|it| (it.first_look + it.reserve).0).collect();
        let [opening, _, _, after_the_error, _, decided] = nodes[..] else { panic!("{nodes:?}") };
        assert!((59_994..=60_000).contains(&nodes.iter().sum::<u64>()));
        assert!(4 * opening < after_the_error && 4 * decided < after_the_error, "{nodes:?}");
    }

    #[test]
    fn only_nodes_are_shared() {
        assert_eq!(glance(Limit::depth(5)), None);
        assert_eq!(opening_limit(Limit::depth(5)), Limit::depth(5));
        assert_eq!(glance(Limit::nodes(100)), None);
    }
}
