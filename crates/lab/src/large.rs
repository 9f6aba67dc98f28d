//! How `plygrid` copes with a large database: the speed of reading, and memory over a long run.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use plygrid_testkit::program;
use tempfile::TempDir;

use crate::stopwatch::peak_memory;

const ROUNDS: usize = 5;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// An uncompressed file of at least 40,000 games
    pgn: PathBuf,
    #[arg(long, default_value = "target/release/plygrid")]
    plygrid: PathBuf,
}

/// Our command, and pgn-extract's arguments for the same job.
const JOBS: [(&str, &str); 5] = [
    ("check", "-r"),
    ("select --player Kasparov", "-TpKasparov"),
    ("select --player Kasparov --colour white --since 1990", "-TwKasparov -Tda1989"),
    ("select --result 1-0", "-Tr1-0"),
    ("select --eco B9", "-TeB9"),
];

pub fn reading(args: &Args) -> Result<()> {
    println!("| plygrid | pgn-extract | Ours | Theirs | Times as fast | Our memory |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for (job, their_job) in JOBS {
        let mut ours = Command::new(&args.plygrid);
        let mut theirs = Command::new(program("pgn-extract"));
        ours.args(job.split(' ')).arg(&args.pgn);
        theirs.args(["-s", "--quiet"]).args(their_job.split(' ')).arg(&args.pgn);
        let games = [games_written(&mut ours)?, games_written(&mut theirs)?];
        ensure!(games[0] == games[1], "{job} and {their_job} choose {games:?} games");
        let mut best = [f64::MAX; 2];
        for _ in 0..ROUNDS {
            for (command, best) in [&mut ours, &mut theirs].into_iter().zip(&mut best) {
                let started = Instant::now();
                let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
                *best = best.min(started.elapsed().as_secs_f64());
                ensure!(matches!(status.code(), Some(0 | 3)), "{command:?}: {status}");
            }
        }
        let (peak, ratio) = (watch(&mut ours, Duration::from_millis(1))?.1, best[1] / best[0]);
        let [ours, theirs] = best;
        println!(
            "| `{job}` | `{their_job}` | {ours:.3} s | {theirs:.2} s | {ratio:.1} | {peak:.0} MB |"
        );
    }
    Ok(())
}

fn games_written(command: &mut Command) -> Result<usize> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?.stdout;
    Ok(output.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b"[Event ")).count())
}

pub fn memory(args: &Args) -> Result<()> {
    println!("| Games | Seconds | Peak memory |\n| --- | --- | --- |");
    for games in [4_000, 40_000] {
        let folder = TempDir::new()?;
        let mut command = Command::new(&args.plygrid);
        command.arg("analyse").arg(&args.pgn).args([
            "--games",
            &games.to_string(),
            "--nodes",
            "100",
        ]);
        // The built-in engine lives in the process, so its hash is kept out of the figure.
        command.args(["--engine", "builtin", "--hash", "1", "--cache", "off", "-o"]);
        let (seconds, peak) =
            watch(command.arg(folder.path().join("out.pgn")), Duration::from_millis(20))?;
        println!("| {games} | {seconds:.1} | {peak:.1} MB |");
    }
    Ok(())
}

/// Runs a command, and returns its seconds and its peak memory in megabytes.
fn watch(command: &mut Command, every: Duration) -> Result<(f64, f64)> {
    let started = Instant::now();
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let (mut child, mut peak) = (child.with_context(|| format!("cannot run {command:?}"))?, 0.0);
    loop {
        if let Some(status) = child.try_wait()? {
            ensure!(matches!(status.code(), Some(0 | 3)), "{command:?}: {status}");
            return Ok((started.elapsed().as_secs_f64(), peak));
        }
        peak = peak_memory(child.id()).unwrap_or(peak);
        sleep(every);
    }
}
