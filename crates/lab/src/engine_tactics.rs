//! Counts the positions of a suite in which the built-in engine finds the right move.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use plygrid_chess_engine::{Engine, Request};
use plygrid_model::{Limit, MoveText};

use crate::epd::{self, Record};
use crate::threads::on_all_cores;

const HASH_MB: usize = 16;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Positions with best moves (`bm`) or moves to avoid (`am`)
    epd: PathBuf,
    /// Nodes for each position
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    nodes: u64,
}

struct Problem {
    record: Record,
    best: Vec<MoveText>,
    avoid: Vec<MoveText>,
}

impl Problem {
    fn new(record: Record) -> Result<Self> {
        let (best, avoid) = (record.moves("bm")?, record.moves("am")?);
        ensure!(!best.is_empty() || !avoid.is_empty(), "{}: neither bm nor am", record.place);
        Ok(Self { record, best, avoid })
    }

    /// The engine's move, if it is wrong.
    fn miss(&self, engine: &mut Engine, limit: Limit) -> Option<MoveText> {
        engine.clear();
        let played = engine.answer(&Request::new(&self.record.position, limit))?.best().root_move();
        let among_best = self.best.is_empty() || self.best.contains(&played);
        (!among_best || self.avoid.contains(&played)).then_some(played)
    }
}

pub fn run(args: &Args) -> Result<()> {
    let problems =
        epd::read(&args.epd)?.into_iter().map(Problem::new).collect::<Result<Vec<_>>>()?;
    let limit = Limit::nodes(args.nodes);
    let miss = |engine: &mut Engine, index: usize| {
        let problem = &problems[index];
        Ok(problem.miss(engine, limit).map(|played| (&problem.record, played)))
    };
    let misses = on_all_cores(problems.len(), || Engine::new(HASH_MB), miss)?;
    let misses = Vec::from_iter(misses.into_iter().flatten());
    for (record, played) in &misses {
        println!("missed {}: played {played}", record.operand("id").unwrap_or(&record.place));
    }
    println!("solved {} of {} at {limit}", problems.len() - misses.len(), problems.len());
    Ok(())
}
