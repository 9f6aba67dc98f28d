//! The groups whose life a move changed, going by the ownership before and after it.

use std::cmp::Reverse;
use std::fmt;

use plygrid_model::Ownership;

use crate::{Board, Colour, Point, PointMap};

/// A chain is alive if its side's mean ownership of it is above this, and dead below the negative.
const SETTLED: f64 = 0.4;
/// A smaller change of that mean is no change of life, even if it crosses a border.
const LEAST_CHANGE: f64 = 0.7;
/// Players give up a stone or two all the time, and do not call that a group.
const FEWEST_STONES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    Alive,
    Unsettled,
    Dead,
}

impl Outlook {
    pub const ALL: [Self; 3] = [Self::Alive, Self::Unsettled, Self::Dead];

    fn of(ownership: f64) -> Self {
        match ownership {
            SETTLED.. => Self::Alive,
            _ if ownership <= -SETTLED => Self::Dead,
            _ => Self::Unsettled,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Alive => "alive",
            Self::Unsettled => "unsettled",
            Self::Dead => "dead",
        }
    }
}

/// Stones that stand close together, and fare otherwise after a move than after the best one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupChange {
    pub colour: Colour,
    /// Before the move, from the top left.
    pub stones: Vec<Point>,
    pub before: Outlook,
    pub after: Outlook,
}

/// `Black's group at C3 (7 stones) dies.`
impl fmt::Display for GroupChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fate = match (self.before, self.after) {
            (_, Outlook::Dead) => "dies",
            (_, Outlook::Alive) => "lives",
            (Outlook::Dead, Outlook::Unsettled) => "may now live",
            (_, Outlook::Unsettled) => "is now in danger",
        };
        let (colour, count) = (self.colour, self.stones.len());
        let middle = self.stones.get(count / 2).ok_or(fmt::Error)?;
        write!(f, "{colour:?}'s group at {middle} ({count} stones) {fate}.")
    }
}

/// The changes that are bad for the side to move on `board`, the largest group first.
pub(super) fn changes(board: &Board, before: &Ownership, after: &Ownership) -> Vec<GroupChange> {
    let mut shares = PointMap::filled([0.0; 2]);
    for (point, (before, after)) in board.points().zip(before.shares().zip(after.shares())) {
        shares[point] = [before, after];
    }
    let mean = |colour: Colour, stones: &[Point]| {
        let sum = |when: usize| stones.iter().map(|&stone| shares[stone][when]).sum::<f64>();
        [0, 1].map(|when| f64::from(colour.sign()) * sum(when) / stones.len() as f64)
    };
    let mut groups: Vec<(Colour, Vec<Point>)> = Vec::new();
    for (colour, mut stones) in board.chains() {
        let [before, after] = mean(colour, &stones);
        let harm = if colour == board.turn() { before - after } else { after - before };
        if harm >= LEAST_CHANGE {
            let near =
                groups.extract_if(.., |group| group.0 == colour && are_near(&group.1, &stones));
            let joined: Vec<_> = near.flat_map(|group| group.1).collect();
            stones.extend(joined);
            groups.push((colour, stones));
        }
    }
    let change = |(colour, mut stones): (Colour, Vec<Point>)| {
        let [before, after] = mean(colour, &stones).map(Outlook::of);
        stones.sort_by_key(|stone| (Reverse(stone.row()), stone.column()));
        (before != after && stones.len() >= FEWEST_STONES).then_some(GroupChange {
            colour,
            stones,
            before,
            after,
        })
    };
    let mut changes: Vec<_> = groups.into_iter().filter_map(change).collect();
    changes.sort_by_key(|change| Reverse(change.stones.len()));
    changes
}

/// No further apart than a knight's move.
fn are_near(some: &[Point], others: &[Point]) -> bool {
    let is_near = |one: &Point, other: &Point| {
        let apart = [one.column().abs_diff(other.column()), one.row().abs_diff(other.row())];
        apart.iter().map(|&lines| u32::from(lines).pow(2)).sum::<u32>() <= 5
    };
    some.iter().any(|one| others.iter().any(|other| is_near(one, other)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Position, Rules, Setup};

    fn told(steps: &str, before: f64, after: f64) -> Vec<String> {
        let mut position = Position::new(Setup::new(19, Rules::Chinese)).unwrap();
        position.replay_steps(&steps.split(", ").collect::<Vec<_>>()).unwrap();
        position.set_turn(Colour::Black);
        let [before, after] = [before, after].map(|share| Ownership::new([share; 361]));
        changes(position.board(), &before, &after).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn chains_that_stand_together_are_one_group_and_stray_stones_are_none() {
        let stones = "B B2, B C2, B D3, B F3, B T19, W B8, W C8, W D8";
        let expected =
            ["Black's group at B2 (4 stones) dies.", "White's group at C8 (3 stones) lives."];
        assert_eq!(told(stones, 0.8, -0.8), expected);
    }

    #[test]
    fn a_small_change_and_one_that_favours_the_mover_are_not_told() {
        let stones = "B B2, B C2, B D2";
        assert_eq!(told(stones, 0.9, 0.1), ["Black's group at C2 (3 stones) is now in danger."]);
        assert!(told(stones, 0.5, 0.2).is_empty() && told(stones, -0.8, 0.8).is_empty());
    }
}
