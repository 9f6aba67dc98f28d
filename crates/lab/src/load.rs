//! One coordinator core against a simulated fleet, with the real `plygrid analyse` as its client.
//!
//! The coordinator has core 0 to itself; the fleet and the client share the core that this program
//! is given. It needs Linux and `taskset`.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use plygrid_api::{BatchSettings, ClientError, PositionQuery};
use plygrid_chess::Mainline;
use plygrid_model::Limit;
use shakmaty::Chess;
use tokio::sync::mpsc;
use tokio::task::{JoinSet, LocalSet, spawn_local};
use tokio::time::sleep;
use tonic::Code;

use crate::games;
use crate::load_fleet::{Fleet, PER_NODE};
use crate::server::{Running, Server};
use crate::stopwatch::{peak_memory, processor_time};

const POSITION_CLIENTS: u64 = 500;
/// As many as a coordinator takes.
const BATCHES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Scenario {
    /// Tasks take no time
    Instant,
    Steady,
    /// One worker in twenty is ten times slower
    Slow,
    /// Three workers in ten vanish as the measurement starts
    Vanishing,
    /// 500 clients each ask about a position at once, beside the batch
    Positions,
    /// 256 clients each stream games, in place of `plygrid analyse`
    Batches,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Games, which are sent again and again
    pgn: PathBuf,
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "instant,steady,slow,vanishing,batches,positions"
    )]
    scenario: Vec<Scenario>,
    #[arg(long, default_value_t = 1000)]
    workers: usize,
    #[arg(long, default_value_t = 50_000)]
    nodes: u64,
    /// How long each scenario is measured
    #[arg(long, default_value_t = 40)]
    seconds: u64,
    #[arg(long, default_value = "target/release/plygrid")]
    plygrid: PathBuf,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: &Args) -> Result<()> {
    rlimit::increase_nofile_limit(u64::MAX)?;
    println!(
        "| Scenario | Tasks a second | Positions a second | Fleet busy | Coordinator's core | Peak memory |"
    );
    println!("| --- | --- | --- | --- | --- | --- |");
    for &scenario in &args.scenario {
        LocalSet::new().run_until(measure(args, scenario)).await?;
    }
    Ok(())
}

async fn measure(args: &Args, scenario: Scenario) -> Result<()> {
    let mut pinned = Command::new("taskset");
    pinned.args(["--cpu-list", "0"]).arg(&args.plygrid);
    let server = Server::start(pinned, &["--slots", "0", "--cache", "off"])?;
    let mut fleet = Fleet::default();
    for index in 0..args.workers {
        let per_node = match scenario {
            Scenario::Instant => Duration::ZERO,
            Scenario::Slow if index % 20 == 0 => PER_NODE * 10,
            _ => PER_NODE,
        };
        fleet.add(&server.address, per_node).await?;
    }
    let (_client, mut streams) = match scenario {
        Scenario::Batches => (None, endless_streams(args, &server).await?),
        _ => (Some(endless_analysis(args, &server)?), JoinSet::new()),
    };
    let pid = server.process.0.id();
    sleep(Duration::from_secs(10)).await;

    if scenario == Scenario::Vanishing {
        fleet.shrink_to(args.workers * 7 / 10);
    }
    let (_, started, processor_before) = (fleet.take_done(), Instant::now(), processor_time(pid)?);
    if scenario == Scenario::Positions {
        return position_clients(args, &server).await;
    }
    sleep(Duration::from_secs(args.seconds)).await;
    let (done, seconds) = (fleet.take_done(), started.elapsed().as_secs_f64());
    if let Some(ended) = streams.try_join_next() {
        bail!("a batch has ended: {ended:?}");
    }
    let busy = 1.0 - done.wasted.as_secs_f64() / (seconds * fleet.len() as f64);
    println!(
        "| {scenario:?} | {:.0} | {:.0} | {:.1}% | {:.0}% | {:.0} MB |",
        done.tasks as f64 / seconds,
        done.positions as f64 / seconds,
        100.0 * busy,
        100.0 * (processor_time(pid)? - processor_before) / seconds,
        peak_memory(pid).context("the coordinator has ended")?,
    );
    Ok(())
}

/// `plygrid analyse`, which writes in the order of its input.
fn endless_analysis(args: &Args, server: &Server) -> Result<Running> {
    let games = [std::fs::read(&args.pgn)?, b"\n".to_vec()].concat();
    let mut analyse = Command::new(&args.plygrid);
    analyse.args(["analyse", "-", "--nodes", &args.nodes.to_string()]);
    analyse.args(["--server", &server.address.to_string()]);
    let mut client =
        Running(analyse.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
    let mut input = client.0.stdin.take().context("no input")?;
    std::thread::spawn(move || while input.write_all(&games).is_ok() {});
    Ok(client)
}

/// Each has its own connection. So many `plygrid analyse` would not fit beside the coordinator.
async fn endless_streams(args: &Args, server: &Server) -> Result<JoinSet<Result<(), ClientError>>> {
    let games: Rc<[Mainline]> = games::read(std::slice::from_ref(&args.pgn))?.into();
    let mut settings = BatchSettings::default();
    (settings.limit, settings.is_default_limit) = (Limit::nodes(args.nodes), false);
    let mut streams = JoinSet::new();
    for first in 0..BATCHES {
        let (games, (sender, input)) = (Rc::clone(&games), mpsc::channel(4));
        let mut batch = server.client().await?.analyse_games(&settings, input).await?;
        spawn_local(async move {
            for game in games.iter().cycle().skip(first) {
                let Ok(()) = sender.send(game.clone()).await else { return };
            }
        });
        streams.spawn_local(async move {
            while batch.next().await?.is_some() {}
            Ok(())
        });
    }
    Ok(streams)
}

async fn position_clients(args: &Args, server: &Server) -> Result<()> {
    let (mut callers, mut clients) = (JoinSet::new(), Vec::new());
    for _ in 0..POSITION_CLIENTS {
        clients.push(server.client().await?);
    }
    let started = Instant::now();
    for (client, index) in clients.into_iter().zip(0..) {
        // A limit of its own keeps each from sharing another's search.
        let mut query = PositionQuery::new(Mainline::new(Chess::default()));
        query.limit = Limit::nodes(10 * args.nodes + index);
        callers.spawn(async move { client.analyse_position(&query).await?.finish().await });
    }
    let (mut answered, mut refused) = (0, 0);
    for outcome in callers.join_all().await {
        match outcome {
            Ok(_) => answered += 1,
            Err(ClientError::Refused { code: Code::ResourceExhausted, .. }) => refused += 1,
            Err(error) => return Err(error.into()),
        }
    }
    println!(
        "\nPosition clients: {answered} answered and {refused} refused in {:.1?}",
        started.elapsed()
    );
    Ok(())
}
