//! Turns a job's analysed games into the files under `output/`, and gives them to clients.

use plygrid_api::{BatchTotals, Cost, EngineLabel};
use plygrid_output::{Totals, render};
use plygrid_records::{Format, Provenance, Table};

use super::encoding::Stored;
use super::files::{self, numbered};
use super::{Job, segments};
use crate::error::{Error, ErrorKind, Result};

impl Job {
    /// A finished part in its stored form. With `partial`, also the finished games of another, and
    /// "not found" then means that no later part has any either.
    pub async fn part(&self, number: u64, partial: bool) -> Result<Vec<u8>> {
        self.games()?;
        let mut games = self.files.storage.read(&numbered(files::RESULTS, number)).await?;
        if partial && games.is_none() {
            games = finished_so_far(self, number).await?;
        }
        games.ok_or_else(|| {
            let message = format!("part {number} of job {} is not finished", self.id);
            Error::new(ErrorKind::NotFound, message)
        })
    }

    /// The files that the `games` of a part make in `format`, and their count.
    pub async fn render(
        &self,
        part: u64,
        games: Vec<u8>,
        format: Format,
    ) -> Result<(Vec<(Table, Vec<u8>)>, Totals)> {
        let provenance = self.provenance().await?;
        let rendered = tokio::task::spawn_blocking(move || render(&games, format, provenance));
        rendered.await?.map_err(|cause| self.files.damaged(&numbered(files::RESULTS, part), cause))
    }

    /// Of a job that has its engine.
    pub async fn provenance(&self) -> Result<Provenance> {
        let engine: EngineLabel = self.files.require(files::ENGINE).await?;
        Ok(Provenance::new(&engine.title, &engine.id, self.settings()?))
    }
}

/// Writes the output of a part that has its result, and marks it as done.
pub(super) async fn publish(job: &Job, part: u64, cost: Cost) -> Result<()> {
    let result = job.files.require_bytes(&numbered(files::RESULTS, part)).await?;
    let (tables, totals) = job.render(part, result, job.games()?.format).await?;
    for (table, bytes) in tables {
        job.files.storage.delete(&unfinished_path(job, table, part)?).await?;
        job.files.create(&path(job, table, part)?, bytes).await?;
    }
    let Totals { analysed, kept, rejected, .. } = totals;
    let totals = BatchTotals { games: analysed + kept, rejected, cost };
    job.files.create(&numbered(files::DONE, part), totals.encode()).await.map(drop)
}

/// Puts the finished games of a paused job's unfinished parts beside the whole parts.
pub(super) async fn publish_unfinished(job: &Job) -> Result<()> {
    for part in segments::counts(&job.files).await?.into_keys() {
        let saved = segments::load(&job.files, part).await?;
        let cost = saved.cost;
        let result = numbered(files::RESULTS, part);
        if !job.files.has(&result).await? {
            for (table, bytes) in job.render(part, saved.into_part()?, job.games()?.format).await?.0
            {
                job.files.replace(&unfinished_path(job, table, part)?, bytes).await?;
            }
        }
        // The pause has caught the part just before its output, or another coordinator finishes it.
        if job.files.has(&result).await? {
            publish(job, part, cost).await?;
        }
    }
    Ok(())
}

/// Makes what is finished of each unfinished part its result, for a job that will not go on.
pub(super) async fn close_unfinished(job: &Job) -> Result<()> {
    for part in segments::counts(&job.files).await?.into_keys() {
        let saved = segments::load(&job.files, part).await?;
        let cost = saved.cost;
        job.files.create(&numbered(files::RESULTS, part), saved.into_part()?).await?;
        publish(job, part, cost).await?;
    }
    Ok(())
}

/// The finished games of a part that had no result. `None` if neither it nor a later part has any.
async fn finished_so_far(job: &Job, part: u64) -> Result<Option<Vec<u8>>> {
    let saved = segments::load(&job.files, part).await?;
    if let Some(result) = job.files.storage.read(&numbered(files::RESULTS, part)).await? {
        return Ok(Some(result));
    }
    let is_worth_asking_on = saved.games > 0
        || segments::counts(&job.files).await?.range(part..).next().is_some()
        || job.files.numbers(files::RESULTS).await?.range(part..).next().is_some();
    is_worth_asking_on.then(|| saved.into_part()).transpose()
}

fn path(job: &Job, table: Table, part: u64) -> Result<String> {
    Ok(format!("{}/{}", files::OUTPUT, job.games()?.format.part_path(table, part)))
}

fn unfinished_path(job: &Job, table: Table, part: u64) -> Result<String> {
    Ok(path(job, table, part)?.replace('.', "-unfinished."))
}
