//! One job on several coordinators with a simulated fleet: how busy that stays, and what each does.
//!
//! It needs Linux and `redis-server`.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use plygrid_testkit::RedisServer;
use tokio::task::LocalSet;
use tokio::time::sleep;

use crate::load_fleet::{Fleet, PER_NODE};
use crate::server::Server;
use crate::stopwatch::{peak_memory, processor_time};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Games enough to outlast the measurement
    pgn: PathBuf,
    #[arg(long, default_value_t = 4)]
    coordinators: usize,
    #[arg(long, default_value_t = 4000)]
    workers: usize,
    #[arg(long, default_value_t = 50_000)]
    nodes: u64,
    #[arg(long, default_value_t = 20)]
    warm_up_seconds: u64,
    #[arg(long, default_value_t = 40)]
    seconds: u64,
    #[arg(long, default_value = "target/release/plygrid")]
    plygrid: PathBuf,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: &Args) -> Result<()> {
    rlimit::increase_nofile_limit(u64::MAX)?;
    LocalSet::new().run_until(measure(args)).await
}

async fn measure(args: &Args) -> Result<()> {
    let (redis, storage) = (RedisServer::start(), tempfile::tempdir()?);
    let (url, folder) = (redis.url(), storage.path().to_str().context("a folder's name")?);
    let flags = ["--slots", "0", "--redis", &url, "--storage", folder];
    let start = |_| Ok((Server::start(Command::new(&args.plygrid), &flags)?, Fleet::default()));
    let mut all = (0..args.coordinators).map(start).collect::<Result<Vec<_>>>()?;
    // In turn, so that no coordinator ever has more than its share and hands workers over.
    for index in 0..args.workers {
        let (server, fleet) = &mut all[index % args.coordinators];
        fleet.add(&server.address, PER_NODE).await?;
    }
    let mut submit = Command::new(&args.plygrid);
    submit
        .args(["job", "submit", "--cache", "off", "--nodes", &args.nodes.to_string()])
        .arg(&args.pgn);
    submit.args(["--server", &all[0].0.address.to_string()]).stdout(Stdio::null());
    let submitted = tokio::task::spawn_blocking(move || submit.status()).await??;
    ensure!(submitted.success(), "the job was refused");
    sleep(Duration::from_secs(args.warm_up_seconds)).await;

    let pids =
        Vec::from_iter(all.iter().map(|(server, _)| server.process.0.id()).chain([redis.pid()]));
    let before = pids.iter().map(|&pid| processor_time(pid)).collect::<Result<Vec<_>>>()?;
    all.iter().for_each(|(_, fleet)| _ = fleet.take_done());
    let started = Instant::now();
    sleep(Duration::from_secs(args.seconds)).await;
    let seconds = started.elapsed().as_secs_f64();

    println!("| Process | Positions a second | Its fleet busy | Cores | Peak memory |");
    println!("| --- | --- | --- | --- | --- |");
    for (index, (&pid, before)) in pids.iter().zip(before).enumerate() {
        let work = all.get(index).map_or("Redis | |".to_owned(), |(_, fleet)| {
            let done = fleet.take_done();
            let busy = 1.0 - done.wasted.as_secs_f64() / (seconds * fleet.len() as f64);
            let positions = done.positions as f64 / seconds;
            format!("Coordinator {} | {positions:.0} | {:.1}%", index + 1, 100.0 * busy)
        });
        let cores = (processor_time(pid)? - before) / seconds;
        println!("| {work} | {cores:.3} | {:.0} MB |", peak_memory(pid).context("it has ended")?);
    }
    Ok(())
}
