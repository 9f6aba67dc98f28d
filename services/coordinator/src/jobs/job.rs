//! One job, and its status as the storage and Redis give it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use plygrid_api::v1;
use plygrid_api::v1::JobState;
use plygrid_jobs::Queue;
use plygrid_model::{EngineId, GameKind};
use plygrid_telemetry::Trace;
use tokio::sync::{RwLock, watch};
use tokio::time::timeout;

use super::files::{self, Files};
use super::progress::{self, Progress};
use super::spec::Spec;
use super::upload::{self, Upload};
use super::{Jobs, Trouble, ending};
use crate::batch::Analyser;
use crate::pools::Wish;
use crate::{Coordinator, engines, scheduler};

/// A game of the usual 80 plies is this many runs.
const TASKS_IN_A_GAME: u64 = 5;
/// In Go, each position is a task.
const TASKS_IN_A_GAME_OF_GO: u64 = 200;
/// A scrape or an autoscaler must get its answer even while the storage hangs.
const SURVEY_PATIENCE: Duration = Duration::from_secs(2);
/// However many ask, the storage is read no more often than this.
const SURVEY_LIFE: Duration = Duration::from_secs(1);
const SILENT_UPLOAD: &str = "its upload has stalled; submit the same again to go on";

/// A task of a job that can run into trouble on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hand {
    Ingest,
    Lane(usize),
}

#[derive(Debug)]
pub(super) struct Job {
    pub id: String,
    pub spec: Spec,
    pub files: Files,
    pub queue: Queue,
    pub jobs: Arc<Jobs>,
    pub coordinator: Coordinator,
    /// Wakes the job's tasks when its files have changed, before their next look.
    pub changed: watch::Sender<()>,
    /// As [`Self::stored_status`] last found it.
    pub upload: watch::Sender<Upload>,
    /// Whether it is paused, its lanes have stopped and its output is up to date.
    pub is_at_rest: watch::Sender<bool>,
    /// Held to read while games are counted for a user, and to write while the last are kept.
    pub closing: RwLock<()>,
    /// Of the call that made the job, if that came to this coordinator.
    pub trace: Trace,
    /// The lanes share one for as long as any works, and so queue as one batch.
    pub analyser: tokio::sync::Mutex<Weak<Analyser>>,
    memory: Mutex<Memory>,
}

/// What only makes the status more telling, and may be lost.
#[derive(Debug, Default)]
pub(super) struct Memory {
    last_status: v1::Job,
    last_survey: Option<(Instant, v1::Job, Option<Wish>)>,
    pub progress: Option<Progress>,
    pub troubles: BTreeMap<Hand, String>,
    pub under_way: BTreeMap<Hand, UnderWay>,
    /// The lanes' games that are being analysed.
    pub analysis: scheduler::Progress,
    /// How many parts of the input have been cut.
    pub parts_cut: u64,
    pub has_ended: bool,
}

/// A part that is being worked on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct UnderWay {
    /// Games that have been begun and are not stored yet.
    pub games: u64,
    /// Those of them that are finished.
    pub finished: u64,
}

impl Job {
    pub fn new(
        id: &str,
        spec: Spec,
        files: Files,
        jobs: Arc<Jobs>,
        coordinator: Coordinator,
    ) -> Self {
        let last_status = v1::Job {
            id: id.to_owned(),
            spec: Some(spec.message.clone()),
            output: files.storage.within(files::OUTPUT).to_string(),
            ..Default::default()
        };
        let memory = Mutex::new(Memory { last_status, ..Memory::default() });
        let (queue, changed) = (jobs.queues.of(id), watch::Sender::new(()));
        let (trace, analyser) = (Trace::current(), Default::default());
        Self {
            id: id.to_owned(),
            spec,
            files,
            queue,
            jobs,
            coordinator,
            changed,
            upload: watch::Sender::default(),
            is_at_rest: watch::Sender::default(),
            closing: RwLock::default(),
            trace,
            analyser,
            memory,
        }
    }

    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the files alone say: whether the job has ended or a user has paused it. One that is
    /// only about to end has its last state, but does not expire yet.
    pub async fn stored_status(&self) -> Result<v1::Job, Trouble> {
        let present = self.files.storage.list("").await?.files;
        let created = *present.get(files::SPEC).ok_or_else(|| self.files.gone(files::SPEC))?;
        if let Some(ended) = present.get(files::ENDED) {
            self.memory().has_ended = true;
            let expires = ended.saturating_add_unsigned(self.jobs.settings.keep.as_secs());
            return Ok(v1::Job {
                expires: Some(expires),
                ..self.files.expect(files::ENDED).await?
            });
        }
        let mut status = v1::Job { created, next_chunk: None, ..self.memory().last_status.clone() };
        if status.engine.is_none() && present.contains_key(files::ENGINE) {
            status.engine = Some(self.files.expect(files::ENGINE).await?);
        }
        if status.size.is_none() && present.contains_key(files::SIZE) {
            status.size = Some(self.files.expect(files::SIZE).await?);
        }
        let mut upload = Upload::whole();
        if self.spec.message.stored_files.is_empty() && !present.contains_key(files::UPLOADED) {
            upload = Upload::read(self, &present).await?;
            // The last chunk counts only with the mark that follows it, so it is asked for again.
            status.next_chunk = Some(upload.chunks.saturating_sub(1));
        }
        self.upload.send_if_modified(|known| known.advance(upload));
        (status.state, status.reason) = if present.contains_key(files::ENDING) {
            let v1::Job { state, reason, .. } = self.files.expect(files::ENDING).await?;
            (state, reason)
        } else if present.contains_key(files::PAUSED) {
            (JobState::Paused.into(), "a user has paused it".to_owned())
        } else {
            (JobState::Running.into(), String::new())
        };
        self.memory().last_status = status.clone();
        Ok(status)
    }

    /// The status for users. Whatever cannot be read is as it was last time, and is the reason.
    pub async fn status(&self) -> v1::Job {
        self.status_and_wish().await.0
    }

    /// The status, and the slots that the games which have not been begun could use.
    pub async fn survey(&self) -> (v1::Job, Option<Wish>) {
        let last = self.memory().last_survey.clone();
        if let Some((_, status, wish)) = last.clone().filter(|last| last.0.elapsed() < SURVEY_LIFE)
        {
            return (status, wish);
        }
        let (status, wish) =
            timeout(SURVEY_PATIENCE, self.status_and_wish()).await.unwrap_or_else(|_| {
                let reason = "the storage or Redis is slow to answer".to_owned();
                let memory = self.memory();
                let state = JobState::Paused.into();
                let mut status = v1::Job { state, reason, ..memory.last_status.clone() };
                memory.progress.unwrap_or_default().fill_in(&mut status);
                (status, last.and_then(|(_, _, wish)| wish))
            });
        self.memory().last_survey = Some((Instant::now(), status.clone(), wish.clone()));
        (status, wish)
    }

    /// The stored status, with the progress brought up to date. No end is shown before its figures.
    async fn look(&self) -> Result<v1::Job, Trouble> {
        let counting = self.closing.read().await;
        let status = self.stored_status().await?;
        match status.state() {
            _ if status.expires.is_some() => Ok(status),
            JobState::Running | JobState::Paused => progress::refresh(self).await.map(|()| status),
            _ => {
                drop(counting);
                ending::complete(self).await?;
                self.stored_status().await
            }
        }
    }

    async fn status_and_wish(&self) -> (v1::Job, Option<Wish>) {
        let (mut status, trouble) = match self.look().await {
            Ok(status) if status.expires.is_some() => return (status, None),
            Ok(status) => (status, None),
            Err(trouble) => (self.memory().last_status.clone(), Some(trouble.to_string())),
        };
        let memory = self.memory();
        memory.progress.unwrap_or_default().fill_in(&mut status);
        let unsaved: u64 = memory.under_way.values().map(|part| part.finished).sum();
        status.games_under_way = unsaved as f64 + memory.analysis.unfinished_games();
        let (engine, coordinator) = (&self.spec.settings.engine, &self.coordinator);
        let (skill, is_go) = (self.spec.settings.skill(), self.spec.settings.game == GameKind::Go);
        let tasks = if is_go { TASKS_IN_A_GAME_OF_GO } else { TASKS_IN_A_GAME };
        let pinned = status
            .engine
            .as_ref()
            .map(|engine| (&engine.name, EngineId::new(engine.identity.as_str())));
        let (name, identity) = pinned
            .map_or((engine, self.spec.settings.identity.clone()), |(name, id)| (name, Some(id)));
        let wish = (trouble.is_none() && status.state() == JobState::Running).then(|| {
            let known =
                status.size.map_or(memory.parts_cut * self.spec.games_in_a_part, |size| size.games);
            let begun = memory.under_way.values().map(|part| part.games).sum::<u64>();
            let wanted = coordinator.pools.resolve(
                skill,
                name,
                identity.as_ref(),
                &coordinator.scheduler.offers().borrow(),
            );
            (wanted, known.saturating_sub(status.games_done + begun) * tasks)
        });
        let absence = engines::find(coordinator, skill, name, identity.as_ref()).err();
        let is_starved = memory.under_way.is_empty() && upload::is_silent(self);
        let trouble = trouble
            .or(is_starved.then(|| SILENT_UPLOAD.to_owned()))
            .or(absence.map(|absence| absence.message))
            .or_else(|| memory.troubles.values().next().cloned());
        if let Some(reason) = trouble.filter(|_| status.state() != JobState::Paused) {
            status.set_state(JobState::Paused);
            status.reason = reason;
        }
        (status, wish)
    }
}

/// How long ago a time in seconds since 1970 was, at least.
pub(super) fn since(time: i64) -> Duration {
    Duration::from_secs(now().saturating_sub(time).try_into().unwrap_or(0))
}

/// In seconds since 1970.
pub(super) fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64)
}
