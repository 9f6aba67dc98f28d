//! What playouts and exhaustive searches found.

use std::cmp::Ordering;
use std::ops::{Add, AddAssign, Neg, Sub};

use crate::{MoveText, Ownership};

/// For a confidence of 95%.
const Z: f64 = 1.96;

/// The results of some playouts, for one side. Sums of whole and half numbers are exact, so they
/// can be added in any order; only a neural engine reports other fractions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub playouts: u64,
    pub wins: f64,
    pub draws: f64,
    /// The sum of the margins, in points.
    pub lead: f64,
}

impl Tally {
    /// One playout that ended `margin` half points ahead.
    pub fn of(margin: i32) -> Self {
        let (wins, draws) = (f64::from(margin > 0), f64::from(margin == 0));
        Self { playouts: 1, wins, draws, lead: f64::from(margin) / 2.0 }
    }

    pub fn losses(self) -> f64 {
        self.playouts as f64 - self.wins - self.draws
    }

    /// The mean of a sum, such as `wins`, over the playouts.
    pub fn mean(self, sum: f64) -> f64 {
        sum / self.playouts.max(1) as f64
    }

    pub fn mean_lead(self) -> f64 {
        self.mean(self.lead)
    }

    /// The share of the points, with a draw as half of one.
    pub fn value(self) -> f64 {
        self.mean(self.wins + self.draws / 2.0)
    }

    /// Wilson's interval for `share`, `z` standard errors wide on each side.
    pub fn bounds(self, share: f64, z: f64) -> (f64, f64) {
        let (n, zz) = (self.playouts as f64, z * z);
        let radius = z * (n * share * (1.0 - share) + zz / 4.0).sqrt();
        let centre = n * share + zz / 2.0;
        (((centre - radius) / (n + zz)).max(0.0), ((centre + radius) / (n + zz)).min(1.0))
    }

    /// The interval that holds the true `share` with a confidence of 95%.
    pub fn interval(self, share: f64) -> (f64, f64) {
        self.bounds(share, Z)
    }

    /// Whether playouts could have given these sums.
    pub fn is_possible(self) -> bool {
        self.wins >= 0.0 && self.draws >= 0.0 && self.losses() >= 0.0 && self.lead.is_finite()
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.playouts = self.playouts.saturating_add(other.playouts);
        self.wins += other.wins;
        self.draws += other.draws;
        self.lead += other.lead;
    }
}

/// The same playouts as the other side sees them.
impl Neg for Tally {
    type Output = Self;

    fn neg(self) -> Self {
        Self { wins: self.losses(), lead: 0.0 - self.lead, ..self }
    }
}

/// One root move, and how the playouts after it went for its player.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// It starts with the move, and so is never empty.
    pub pv: Vec<MoveText>,
    pub tally: Tally,
}

impl Candidate {
    /// Sorts the best first: the most visited, then the most successful, then by name.
    pub fn by_merit(&self, other: &Self) -> Ordering {
        (other.tally.playouts.cmp(&self.tally.playouts))
            .then(other.tally.value().total_cmp(&self.tally.value()))
            .then_with(|| self.pv.cmp(&other.pv))
    }
}

/// The result of sampling a position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statistics {
    /// Each has a different move, and at least one playout.
    pub candidates: Vec<Candidate>,
    /// The top of a search tree, on its way to the other trees.
    pub branches: Vec<Branch>,
    pub ownership: Ownership,
}

impl Statistics {
    pub fn new(candidates: Vec<Candidate>) -> Self {
        Self { candidates, ..Self::default() }
    }

    pub fn playouts(&self) -> u64 {
        self.candidates
            .iter()
            .fold(0, |sum, candidate| sum.saturating_add(candidate.tally.playouts))
    }
}

/// A move as a number, which only its own game can read.
pub type Code = u16;

/// The moves of one node of a search tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    /// From the root to the node.
    pub path: Vec<Code>,
    pub moves: Vec<(Code, Sums)>,
}

/// A move's record in a tree, which can be added to that in another. The first number counts its
/// visits, and what the others mean depends on the kind of tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sums(pub [i64; 4]);

impl Sums {
    /// Within bounds that no true record reaches, so that a false one can overflow nothing.
    pub fn bounded(sums: [i64; 4]) -> Self {
        let [visits, rest @ ..] = sums.map(|sum| sum.clamp(-(1 << 52), 1 << 52));
        Self([visits.clamp(0, i32::MAX.into()), rest[0], rest[1], rest[2]])
    }

    pub fn visits(self) -> i64 {
        self.0[0]
    }
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at].saturating_add(other.0[at])))
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at].saturating_sub(other.0[at])))
    }
}

/// What a position is worth to one side, from worst to best. A position that is not known may
/// still be won, and so is better than a draw for whoever can choose it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Loss,
    Draw,
    Unknown,
    Win,
}

impl Value {
    pub const ALL: [Self; 4] = [Self::Win, Self::Draw, Self::Loss, Self::Unknown];

    pub fn of_margin(margin: i32) -> Self {
        match margin.cmp(&0) {
            Ordering::Less => Self::Loss,
            Ordering::Equal => Self::Draw,
            Ordering::Greater => Self::Win,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Loss => "loss",
            Self::Draw => "draw",
            Self::Unknown => "unknown",
            Self::Win => "win",
        }
    }
}

impl Neg for Value {
    type Output = Self;

    fn neg(self) -> Self {
        match self {
            Self::Loss => Self::Win,
            Self::Win => Self::Loss,
            even => even,
        }
    }
}

/// The result of minimax after one root move, for its player.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    pub value: Value,
    /// It starts with the move, and so is never empty.
    pub pv: Vec<MoveText>,
    pub nodes: u64,
    /// The nodes at which the game was over.
    pub games: u64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_wilsons() {
        let (low, high) = Tally { playouts: 100, ..Tally::default() }.interval(0.2);
        assert!((low - 0.1334).abs() < 1e-4 && (high - 0.2888).abs() < 1e-4, "{low} {high}");
        assert_eq!(Tally::default().interval(0.0), (0.0, 1.0));
    }
}
