//! Carries out one task with one of a slot's engines.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use plygrid_api::convert::InvalidField;
use plygrid_api::v1::task_progress::Kind;
use plygrid_api::v1::work_request::Event;
use plygrid_api::{Trace, v1};
use plygrid_chess::study::{Question, study};
use plygrid_chess::{Root, resolve};
use plygrid_drivers::{EngineError, Query};
use plygrid_games::Position;
use plygrid_model::{ChessPosition, Evaluation, Finding, Found, Limit, Run, Share, Work};
use tokio::sync::mpsc;
use tracing::field::Empty;

use crate::engines::{Engine, Engines, Failure};
use crate::suspension;

/// A run says how far it has come no more often than this.
const PROGRESS_GAP: Duration = Duration::from_millis(500);
/// A task that has failed, and found its engine working again, within this time is tried once more.
const SUDDEN: Duration = Duration::from_secs(5);
/// How often a run's timed search is made again because it was suspended. An engine that always
/// looks so is merely slow.
const RETRIES: usize = 2;

/// An assignment, and the way back to the coordinator that made it.
#[derive(Debug)]
pub(crate) struct Task {
    assignment: v1::Assignment,
    events: mpsc::Sender<Event>,
}

impl Task {
    pub fn new(assignment: v1::Assignment, events: mpsc::Sender<Event>) -> Self {
        Self { assignment, events }
    }

    pub fn run(self, engines: &mut Engines, stop: &AtomicBool) {
        let v1::Assignment { task, slot, traceparent, engine_identity: identity, work } =
            self.assignment;
        let span = tracing::info_span!("task", task, slot, engine = identity, trace_id = Empty);
        let _in_span = Trace::new(&traceparent).adopt(span).entered();
        // If the connection is gone, the coordinator has given the task to another slot.
        let send = |event| _ = self.events.blocking_send(event);
        let tell = |kind| send(Event::Progress(v1::TaskProgress { task, kind: Some(kind) }));
        let threads = engines.threads;
        let outcome = match engines.find(&identity) {
            Some(engine) => Attempt { engine, threads, stop, tell: &tell }.make(work),
            None => Err((format!("this worker does not offer {identity}").into(), true)),
        };
        // What a stopped task has found is short of its limit, and nobody is waiting for it.
        if stop.load(Ordering::Relaxed) {
            return;
        }
        send(match outcome {
            Ok(found) => {
                tracing::debug!("task finished");
                Event::Result(v1::TaskResult { task, ..(&found).into() })
            }
            Err((cause, engine_down)) => {
                tracing::info!("task failed: {cause}");
                Event::Failure(v1::TaskFailure { task, cause: cause.to_string(), engine_down })
            }
        });
    }
}

struct Attempt<'a> {
    engine: &'a mut Engine,
    threads: usize,
    stop: &'a AtomicBool,
    tell: &'a dyn Fn(Kind),
}

impl Attempt<'_> {
    /// A failure comes with whether the engine is down.
    fn make(mut self, work: Option<v1::assignment::Work>) -> Result<Found, (Failure, bool)> {
        let work = work.ok_or_else(|| InvalidField::missing("work")).and_then(Work::try_from);
        let work = work.map_err(|invalid| (invalid.into(), false))?;
        self.engine.await_rest(self.stop);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            let began = Instant::now();
            match self.attempt(&work) {
                // The engine may have died while it was idle, which says nothing about this task.
                Err((_, false))
                    if began.elapsed() < SUDDEN && !self.stop.load(Ordering::Relaxed) =>
                {
                    self.attempt(&work)
                }
                outcome => outcome,
            }
        }));
        outcome.unwrap_or_else(|_| {
            self.engine.discard();
            Err(("the engine panicked".into(), false))
        })
    }

    fn attempt(&mut self, work: &Work) -> Result<Found, (Failure, bool)> {
        self.execute(work).map_err(|failure| {
            let is_down = self.engine.is_down(&failure, self.stop);
            (failure, is_down)
        })
    }

    fn execute(&mut self, work: &Work) -> Result<Found, Failure> {
        match work {
            Work::Run(run) => self.run(run).map(Found::Findings),
            Work::Step(position, step) => {
                Ok(self.engine.driver().step(&Position::try_from(position)?, step, self.stop)?)
            }
            Work::Share(position, share) => {
                Ok(Found::Evaluations(vec![self.share(position, share)?]))
            }
        }
    }

    fn share(&mut self, position: &ChessPosition, share: &Share) -> Result<Evaluation, Failure> {
        let (began, root) = (Instant::now(), Root::try_from(position)?);
        let only = share.only.iter().map(|&text| resolve(root.position(), text));
        let only = only.collect::<Result<Vec<_>, _>>()?;
        if share.fresh {
            self.engine.driver().clear()?;
        }
        // The request's clock runs while the engine starts.
        let movetime = share.limit.movetime.map(|time| time.saturating_sub(began.elapsed()));
        let limit = Limit { movetime, ..share.limit };
        let query =
            Query { root: &root, limit, lines: share.lines, only: &only, threads: self.threads };
        let tell = self.tell;
        let (found, was_suspended) =
            self.search(&query, &mut |found| tell(Kind::Evaluation(found.into())))?;
        if was_suspended || movetime < share.limit.movetime.map(|time| time / 2) {
            tell(Kind::Suspended(true));
        }
        Ok(found)
    }

    fn run(&mut self, run: &Run) -> Result<Vec<Finding>, Failure> {
        self.engine.driver().clear()?;
        let (mut searched, mut told) = (0, Instant::now());
        study(run, &mut |Question { root, limit, lines, only }| {
            if told.elapsed() >= PROGRESS_GAP {
                (self.tell)(Kind::Searched(searched));
                told = Instant::now();
            }
            searched += 1;
            self.whole_search(&Query { root, limit, lines, only, threads: 1 })
        })
    }

    /// A search that is made again if it was suspended.
    fn whole_search(&mut self, query: &Query) -> Result<Evaluation, Failure> {
        let mut retries = 0..RETRIES;
        // A task that has been stopped has no use for an answer.
        while !self.stop.load(Ordering::Relaxed) {
            let (found, was_suspended) = self.search(query, &mut |_| {})?;
            if !was_suspended || retries.next().is_none() {
                return Ok(found);
            }
        }
        Err(EngineError::Stopped.into())
    }

    /// What a search found, and whether it was suspended.
    fn search(
        &mut self,
        query: &Query,
        report: &mut dyn FnMut(&Evaluation),
    ) -> Result<(Evaluation, bool), Failure> {
        let speed = self.engine.installed.speed();
        let search = || self.engine.driver().search(query, self.stop, report);
        Ok(suspension::watch(query.limit.movetime, speed, search)?)
    }
}
