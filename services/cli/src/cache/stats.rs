//! `plygrid cache stats`: where a cache is, how large, and what is in it.

use std::io::{self, Write};

use indicatif::{HumanBytes, HumanCount};
use plygrid_cache::{Admin, Location};
use plygrid_model::Method;
use serde_json::{Value, json};

use super::census::{Census, Group, Totals};
use crate::exit::Exit;
use crate::terminal::counted;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long, env = "PLYGRID_JSON")]
    json: bool,
}

pub async fn run(args: &Args, location: &Location) -> anyhow::Result<Exit> {
    let admin = Admin::open(location).await?;
    let (census, bytes) = (Census::take(&admin).await?, admin.bytes().await?);
    let mut out = io::stdout().lock();
    if args.json {
        writeln!(out, "{}", to_json(location, bytes, &census))?;
    } else {
        let positions = counted(census.positions(), "position");
        writeln!(out, "{location}: {positions} in {}", HumanBytes(bytes))?;
        write_table(&mut out, &census)?;
    }
    census.check_intact(location)?;
    Ok(Exit::Done)
}

/// To one decimal.
fn mean_depth(totals: &Totals) -> f64 {
    (10.0 * totals.depth_sum as f64 / totals.positions.max(1) as f64).round() / 10.0
}

fn to_json(location: &Location, bytes: u64, census: &Census) -> Value {
    let group = |(group, totals): (&Group, &Totals)| {
        let is_search = group.method == Method::Search;
        json!({
            "game": group.game,
            "method": group.method.name(),
            "engine": group.engine.as_str(),
            "positions": totals.positions,
            "tasks": totals.tasks,
            "record_bytes": totals.bytes,
            "nodes": is_search.then_some(totals.work),
            "playouts": (!is_search).then_some(totals.work),
            "mean_depth": is_search.then(|| mean_depth(totals)),
            "max_depth": is_search.then_some(totals.max_depth),
        })
    };
    json!({
        "location": location.to_string(),
        "store": if matches!(location, Location::Redis(_)) { "redis" } else { "file" },
        "bytes": bytes,
        "positions": census.positions(),
        "damaged": census.damaged,
        "groups": Value::from_iter(census.groups.iter().map(group)),
    })
}

fn write_table(out: &mut impl Write, census: &Census) -> io::Result<()> {
    if census.groups.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    let mut row = |[game, method, positions, work, depth, engine]: [&str; 6]| {
        writeln!(out, "{game:9}  {method:8}  {positions:>10}  {work:>17}  {depth:>10}  {engine}")
    };
    row(["Game", "Method", "Positions", "Nodes or playouts", "Mean depth", "Engine"])?;
    census.groups.iter().try_for_each(|(group, totals)| {
        let depth = (group.method == Method::Search).then(|| format!("{:.1}", mean_depth(totals)));
        row([
            group.game,
            group.method.name(),
            &HumanCount(totals.positions).to_string(),
            &HumanCount(totals.work).to_string(),
            &depth.unwrap_or_default(),
            &group.engine.as_str().replace(char::is_control, " "),
        ])
    })
}
