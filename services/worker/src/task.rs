//! Carries out one task with one of a slot's engines.

use std::collections::HashMap;
use std::error::Error;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};

use plygrid_api::convert::InvalidField;
use plygrid_api::v1;
use plygrid_api::v1::work_request::Event;
use plygrid_chess::Root;
use plygrid_drivers::{Driver, Installed, Query};
use plygrid_model::{Evaluation, Search, Work};
use tokio::sync::mpsc;

type Failure = Box<dyn Error>;

/// A slot's engines, each started when it is first needed and then kept.
pub(crate) struct Engines {
    installed: Vec<Installed>,
    running: HashMap<usize, Box<dyn Driver>>,
}

impl Engines {
    pub fn new(installed: Vec<Installed>) -> Self {
        Self { installed, running: HashMap::new() }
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
        let task = self.assignment.task;
        let work = AssertUnwindSafe(|| execute(self.assignment, engines, stop));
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
                let evaluations = found.iter().map(Into::into).collect();
                Event::Result(v1::TaskResult { task, evaluations })
            }
            Err(cause) => Event::Failure(v1::TaskFailure { task, cause: cause.to_string() }),
        };
        // If the connection is gone, the coordinator has given the task to another slot.
        let _ = self.events.blocking_send(event);
    }
}

fn execute(
    assignment: v1::Assignment,
    engines: &mut Engines,
    stop: &AtomicBool,
) -> Result<Vec<Evaluation>, Failure> {
    let work = Work::try_from(assignment.work.ok_or_else(|| InvalidField::missing("work"))?)?;
    let driver = engines.driver(&assignment.engine_identity)?;
    match work {
        Work::Run(searches) => run(driver, &searches, stop),
    }
}

fn run(
    driver: &mut dyn Driver,
    searches: &[Search],
    stop: &AtomicBool,
) -> Result<Vec<Evaluation>, Failure> {
    driver.clear()?;
    let search = |search: &Search| {
        let root = Root::try_from(&search.position)?;
        let query = Query { root: &root, limit: search.limit, lines: 1, only: &[], threads: 1 };
        Ok(driver.search(&query, stop, &mut |_| {})?)
    };
    searches.iter().take_while(|_| !stop.load(Ordering::Relaxed)).map(search).collect()
}
