//! Compares the built-in engine's nodes a second with other engines', on one thread.

use std::iter;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use plygrid_chess::Root;
use plygrid_drivers::{Driver, Installed, Query, Settings};
use plygrid_model::{Evaluation, Limit, Nodes};

use crate::epd;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The positions to search
    epd: PathBuf,
    /// UCI engines to compare with, by name or path
    #[arg(long, value_name = "NAME", num_args = 1..)]
    peer: Vec<String>,
    /// Milliseconds for each position and engine
    #[arg(long, default_value_t = 500, value_parser = clap::value_parser!(u64).range(1..))]
    movetime: u64,
}

struct Runner {
    title: String,
    driver: Box<dyn Driver>,
    nodes: Nodes,
    time: Duration,
}

impl Runner {
    fn new(name: &str) -> Result<Self> {
        let engine = Installed::find(name, &Settings::default())?;
        let title = engine.info().title.clone();
        Ok(Self { title, driver: engine.driver(), nodes: Nodes(0), time: Duration::ZERO })
    }

    /// Some engines do not report the nodes of an unfinished iteration, so time is counted only
    /// until the node count last rose.
    fn search(&mut self, query: &Query) -> Result<()> {
        self.driver.clear()?;
        let (start, mut nodes, mut time) = (Instant::now(), Nodes(0), Duration::ZERO);
        let mut note = |evaluation: &Evaluation| {
            if evaluation.nodes > nodes {
                (nodes, time) = (evaluation.nodes, start.elapsed());
            }
        };
        let last = self.driver.search(query, &AtomicBool::new(false), &mut note)?;
        note(&last);
        self.nodes += nodes;
        self.time += time;
        Ok(())
    }

    fn speed(&self) -> f64 {
        self.nodes.0 as f64 / self.time.as_secs_f64()
    }
}

pub fn run(args: &Args) -> Result<()> {
    let records = epd::read(&args.epd)?;
    let names = iter::once("builtin").chain(args.peer.iter().map(String::as_str));
    let mut runners = names.map(Runner::new).collect::<Result<Vec<_>>>()?;
    let limit = Limit::movetime(Duration::from_millis(args.movetime));
    // The engines take turns, so that a busy spell on the machine slows them all alike.
    for record in &records {
        let root = Root::new(record.position.clone());
        for runner in &mut runners {
            let searched = runner.search(&Query::best(&root, limit));
            searched.with_context(|| format!("{}: {}", record.place, runner.title))?;
        }
    }
    println!("{} positions at {limit}, one thread", records.len());
    println!("{:<28} {:>14} {:>14}", "engine", "nodes a second", "ours / theirs");
    for runner in &runners {
        let ratio = runners[0].speed() / runner.speed();
        println!("{:<28} {:>14.0} {ratio:>14.2}", runner.title, runner.speed());
    }
    Ok(())
}
