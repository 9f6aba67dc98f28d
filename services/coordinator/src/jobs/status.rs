//! A job's status, as the storage and Redis give it, and its demand for slots.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use futures_util::Stream;
use plygrid_api::{JobState, JobStatus};
use tokio::time::{sleep, timeout};

use super::ending::{self, Ending};
use super::upload::Upload;
use super::{GamesSpec, Job, deep, files, progress};
use crate::error::Result;
use crate::pools::SlotDemand;

/// A scrape or an autoscaler must get its answer even while the storage hangs.
const SCRAPE_PATIENCE: Duration = Duration::from_secs(2);
/// However many of them ask, the storage is read no more often than this.
const RECENT: Duration = Duration::from_secs(1);
const STALLED_UPLOAD: &str = "its upload has stalled; submit the same again to go on";

impl Job {
    /// The status for users. Whatever cannot be read is as it was last time, and is the reason.
    pub async fn status(&self) -> JobStatus {
        self.status_and_demand().await.0
    }

    /// The status now, and again whenever it changes, until the job has ended.
    pub fn watch(self: Arc<Self>) -> impl Stream<Item = Result<JobStatus>> {
        self.context().clone().stream(1, |sink| async move {
            let mut status = self.status().await;
            sink.send(status.clone()).await?;
            while !status.has_ended() {
                sleep(RECENT).await;
                let (now, _) = self.recent_status().await;
                if now != status {
                    status = now;
                    sink.send(status.clone()).await?;
                }
            }
            Ok(())
        })
    }

    /// The status for monitoring, and the slots that the games which have not been begun could use.
    pub(super) async fn recent_status(&self) -> (JobStatus, Option<SlotDemand>) {
        let last_demand = match self.memory().recent_status.clone() {
            Some((time, status, demand)) if time.elapsed() < RECENT => return (status, demand),
            last => last.and_then(|(_, _, demand)| demand),
        };
        let read = timeout(SCRAPE_PATIENCE, self.status_and_demand()).await;
        let mut memory = self.memory();
        let (status, demand) = read.unwrap_or_else(|_| {
            let mut status = memory.stored_status.clone();
            status.state = JobState::Paused;
            status.reason = "the storage or Redis is slow to answer".to_owned();
            memory.progress.inspect(|progress| progress.fill_in(&mut status));
            (status, last_demand)
        });
        memory.recent_status = Some((Instant::now(), status.clone(), demand.clone()));
        (status, demand)
    }

    /// What the files alone say: whether the job has ended or a user has paused it. One that is
    /// only about to end has its last state, but does not expire yet.
    pub(super) async fn stored_status(&self) -> Result<JobStatus> {
        let present = self.files.storage.list("").await?.files;
        let created = *present.get(files::SPEC).ok_or_else(|| self.files.lost(files::SPEC))?;
        if let Some(ended) = present.get(files::ENDED) {
            self.memory().has_ended = true;
            let expires = Some(ended.saturating_add_unsigned(self.jobs.settings.keep.as_secs()));
            return Ok(JobStatus { expires, ..self.files.require(files::ENDED).await? });
        }
        let mut status =
            JobStatus { created, next_chunk: None, ..self.memory().stored_status.clone() };
        if status.engine.is_none() && present.contains_key(files::ENGINE) {
            status.engine = Some(self.files.require(files::ENGINE).await?);
        }
        if status.size.is_none() && present.contains_key(files::SIZE) {
            status.size = Some(self.files.require(files::SIZE).await?);
        }
        if present.contains_key(files::HEADWAY) {
            let JobStatus { tree, best, elapsed, totals, .. } = deep::headway(self).await?;
            status = JobStatus { tree, best, elapsed, totals, ..status };
        }
        let mut upload = Upload::whole();
        if self.spec.takes_upload() && !present.contains_key(files::UPLOADED) {
            upload = Upload::read(self, &present).await?;
            // The last chunk counts only with the mark that follows it, so it is asked for again.
            status.next_chunk = Some(upload.chunks.saturating_sub(1));
        }
        self.upload.send_if_modified(|known| known.advance(upload));
        (status.state, status.reason) = if present.contains_key(files::ENDING) {
            let Ending { state, reason } = self.files.require(files::ENDING).await?;
            (state, reason)
        } else if present.contains_key(files::PAUSED) {
            (JobState::Paused, "a user has paused it".to_owned())
        } else {
            (JobState::Running, String::new())
        };
        self.memory().stored_status = status.clone();
        Ok(status)
    }

    /// The stored status, with the progress brought up to date. No end is shown before its figures.
    async fn refreshed_status(&self) -> Result<JobStatus> {
        let counting = self.closing.read().await;
        let status = self.stored_status().await?;
        match status.state {
            _ if status.has_ended() => Ok(status),
            JobState::Running | JobState::Paused if self.games().is_err() => Ok(status),
            JobState::Running | JobState::Paused => progress::refresh(self).await.map(|()| status),
            _ => {
                drop(counting);
                ending::complete(self).await?;
                self.stored_status().await
            }
        }
    }

    async fn status_and_demand(&self) -> (JobStatus, Option<SlotDemand>) {
        let (mut status, unreadable) = match self.refreshed_status().await {
            Ok(status) if status.has_ended() => return (status, None),
            Ok(status) => (status, None),
            Err(error) => (self.memory().stored_status.clone(), Some(error.to_string())),
        };
        self.memory().progress.inspect(|progress| progress.fill_in(&mut status));
        let work = self.all_shares().await;
        status.games_under_way = work.games_under_way;

        let engines = &self.context().engines;
        let (capability, mut name, mut identity) = self.spec.engine();
        if let Some(pinned) = &status.engine {
            (name, identity) = (&pinned.name, Some(&pinned.id));
        }
        let successor = identity.and_then(|it| self.successor(it));
        let identity = successor.as_ref().or(identity);
        let missing = engines.find(capability, name, identity).err();
        let unread = |games: &GamesSpec| {
            let cut = work.parts_cut * games.games_in_a_part;
            let known = status.size.map_or(cut, |size| size.games);
            let unread = known.saturating_sub(status.games_done + work.games_begun);
            unread * games.batch.settings.tasks_in_a_game()
        };
        let demand =
            (unreadable.is_none() && status.state == JobState::Running).then(|| SlotDemand {
                engine: engines.wanted(capability, name, identity),
                // Once a tree or a search has one worker, its tasks ask for the rest.
                slots: self.games().map_or(u64::from(missing.is_some()), unread),
            });

        let is_starved = !work.is_working && self.is_upload_stalled();
        let obstacle = unreadable
            .or_else(|| is_starved.then(|| STALLED_UPLOAD.to_owned()))
            .or(missing.map(|missing| missing.message))
            .or(work.error);
        if let Some(reason) = obstacle.filter(|_| status.state != JobState::Paused) {
            (status.state, status.reason) = (JobState::Paused, reason);
        }
        (status, demand)
    }
}

/// How long ago a time in seconds since 1970 was, at least.
pub(super) fn since(time: i64) -> Duration {
    Duration::from_secs(now().saturating_sub(time).try_into().unwrap_or(0))
}

/// How long it is until such a time.
pub(super) fn until(time: i64) -> Duration {
    Duration::from_secs(time.saturating_sub(now()).try_into().unwrap_or(0))
}

fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64)
}
