//! A job's status, for people.

use indicatif::HumanCount;
use plygrid_api::{JobState, JobStatus};

/// `paused (no worker is connected), 120 of 3,393 games`
pub fn progress(job: &JobStatus) -> String {
    let total = job.size.map(|size| format!(" of {}", HumanCount(size.games))).unwrap_or_default();
    let upload = if job.next_chunk.is_some() { ", upload unfinished" } else { "" };
    let share = job.progress().filter(|_| job.state == JobState::Running);
    let share = share.map(|share| format!(", {:.0}%", (100.0 * share).floor())).unwrap_or_default();
    format!("{}, {}{total} games{share}{upload}", job.describe_state(), HumanCount(job.games_done))
}

pub fn line(job: &JobStatus) -> String {
    format!("{}  {}: {}", job.id, job.spec.name(), progress(job))
}
