//! Carries out one task with one of a slot's engines.

use std::collections::HashMap;
use std::error::Error;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};

use plygrid_api::convert::InvalidField;
use plygrid_api::v1;
use plygrid_api::v1::work_request::Event;
use plygrid_chess::{Root, resolve};
use plygrid_drivers::{Driver, Installed, Query};
use plygrid_games::Position;
use plygrid_model::{ChessPosition, Evaluation, Found, Search, Share, Work};
use plygrid_telemetry::Trace;
use tokio::sync::mpsc;
use tracing::field::Empty;

type Failure = Box<dyn Error>;

/// A slot's engines, each started when it is first needed and then kept.
pub(crate) struct Engines {
    installed: Vec<Installed>,
    running: HashMap<usize, Box<dyn Driver>>,
    /// How many threads a deep search may use.
    threads: usize,
}

impl Engines {
    pub fn new(installed: Vec<Installed>, threads: usize) -> Self {
        Self { installed, running: HashMap::new(), threads }
    }

    fn driver(&mut self, identity: &str) -> Result<&mut dyn Driver, Failure> {
        let index = self.installed.iter().position(|engine| engine.info().id.as_str() == identity);
        let index = index.ok_or_else(|| format!("this worker does not offer {identity}"))?;
        Ok(self.running.entry(index).or_insert_with(|| self.installed[index].driver()).as_mut())
    }
}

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
        let v1::Assignment { task, slot, traceparent, engine_identity: engine, .. } =
            &self.assignment;
        let span = tracing::info_span!("task", task, slot, engine, trace_id = Empty);
        let (task, _in_span) = (*task, Trace::new(traceparent).adopt(span).entered());
        // If the connection is gone, the coordinator has given the task to another slot.
        let send = |event| _ = self.events.blocking_send(event);
        let mut report = |found: &Evaluation| {
            send(Event::Progress(v1::TaskProgress { task, evaluation: Some(found.into()) }));
        };
        let work = AssertUnwindSafe(|| execute(self.assignment, engines, stop, &mut report));
        let outcome = panic::catch_unwind(work).unwrap_or_else(|_| {
            engines.running.clear();
            Err("the engine panicked".into())
        });
        // What a stopped task has found is short of its limit, and nobody is waiting for it.
        if stop.load(Ordering::Relaxed) {
            return;
        }
        let event = match outcome {
            Ok(found) => {
                tracing::debug!("task finished");
                Event::Result(v1::TaskResult { task, ..(&found).into() })
            }
            Err(cause) => {
                tracing::info!("task failed: {cause}");
                Event::Failure(v1::TaskFailure { task, cause: cause.to_string() })
            }
        };
        send(event);
    }
}

fn execute(
    assignment: v1::Assignment,
    engines: &mut Engines,
    stop: &AtomicBool,
    report: &mut dyn FnMut(&Evaluation),
) -> Result<Found, Failure> {
    let threads = engines.threads;
    let work = Work::try_from(assignment.work.ok_or_else(|| InvalidField::missing("work"))?)?;
    let driver = engines.driver(&assignment.engine_identity)?;
    match work {
        Work::Run(searches) => run(driver, &searches, stop).map(Found::Evaluations),
        Work::Probe(position, probe) => {
            Ok(driver.probe(&Position::try_from(&position)?, &probe, stop)?)
        }
        Work::Share(position, share) => Ok(Found::Evaluations(vec![search_share(
            driver, &position, &share, threads, stop, report,
        )?])),
    }
}

fn search_share(
    driver: &mut dyn Driver,
    position: &ChessPosition,
    share: &Share,
    threads: usize,
    stop: &AtomicBool,
    report: &mut dyn FnMut(&Evaluation),
) -> Result<Evaluation, Failure> {
    let root = Root::try_from(position)?;
    let only = share.only.iter().map(|&text| resolve(root.position(), text));
    let only = only.collect::<Result<Vec<_>, _>>()?;
    if share.fresh {
        driver.clear()?;
    }
    let query = Query { root: &root, limit: share.limit, lines: share.lines, only: &only, threads };
    Ok(driver.search(&query, stop, report)?)
}

fn run(
    driver: &mut dyn Driver,
    searches: &[Search],
    stop: &AtomicBool,
) -> Result<Vec<Evaluation>, Failure> {
    driver.clear()?;
    let search = |search: &Search| {
        let root = Root::try_from(&search.position)?;
        Ok(driver.search(&Query::best(&root, search.limit), stop, &mut |_| {})?)
    };
    searches.iter().take_while(|_| !stop.load(Ordering::Relaxed)).map(search).collect()
}
