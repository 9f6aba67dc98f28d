//! Ends a job in two steps, so that a crash between them loses nothing: the decision is stored
//! first, and then what is finished of its unfinished parts is kept and counted.

use plygrid_api::{JobState, JobStatus};
use plygrid_input::Filter;
use plygrid_records::part::{PartReader, StoredGame};
use plygrid_records::{Flaw, GameOutcome};

use super::encoding::Stored;
use super::files::{self, numbered};
use super::progress::Progress;
use super::{Job, output};
use crate::error::Result;

/// The decision to end a job.
pub(super) struct Ending {
    pub state: JobState,
    pub reason: String,
}

/// `None` unless the job has ended, or is about to.
pub(super) async fn of(job: &Job) -> Result<Option<Ending>> {
    match job.files.read(files::ENDED).await? {
        None => job.files.read(files::ENDING).await,
        ended => Ok(ended),
    }
}

/// Ends the job, unless it has ended. Of two decisions the first counts.
pub(super) async fn end(job: &Job, state: JobState, reason: &str) -> Result<()> {
    job.files.create(files::ENDING, Ending { state, reason: reason.to_owned() }.encode()).await?;
    job.wake();
    complete(job).await
}

/// The second step. The files, not Redis, give the last figures.
pub(super) async fn complete(job: &Job) -> Result<()> {
    // Boxed, since a job has many tasks that only might come here.
    Box::pin(async {
        let _closing = job.closing.write().await;
        let mut status = job.stored_status().await?;
        if status.has_ended() {
            return Ok(());
        }
        status.next_chunk = None;
        if job.games().is_ok() {
            close_games(job, &mut status).await?;
        }
        let (games, state) = (status.games_done, status.state);
        if job.files.create(files::ENDED, status.encode()).await? {
            tracing::info!(job = job.id, games, "job ended as {state:?}");
        }
        job.wake();
        Ok(())
    })
    .await
}

async fn close_games(job: &Job, status: &mut JobStatus) -> Result<()> {
    output::close_unfinished(job).await?;
    // A segment that a runner has stored since then was never shown, and is not kept.
    Progress { in_segments: 0, ..Progress::from_storage(job).await? }.fill_in(status);
    if status.state == JobState::Done
        && status.totals.games == 0
        && let Some(cause) = why_nothing_came(job, status.parts_done).await?
    {
        (status.state, status.reason) = (JobState::Failed, cause);
    }
    Ok(())
}

/// `None` if some of any game was analysed after all.
async fn why_nothing_came(job: &Job, parts: u64) -> Result<Option<String>> {
    let mut first = None;
    for part in 0..parts {
        let name = numbered(files::RESULTS, part);
        for game in PartReader::new(job.files.require_bytes(&name).await?.as_slice()) {
            let game = game.and_then(StoredGame::restore);
            match game.map_err(|cause| job.files.damaged(&name, cause))? {
                (record, GameOutcome::Rejected(Flaw { line, message })) => {
                    first.get_or_insert_with(|| format!("{}: {message}", record.place(line)));
                }
                _ => return Ok(None),
            }
        }
    }
    let filter = &job.games()?.batch.selection.filter;
    Ok(Some(match (first, *filter != Filter::default()) {
        (Some(cause), false) => format!("no game could be analysed: {cause}"),
        (Some(cause), true) => {
            format!("no game matches the filter {filter} and could be analysed: {cause}")
        }
        (None, false) => "the input holds no games".into(),
        (None, true) => format!("no game of the input matches the filter {filter}"),
    }))
}
