//! The two things that can search: trees on this machine's threads, and a cluster.

use std::num::NonZero;
use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use plygrid_api::{Client, Method, ProbeQuery, Worth};
use plygrid_drivers::{Driver, Installed, Settings};
use plygrid_go::{Move, Position};
use plygrid_model::{Candidate, Found, Limit, Policy};
use plygrid_plan::{Planner, SlotKey, Trees};

use crate::backend::accepted;

/// The planner sizes a probe to a tenth of this.
const TEN_PROBES: Duration = Duration::from_secs(1);

/// What to search.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    pub position: &'a Position,
    /// The moves to choose from; empty means all.
    pub only: &'a [Move],
    pub limit: Limit,
}

pub struct Engines {
    pub builtin: Builtin,
    pub cluster: Option<Cluster>,
    pub seed: u64,
}

impl Engines {
    /// Reports the moves, best first, whenever more is known. Dropping the future ends the search.
    pub async fn search(
        &mut self,
        question: Question<'_>,
        report: impl FnMut(Vec<Candidate>),
    ) -> Result<()> {
        match &self.cluster {
            Some(cluster) => cluster.search(question, self.seed, report).await,
            None => self.builtin.search(question, self.seed, report).await,
        }
    }
}

pub struct Builtin(Vec<Box<dyn Driver>>);

impl Builtin {
    pub fn new(slots: usize, hash_mb: u32) -> Result<Self> {
        let engine = Installed::find("builtin", &Settings { hash_mb, ..Settings::default() })?;
        Ok(Self((0..slots).map(|_| engine.driver()).collect()))
    }

    /// The slots work in rounds, so that no result depends on which of them is quicker. The first
    /// round is played however short the time.
    pub async fn search(
        &mut self,
        Question { position, only, limit }: Question<'_>,
        seed: u64,
        mut report: impl FnMut(Vec<Candidate>),
    ) -> Result<()> {
        let (start, total) = (Instant::now(), limit.playouts.unwrap_or(Limit::MAX_PLAYOUTS));
        let only = only.iter().map(|m| m.text()).collect();
        let mut trees = Trees::new(only, seed, Policy::Guided, total, true);
        let (slots, position) = (self.0.len().min(trees.wanted()), position.clone().into());
        let time = limit.movetime.unwrap_or(Duration::MAX);
        let ten_probes = time.clamp(Duration::from_millis(1), TEN_PROBES);
        loop {
            let round = Instant::now();
            let keys = (0..slots as u64).map(SlotKey);
            let probes: Vec<_> =
                keys.clone().map_while(|slot| trees.next_probe(slot, slots)).collect();
            let (position, stop) = (&position, &AtomicBool::new(false));
            let answers: Vec<_> = thread::scope(|scope| {
                let work = probes.iter().zip(&mut self.0);
                let threads: Vec<_> = work
                    .map(|(probe, driver)| scope.spawn(move || driver.probe(position, probe, stop)))
                    .collect();
                threads.into_iter().map(|thread| thread.join()).collect()
            });
            // Real times would make the rounds, and so the move, differ from run to run.
            let took = if limit.movetime.is_none() && limit.playouts.is_some() {
                Duration::from_millis(1)
            } else {
                round.elapsed().mul_f64(TEN_PROBES.div_duration_f64(ten_probes))
            };
            for (slot, answer) in keys.zip(answers) {
                let found = answer.map_err(|_| anyhow!("the search crashed"))??;
                ensure!(trees.finish(slot, found, took), "the search gave a wrong answer");
            }
            if let Some(Found::Statistics(found)) = trees.answer() {
                report(found.candidates);
            }
            if trees.is_done() || start.elapsed() + ten_probes / 10 >= time {
                return Ok(());
            }
            tokio::task::yield_now().await;
        }
    }
}

#[derive(Debug)]
pub struct Cluster {
    pub client: Client,
    pub engine: String,
    pub width: Option<NonZero<u32>>,
    pub use_cache: bool,
}

impl Cluster {
    async fn search(
        &self,
        Question { position, only, limit }: Question<'_>,
        seed: u64,
        mut report: impl FnMut(Vec<Candidate>),
    ) -> Result<()> {
        let mut query = ProbeQuery::new(position.clone().into(), Method::Tree);
        (query.engine, query.only) = (self.engine.clone(), only.iter().map(|m| m.text()).collect());
        (query.limit, query.seed) = (limit, seed);
        (query.width, query.use_cache) = (self.width, self.use_cache);
        let mut updates = accepted(self.client.probe_position(&query)).await?;
        while let Some(update) = updates.next().await? {
            let candidates = update.lines.into_iter().filter_map(|line| match line.worth {
                Worth::Sampled(tally) => Some(Candidate { pv: line.pv, tally }),
                Worth::Solved(_) => None,
            });
            report(candidates.collect());
        }
        Ok(())
    }
}
