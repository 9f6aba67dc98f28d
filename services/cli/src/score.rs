//! `plygrid score`: a Go game's result, dead stones and territory.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::value_parser;
use plygrid_go::score::{Group, Owners, Score, Status, Survey, flood, margin};
use plygrid_go::{Board, Colour, Point, Position};
use serde_json::{Value, json};

use crate::exit::{Exit, usage};
use crate::flags::first_typed;
use crate::go_flags::GoFlags;
use crate::goban;

/// The ownership from which an estimate's point is drawn as territory.
const LIKELY: f64 = 0.5;

#[derive(Debug, clap::Args)]
#[command(mut_arg("size", |arg| arg.hide(true)), mut_arg("handicap", |arg| arg.hide(true)))]
pub struct Args {
    /// The game, or `-`; of a collection, the first
    #[arg(value_name = "FILE.sgf")]
    file: PathBuf,
    /// How the points are shared out
    #[arg(long, value_enum, default_value_t = Method::Playouts)]
    method: Method,
    /// Take the dead stones off before the flood
    #[arg(long, env = "PLYGRID_REMOVE_DEAD")]
    remove_dead: bool,
    /// The playouts that judge life and death
    #[arg(long, value_name = "N", default_value_t = Survey::PLAYOUTS)]
    #[arg(value_parser = value_parser!(u32).range(1..=1_000_000))]
    playouts: u32,
    /// The same seed gives the same answer
    #[arg(long, env = "PLYGRID_SEED", value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print JSON
    #[arg(long, env = "PLYGRID_JSON")]
    json: bool,
    #[command(flatten)]
    go: GoFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Method {
    /// Find the dead stones by playouts, and count; estimate a game that is not over
    Playouts,
    /// Spread the stones' colours until the board is full
    Flood,
}

pub fn run(args: &Args) -> anyhow::Result<Exit> {
    let is_misplaced = args.remove_dead && args.method != Method::Flood;
    if let Some(flag) = first_typed([("--remove-dead", is_misplaced)]) {
        return Err(usage(format_args!("{flag} needs --method flood; playouts always do that")));
    }
    let position = args.go.position(Some(&args.file))?;
    let report = Report::new(&position, args);
    let text = if args.json { report.json().to_string() } else { report.text() };
    writeln!(io::stdout(), "{text}")?;
    Ok(Exit::Done)
}

/// A flood, and how it shares out the points that were empty.
struct Flood {
    owners: Owners,
    black: f64,
    white: f64,
    margin: f64,
}

impl Flood {
    fn new(position: &Position, removed: &[Point]) -> Self {
        let board = position.board().without(removed);
        let (owners, empty) = (flood(&board), board.points().filter(|&at| board.is_empty(at)));
        let share = |sign: f64| empty.clone().map(|at| (1.0 + sign * owners[at]) / 2.0).sum();
        Self { black: share(1.0), white: share(-1.0), margin: margin(position, &owners), owners }
    }
}

struct Report<'a> {
    position: &'a Position,
    survey: Survey,
    /// With all stones, and without the dead ones.
    floods: [Flood; 2],
    /// `count`, `estimate` or `flood`.
    basis: &'static str,
    margin: f64,
    dead: Vec<Point>,
    ownership: Owners,
    /// What the margin was summed from.
    counted: Owners,
}

impl<'a> Report<'a> {
    fn new(position: &'a Position, args: &Args) -> Self {
        let Score { survey, is_count, owners, margin } =
            Score::new(position, args.playouts, args.seed);
        let dead = survey.stones(Status::Dead);
        let floods = [Flood::new(position, &[]), Flood::new(position, &dead)];
        let (basis, ownership) = (if is_count { "count" } else { "estimate" }, *survey.ownership());
        let mut report =
            Self { position, survey, floods, basis, margin, dead, ownership, counted: owners };
        if args.method == Method::Flood {
            let Flood { owners, margin, .. } = report.floods[usize::from(args.remove_dead)];
            (report.basis, report.margin) = ("flood", margin);
            (report.ownership, report.counted) = (owners, owners);
            report.dead.retain(|_| args.remove_dead);
        }
        report
    }

    fn json(&self) -> Value {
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
            "result": goban::result(self.margin),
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

    fn mark(&self, board: &Board, point: Point) -> Option<char> {
        match (board.stone(point), self.counted[point]) {
            (Some(_), _) if !self.dead.contains(&point) => None,
            (Some(colour), _) => Some(if colour == Colour::Black { 'x' } else { 'o' }),
            (None, LIKELY..) => Some('+'),
            (None, owner) => (owner <= -LIKELY).then_some('-'),
        }
    }

    fn text(&self) -> String {
        let (board, setup) = (self.position.board(), self.position.setup());
        let [black, white] = Colour::BOTH.map(|colour| self.position.prisoners(colour));
        let mut lines = vec![
            goban::draw(board, |point| self.mark(board, point)),
            "X Black, O White; x, o dead; + Black's point, - White's\n".to_owned(),
            format!("{:<7}{:<7}{:>6}  {:<14}{:>5}", "Group", "Colour", "Stones", "Status", "Eyes"),
        ];
        let mut groups: Vec<_> = self.survey.groups().iter().collect();
        groups.sort_by_key(|group| (group.colour as u8, std::cmp::Reverse(group.stones.len())));
        lines.extend(groups.into_iter().map(|Group { colour, stones, status, eyes }| {
            let (first, colour, status) = (stones[0], format!("{colour:?}"), status.name());
            let life = eyes.life.map_or(String::new(), |life| format!("  {}", life.name()));
            let (count, eyes) = (stones.len(), eyes.fraction);
            format!("{first:<7}{colour:<7}{count:>6}  {status:<14}{eyes:>5.2}{life}")
        }));
        lines.push(format!("\nCaptured: {black} by Black, {white} by White"));
        for (flood, how) in self.floods.iter().zip(["with all stones", "without the dead"]) {
            let (Flood { black, white, .. }, result) = (flood, goban::result(flood.margin));
            lines.push(format!("Flood {how}: {black} empty points to {white}, {result}"));
        }
        let (result, rules) = (goban::result(self.margin), setup.rules.name());
        lines
            .push(format!("Result: {result} ({}, {rules} rules, komi {})", self.basis, setup.komi));
        lines.join("\n")
    }
}

fn names(points: &[Point]) -> Vec<String> {
    points.iter().map(Point::to_string).collect()
}
