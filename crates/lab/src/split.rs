//! Measures what more slots gain in a deep search: better moves, or faster rankings.

use anyhow::{Context, Result, ensure};
use plygrid_chess::Root;
use plygrid_model::{Limit, Line, MoveText};

use crate::epd::Record;
use crate::split_fleet;

#[derive(Debug, clap::Args)]
pub struct BestArgs {
    #[command(flatten)]
    fleet: split_fleet::Args,
    /// Nodes for each slot
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..=Limit::MAX_NODES))]
    nodes: u64,
    /// Ask for so many lines, and score them together as well as the first
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    lines: u8,
}

#[derive(Debug, clap::Args)]
pub struct LinesArgs {
    #[command(flatten)]
    fleet: split_fleet::Args,
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=i64::from(Limit::MAX_DEPTH)))]
    depth: u32,
    /// How many lines to find [default: all]
    #[arg(long, value_parser = clap::value_parser!(u8).range(2..))]
    lines: Option<u8>,
}

/// Prints each fleet's score, and its gain over the first fleet on the same positions.
pub fn best(args: &BestArgs) -> Result<()> {
    let (limit, sizes) = (Limit::nodes(args.nodes), &args.fleet.slots);
    let rows = args.fleet.measure(|fleet, record| {
        let (worth, root) = (worth(record)?, Root::new(record.position.clone()));
        let mut best = Vec::from_iter(worth.iter().map(|worth| worth.1));
        best.sort_by(|a, b| b.total_cmp(a));
        let possible: f64 = best.iter().take(args.lines.into()).sum();
        let points = |line: &Line| {
            worth.iter().find(|worth| worth.0 == line.root_move()).map_or(0.0, |worth| worth.1)
        };
        let scores = sizes.iter().map(|slots| {
            let (answer, path) = fleet.split(&root, args.lines.into(), limit, slots.get())?;
            let all = 100.0 * answer.lines.iter().map(points).sum::<f64>() / possible;
            Ok([points(answer.best()), all, path.0 as f64])
        });
        scores.collect::<Result<Vec<_>>>()
    })?;
    println!("{} positions, {limit} for each slot\n", rows.len());
    let columns = if args.lines == 1 { 1 } else { 2 };
    let headings = ["Score, % | Gain | ", "All lines, % | Gain | "][..columns].concat();
    println!("| Slots | {headings}Critical path |\n|{}", " --- |".repeat(2 * columns + 2));
    for (i, slots) in sizes.iter().enumerate() {
        let cells = (0..columns).map(|column| {
            let (score, error) = mean(rows.iter().map(|row| row[i][column]));
            let (gain, gain_error) = mean(rows.iter().map(|row| row[i][column] - row[0][column]));
            format!("{score:.1} ± {error:.1} | {gain:+.1} ± {gain_error:.1} | ")
        });
        let (path, _) = mean(rows.iter().map(|row| row[i][2]));
        println!("| {slots} | {}{path:.0} |", cells.collect::<String>());
    }
    Ok(())
}

/// Prints how many times fewer nodes lie on each fleet's critical path than one engine searches.
pub fn lines(args: &LinesArgs) -> Result<()> {
    let (limit, sizes) = (Limit::depth(args.depth), &args.fleet.slots);
    let lines = args.lines.map_or(usize::MAX, usize::from);
    let rows = args.fleet.measure(|fleet, record| {
        let root = Root::new(record.position.clone());
        let plain = fleet.plain(&root, lines, limit)?.nodes.0 as f64;
        let costs = sizes.iter().map(|slots| {
            let (answer, path) = fleet.split(&root, lines, limit, slots.get())?;
            Ok((path.0 as f64, answer.nodes.0 as f64))
        });
        Ok((plain, costs.collect::<Result<Vec<_>>>()?))
    })?;
    let (plain, _) = mean(rows.iter().map(|row| row.0));
    println!("{} positions, {limit}; one engine needs {plain:.0} nodes for each\n", rows.len());
    println!("| Slots | Times as fast | Times the work |\n| --- | --- | --- |");
    for (i, slots) in sizes.iter().enumerate() {
        let (path, _) = mean(rows.iter().map(|row| row.1[i].0));
        let (work, _) = mean(rows.iter().map(|row| row.1[i].1));
        let speed = plain / path;
        // The error of a ratio of means is that of its residuals.
        let (_, error) = mean(rows.iter().map(|row| (row.0 - speed * row.1[i].0) / path));
        println!("| {slots} | {speed:.2} ± {error:.2} | {:.2} |", work / plain);
    }
    Ok(())
}

/// The moves that score, in percent: by the points in `c8` for the moves in `c7`, as in the
/// Strategic Test Suite, or else in full for `bm`.
fn worth(record: &Record) -> Result<Vec<(MoveText, f64)>> {
    let Some(points) = record.operand("c8") else {
        let best = record.moves("bm")?;
        ensure!(!best.is_empty(), "there is neither bm nor c8");
        return Ok(best.into_iter().map(|m| (m, 100.0)).collect());
    };
    let points = points.split_whitespace().map(|points| points.parse::<u32>().map(f64::from));
    let points = points.collect::<Result<Vec<_>, _>>().context("c8")?;
    let (moves, most) = (record.moves("c7")?, points.iter().copied().fold(1.0, f64::max));
    ensure!(moves.len() == points.len(), "c7 and c8 differ in length");
    Ok(moves.into_iter().zip(points).map(|(m, points)| (m, 100.0 * points / most)).collect())
}

/// The mean and its standard error.
fn mean(values: impl ExactSizeIterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.clone().sum::<f64>() / count;
    let squares: f64 = values.map(|value| (value - mean).powi(2)).sum();
    (mean, (squares / (count - 1.0).max(1.0) / count).sqrt())
}
