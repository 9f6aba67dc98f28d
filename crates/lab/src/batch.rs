//! What `plygrid analyse` costs beyond its engine, how it scales, and what its cache saves.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;
use plygrid_chess::pgn::{Reader, pass_through};
use plygrid_input::read_to_string;
use plygrid_model::GameKind;
use plygrid_testkit::RedisServer;
use tempfile::TempDir;

use crate::stopwatch::{Timing, time};

#[derive(Debug, clap::Args)]
pub struct Args {
    pgn: PathBuf,
    /// Use the first so many games
    #[arg(long, default_value_t = 200)]
    games: usize,
    #[arg(long, default_value_t = 10_000)]
    nodes: u64,
    /// The name of a UCI engine
    #[arg(long, default_value = "stockfish")]
    engine: String,
    #[arg(long, default_value = "target/release/plygrid")]
    plygrid: PathBuf,
}

#[derive(Debug, clap::Args)]
pub struct OverheadArgs {
    #[command(flatten)]
    batch: Args,
    /// A peer to run on the same games, as PEER PGN --nodes N --processes 2
    #[arg(long)]
    peer: Option<PathBuf>,
}

pub fn overhead(args: &OverheadArgs) -> anyhow::Result<()> {
    let bench = Bench::new(&args.batch)?;
    println!("| Run | Seconds | Engine CPU | Own CPU | Own / engine | Speed / 1 slot |");
    println!("| --- | --- | --- | --- | --- | --- |");
    let single = bench.analyse(1, "off")?.0;
    let row = |name: &str, Timing { wall, engine, own }| {
        let (share, speed) = (100.0 * own / engine, single.wall / wall);
        println!("| {name} | {wall:.1} | {engine:.1} | {own:.2} | {share:.1}% | {speed:.2} |");
    };
    row("plygrid, 1 slot", single);
    row("plygrid, 2 slots", bench.analyse(2, "off")?.0);
    if let Some(peer) = &args.peer {
        let mut command = Command::new(peer);
        command.arg(&bench.games).args(["--nodes", &args.batch.nodes.to_string()]);
        row("Peer, 2 processes", time(command.args(["--processes", "2"]), &args.batch.engine)?);
    }
    Ok(())
}

pub fn cache(args: &Args) -> anyhow::Result<()> {
    let (bench, redis) = (Bench::new(args)?, RedisServer::start());
    println!("| Store | First run | Own CPU / engine | Second run | Its nodes | Speed-up |");
    println!("| --- | --- | --- | --- | --- | --- |");
    let file = bench.folder.path().join("cache.sqlite").into_os_string();
    for (store, location) in [("File", file), ("Redis", redis.url().into())] {
        let (first, _) = bench.analyse(2, &location)?;
        let (second, nodes) = bench.analyse(2, &location)?;
        println!(
            "| {store} | {:.1} s | {:.1}% | {:.2} s | {nodes} | {:.0} |",
            first.wall,
            100.0 * first.own / first.engine,
            second.wall,
            first.wall / second.wall,
        );
    }
    Ok(())
}

struct Bench<'a> {
    args: &'a Args,
    folder: TempDir,
    games: PathBuf,
}

impl<'a> Bench<'a> {
    fn new(args: &'a Args) -> anyhow::Result<Self> {
        let folder = TempDir::new()?;
        let games = folder.path().join("games.pgn");
        fs::write(&games, first_games(&args.pgn, args.games)?)?;
        Ok(Self { args, folder, games })
    }

    /// The time that a run takes, and the nodes that it searches.
    fn analyse(&self, slots: u32, cache: impl AsRef<OsStr>) -> anyhow::Result<(Timing, u64)> {
        let summary = self.folder.path().join("summary.json");
        let mut command = Command::new(&self.args.plygrid);
        command.arg("analyse").arg(&self.games).arg("--summary").arg(&summary);
        command.arg("--cache").arg(cache).args(["--engine", &self.args.engine]);
        command.args(["--nodes", &self.args.nodes.to_string(), "--slots", &slots.to_string()]);
        let timing = time(&mut command, &self.args.engine)?;
        let summary: serde_json::Value = serde_json::from_slice(&fs::read(summary)?)?;
        Ok((timing, summary["nodes"].as_u64().context("the summary has no nodes")?))
    }
}

fn first_games(path: &Path, count: usize) -> anyhow::Result<String> {
    let file = read_to_string(path, GameKind::Chess)
        .with_context(|| format!("cannot read {}", path.display()))?;
    let mut text = String::new();
    for game in Reader::new(file).take(count) {
        text += &pass_through(game?.text());
    }
    Ok(text)
}
