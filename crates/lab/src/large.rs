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

pub fn reading(args: &Args) -> Result<()> {
    let mut ours = Command::new(&args.plygrid);
    let mut theirs = Command::new(program("pgn-extract"));
    let mut commands = [ours.arg("check"), theirs.args(["-r", "-s", "--quiet"])]
        .map(|command| command.arg(&args.pgn));
    let mut best = [f64::MAX; 2];
    for _ in 0..ROUNDS {
        for (command, best) in commands.iter_mut().zip(&mut best) {
            *best = best.min(watch(command, Duration::from_millis(2))?.0);
        }
    }
    let [ours, theirs] = best;
    println!(
        "plygrid check: {ours:.2} s; pgn-extract -r: {theirs:.2} s; {:.1} times as fast",
        theirs / ours
    );
    Ok(())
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
