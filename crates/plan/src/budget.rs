//! Spreads a game's nodes over its positions, by what a node is likely to change in each.

use plygrid_model::{Limit, Nodes};

/// What is known of a position before any search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    /// The number of the move that is to be played.
    pub move_number: u32,
    /// Either side's lead in material, in pawns, that is still there after the next two plies.
    pub lasting_lead: u32,
}

impl Outline {
    /// In percent. Openings are well judged by a shallow search, and a large lead stays a win.
    fn weight(self) -> u64 {
        match (self.move_number, self.lasting_lead) {
            (_, 8..) => 40,
            (..=4, 0) => 25,
            (..=9, 0) => 55,
            (_, 0) => 100,
            (_, _) => 125,
        }
    }
}

/// A limit for each of `positions`, whose nodes have `mean`'s as their mean. Depth and time are no
/// budgets to share, and stay as they are.
pub fn budgets(positions: &[Outline], mean: Limit) -> Vec<Limit> {
    let total: u64 = positions.iter().map(|position| position.weight()).sum();
    let share = |weight: u64, nodes: Nodes| {
        let share =
            u128::from(nodes.0) * positions.len() as u128 * u128::from(weight) / u128::from(total);
        Nodes(share.clamp(1, Limit::MAX_NODES.into()) as u64)
    };
    let limit = |position: &Outline| Limit {
        nodes: mean.nodes.map(|nodes| share(position.weight(), nodes)),
        ..mean
    };
    positions.iter().map(limit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_is_kept_and_the_unbalanced_middlegame_gets_most() {
        let game = [(1, 0), (20, 0), (20, 2), (50, 12)]
            .map(|(move_number, lasting_lead)| Outline { move_number, lasting_lead });
        let nodes: Vec<_> =
            budgets(&game, Limit::nodes(1000)).iter().map(|limit| limit.nodes.unwrap().0).collect();
        assert!((3996..=4000).contains(&nodes.iter().sum::<u64>()));
        assert!(nodes[0] < nodes[1] && nodes[1] < nodes[2] && nodes[3] < nodes[1]);
        assert_eq!(budgets(&game, Limit::depth(5)), [Limit::depth(5); 4]);
    }
}
