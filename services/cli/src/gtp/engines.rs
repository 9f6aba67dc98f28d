//! The two things that can search: trees on this machine's threads, and a cluster.

use std::time::{Duration, Instant};

use anyhow::Result;
use plygrid_api::{Method, ProbeQuery, Worth};
use plygrid_drivers::{Grove, Settings};
use plygrid_go::{Move, Position};
use plygrid_model::{Candidate, Limit};

use crate::backend::accepted;
use crate::cluster::Cluster;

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
            Some(cluster) => ask_cluster(cluster, question, self.seed, report).await,
            None => self.builtin.search(question, self.seed, report).await,
        }
    }
}

pub struct Builtin(Grove);

impl Builtin {
    pub fn new(slots: usize, hash_mb: u32) -> Result<Self> {
        Ok(Self(Grove::new(slots, &Settings { hash_mb, ..Settings::default() })?))
    }

    /// The first round is played however short the time.
    pub async fn search(
        &mut self,
        Question { position, only, limit }: Question<'_>,
        seed: u64,
        mut report: impl FnMut(Vec<Candidate>),
    ) -> Result<()> {
        let (start, total) = (Instant::now(), limit.playouts.unwrap_or(Limit::MAX_PLAYOUTS));
        let only = only.iter().map(|m| m.text()).collect();
        let mut rounds = self.0.search(position.clone().into(), only, seed, total);
        let time = limit.movetime.unwrap_or(Duration::MAX);
        let ten_probes = time.clamp(Duration::from_millis(1), TEN_PROBES);
        loop {
            let round = Instant::now();
            // Real times would make the rounds, and so the move, differ from run to run.
            let took = |_| {
                if limit.movetime.is_none() && limit.playouts.is_some() {
                    Duration::from_millis(1)
                } else {
                    round.elapsed().mul_f64(TEN_PROBES.div_duration_f64(ten_probes))
                }
            };
            report(rounds.play(took)?.candidates);
            if rounds.is_done() || start.elapsed() + ten_probes / 10 >= time {
                return Ok(());
            }
            tokio::task::yield_now().await;
        }
    }
}

async fn ask_cluster(
    cluster: &Cluster,
    Question { position, only, limit }: Question<'_>,
    seed: u64,
    mut report: impl FnMut(Vec<Candidate>),
) -> Result<()> {
    let mut query = ProbeQuery::new(position.clone().into(), Method::Tree);
    (query.engine, query.only) = (cluster.engine.clone(), only.iter().map(|m| m.text()).collect());
    (query.limit, query.seed) = (limit, seed);
    (query.width, query.use_cache) = (cluster.width, cluster.use_cache);
    let mut updates = accepted(cluster.client.probe_position(&query)).await?;
    while let Some(update) = updates.next().await? {
        let candidates = update.lines.into_iter().filter_map(|line| match line.worth {
            Worth::Sampled(tally) => Some(Candidate { pv: line.pv, tally }),
            Worth::Solved(_) => None,
        });
        report(candidates.collect());
    }
    Ok(())
}
