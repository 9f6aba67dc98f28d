//! Measures explored trees: how busy they keep a fleet, how they scale, and what they hold.
//!
//! The first two run the real coordinator and the real `plygrid explore` on simulated workers.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use plygrid_tree::Seed;
use shakmaty::Chess;
use tokio::task::LocalSet;
use tokio::time::sleep;

use crate::games;
use crate::load_fleet::{Fleet, PER_NODE};
use crate::server::{Running, Server};
use crate::stopwatch::{peak_memory, processor_time};

const LOOK_EVERY: Duration = Duration::from_millis(5);

#[derive(Debug, clap::Args)]
pub struct BusyArgs {
    #[arg(long, default_value_t = 256)]
    workers: usize,
    #[arg(long, default_value_t = 5000)]
    positions: u64,
    /// Measure from when so many positions have been searched
    #[arg(long, default_value_t = 500)]
    from: u64,
    #[arg(long, default_value_t = 100_000)]
    nodes: u64,
    #[arg(long, default_value = "target/release/plygrid")]
    plygrid: PathBuf,
}

#[derive(Debug, clap::Args)]
pub struct SizeArgs {
    #[arg(long, value_delimiter = ',', default_value = "100000,1000000")]
    positions: Vec<u64>,
    #[arg(long, default_value = "target/release/plygrid")]
    plygrid: PathBuf,
}

#[derive(Debug, clap::Args)]
pub struct CoverageArgs {
    /// A tree from the start position, in JSON
    tree: PathBuf,
    games: PathBuf,
}

/// A coordinator without a cache, and its workers. `is_slow` picks those that take ten times as long.
async fn cluster(
    plygrid: &Path,
    workers: usize,
    per_node: Duration,
    is_slow: impl Fn(usize) -> bool,
) -> Result<(Server, Fleet)> {
    let server = Server::start(Command::new(plygrid), &["--slots", "0", "--cache", "off"])?;
    let mut fleet = Fleet::default();
    for index in 0..workers {
        fleet.add(&server.address, per_node * if is_slow(index) { 10 } else { 1 }).await?;
    }
    Ok((server, fleet))
}

fn explore(plygrid: &Path, server: &Server, flags: &[&str]) -> Result<Running> {
    let mut explore = Command::new(plygrid);
    explore.args(["explore", "--server", &server.address.to_string()]).args(flags);
    Ok(Running(explore.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?))
}

async fn reach(fleet: &Fleet, positions: u64, client: &mut Running) -> Result<()> {
    while fleet.whole_searches() < positions {
        let has_ended = client.0.try_wait()?.is_some();
        ensure!(
            !has_ended || fleet.whole_searches() >= positions,
            "plygrid explore has ended early"
        );
        sleep(LOOK_EVERY).await;
    }
    Ok(())
}

/// Time on a search whose answer is not used counts as idle.
#[tokio::main(flavor = "current_thread")]
pub async fn busy(args: &BusyArgs) -> Result<()> {
    println!("| Slow workers | Fleet busy | Time |\n| --- | --- | --- |");
    let (positions, nodes) = (args.positions.to_string(), args.nodes.to_string());
    for slow in [0, args.workers.div_ceil(20)] {
        let measure = async {
            let is_slow = |index| index % 20 == 0 && slow > 0;
            let (server, fleet) = cluster(&args.plygrid, args.workers, PER_NODE, is_slow).await?;
            let flags = ["--positions", &positions, "--nodes", &nodes];
            let mut client = explore(&args.plygrid, &server, &flags)?;
            reach(&fleet, args.from, &mut client).await?;
            let (_, started) = (fleet.take_done(), Instant::now());
            while client.0.try_wait()?.is_none() {
                sleep(LOOK_EVERY).await;
            }
            let (wasted, seconds) = (fleet.take_done().wasted, started.elapsed().as_secs_f64());
            let busy = 1.0 - wasted.as_secs_f64() / (seconds * args.workers as f64);
            println!("| {slow} | {:.1}% | {seconds:.1} s |", 100.0 * busy);
            anyhow::Ok(())
        };
        LocalSet::new().run_until(measure).await?;
    }
    Ok(())
}

/// Grows a tree on workers that take no time, kills the client, and has it go on from its checkpoint.
#[tokio::main(flavor = "current_thread")]
pub async fn size(args: &SizeArgs) -> Result<()> {
    println!(
        "| Positions | Growing | Client's processor | Peak memory | Reopening | Its peak memory |"
    );
    println!("| --- | --- | --- | --- | --- | --- |");
    for &positions in &args.positions {
        let measure = async {
            let folder = tempfile::tempdir()?;
            let output = folder.path().join("tree.json").display().to_string();
            let (server, fleet) = cluster(&args.plygrid, 64, Duration::ZERO, |_| false).await?;
            let start = || explore(&args.plygrid, &server, &["-o", &output]);
            let (mut client, started) = (start()?, Instant::now());
            reach(&fleet, positions, &mut client).await?;
            let (growing, pid) = (started.elapsed(), client.0.id());
            let (processor, peak) =
                (processor_time(pid)?, peak_memory(pid).context("it has ended")?);
            drop(client);
            sleep(Duration::from_secs(1)).await;

            let (mut client, started) = (start()?, Instant::now());
            // More than were under way, so that it has planned new ones.
            reach(&fleet, fleet.whole_searches() + 1000, &mut client).await?;
            let again = peak_memory(client.0.id()).context("it has ended")?;
            let reopening = started.elapsed();
            println!(
                "| {positions} | {growing:.1?} | {processor:.1} s | {peak:.0} MB | {reopening:.1?} | {again:.0} MB |"
            );
            anyhow::Ok(())
        };
        LocalSet::new().run_until(measure).await?;
    }
    Ok(())
}

/// Prints the share of games whose every position up to a ply the tree has searched.
pub fn coverage(args: &CoverageArgs) -> Result<()> {
    let seed = Seed::from_json(File::open(&args.tree)?)?;
    let mut games = games::read(std::slice::from_ref(&args.games))?;
    games.retain(|game| *game.start() == Chess::default());
    println!("{} positions, {} games\n", seed.tree().len(), games.len());
    println!("| Plies | Games held, % |\n| --- | --- |");
    for plies in [2, 4, 6, 8, 10] {
        let is_held = |game: &&plygrid_chess::Mainline| {
            let first = game.plies().iter().take(plies).map(|ply| ply.uci(game.mode()).to_string());
            game.plies().len() >= plies && seed.tree().excerpt(&Vec::from_iter(first), 0).is_ok()
        };
        let held = games.iter().filter(is_held).count();
        println!("| {plies} | {:.1} |", 100.0 * held as f64 / games.len() as f64);
    }
    Ok(())
}
