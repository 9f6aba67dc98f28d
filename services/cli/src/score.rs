//! `plygrid score`: a Go game's result, dead stones and territory.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::value_parser;
use plygrid_games::draw_go_board;
use plygrid_go::score::{Group, LifeAndDeath};
use plygrid_go::{Board, Colour, Point};
use plygrid_views::score::{Flood, Report, result};

use crate::exit::{Exit, refuse};
use crate::flags::first_typed;
use crate::go_flags::GoFlags;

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
    /// The playouts that judge life and death for a count
    #[arg(long, value_name = "N", default_value_t = LifeAndDeath::PLAYOUTS)]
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
    /// Find the dead stones by playouts, and count. The network estimates a game that is not over
    Playouts,
    /// Spread the stones' colours until the board is full
    Flood,
}

pub fn run(args: &Args) -> anyhow::Result<Exit> {
    let is_misplaced = args.remove_dead && args.method != Method::Flood;
    let flag = first_typed([("--remove-dead", is_misplaced)]);
    refuse(flag, "needs --method flood; playouts always do that")?;
    let position = args.go.in_file(&args.file)?;
    let mut report = Report::new(&position, args.playouts, args.seed);
    if args.method == Method::Flood {
        report = report.flooded(args.remove_dead);
    }
    let shown = if args.json { serde_json::to_string(&report.json())? } else { text(&report) };
    writeln!(io::stdout(), "{shown}")?;
    Ok(Exit::Done)
}

fn mark(report: &Report, board: &Board, point: Point) -> Option<char> {
    match (board.stone(point), report.counted[point]) {
        (Some(_), _) if !report.dead.contains(&point) => None,
        (Some(colour), _) => Some(if colour == Colour::Black { 'x' } else { 'o' }),
        (None, LIKELY..) => Some('+'),
        (None, owner) => (owner <= -LIKELY).then_some('-'),
    }
}

fn text(report: &Report) -> String {
    let (board, setup) = (report.position.board(), report.position.setup());
    let [black, white] = Colour::BOTH.map(|colour| report.position.prisoners(colour));
    let mut lines = vec![
        draw_go_board(board, |point| mark(report, board, point)),
        "X Black, O White; x, o dead; + Black's point, - White's\n".to_owned(),
        format!("{:<7}{:<7}{:>6}  {:<14}{:>5}", "Group", "Colour", "Stones", "Status", "Eyes"),
    ];
    let mut groups: Vec<_> = report.life.groups().iter().collect();
    groups.sort_by_key(|group| (group.colour as u8, std::cmp::Reverse(group.stones.len())));
    lines.extend(groups.into_iter().map(|Group { colour, stones, status, eyes }| {
        let (first, colour, status) = (stones[0], format!("{colour:?}"), status.name());
        let life = eyes.life.map_or(String::new(), |life| format!("  {}", life.name()));
        let (count, eyes) = (stones.len(), eyes.fraction);
        format!("{first:<7}{colour:<7}{count:>6}  {status:<14}{eyes:>5.2}{life}")
    }));
    lines.push(format!("\nCaptured: {black} by Black, {white} by White"));
    for (flood, how) in report.floods.iter().zip(["with all stones", "without the dead"]) {
        let (Flood { black, white, .. }, result) = (flood, result(flood.margin));
        lines.push(format!("Flood {how}: {black} empty points to {white}, {result}"));
    }
    let (result, rules) = (result(report.margin), setup.rules.name());
    lines.push(format!("Result: {result} ({}, {rules} rules, komi {})", report.basis, setup.komi));
    lines.join("\n")
}
