//! Ends a job in two steps, so that a crash between them loses nothing: the decision is stored
//! first, and then what is finished of its unfinished parts is kept and counted.

use plygrid_api::v1;
use plygrid_api::v1::JobState;
use plygrid_input::Filter;
use plygrid_records::part::{PartReader, StoredGame};
use plygrid_records::{Flaw, GameOutcome};
use prost::Message;

use super::files::{self, numbered};
use super::job::Job;
use super::progress::Progress;
use super::{Trouble, output};

/// The state and the reason of a job that has ended, or is about to.
pub(super) async fn of(job: &Job) -> Result<Option<v1::Job>, Trouble> {
    match job.files.read(files::ENDED).await? {
        None => job.files.read(files::ENDING).await,
        ended => Ok(ended),
    }
}

/// Ends the job, unless it has ended. Of two decisions the first counts.
pub(super) async fn end(job: &Job, state: JobState, reason: &str) -> Result<(), Trouble> {
    let decision = v1::Job { state: state.into(), reason: reason.to_owned(), ..Default::default() };
    job.files.create(files::ENDING, decision.encode_to_vec()).await?;
    job.changed.send_replace(());
    complete(job).await
}

/// The second step. The files, not Redis, give the last figures.
pub(super) async fn complete(job: &Job) -> Result<(), Trouble> {
    // Boxed, since a job has many tasks that only might come here.
    Box::pin(async {
        let _closing = job.closing.write().await;
        let mut status = job.stored_status().await?;
        if status.expires.is_some() {
            return Ok(());
        }
        output::close_unfinished(job).await?;
        let progress = Progress::from_storage(job).await?;
        // A piece that a lane has stored since then was never shown, and is not kept.
        let games = progress.totals.games + progress.totals.rejected;
        Progress { games, ..progress }.fill_in(&mut status);
        status.next_chunk = None;
        if status.state() == JobState::Done
            && progress.totals.games == 0
            && let Some(cause) = why_nothing_came(job, progress.parts).await?
        {
            status.set_state(JobState::Failed);
            status.reason = cause;
        }
        if job.files.create(files::ENDED, status.encode_to_vec()).await? {
            let (games, state) = (status.games_done, status.state());
            tracing::info!(job = job.id, games, "job ended as {state:?}");
        }
        job.changed.send_replace(());
        Ok(())
    })
    .await
}

/// `None` if some of any game was analysed after all.
async fn why_nothing_came(job: &Job, parts: u64) -> Result<Option<String>, Trouble> {
    let mut first = None;
    for part in 0..parts {
        let name = numbered(files::RESULTS, part);
        let result = job.files.storage.read(&name).await?.ok_or_else(|| job.files.gone(&name))?;
        for game in PartReader::new(result.as_slice()) {
            match game
                .and_then(StoredGame::restore)
                .map_err(|cause| job.files.damaged(&name, cause))?
            {
                (record, GameOutcome::Rejected(Flaw { line, message })) => {
                    first.get_or_insert_with(|| format!("{}: {message}", record.place(line)));
                }
                _ => return Ok(None),
            }
        }
    }
    let filter = Some(&job.spec.selection.filter).filter(|&filter| *filter != Filter::default());
    Ok(Some(match (first, filter) {
        (Some(cause), None) => format!("no game could be analysed: {cause}"),
        (Some(cause), Some(filter)) => {
            format!("no game matches the filter {filter} and could be analysed: {cause}")
        }
        (None, None) => "the input holds no games".into(),
        (None, Some(filter)) => format!("no game of the input matches the filter {filter}"),
    }))
}
