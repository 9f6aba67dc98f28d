//! Turns a job's analysed games into the files under `output/`, and gives them to clients.

use plygrid_api::{Cost, v1};
use plygrid_model::EngineId;
use plygrid_output::{Totals, render};
use plygrid_records::{Format, Provenance, Table};
use prost::Message;

use super::files::{self, numbered};
use super::job::Job;
use super::{Trouble, pieces};

/// The files that the `games` of `part` make in `format`, and their count.
pub(super) async fn rendered(
    job: &Job,
    part: u64,
    games: Vec<u8>,
    format: Format,
) -> Result<(Vec<(Table, Vec<u8>)>, Totals), Trouble> {
    let v1::Engine { title, identity, .. } = job.files.expect(files::ENGINE).await?;
    let provenance = Provenance::new(&title, &EngineId::new(identity), &job.spec.settings);
    let rendered = tokio::task::spawn_blocking(move || render(&games, format, provenance)).await;
    let damaged = |cause| job.files.damaged(&numbered(files::RESULTS, part), cause);
    rendered.map_err(Trouble::other)?.map_err(damaged)
}

/// Writes the output of a part that has its result, and marks it as done.
pub(super) async fn publish(job: &Job, part: u64, cost: Cost) -> Result<(), Trouble> {
    let name = numbered(files::RESULTS, part);
    let result = job.files.storage.read(&name).await?.ok_or_else(|| job.files.gone(&name))?;
    let (tables, totals) = rendered(job, part, result, job.spec.format).await?;
    for (table, bytes) in tables {
        job.files.storage.delete(&unfinished_path(job, table, part)).await?;
        job.files.create(&path(job, table, part), bytes).await?;
    }
    let (games, rejected) = (totals.analysed + totals.kept, totals.rejected);
    let totals = v1::BatchTotals { games, rejected, cost: Some(cost.into()) };
    job.files.create(&numbered(files::DONE, part), totals.encode_to_vec()).await.map(drop)
}

/// Puts the finished games of a paused job's unfinished parts beside the whole parts.
pub(super) async fn publish_unfinished(job: &Job) -> Result<(), Trouble> {
    for part in pieces::counts(&job.files).await?.into_keys() {
        let finished = pieces::load(&job.files, part).await?;
        let (cost, result) = (finished.cost, numbered(files::RESULTS, part));
        if !job.files.has(&result).await? {
            let games = finished.into_part()?;
            for (table, bytes) in rendered(job, part, games, job.spec.format).await?.0 {
                job.files.replace(&unfinished_path(job, table, part), bytes).await?;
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
pub(super) async fn close_unfinished(job: &Job) -> Result<(), Trouble> {
    for part in pieces::counts(&job.files).await?.into_keys() {
        let finished = pieces::load(&job.files, part).await?;
        let cost = finished.cost;
        job.files.create(&numbered(files::RESULTS, part), finished.into_part()?).await?;
        publish(job, part, cost).await?;
    }
    Ok(())
}

/// The finished games of a part that has no result so far. `None` if no later part has any either.
pub(super) async fn finished_of(job: &Job, part: u64) -> Result<Option<Vec<u8>>, Trouble> {
    let finished = pieces::load(&job.files, part).await?;
    if let Some(result) = job.files.storage.read(&numbered(files::RESULTS, part)).await? {
        return Ok(Some(result));
    }
    let is_worth_asking_on = finished.games > 0
        || pieces::counts(&job.files).await?.range(part..).next().is_some()
        || job.files.numbers(files::RESULTS).await?.range(part..).next().is_some();
    is_worth_asking_on.then(|| finished.into_part()).transpose()
}

fn path(job: &Job, table: Table, part: u64) -> String {
    format!("{}/{}", files::OUTPUT, job.spec.format.part_path(table, part))
}

fn unfinished_path(job: &Job, table: Table, part: u64) -> String {
    path(job, table, part).replace('.', "-unfinished.")
}
