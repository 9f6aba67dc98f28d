//! A Go game's result, dead stones and territory.

use plygrid_go::score::{Group, Owners, Score, Status, Survey, flood, margin};
use plygrid_go::{Point, Position};
use serde_json::{Value, json};

/// A flood, and how it shares out the points that were empty.
#[derive(Debug)]
pub struct Flood {
    owners: Owners,
    pub black: f64,
    pub white: f64,
    pub margin: f64,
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
    pub survey: Survey,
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
        let Score { survey, is_count, owners, margin } = Score::new(position, playouts, seed);
        let dead = survey.stones(Status::Dead);
        let floods = [Flood::new(position, &[]), Flood::new(position, &dead)];
        let (basis, ownership) = (if is_count { "count" } else { "estimate" }, *survey.ownership());
        Self { position, survey, floods, basis, margin, dead, ownership, counted: owners }
    }

    /// The same game, judged by a flood.
    pub fn flooded(mut self, remove_dead: bool) -> Self {
        let Flood { owners, margin, .. } = self.floods[usize::from(remove_dead)];
        self.dead.retain(|_| remove_dead);
        Self { basis: "flood", margin, ownership: owners, counted: owners, ..self }
    }

    pub fn json(&self) -> Value {
        let (board, setup) = (self.position.board(), self.position.setup());
        let rounded = |point| (self.ownership[point] * 1000.0).round() / 1000.0 + 0.0;
        let ownership: Vec<f64> = board.points().map(rounded).collect();
        let flood = |Flood { black, white, margin, .. }: &Flood| json!({ "black": black, "white": white, "margin": margin });
        let group = |Group { colour, stones, status, eyes }: &Group| {
            json!({
                "colour": colour.letter(),
                "stones": names(stones),
                "status": status.name(),
                "eyes": eyes.fraction,
                "whole_eyes": eyes.whole,
                "shared_eyes": eyes.shared,
                "lives_by": eyes.life.map(|life| life.name()),
            })
        };
        json!({
            "margin": self.margin,
            "result": result(self.margin),
            "basis": self.basis,
            "rules": setup.rules.name(),
            "komi": setup.komi.points(),
            "dead": names(&self.dead),
            "alive": names(&self.survey.stones(Status::Unconditional)),
            "seki": names(&self.survey.stones(Status::Seki)),
            "ownership": ownership.chunks(board.width().into()).collect::<Vec<_>>(),
            "flood": { "all_stones": flood(&self.floods[0]), "without_dead": flood(&self.floods[1]) },
            "groups": Value::from_iter(self.survey.groups().iter().map(group)),
        })
    }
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
