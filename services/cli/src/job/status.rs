//! A job's status, for people and for scripts.

use indicatif::HumanCount;
use plygrid_api::v1::{Job, JobState};
use serde_json::{Value, json};

fn state(job: &Job) -> &'static str {
    match job.state() {
        JobState::Running => "running",
        JobState::Paused => "paused",
        JobState::Done => "done",
        JobState::Cancelled => "cancelled",
        JobState::Unspecified => "unknown",
    }
}

fn name(job: &Job) -> &str {
    job.spec.as_ref().map_or("", |spec| &spec.name)
}

/// `paused (no worker is connected), 120 of 3,393 games`
pub fn progress(job: &Job) -> String {
    let reason = if job.reason.is_empty() { String::new() } else { format!(" ({})", job.reason) };
    let total = job.size.map(|size| format!(" of {}", HumanCount(size.games))).unwrap_or_default();
    let upload = if job.next_chunk.is_some() { ", upload unfinished" } else { "" };
    format!("{}{reason}, {}{total} games{upload}", state(job), HumanCount(job.games_done))
}

pub fn line(job: &Job) -> String {
    format!("{}  {}: {}", job.id, name(job), progress(job))
}

pub fn json(job: &Job) -> Value {
    let totals = job.totals.unwrap_or_default();
    json!({
        "id": job.id,
        "name": name(job),
        "owner": job.spec.as_ref().map(|spec| &spec.owner).filter(|owner| !owner.is_empty()),
        "state": state(job),
        "reason": Some(&job.reason).filter(|reason| !reason.is_empty()),
        "engine": job.engine.as_ref().map(|engine| &engine.identity),
        "uploaded": job.next_chunk.is_none(),
        "games": job.size.map(|size| size.games),
        "games_done": job.games_done,
        "rejected": totals.rejected,
        "parts": job.size.map(|size| size.parts),
        "parts_done": job.parts_done,
        "nodes": totals.cost.unwrap_or_default().nodes,
        "created": job.created,
        "expires": job.expires,
        "output": job.output,
    })
}
