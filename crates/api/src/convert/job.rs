//! Conversions for a job's status.

use std::sync::Arc;
use std::time::Duration;

use super::tree;
use crate::{BatchTotals, EncodedSpec, JobSize, JobState, JobStatus, Update, v1};

impl From<JobStatus> for v1::Job {
    fn from(status: JobStatus) -> Self {
        let engine = status.engine.map(v1::Engine::from);
        let with_engine =
            |best: Update| v1::AnalysePositionResponse { engine: engine.clone(), ..best.into() };
        Self {
            tree: status.tree.map(Into::into),
            best: status.best.map(with_engine),
            elapsed_ms: status.elapsed.as_millis() as u64,
            id: status.id,
            spec: Some(status.spec.into()),
            state: status.state as i32,
            reason: status.reason,
            engine,
            next_chunk: status.next_chunk,
            size: status.size.map(Into::into),
            parts_done: status.parts_done,
            totals: Some(status.totals.into()),
            games_done: status.games_done,
            games_under_way: status.games_under_way,
            created: status.created,
            expires: status.expires,
            output: status.output,
        }
    }
}

impl From<v1::Job> for JobStatus {
    fn from(job: v1::Job) -> Self {
        let state = JobState::ALL.into_iter().find(|&state| state as i32 == job.state);
        let totals = BatchTotals::from(job.totals.unwrap_or_default());
        let elapsed = Duration::from_millis(job.elapsed_ms);
        Self {
            id: job.id,
            spec: job.spec.unwrap_or_default().into(),
            state: state.unwrap_or_default(),
            reason: job.reason,
            engine: job.engine.map(Into::into),
            next_chunk: job.next_chunk,
            size: job.size.map(Into::into),
            parts_done: job.parts_done,
            totals,
            games_done: job.games_done,
            games_under_way: job.games_under_way,
            created: job.created,
            expires: job.expires,
            output: job.output,
            tree: job.tree.and_then(|it| tree::summary(it, totals.cost.nodes, elapsed)),
            best: job.best.and_then(|best| best.try_into().ok()),
            elapsed,
        }
    }
}

impl From<EncodedSpec> for v1::JobSpec {
    fn from(spec: EncodedSpec) -> Self {
        Arc::unwrap_or_clone(spec.0)
    }
}

impl From<v1::JobSpec> for EncodedSpec {
    fn from(spec: v1::JobSpec) -> Self {
        Self(Arc::new(spec))
    }
}

impl From<JobSize> for v1::JobSize {
    fn from(JobSize { parts, games }: JobSize) -> Self {
        Self { parts, games }
    }
}

impl From<v1::JobSize> for JobSize {
    fn from(v1::JobSize { parts, games }: v1::JobSize) -> Self {
        Self { parts, games }
    }
}

impl From<BatchTotals> for v1::BatchTotals {
    fn from(BatchTotals { games, rejected, cost }: BatchTotals) -> Self {
        Self { games, rejected, cost: Some(cost.into()) }
    }
}

impl From<v1::BatchTotals> for BatchTotals {
    fn from(v1::BatchTotals { games, rejected, cost }: v1::BatchTotals) -> Self {
        Self { games, rejected, cost: cost.unwrap_or_default().into() }
    }
}
