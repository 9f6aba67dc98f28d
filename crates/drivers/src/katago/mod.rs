//! Drives KataGo by its `analysis` protocol. Its search is one slot's tree: it cannot hear of others'.
//!
//! It keeps no tree between queries. To grow one is to search again for more visits, of which the
//! earlier ones cost little, as it still has their evaluations.

mod config;
mod launch;
mod query;
mod reply;
mod session;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use plygrid_games::Position;
use plygrid_model::{Capabilities, EngineInfo, Evaluation, Found, SearchStep, Statistics};
use serde_json::{Value, json};

use self::launch::{Launch, failure};
use self::reply::Reply;
use self::session::Session;
use crate::{Driver, EngineError, Fault, Query, Settings};

const NAME: &str = "katago";

pub fn is_katago(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().starts_with(NAME))
}

/// An inspected KataGo, shared by its drivers.
#[derive(Debug)]
pub struct KataGo {
    launch: Launch,
    info: EngineInfo,
    /// The inspection's process, which saves the first driver a start.
    spare: Mutex<Option<Session>>,
}

impl KataGo {
    pub fn inspect(program: PathBuf, settings: &Settings) -> Result<Self, EngineError> {
        let launch = Launch::new(program, settings)?;
        let (session, title, id) = launch.identify()?;
        let info = EngineInfo {
            name: NAME.to_owned(),
            title,
            id,
            capabilities: Capabilities { go_search: true, ..Capabilities::default() },
            chess960: false,
            searchmoves: true,
            multipv: true,
        };
        Ok(Self { launch, info, spare: Mutex::new(Some(session)) })
    }

    pub fn info(&self) -> &EngineInfo {
        &self.info
    }

    fn start(&self, size: u32) -> Result<Session, EngineError> {
        let spare = self.spare.lock().ok().and_then(|mut spare| spare.take());
        spare.filter(|spare| spare.size == size).map_or_else(|| self.launch.start(size), Ok)
    }

    /// The final reply to `query`, or `None` once `stop` is set.
    fn search(
        &self,
        session: &mut Session,
        query: Value,
        is_fresh: bool,
        stop: &AtomicBool,
    ) -> Result<Option<Reply>, Fault> {
        let patience = self.launch.timeouts.reply;
        if is_fresh {
            let Some(now) = self.launch.title(session, stop)? else { return Ok(None) };
            if now != self.info.title {
                return Err(Fault::Changed { was: self.info.title.clone(), now });
            }
            // An evaluation depends on the moves that led to a position, but is cached without them.
            if session.ask(json!({"action": "clear_cache"}), patience, stop)?.is_none() {
                return Ok(None);
            }
        }
        session.ask(query, patience, stop)
    }
}

fn statistics(reply: &Reply, position: &Position) -> Result<Statistics, Fault> {
    if let Some(error) = &reply.error {
        return Err(Fault::Reported(error.clone()));
    }
    let candidates = reply.candidates(position).ok_or(Fault::NoScore)?;
    Ok(Statistics { ownership: reply.ownership(position), ..Statistics::new(candidates) })
}

pub struct KataGoDriver {
    engine: Arc<KataGo>,
    session: Option<Session>,
    /// The playouts of the tree so far; 0 if KataGo has yet to forget the one before.
    playouts: u64,
}

impl KataGoDriver {
    pub fn new(engine: Arc<KataGo>) -> Self {
        Self { engine, session: None, playouts: 0 }
    }
}

impl Driver for KataGoDriver {
    fn clear(&mut self) -> Result<(), EngineError> {
        Ok(())
    }

    fn search(
        &mut self,
        _: &Query,
        _: &AtomicBool,
        _: &mut dyn FnMut(&Evaluation),
    ) -> Result<Evaluation, EngineError> {
        Err(EngineError::Query("KataGo only searches Go".to_owned()))
    }

    fn step(
        &mut self,
        position: &Position,
        step: &SearchStep,
        stop: &AtomicBool,
    ) -> Result<Found, EngineError> {
        let (Position::Go(go), SearchStep::Grow(growth)) = (position, step) else {
            return Err(EngineError::Query("KataGo only searches Go".to_owned()));
        };
        if growth.fresh.is_some() {
            self.playouts = 0;
        }
        let playouts = self.playouts + growth.playouts;
        let query = query::search(go, &growth.only, playouts)?;
        let size = go.setup().size;
        self.session.take_if(|session| session.size != size);
        let is_fresh = self.playouts == 0 || self.session.is_none();
        let mut session = self.session.take().map_or_else(|| self.engine.start(size), Ok)?;
        let reply = self.engine.search(&mut session, query, is_fresh, stop);
        let found = match reply
            .and_then(|reply| reply.map(|reply| statistics(&reply, position)).transpose())
        {
            Ok(found) => found,
            Err(fault) => return Err(failure(session, fault)),
        };
        self.session = Some(session);
        let found = found.ok_or(EngineError::Stopped)?;
        self.playouts = playouts;
        Ok(Found::Statistics(found))
    }
}
