//! The two things that can search: trees on this machine's threads, and a cluster.

use std::time::{Duration, Instant};

use anyhow::Result;
use plygrid_api::PositionQuery;
use plygrid_drivers::LocalTrees;
use plygrid_go::Position;
use plygrid_model::{Candidate, Limit};

use crate::backend::accepted;
use crate::cluster::Cluster;

/// The planner sizes a step to a tenth of this.
const TEN_STEPS: Duration = Duration::from_secs(1);

pub struct Engines {
    pub trees: LocalTrees,
    pub cluster: Option<Cluster>,
    pub seed: u64,
}

impl Engines {
    /// Asks for a tree search of `position`, with these engines' seed.
    pub fn query(&self, position: &Position, limit: Limit) -> PositionQuery {
        let mut query = PositionQuery::new(position.clone());
        query.limit = limit;
        query.seed = self.seed;
        query
    }

    /// Reports the moves, best first, whenever more is known. Dropping the future ends the search.
    pub async fn search(
        &mut self,
        query: &PositionQuery,
        mut report: impl FnMut(Vec<Candidate>),
    ) -> Result<()> {
        let Some(cluster) = &self.cluster else { return self.search_here(query, report).await };
        let mut updates = accepted(cluster.ask(query)).await?;
        while let Some(update) = updates.next().await? {
            report(update.into_candidates());
        }
        Ok(())
    }

    /// The same without the cluster. The first round is played however short the time.
    pub async fn search_here(
        &mut self,
        query: &PositionQuery,
        mut report: impl FnMut(Vec<Candidate>),
    ) -> Result<()> {
        let start = Instant::now();
        let limit = query.limit;
        let total = limit.playouts.unwrap_or(Limit::MAX_PLAYOUTS);
        let mut rounds =
            self.trees.search(query.position.clone(), query.only.clone(), query.seed, total);
        let time = limit.movetime.unwrap_or(Duration::MAX);
        let ten_steps = time.clamp(Duration::from_millis(1), TEN_STEPS);
        loop {
            let round = Instant::now();
            // Real times would make the rounds, and so the move, differ from run to run.
            let took = |_| {
                if limit.movetime.is_none() && limit.playouts.is_some() {
                    Duration::from_millis(1)
                } else {
                    round.elapsed().mul_f64(TEN_STEPS.div_duration_f64(ten_steps))
                }
            };
            report(rounds.play(took)?.candidates);
            if rounds.is_done() || start.elapsed() + ten_steps / 10 >= time {
                return Ok(());
            }
            tokio::task::yield_now().await;
        }
    }
}
