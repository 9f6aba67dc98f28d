//! Spreads a game's nodes over its positions, by what a node is likely to change in each.
//!
//! A first glance at every position costs little and shows which are sharp. The weights are in
//! proportion to how much the error fell with each doubling of nodes, on half of the games of
//! docs/benchmarks.md.

use plygrid_model::{Limit, Nodes, Score};

/// The share of the nodes that a first glance takes, as a divisor.
const GLANCE: u64 = 25;
/// With fewer nodes than this, a glance says too little to pay for its task.
const SHORTEST_GLANCE: u64 = 100;

/// Weights in percent, as points of a curve. Dead level and decided positions stay what they are.
const BY_CENTIPAWNS: &[(u64, u64)] =
    &[(0, 65), (40, 150), (100, 130), (250, 115), (450, 105), (700, 60), (1000, 20)];
/// By how far the score jumps to a neighbour's, in tenths of a point of win percentage.
const BY_SWING: &[(u64, u64)] = &[(0, 50), (20, 58), (60, 100), (160, 155)];
const BY_MEN: &[(u64, u64)] = &[(6, 80), (10, 100), (22, 100), (32, 42)];

/// What is known of a position before its search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    /// Pieces and pawns on the board.
    pub men: u32,
    /// What a glance, the cache or the rules say, for the side to move.
    pub score: Option<Score>,
    /// Whether it shares in the nodes. One that does not still tells of its neighbours.
    pub is_open: bool,
    /// Whether other games may have it too. It then gets [`opening_limit`], and no glance.
    pub is_opening: bool,
}

/// The limit for a first glance at each position, if one is worth taking.
pub fn glance(mean: Limit) -> Option<Limit> {
    let nodes = mean.nodes?.0 / GLANCE;
    (nodes >= SHORTEST_GLANCE).then_some(Limit { nodes: Some(Nodes(nodes)), ..mean })
}

/// The limit for a position of the opening, which depends on nothing that comes after it.
pub fn opening_limit(men: u32, mean: Limit) -> Limit {
    let share = |nodes: Nodes| Nodes((nodes.0 * along(BY_MEN, men.into()) / 100).max(1));
    Limit { nodes: mean.nodes.map(share), ..mean }
}

/// A limit for each open position of `game`. With the glances, their nodes have `mean`'s as their
/// mean. Depth and time are no budgets to share, and stay as they are.
pub fn budgets(game: &[Outline], mean: Limit) -> Vec<Limit> {
    let open = || (0..game.len()).filter(|&ply| game[ply].is_open);
    let nodes =
        |limit: Option<Limit>| u128::from(limit.and_then(|l| l.nodes).unwrap_or_default().0);
    let fixed = |ply: usize| game[ply].is_opening.then(|| opening_limit(game[ply].men, mean));
    let left = |ply| nodes(Some(mean)) - nodes(fixed(ply).or(glance(mean)));
    let to_share: u128 = open().map(left).sum();
    let total: u64 = open().filter(|&ply| !game[ply].is_opening).map(|ply| weight(game, ply)).sum();
    let share = |ply| {
        let share = to_share * u128::from(weight(game, ply)) / u128::from(total);
        Nodes(share.clamp(1, Limit::MAX_NODES.into()) as u64)
    };
    let limit = |ply| Limit { nodes: mean.nodes.map(|_| share(ply)), ..mean };
    open().map(|ply| fixed(ply).unwrap_or_else(|| limit(ply))).collect()
}

/// All in integers, so that every machine comes to the same budgets.
fn weight(game: &[Outline], ply: usize) -> u64 {
    let by_men = along(BY_MEN, game[ply].men.into());
    let Some(own) = game[ply].score.map(centipawns) else { return by_men * 100 * 70 };
    let neighbours = [ply.wrapping_sub(1), ply + 1].map(|other| game.get(other)?.score);
    let swing = |other| chances(own).abs_diff(-chances(centipawns(other)));
    let swing = neighbours.into_iter().flatten().map(swing).max().unwrap_or(0);
    by_men * along(BY_CENTIPAWNS, own.unsigned_abs()) * along(BY_SWING, swing)
}

fn centipawns(score: Score) -> i64 {
    match score {
        Score::Cp(cp) => i64::from(cp).clamp(-1000, 1000),
        Score::Mate(_) => 1000,
        Score::Mated(_) => -1000,
    }
}

/// Roughly the win percentage above 50, in tenths of a point.
fn chances(cp: i64) -> i64 {
    const CURVE: &[(u64, u64)] = &[(0, 0), (100, 135), (200, 250), (400, 400), (700, 475)];
    cp.signum() * along(CURVE, cp.unsigned_abs()).cast_signed()
}

/// The height of `curve` at `x`; beyond its ends it is flat.
fn along(curve: &[(u64, u64)], x: u64) -> u64 {
    let x = x.clamp(curve[0].0, curve[curve.len() - 1].0);
    let next = curve.partition_point(|point| point.0 < x).max(1);
    let ((x0, y0), (x1, y1)) = (curve[next - 1], curve[next]);
    (y0 * (x1 - x) + y1 * (x - x0)) / (x1 - x0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_is_kept_and_sharp_positions_get_most() {
        let game = [(32, 10), (32, -10), (20, 10), (20, 300), (20, -320), (9, 1200), (9, -1300)]
            .map(|(men, cp)| Outline {
                men,
                score: Some(Score::Cp(cp)),
                is_open: cp != -320,
                is_opening: false,
            });
        let budgets = budgets(&game, Limit::nodes(10_000));
        let nodes: Vec<_> = budgets.iter().map(|limit| limit.nodes.unwrap().0).collect();
        let [opening, _, _, sharp, _, decided] = nodes[..] else { panic!("{nodes:?}") };
        assert!((59_994..=60_000).contains(&(nodes.iter().sum::<u64>() + 6 * 400)));
        assert!(4 * opening < sharp && 4 * decided < sharp, "{nodes:?}");
    }

    #[test]
    fn the_opening_gets_the_same_in_every_game_and_the_rest_what_it_leaves() {
        for cp in [0, 90, 2000] {
            let outline = |is_opening| Outline {
                men: 32,
                score: Some(Score::Cp(cp)),
                is_open: true,
                is_opening,
            };
            let budgets = budgets(&[outline(true), outline(false)], Limit::nodes(10_000));
            assert_eq!(budgets, [Limit::nodes(4200), Limit::nodes(20_000 - 4200 - 400)]);
        }
    }

    #[test]
    fn only_nodes_are_shared() {
        let game = [Outline { men: 32, score: None, is_open: true, is_opening: false }; 2];
        assert_eq!(glance(Limit::depth(5)), None);
        assert_eq!(budgets(&game, Limit::depth(5)), [Limit::depth(5); 2]);
        assert_eq!(budgets(&game, Limit::nodes(100)), [Limit::nodes(100); 2]);
    }
}
