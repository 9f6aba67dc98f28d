//! One job, and its status as the storage and Redis give it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use plygrid_api::v1;
use plygrid_api::v1::JobState;
use plygrid_jobs::Queue;
use plygrid_model::{EngineId, GameKind};
use plygrid_telemetry::Trace;
use prost::Message;
use tokio::sync::watch;
use tokio::time::timeout;

use super::files::{self, Files};
use super::spec::Spec;
use super::{Jobs, Trouble};
use crate::batch::Analyser;
use crate::pools::Wish;
use crate::{Coordinator, engines};

/// A game of the usual 80 plies is this many runs.
const TASKS_IN_A_GAME: u64 = 5;
/// In Go, each position is a task.
const TASKS_IN_A_GAME_OF_GO: u64 = 200;
/// A scrape or an autoscaler must get its answer even while the storage hangs.
const SURVEY_PATIENCE: Duration = Duration::from_secs(2);
/// However many ask, the storage is read no more often than this.
const SURVEY_LIFE: Duration = Duration::from_secs(1);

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
    pub troubles: BTreeMap<Hand, String>,
    pub under_way: BTreeMap<Hand, UnderWay>,
    /// How many parts of the input have been cut.
    pub parts_cut: u64,
    pub has_ended: bool,
}

/// The games of a part that is being worked on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct UnderWay {
    pub begun: u64,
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
            trace,
            analyser,
            memory,
        }
    }

    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the files alone say: whether the job has ended or a user has paused it.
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
        if self.spec.message.stored_files.is_empty() && !present.contains_key(files::UPLOADED) {
            // The last chunk counts only with the mark that follows it, so it is asked for again.
            status.next_chunk =
                Some(self.files.numbers(files::CHUNKS).await?.last().copied().unwrap_or(0));
        }
        let paused = present.contains_key(files::PAUSED);
        status.set_state(if paused { JobState::Paused } else { JobState::Running });
        status.reason = if paused { "a user has paused it".to_owned() } else { String::new() };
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
                let status = v1::Job {
                    state: JobState::Paused.into(),
                    reason,
                    ..self.memory().last_status.clone()
                };
                (status, last.and_then(|(_, _, wish)| wish))
            });
        self.memory().last_survey = Some((Instant::now(), status.clone(), wish.clone()));
        (status, wish)
    }

    async fn status_and_wish(&self) -> (v1::Job, Option<Wish>) {
        let (mut status, mut trouble) = match self.stored_status().await {
            Ok(status) if status.expires.is_some() => return (status, None),
            Ok(status) => (status, None),
            Err(trouble) => (self.memory().last_status.clone(), Some(trouble.to_string())),
        };
        if let Err(cause) = self.add_progress(&mut status).await {
            trouble.get_or_insert(cause.to_string());
        }
        let mut memory = self.memory();
        memory.last_status = status.clone();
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
            let begun = memory.under_way.values().map(|part| part.begun).sum::<u64>();
            let wanted = coordinator.pools.resolve(
                skill,
                name,
                identity.as_ref(),
                &coordinator.scheduler.offers().borrow(),
            );
            (wanted, known.saturating_sub(status.games_done + begun) * tasks)
        });
        let absence = engines::find(coordinator, skill, name, identity.as_ref()).err();
        status.games_done += memory.under_way.values().map(|part| part.finished).sum::<u64>();
        let trouble = trouble
            .or(absence.map(|absence| absence.message))
            .or_else(|| memory.troubles.values().next().cloned());
        if let Some(reason) = trouble.filter(|_| status.state() != JobState::Paused) {
            status.set_state(JobState::Paused);
            status.reason = reason;
        }
        (status, wish)
    }

    async fn add_progress(&self, status: &mut v1::Job) -> Result<(), Trouble> {
        let progress = self.queue.progress().await?;
        let sum = |name| progress.get(name).copied().unwrap_or(0);
        let cost = v1::Cost {
            positions: sum("positions"),
            cache_hits: sum("cache_hits"),
            nodes: sum("nodes"),
        };
        status.totals = Some(v1::BatchTotals {
            games: sum("games"),
            rejected: sum("rejected"),
            cost: Some(cost),
        });
        (status.parts_done, status.games_done) = (sum("parts"), sum("games") + sum("rejected"));
        Ok(())
    }

    /// Adds a finished part to the progress in Redis.
    pub async fn count(&self, part: u64) -> Result<(), Trouble> {
        let v1::BatchTotals { games, rejected, cost } =
            self.files.expect(&files::numbered(files::DONE, part)).await?;
        let v1::Cost { positions, cache_hits, nodes } = cost.unwrap_or_default();
        let figures = [
            ("games", games),
            ("rejected", rejected),
            ("positions", positions),
            ("cache_hits", cache_hits),
            ("nodes", nodes),
        ];
        Ok(self.queue.count(part, &figures).await?)
    }

    /// Ends the job, unless it has ended. The files, not Redis, give its last figures.
    pub async fn end(&self, state: JobState, reason: &str) -> Result<(), Trouble> {
        let mut status = self.stored_status().await?;
        if status.expires.is_some() {
            return Ok(());
        }
        let (done, mut totals) =
            (self.files.numbers(files::DONE).await?, v1::BatchTotals::default());
        let mut cost = plygrid_api::Cost::default();
        for &part in &done {
            let part: v1::BatchTotals =
                self.files.expect(&files::numbered(files::DONE, part)).await?;
            (totals.games, totals.rejected) =
                (totals.games + part.games, totals.rejected + part.rejected);
            cost += part.cost.unwrap_or_default().into();
        }
        status.set_state(state);
        (status.parts_done, status.games_done) =
            (done.len() as u64, totals.games + totals.rejected);
        (status.reason, status.next_chunk) = (reason.to_owned(), None);
        status.totals = Some(v1::BatchTotals { cost: Some(cost.into()), ..totals });
        if self.files.create(files::ENDED, status.encode_to_vec()).await? {
            tracing::info!(job = self.id, games = status.games_done, "job ended as {state:?}");
        }
        self.changed.send_replace(());
        Ok(())
    }
}

/// In seconds since 1970.
pub(super) fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64)
}
