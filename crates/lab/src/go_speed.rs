//! Go playouts in each second of processor time, from an empty board, on one thread.

use std::process::{self, Command};
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use plygrid_drivers::{Installed, Settings};
use plygrid_go::{Position, Rules, Setup};
use plygrid_model::{Basis, Growth, Policy, SearchStep};
use plygrid_testkit::Gtp;

use crate::stopwatch::processor_time;

/// Of a tree search, on 9x9 and on 19x19. Uniform playouts get four times as many.
const PLAYOUTS: [(u32, u64); 2] = [(9, 50_000), (19, 15_000)];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A GTP program that plays {} playouts in a tree search for one move, with its arguments
    #[arg(last = true)]
    peer: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    println!(
        "| Size | Uniform | With shapes | Tree search | The peer's tree search |\n| --- | --- | --- | --- | --- |"
    );
    for (size, count) in PLAYOUTS {
        let position = Position::new(Setup::new(size, Rules::Chinese))?.into();
        let centre = (if size == 9 { "E5" } else { "K10" }).parse()?;
        let flat = |policy, count| {
            (count, SearchStep::Playouts { seed: 0, policy, batches: vec![(centre, 0..count)] })
        };
        let growth = Growth::alone(0, Basis::Playouts, count);
        print!("| {size}x{size} |");
        for (count, step) in [
            flat(Policy::Uniform, 4 * count),
            flat(Policy::Guided, count),
            (count, SearchStep::Grow(growth)),
        ] {
            let mut driver = Installed::find("builtin", &Settings::default())?.driver();
            print!(
                " {:.0} |",
                rate(process::id(), count, || Ok(driver.step(
                    &position,
                    &step,
                    &AtomicBool::new(false)
                )?))?
            );
        }
        println!(
            " {} |",
            if args.peer.is_empty() {
                String::new()
            } else {
                format!("{:.0}", peer(&args.peer, size, count)?)
            }
        );
    }
    Ok(())
}

pub fn rate<T>(pid: u32, count: u64, work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let before = processor_time(pid)?;
    work()?;
    Ok(count as f64 / (processor_time(pid)? - before))
}

fn peer(words: &[String], size: u32, count: u64) -> Result<f64> {
    let mut words = words.iter().map(|word| word.replace("{}", &count.to_string()));
    let mut peer = Gtp::start(Command::new(words.next().context("no program")?).args(words))?;
    for command in [&format!("boardsize {size}"), "clear_board", "komi 7.5"] {
        peer.ask(command)?;
    }
    rate(peer.pid(), count, || Ok(peer.ask("genmove b")?))
}
