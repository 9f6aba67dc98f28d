//! One long search as a job.
//!
//! An engine's hash dies with its slot, so a search that is interrupted starts again. It keeps its
//! best answer until it has got as far, and has only the time that was left.

use std::time::Duration;

use futures_util::StreamExt;
use plygrid_api::{BatchTotals, Cost, JobStatus, PositionQuery, Update};
use tokio::time::{Instant, MissedTickBehavior, interval};

use super::deep::{self, SAVE_EVERY};
use super::{Job, runner};
use crate::engines::check_can_play;
use crate::error::{Error, Result};

pub(super) async fn run(job: &Job, query: &PositionQuery) -> Result<()> {
    let JobStatus { best: earlier, elapsed: before, .. } = deep::headway(job).await?;
    if earlier.as_ref().is_some_and(|best| best.is_final) {
        return Ok(());
    }
    let engine = runner::pinned_engine(job, None).await?;
    if let Some((game, known)) = query.chess_search().zip(job.context().pools.engine(&engine.id)) {
        check_can_play(&known, game.root()).map_err(|cause| Error::invalid("engine", cause))?;
    }
    let mut query = query.clone();
    let left = |time: Duration| time.saturating_sub(before).max(Duration::from_millis(1));
    (query.engine, query.limit.movetime) = (engine.name, query.limit.movetime.map(left));
    let (positions, owner) = (&job.jobs.positions, &job.spec.owner);
    let mut updates =
        positions.start(job.context(), owner, query, Some(&engine.id), None).await?.updates;

    let (mut best, mut began) = (earlier.clone(), None::<Instant>);
    let mut saves = interval(SAVE_EVERY);
    saves.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            update = updates.next() => {
                let update = update.ok_or_else(|| Error::internal("the search has no end"))??;
                if !update.cached {
                    began.get_or_insert_with(Instant::now);
                }
                best = update.after(earlier.as_ref()).or(best);
                if !best.as_ref().is_some_and(|best| best.is_final) {
                    continue;
                }
            }
            _ = saves.tick() => {}
            () = job.context().leaving.begun() => {}
        }
        let elapsed = before + began.map_or(Duration::ZERO, |began| began.elapsed());
        if let Some(best) = &best {
            deep::publish(job, headway(best, elapsed)).await?;
            if best.is_final {
                return Ok(());
            }
        }
        if job.context().leaving.has_begun() {
            return Err(Error::shutting_down());
        }
    }
}

fn headway(best: &Update, elapsed: Duration) -> JobStatus {
    let totals =
        BatchTotals { cost: Cost { nodes: best.nodes, ..Cost::default() }, ..Default::default() };
    JobStatus { best: Some(best.clone()), elapsed, totals, ..JobStatus::default() }
}
