//! Drives the built-in engine, on the caller's thread.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use plygrid_chess_engine::{Engine, REVISION, Request, TITLE};
use plygrid_games::Position;
use plygrid_model::{EngineId, EngineInfo, Evaluation, Found, Probe};
use plygrid_tablebase::Tables;

use crate::probes::Prober;
use crate::{Driver, EngineError, Query, Settings};

pub const NAME: &str = "builtin";
const MAX_HASH_MB: u32 = 65_536;

pub fn info(settings: &Settings) -> Result<EngineInfo, EngineError> {
    let refuse = |problem| Err(EngineError::Setting { engine: NAME.to_owned(), problem });
    if let Some((name, _)) = settings.options.first() {
        return refuse(format!("it has no option {name:?}; only UCI engines have options"));
    }
    let hash_mb = settings.hash_mb;
    if !(1..=MAX_HASH_MB).contains(&hash_mb) {
        return refuse(format!("Hash must be from 1 to {MAX_HASH_MB}, not {hash_mb}"));
    }
    Ok(EngineInfo {
        name: NAME.to_owned(),
        title: TITLE.to_owned(),
        id: EngineId::new(format!("{TITLE}; revision {REVISION}; hash {hash_mb} MB")),
        chess960: true,
        searchmoves: true,
        multipv: true,
        tablebases: false,
    })
}

pub struct BuiltinDriver {
    hash_mb: u32,
    tables: Option<Arc<Tables>>,
    /// Made on first use, so that an idle slot holds no hash table.
    engine: Option<Engine>,
    prober: Prober,
}

impl BuiltinDriver {
    pub fn new(hash_mb: u32, tables: Option<Arc<Tables>>) -> Self {
        Self { hash_mb, tables, engine: None, prober: Prober::new((hash_mb as usize) << 20) }
    }
}

impl Driver for BuiltinDriver {
    fn probe(
        &mut self,
        position: &Position,
        probe: &Probe,
        stop: &AtomicBool,
    ) -> Result<Found, EngineError> {
        self.prober.probe(position, probe, stop)
    }

    fn clear(&mut self) -> Result<(), EngineError> {
        if let Some(engine) = &mut self.engine {
            engine.clear();
        }
        Ok(())
    }

    fn search(
        &mut self,
        query: &Query,
        stop: &AtomicBool,
        report: &mut dyn FnMut(&Evaluation),
    ) -> Result<Evaluation, EngineError> {
        let request = Request {
            anchor: query.root.anchor(),
            moves: query.root.moves(),
            limit: query.limit,
            lines: query.lines,
            only: query.only,
        };
        let engine = self.engine.get_or_insert_with(|| {
            Engine::new(self.hash_mb as usize).with_tables(self.tables.clone())
        });
        engine.set_threads(query.threads);
        engine.search(&request, stop, report).ok_or(EngineError::Stopped)
    }
}
