//! A job's status, for people.

use indicatif::HumanCount;
use plygrid_api::{JobKind, JobState, JobStatus};

use crate::{explore, position};

/// `paused (no worker is connected), 120 of 3,393 games`
pub fn progress(job: &JobStatus) -> String {
    let state = job.describe_state();
    if job.spec.kind() == JobKind::Games {
        let total =
            job.size.map(|size| format!(" of {}", HumanCount(size.games))).unwrap_or_default();
        return format!("{state}, {}{total} games{}", HumanCount(job.games_done), remarks(job));
    }
    let search = job.spec.search().zip(job.best.as_ref());
    let found = search.map(|(query, best)| position::table::line(&query, best));
    let found = found.or_else(|| Some(explore::table::line(job.tree.as_ref()?)));
    format!("{state}{}, {}", remarks(job), found.as_deref().unwrap_or("nothing found yet"))
}

fn remarks(job: &JobStatus) -> String {
    let upload = if job.next_chunk.is_some() { ", upload unfinished" } else { "" };
    let share = job.progress().filter(|_| job.state == JobState::Running);
    share.map(|share| format!(", {:.0}%", (100.0 * share).floor())).unwrap_or_default() + upload
}

pub fn line(job: &JobStatus) -> String {
    format!("{}  {}: {}", job.id, job.spec.name(), progress(job))
}

/// With all the lines that a tree or a search has.
pub fn details(job: &JobStatus) -> String {
    let search = job.spec.search().zip(job.best.as_ref());
    let table = search.map(|(query, best)| position::table::render(&query, best));
    match table.or_else(|| Some(explore::table::render(job.tree.as_ref()?, ""))) {
        Some(table) => {
            format!(
                "{}  {}: {}{}\n{table}",
                job.id,
                job.spec.name(),
                job.describe_state(),
                remarks(job)
            )
        }
        None => line(job) + "\n",
    }
}
