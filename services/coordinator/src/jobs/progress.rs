//! How much of a job is done, which is never more than the storage holds.

use std::collections::BTreeSet;

use plygrid_api::{BatchTotals, JobStatus};

use super::files::{self, numbered};
use super::{Job, segments};
use crate::error::Result;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    /// The finished parts.
    pub parts: u64,
    pub totals: BatchTotals,
    /// The stored games of unfinished parts.
    pub in_segments: u64,
}

impl Progress {
    /// Reads a file for every finished part.
    pub async fn from_storage(job: &Job) -> Result<Self> {
        let mut unfinished = segments::counts(&job.files).await?;
        let done = job.files.numbers(files::DONE).await?;
        let mut totals = BatchTotals::default();
        for part in &done {
            totals += job.files.require(&numbered(files::DONE, *part)).await?;
            unfinished.remove(part);
        }
        Ok(Self { parts: done.len() as u64, totals, in_segments: unfinished.values().sum() })
    }

    /// Segments are deleted after their part is counted, so listing them first misses no game.
    async fn from_queue(job: &Job) -> Result<Self> {
        let segments = segments::counts(&job.files).await?;
        let (parts, totals, uncounted) =
            job.queue.progress(&Vec::from_iter(segments.keys().copied())).await?;
        Ok(Self { parts, totals, in_segments: uncounted.iter().map(|part| segments[part]).sum() })
    }

    fn games(self) -> u64 {
        self.totals.games + self.totals.rejected + self.in_segments
    }

    pub fn fill_in(self, status: &mut JobStatus) {
        status.parts_done = self.parts;
        status.totals = self.totals;
        status.games_done = self.games();
    }
}

/// Brings the progress in the job's memory up to date, as far as it can be read.
pub(super) async fn refresh(job: &Job) -> Result<()> {
    let last = job.memory().progress;
    let read = async {
        let now = Progress::from_queue(job).await?;
        if last.is_some_and(|last| now.games() >= last.games()) {
            return Ok(now);
        }
        // Redis may have lost some of its sums.
        count_missing(job, &job.files.numbers(files::DONE).await?).await?;
        Progress::from_queue(job).await
    };
    let (now, result) = match read.await {
        Ok(now) => (now, Ok(())),
        Err(error) if last.is_none() => (Progress::from_storage(job).await?, Err(error)),
        Err(error) => return Err(error),
    };
    let known = &mut job.memory().progress;
    // Another call may have looked later and finished sooner.
    *known = known.filter(|known| known.games() > now.games()).or(Some(now));
    result
}

/// Adds those of the `done` parts that Redis lacks to its sums.
pub(super) async fn count_missing(job: &Job, done: &BTreeSet<u64>) -> Result<()> {
    for &part in done.difference(&job.queue.counted().await?) {
        count(job, part).await?;
    }
    Ok(())
}

/// Adds a finished part to the sums in Redis.
pub(super) async fn count(job: &Job, part: u64) -> Result<()> {
    job.queue.count(part, job.files.require(&numbered(files::DONE, part)).await?).await
}
