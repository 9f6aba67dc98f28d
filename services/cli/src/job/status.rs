//! A job's status, for people.

use indicatif::HumanCount;
use plygrid_api::v1::{Job, JobState};
use plygrid_views::cluster::{job_name, job_progress, job_state};

/// `paused (no worker is connected), 120 of 3,393 games`
pub fn progress(job: &Job) -> String {
    let reason = if job.reason.is_empty() { String::new() } else { format!(" ({})", job.reason) };
    let total = job.size.map(|size| format!(" of {}", HumanCount(size.games))).unwrap_or_default();
    let upload = if job.next_chunk.is_some() { ", upload unfinished" } else { "" };
    let share = job_progress(job).filter(|_| job.state() == JobState::Running);
    let share = share.map(|share| format!(", {:.0}%", (100.0 * share).floor())).unwrap_or_default();
    format!(
        "{}{reason}, {}{total} games{share}{upload}",
        job_state(job),
        HumanCount(job.games_done)
    )
}

pub fn line(job: &Job) -> String {
    format!("{}  {}: {}", job.id, job_name(job), progress(job))
}
