//! A Go game's result, dead stones and territory.

use plygrid_go::score::{Group, LifeAndDeath, Owners, Score, Status, flood, margin};
use plygrid_go::{Point, Position};
use plygrid_go_engine::score;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa::openapi::Object;

use crate::schema::{described, one_of};

/// A flood, and how it shares out the points that were empty.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Flood {
    #[serde(skip)]
    owners: Owners,
    pub black: f64,
    pub margin: f64,
    pub white: f64,
}

impl Flood {
    fn new(position: &Position, removed: &[Point]) -> Self {
        let board = position.board().without(removed);
        let (owners, empty) = (flood(&board), board.points().filter(|&at| board.is_empty(at)));
        let share = |sign: f64| empty.clone().map(|at| (1.0 + sign * owners[at]) / 2.0).sum();
        Self { black: share(1.0), white: share(-1.0), margin: margin(position, &owners), owners }
    }
}

#[derive(Debug)]
pub struct Report<'a> {
    pub position: &'a Position,
    pub life: LifeAndDeath,
    /// With all stones, and without the dead ones.
    pub floods: [Flood; 2],
    /// `count`, `estimate` or `flood`.
    pub basis: &'static str,
    pub margin: f64,
    pub dead: Vec<Point>,
    ownership: Owners,
    /// What the margin was summed from.
    pub counted: Owners,
}

impl<'a> Report<'a> {
    pub fn new(position: &'a Position, playouts: u32, seed: u64) -> Self {
        let Score { life, is_count, owners, margin } = score(position, playouts, seed);
        let dead = life.stones(Status::Dead);
        let floods = [Flood::new(position, &[]), Flood::new(position, &dead)];
        let (basis, ownership) = (if is_count { "count" } else { "estimate" }, *life.ownership());
        Self { position, life, floods, basis, margin, dead, ownership, counted: owners }
    }

    /// The same game, judged by a flood.
    pub fn flooded(mut self, remove_dead: bool) -> Self {
        let Flood { owners, margin, .. } = self.floods[usize::from(remove_dead)];
        self.dead.retain(|_| remove_dead);
        Self { basis: "flood", margin, ownership: owners, counted: owners, ..self }
    }

    pub fn json(&self) -> ScoreJson {
        let board = self.position.board();
        let rounded = |point| (self.ownership[point] * 1000.0).round() / 1000.0 + 0.0;
        let ownership: Vec<f64> = board.points().map(rounded).collect();
        let group = |Group { colour, stones, status, eyes }: &Group| GroupJson {
            colour: colour.letter(),
            eyes: eyes.fraction,
            lives_by: eyes.life.map(|life| life.name()),
            shared_eyes: eyes.shared,
            status: status.name(),
            stones: names(stones),
            whole_eyes: eyes.whole,
        };
        let [all_stones, without_dead] = self.floods.clone();
        ScoreJson {
            alive: names(&self.life.stones(Status::Unconditional)),
            basis: self.basis,
            dead: names(&self.dead),
            flood: Floods { all_stones, without_dead },
            groups: self.life.groups().iter().map(group).collect(),
            komi: self.position.setup().komi.points(),
            margin: self.margin,
            ownership: ownership.chunks(board.width().into()).map(Vec::from).collect(),
            result: result(self.margin),
            rules: self.position.setup().rules.name(),
            seki: names(&self.life.stones(Status::Seki)),
        }
    }
}

/// A Go game's result, as `plygrid score --json` gives it.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Score)]
pub struct ScoreJson {
    /// The stones that are unconditionally alive.
    alive: Vec<String>,
    #[schema(schema_with = basis_schema)]
    basis: &'static str,
    dead: Vec<String>,
    flood: Floods,
    groups: Vec<GroupJson>,
    komi: f64,
    /// Black's lead after komi.
    margin: f64,
    /// From -1 (White) to 1 (Black), top row first.
    ownership: Vec<Vec<f64>>,
    result: String,
    rules: &'static str,
    seki: Vec<String>,
}

#[derive(Debug, Serialize, ToSchema)]
struct Floods {
    all_stones: Flood,
    without_dead: Flood,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Group)]
struct GroupJson {
    colour: &'static str,
    eyes: f64,
    lives_by: Option<&'static str>,
    shared_eyes: u32,
    status: &'static str,
    stones: Vec<String>,
    whole_eyes: u32,
}

/// `B+3.5`, `W+12` or `0`, to a tenth of a point, from Black's lead.
pub fn result(margin: f64) -> String {
    match (margin * 10.0).round() / 10.0 {
        0.0 => "0".to_owned(),
        margin => format!("{}+{}", if margin > 0.0 { 'B' } else { 'W' }, margin.abs()),
    }
}

fn names(points: &[Point]) -> Vec<String> {
    points.iter().map(Point::to_string).collect()
}

fn basis_schema() -> Object {
    described("It is an estimate if the game is not over.", one_of(["count", "estimate"]))
}
