//! `plygrid job watch`: follows a job until it ends.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::ensure;
use plygrid_api::{Client, JobState, JobStatus};
use plygrid_views::job::Job;

use super::status;
use crate::exit::Exit;
use crate::terminal::{self, LiveText};

const LOOK_EVERY: Duration = Duration::from_millis(500);
const LOG_EVERY: Duration = Duration::from_secs(10);

pub async fn run(client: &Client, id: &str, json: bool) -> anyhow::Result<Exit> {
    let print = |job: &JobStatus| {
        Ok(writeln!(io::stdout(), "{}", serde_json::to_string(&Job::from(job))?)?)
    };
    let job = if json { follow(client, id, print).await? } else { wait(client, id).await? };
    if !json {
        write!(io::stdout(), "{}", status::details(&job))?;
    }
    ensure!(job.state != JobState::Failed, "job {id} has failed: {}", job.reason);
    Ok(Exit::Done)
}

/// Shows the job's progress until it has ended.
pub async fn wait(client: &Client, id: &str) -> anyhow::Result<JobStatus> {
    let (live, mut logged, mut reason) = (LiveText::new(), Instant::now(), String::new());
    let show = |job: &JobStatus| {
        if let Some(live) = &live {
            live.set(&status::details(job));
        } else if !job.has_ended() && (logged.elapsed() >= LOG_EVERY || job.reason != reason) {
            terminal::say(status::progress(job));
            (logged, reason) = (Instant::now(), job.reason.clone());
        }
        Ok(())
    };
    follow(client, id, show).await
}

/// Asking again and again, unlike a stream, outlasts a restart of the coordinator.
async fn follow(
    client: &Client,
    id: &str,
    mut on_change: impl FnMut(&JobStatus) -> anyhow::Result<()>,
) -> anyhow::Result<JobStatus> {
    let mut last = None;
    loop {
        let job = JobStatus::from(client.job(id).await?);
        if last.as_ref() != Some(&job) {
            on_change(&job)?;
        }
        if job.has_ended() {
            return Ok(job);
        }
        last = Some(job);
        tokio::time::sleep(LOOK_EVERY).await;
    }
}
