//! What a tree and a long search have in common as jobs. Each is a single part, which one
//! coordinator leases, and each keeps what it has reached in the file `headway`.

use std::sync::Arc;
use std::time::Duration;

use plygrid_api::{JobState, JobStatus};

use super::encoding::Stored;
use super::spec::{DeepQuery, DeepSpec};
use super::{Job, ending, exclusive, files, search, tree};
use crate::error::{ErrorKind, Result};

/// How often what has been found is stored.
pub(super) const SAVE_EVERY: Duration = Duration::from_secs(1);

pub(super) async fn run(job: &Arc<Job>, spec: &DeepSpec) -> Result<()> {
    let work = async || {
        job.memory().is_leased = true;
        match &spec.query {
            DeepQuery::Tree(query) => Box::pin(tree::grow(job, query, spec.most_slots)).await,
            DeepQuery::Position(query) => Box::pin(search::run(job, query)).await,
        }
    };
    loop {
        let result = exclusive::leased(job, &job.queue, work()).await?;
        job.memory().is_leased = false;
        match result {
            Some(Ok(())) => return ending::end(job, JobState::Done, "").await,
            // A fault in the request will not pass.
            Some(Err(error)) if error.kind == ErrorKind::Invalid => {
                return ending::end(job, JobState::Failed, &error.to_string()).await;
            }
            Some(Err(error)) => return Err(error),
            None => {
                exclusive::pause(job).await;
                job.memory().errors.clear();
            }
        }
    }
}

/// Stores the fields of `headway` that a tree or a search fills in.
pub(super) async fn publish(job: &Job, headway: JobStatus) -> Result<()> {
    job.files.replace(files::HEADWAY, headway.encode()).await?;
    job.memory().errors.clear();
    Ok(())
}

/// What was last published, if anything.
pub(super) async fn headway(job: &Job) -> Result<JobStatus> {
    Ok(job.files.read(files::HEADWAY).await?.unwrap_or_default())
}
