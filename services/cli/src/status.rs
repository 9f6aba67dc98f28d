//! `plygrid status`: a cluster's coordinators, workers, engines, load and jobs.

use std::io::{self, Write};

use plygrid_api::{CacheStatus, ClusterStatus};
use plygrid_views::cluster::Status;

use crate::exit::Exit;
use crate::job;
use crate::remote::ServerFlags;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long, env = "PLYGRID_JSON")]
    json: bool,
    #[command(flatten)]
    server: ServerFlags,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let status = ClusterStatus::from(args.server.connect().await?.status().await?);
    let mut out = io::stdout().lock();
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&Status::from(&status))?)?;
    } else {
        let (slots, busy) = (status.slots(), status.busy_slots());
        writeln!(
            out,
            "plygrid {} at {}: {busy} of {slots} slots busy",
            status.version, args.server.server
        )?;
        if let Some(CacheStatus { up, hits, misses }) = status.cache {
            let state = if up { "" } else { ", which cannot be reached now" };
            writeln!(out, "{hits} of {} positions came from the cache{state}", hits + misses)?;
        }
        write_tables(&mut out, &status)?;
    }
    Ok(Exit::Done)
}

fn write_tables(out: &mut impl Write, status: &ClusterStatus) -> io::Result<()> {
    let coordinators = status.coordinators.iter().map(|coordinator| {
        let state = match (coordinator.leaving, coordinator.answered) {
            (true, _) => "leaving",
            (false, true) => "serving",
            (false, false) => "no answer",
        };
        [
            coordinator.address.clone(),
            state.to_owned(),
            coordinator.workers.to_string(),
            format!("{}/{}", coordinator.busy_slots, coordinator.slots),
            coordinator.version.clone(),
        ]
    });
    table(out, ["Coordinator", "State", "Workers", "Busy", "Version"], coordinators)?;
    let engines = status.engines.iter().map(|load| {
        [
            load.engine.name.clone(),
            load.slots.to_string(),
            load.running_tasks.to_string(),
            load.waiting_tasks.to_string(),
            load.engine.id.to_string(),
        ]
    });
    table(out, ["Engine", "Slots", "Running", "Waiting", "Identity"], engines)?;
    let pools = status.pools.iter().map(|pool| {
        [
            pool.name.clone(),
            pool.engine.clone(),
            pool.slots.to_string(),
            pool.demand_slots.to_string(),
        ]
    });
    table(out, ["Pool", "Engine", "Slots", "Demand"], pools)?;
    let workers = status.workers.iter().map(|worker| {
        let busy = if worker.set_aside {
            "set aside".to_owned()
        } else {
            format!("{}/{}", worker.busy_slots, worker.slots)
        };
        let engines: Vec<_> = worker.engines.iter().map(|engine| engine.name.as_str()).collect();
        [worker.name.clone(), worker.pool.clone().unwrap_or_default(), busy, engines.join(", ")]
    });
    table(out, ["Worker", "Pool", "Busy", "Engines"], workers)?;
    table(out, ["Job"], status.jobs.iter().map(|job| [job::status::line(job)]))
}

/// Writes nothing without rows.
fn table<const N: usize>(
    out: &mut impl Write,
    head: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    let rows: Vec<_> = std::iter::once(head.map(str::to_owned)).chain(rows).collect();
    if rows.len() == 1 {
        return Ok(());
    }
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    writeln!(out)?;
    rows.iter().try_for_each(|row| {
        let cells: String =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        writeln!(out, "{}", cells.trim_end())
    })
}
