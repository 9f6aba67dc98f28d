//! Which stones live, and whose the points between them are.

use super::eyes::eyes;
use super::fight::reprieved;
use super::regions::around;
use super::sample::{Sample, sample};
use super::{Eyes, Owners, pass_alive};
use crate::{Board, Colour, Point, PointMap, Rules};

/// The ownership, for a chain's own side, below which it is dead and above which it is alive.
const DEAD_BELOW: f64 = -0.2;
const ALIVE_ABOVE: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It cannot be captured even if its owner always passes.
    Unconditional,
    Alive,
    Seki,
    /// It could go either way. It stays on the board in a count.
    Unsettled,
    Dead,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unconditional => "unconditional",
            Self::Alive => "alive",
            Self::Seki => "seki",
            Self::Unsettled => "unsettled",
            Self::Dead => "dead",
        }
    }
}

/// One chain of stones.
#[derive(Clone, Debug)]
pub struct Group {
    pub colour: Colour,
    pub stones: Vec<Point>,
    pub status: Status,
    pub eyes: Eyes,
}

#[derive(Clone, Debug)]
pub struct LifeAndDeath {
    board: Board,
    ownership: Owners,
    groups: Vec<Group>,
}

impl LifeAndDeath {
    /// The usual number.
    pub const PLAYOUTS: u32 = 1000;

    /// The same arguments always give the same result.
    pub fn new(board: &Board, playouts: u32, seed: u64) -> Self {
        let mut life = Self::quick(board, playouts, seed);
        // Earlier in a game, too much is in doubt for searches to settle it.
        if 3 * life.open_points().len() <= board.points().count() {
            for stone in reprieved(board, &life, playouts, seed) {
                let group = life.groups.iter_mut().find(|group| group.stones[0] == stone);
                group.into_iter().for_each(|group| group.status = Status::Unsettled);
            }
        }
        life
    }

    /// By playouts alone, without a search for the stones that they leave in doubt.
    pub fn quick(board: &Board, playouts: u32, seed: u64) -> Self {
        let Sample { ownership, seki } = sample(board, playouts, seed);
        Self::by_ownership(board, ownership, seki)
    }

    /// The same board, by another opinion of whose its points are.
    pub(super) fn reconsidered(self, ownership: Owners) -> Self {
        let mut seki = PointMap::filled(0.0);
        self.stones(Status::Seki).into_iter().for_each(|stone| seki[stone] = 1.0);
        Self::by_ownership(&self.board, ownership, seki)
    }

    /// `seki` is how likely each stone is to stand in one.
    fn by_ownership(board: &Board, mut ownership: Owners, seki: PointMap<f64>) -> Self {
        let (safe, eyes) = (pass_alive(board), eyes(board));
        for point in board.points() {
            ownership[point] = safe[point].map_or(ownership[point], |owner| owner.sign().into());
        }
        let group = |(colour, stones): (Colour, Vec<Point>)| {
            let mean = |map: &PointMap<f64>| {
                stones.iter().map(|&stone| map[stone]).sum::<f64>() / stones.len() as f64
            };
            let status = match f64::from(colour.sign()) * mean(&ownership) {
                _ if safe[stones[0]] == Some(colour) => Status::Unconditional,
                ..DEAD_BELOW => Status::Dead,
                _ if mean(&seki) > 0.5 => Status::Seki,
                ..ALIVE_ABOVE => Status::Unsettled,
                _ => Status::Alive,
            };
            Group { colour, status, eyes: eyes[board.heads[stones[0]]], stones }
        };
        Self { groups: board.chains().map(group).collect(), board: board.clone(), ownership }
    }

    /// Whose each point is likely to be in the end.
    pub fn ownership(&self) -> &Owners {
        &self.ownership
    }

    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The stones that have this status.
    pub fn stones(&self, status: Status) -> Vec<Point> {
        let groups = self.groups.iter().filter(|group| group.status == status);
        groups.flat_map(|group| group.stones.iter().copied()).collect()
    }

    /// Takes off the dead stones, and gives each space to the one colour that borders it. Under
    /// Japanese rules the eyes of stones in seki are nobody's.
    pub fn territory(&self, rules: Rules) -> Owners {
        let board = self.board.without(&self.stones(Status::Dead));
        let barren = if rules == Rules::Japanese { self.stones(Status::Seki) } else { Vec::new() };
        let mut owners = Owners::filled(0.0);
        for point in board.points() {
            owners[point] = board.stone(point).map_or(0, Colour::sign).into();
        }
        for space in board.regions(|point| board.is_empty(point)) {
            if !around(&space).iter().any(|stone| barren.contains(stone)) {
                let borders = |colour: &Colour| space.iter().any(|&at| board.touches(at, *colour));
                let owner: i32 = Colour::BOTH.into_iter().filter(borders).map(Colour::sign).sum();
                space.iter().for_each(|&point| owners[point] = owner.into());
            }
        }
        owners
    }

    /// The points at which the playouts contradict a count: open borders, open spaces, and stones
    /// or territory that are still in dispute.
    fn open_points(&self) -> Vec<Point> {
        let counted = self.territory(Rules::Chinese);
        let living = self.board.without(&self.stones(Status::Dead));
        let is_open = |&point: &Point| {
            if counted[point] != 0.0 {
                return counted[point] * self.ownership[point] < 0.0
                    || living.is_empty(point)
                        && counted[point] * self.ownership[point] < ALIVE_ABOVE;
            }
            let sides = Colour::BOTH.into_iter().filter(|&colour| living.touches(point, colour));
            match sides.count() {
                0 => true,
                1 => self.ownership[point].abs() > 0.8,
                _ => false,
            }
        };
        self.board.points().filter(is_open).collect()
    }

    /// Whether little but neutral points is left to play.
    pub fn is_settled(&self) -> bool {
        self.open_points().len() <= self.board.points().count() / 40
    }
}
