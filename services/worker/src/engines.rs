//! A slot's engines, each started when it is first needed and then kept.

use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use plygrid_chess::Root;
use plygrid_drivers::{Driver, EngineError, Installed, Query};
use plygrid_model::{Capability, Limit};

/// How long an engine that does not work is left alone before it is tried again.
const REST: Duration = Duration::from_secs(1);

pub(crate) type Failure = Box<dyn Error>;

pub(crate) struct Engines {
    engines: Vec<Engine>,
    /// How many threads a deep search may use.
    pub threads: usize,
}

pub(crate) struct Engine {
    pub installed: Installed,
    driver: Option<Box<dyn Driver>>,
    rests_until: Option<Instant>,
}

impl Engines {
    pub fn new(installed: Vec<Installed>, threads: usize) -> Self {
        let engine = |installed| Engine { installed, driver: None, rests_until: None };
        Self { engines: installed.into_iter().map(engine).collect(), threads }
    }

    pub fn find(&mut self, identity: &str) -> Option<&mut Engine> {
        self.engines.iter_mut().find(|engine| engine.installed.info().id.as_str() == identity)
    }
}

impl Engine {
    pub fn driver(&mut self) -> &mut dyn Driver {
        self.driver.get_or_insert_with(|| self.installed.driver()).as_mut()
    }

    /// Ends the engine, which the next task starts afresh.
    pub fn discard(&mut self) {
        self.driver = None;
    }

    /// Waits out what is left of the rest of an engine that was down.
    pub fn await_rest(&mut self, stop: &AtomicBool) {
        while self.rests_until.is_some_and(|until| Instant::now() < until)
            && !stop.load(Ordering::Relaxed)
        {
            thread::sleep(REST / 100);
        }
    }

    /// After a `failure`, finds out whether the engine fails whatever it is asked.
    pub fn is_down(&mut self, failure: &Failure, stop: &AtomicBool) -> bool {
        let is_down = match failure.downcast_ref() {
            Some(EngineError::Failed { .. }) => {
                matches!(self.try_out(stop), Err(EngineError::Failed { .. }))
            }
            _ => false,
        };
        self.rests_until = is_down.then(|| Instant::now() + REST);
        is_down
    }

    fn try_out(&mut self, stop: &AtomicBool) -> Result<(), EngineError> {
        self.driver().clear()?;
        if self.installed.info().capabilities.has(Capability::ChessSearch) {
            let start = Root::new(Default::default());
            self.driver().search(&Query::best(&start, Limit::nodes(1)), stop, &mut |_| {})?;
        }
        Ok(())
    }
}
