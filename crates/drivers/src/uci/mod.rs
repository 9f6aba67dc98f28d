//! Drives any UCI engine.
//!
//! From the bottom up: a `session` keeps a process's options in step, `search` follows one `go` under
//! a `watchdog`, and `emulate` builds on that whatever the `inspection` found lacking.

mod emulate;
mod findings;
mod fingerprint;
mod info;
mod inspection;
mod lc0;
mod options;
mod pace;
mod search;
mod session;
mod watchdog;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use plygrid_model::{Capabilities, EngineInfo, Evaluation, Preference};

use self::fingerprint::Fingerprint;
use self::inspection::UciSupport;
use self::session::{Launch, Session};
use crate::{Driver, EngineError, Fault, Query, Settings};

/// An inspected engine, shared by its drivers.
#[derive(Debug)]
pub struct UciEngine {
    launch: Launch,
    info: EngineInfo,
    support: UciSupport,
    fingerprint: Fingerprint,
    /// When the program's file was last written, as of the inspection.
    modified: Option<SystemTime>,
    /// The inspection's process, cleared, which saves the first driver a start.
    spare: Mutex<Option<Session>>,
}

impl UciEngine {
    pub fn inspect(program: PathBuf, settings: &Settings) -> Result<Self, EngineError> {
        let launch = Launch::new(program, settings.clone());
        let modified = modified(&launch.program);
        let (support, session) = inspection::run(&launch)?;
        let (fingerprint, session) = fingerprint::take(&launch, session, support)?;
        let ((), session) = launch.attempt(session, Session::new_game)?;
        let preference = Preference::of(&launch.name);
        let info = EngineInfo {
            name: launch.name.clone(),
            title: session.title.clone(),
            id: session.id.clone(),
            capabilities: Capabilities {
                chess_search: true,
                forecasts: session.options.value(options::SHOW_WDL) == Some("true"),
                preference,
                ..Capabilities::default()
            },
            chess960: support.chess960,
            searchmoves: support.searchmoves,
            multipv: support.max_lines > 1,
        };
        tracing::debug!(engine = %info.id, ?support, ?fingerprint, "inspected");
        let spare = Mutex::new(support.forgets.then_some(session));
        Ok(Self { launch, info, support, fingerprint, modified, spare })
    }

    pub fn info(&self) -> &EngineInfo {
        &self.info
    }

    pub fn fingerprint(&self) -> &str {
        &self.fingerprint.text
    }

    pub fn speed(&self) -> Option<u64> {
        self.fingerprint.speed
    }

    fn start(&self) -> Result<Session, EngineError> {
        if let Some(spare) = self.spare.lock().ok().and_then(|mut spare| spare.take()) {
            return Ok(spare);
        }
        let session = Session::start(&self.launch)?;
        if session.id != self.info.id {
            let (was, now) = (self.info.id.to_string(), session.id.to_string());
            return Err(self.launch.failure(session, Fault::Changed { was, now }));
        }
        if modified(&self.launch.program) == self.modified {
            return Ok(session);
        }
        let (found, session) = fingerprint::take(&self.launch, session, self.support)?;
        if found.text != self.fingerprint.text {
            let [was, now] = [&self.fingerprint, &found]
                .map(|fingerprint| self.info.id.with_fingerprint(&fingerprint.text).to_string());
            return Err(self.launch.failure(session, Fault::Changed { was, now }));
        }
        Ok(self.launch.attempt(session, Session::new_game)?.1)
    }
}

fn modified(program: &Path) -> Option<SystemTime> {
    fs::metadata(program).and_then(|file| file.modified()).ok()
}

/// Takes only queries whose `only` lists every candidate.
pub struct UciDriver {
    engine: Arc<UciEngine>,
    session: Option<Session>,
}

impl UciDriver {
    pub fn new(engine: Arc<UciEngine>) -> Self {
        Self { engine, session: None }
    }

    /// Runs `action` on a live process, and ends the process if it fails.
    fn with_session<T>(
        &mut self,
        action: impl FnOnce(&mut Session) -> Result<T, Fault>,
    ) -> Result<T, EngineError> {
        let session = self.session.take().map_or_else(|| self.engine.start(), Ok)?;
        let (value, session) = self.engine.launch.attempt(session, action)?;
        self.session = Some(session);
        Ok(value)
    }
}

impl Driver for UciDriver {
    fn step(
        &mut self,
        _: &plygrid_games::Position,
        _: &plygrid_model::SearchStep,
        _: &AtomicBool,
    ) -> Result<plygrid_model::Found, EngineError> {
        Err(EngineError::Query("a UCI engine only searches chess".to_owned()))
    }

    fn clear(&mut self) -> Result<(), EngineError> {
        if !self.engine.support.forgets {
            self.session.take_if(|session| session.has_searched);
        }
        self.with_session(Session::new_game)
    }

    fn search(
        &mut self,
        query: &Query,
        stop: &AtomicBool,
        report: &mut dyn FnMut(&Evaluation),
    ) -> Result<Evaluation, EngineError> {
        let support = self.engine.support;
        if query.root.castling_mode().is_chess960() && !support.chess960 {
            return Err(EngineError::NoChess960 { engine: self.engine.info.name.clone() });
        }
        self.with_session(|session| emulate::answer(session, support, query, stop, report))?
            .ok_or(EngineError::Stopped)
    }
}
