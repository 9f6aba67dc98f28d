//! How much of a job is done, which is never more than the storage holds.

use plygrid_api::{Cost, v1};

use super::files::{self, numbered};
use super::job::Job;
use super::{Trouble, pieces};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    /// The finished parts.
    pub parts: u64,
    pub totals: v1::BatchTotals,
    /// Their games, and the stored ones of unfinished parts.
    pub games: u64,
}

impl Progress {
    /// Reads a file for every finished part.
    pub async fn from_storage(job: &Job) -> Result<Self, Trouble> {
        let mut unfinished = pieces::counts(&job.files).await?;
        let (mut parts, mut totals, mut cost) = (0, v1::BatchTotals::default(), Cost::default());
        for part in job.files.numbers(files::DONE).await? {
            let done: v1::BatchTotals = job.files.expect(&numbered(files::DONE, part)).await?;
            unfinished.remove(&part);
            parts += 1;
            totals.games += done.games;
            totals.rejected += done.rejected;
            cost += done.cost.unwrap_or_default().into();
        }
        totals.cost = Some(cost.into());
        Ok(Self::new(parts, totals, unfinished.values().sum()))
    }

    /// Pieces go after their part is counted. Listing them first therefore misses no game.
    async fn from_queue(job: &Job) -> Result<Self, Trouble> {
        let pieces = pieces::counts(&job.files).await?;
        let (sums, unfinished) =
            job.queue.progress(&Vec::from_iter(pieces.keys().copied())).await?;
        let sum = |name| sums.get(name).copied().unwrap_or(0);
        let cost = v1::Cost {
            positions: sum("positions"),
            cache_hits: sum("cache_hits"),
            nodes: sum("nodes"),
        };
        let totals =
            v1::BatchTotals { games: sum("games"), rejected: sum("rejected"), cost: Some(cost) };
        Ok(Self::new(sum("parts"), totals, unfinished.iter().map(|part| pieces[part]).sum()))
    }

    fn new(parts: u64, totals: v1::BatchTotals, in_pieces: u64) -> Self {
        Self { parts, totals, games: totals.games + totals.rejected + in_pieces }
    }

    pub fn fill_in(self, status: &mut v1::Job) {
        (status.parts_done, status.totals) = (self.parts, Some(self.totals));
        status.games_done = self.games;
    }
}

/// Brings the progress in the job's memory up to date, as far as it can be read.
pub(super) async fn refresh(job: &Job) -> Result<(), Trouble> {
    let last = job.memory().progress;
    let read = async {
        match (last, Progress::from_queue(job).await?) {
            (Some(last), now) if now.games >= last.games => Ok(now),
            // Redis may have lost some of its sums.
            _ => count_missing(job).await.and(Progress::from_queue(job).await),
        }
    };
    let (now, result) = match read.await {
        Ok(now) => (now, Ok(())),
        Err(trouble) if last.is_none() => (Progress::from_storage(job).await?, Err(trouble)),
        Err(trouble) => return Err(trouble),
    };
    let known = &mut job.memory().progress;
    // Another call may have looked later and finished sooner.
    *known = known.filter(|known| known.games > now.games).or(Some(now));
    result
}

/// Adds the finished parts that Redis lacks to its sums.
pub(super) async fn count_missing(job: &Job) -> Result<(), Trouble> {
    let done = job.files.numbers(files::DONE).await?;
    for &part in done.difference(&job.queue.counted().await?) {
        count(job, part).await?;
    }
    Ok(())
}

/// Adds a finished part to the sums in Redis.
pub(super) async fn count(job: &Job, part: u64) -> Result<(), Trouble> {
    let v1::BatchTotals { games, rejected, cost } =
        job.files.expect(&numbered(files::DONE, part)).await?;
    let v1::Cost { positions, cache_hits, nodes } = cost.unwrap_or_default();
    let figures = [
        ("games", games),
        ("rejected", rejected),
        ("positions", positions),
        ("cache_hits", cache_hits),
        ("nodes", nodes),
    ];
    Ok(job.queue.count(part, &figures).await?)
}
