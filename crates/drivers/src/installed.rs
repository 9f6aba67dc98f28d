//! Finds the engine that the operator chose, and makes drivers for it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use plygrid_chess_engine::Judge;
use plygrid_model::{EngineId, EngineInfo};
use plygrid_tablebase::Tables;

use crate::builtin::{self, BuiltinDriver};
use crate::exact::{ExactDriver, MateFinder};
use crate::katago::{self, KataGo, KataGoDriver};
use crate::uci::{UciDriver, UciEngine};
use crate::{Driver, EngineError, Settings};

/// Where package managers put engines that are often not on `PATH`.
const FOLDERS: [&str; 5] =
    ["/usr/games", "/usr/local/games", "/usr/local/bin", "/opt/homebrew/bin", "/opt/local/bin"];

/// An engine that has been found and inspected.
#[derive(Clone, Debug)]
pub struct Installed {
    kind: Kind,
    info: EngineInfo,
    hash_mb: u32,
    tables: Option<Arc<Tables>>,
}

#[derive(Clone, Debug)]
enum Kind {
    Builtin(Judge),
    Uci(Arc<UciEngine>),
    KataGo(Arc<KataGo>),
}

impl Installed {
    /// `choice` is `auto` (Stockfish if it is installed, else the built-in engine), `builtin`, a
    /// program's name or its path.
    pub fn find(choice: &str, settings: &Settings) -> Result<Self, EngineError> {
        let program = match choice {
            "auto" => locate("stockfish").ok(),
            builtin::NAME => None,
            _ => Some(locate(choice)?),
        };
        if let Some(program) = program.clone().filter(|program| katago::is_katago(program)) {
            let engine = KataGo::inspect(program, settings)?;
            let (info, kind) = (engine.info().clone(), Kind::KataGo(Arc::new(engine)));
            return Ok(Self { kind, info, hash_mb: 0, tables: None });
        }
        let tables = (!settings.syzygy.is_empty()).then(|| Tables::open(&settings.syzygy));
        let tables = tables.transpose().map_err(|error| EngineError::Setting {
            engine: choice.to_owned(),
            problem: error.to_string(),
        })?;
        // A UCI engine would crash on a damaged table, or believe it.
        let withheld = program.is_some() && tables.as_ref().is_some_and(|t| !t.is_intact());
        let (mut info, kind) = match program {
            Some(program) => {
                let syzygy = if withheld { Vec::new() } else { settings.syzygy.clone() };
                let engine = UciEngine::inspect(program, &Settings { syzygy, ..settings.clone() })?;
                (engine.info().clone(), Kind::Uci(Arc::new(engine)))
            }
            None => {
                builtin::configure(settings).map(|(info, judge)| (info, Kind::Builtin(judge)))?
            }
        };
        if let Some(tables) = &tables {
            let reach = if withheld { " at the root only" } else { "" };
            info.id = EngineId::new(format!("{}; {tables}{reach}", info.id));
        }
        if let Kind::Uci(engine) = &kind {
            info.id = info.id.with_fingerprint(engine.fingerprint());
        }
        Ok(Self { kind, info, hash_mb: settings.hash_mb, tables: tables.map(Arc::new) })
    }

    /// Whether `choice` leads to the driver for UCI, if to any program.
    pub fn is_uci(choice: &str) -> bool {
        choice != builtin::NAME && !katago::is_katago(Path::new(choice))
    }

    /// Roughly what one slot needs to run it, in megabytes: its hash and the program itself.
    pub fn memory_mb(&self) -> u64 {
        let program = match self.kind {
            Kind::Builtin(_) => 16,
            Kind::Uci(_) | Kind::KataGo(_) => 200,
        };
        u64::from(self.hash_mb) + program
    }

    pub fn info(&self) -> &EngineInfo {
        &self.info
    }

    /// The nodes a second that a UCI engine searched on one thread when it was inspected.
    pub fn speed(&self) -> Option<u64> {
        match &self.kind {
            Kind::Uci(engine) => engine.speed(),
            Kind::Builtin(_) | Kind::KataGo(_) => None,
        }
    }

    /// A driver of its own for one slot. It starts its engine on first use.
    pub fn driver(&self) -> Box<dyn Driver> {
        let engine: Box<dyn Driver> = match &self.kind {
            Kind::Builtin(judge) => {
                Box::new(BuiltinDriver::new(self.hash_mb, judge.clone(), self.tables.clone()))
            }
            Kind::KataGo(engine) => Box::new(KataGoDriver::new(Arc::clone(engine))),
            Kind::Uci(engine) => Box::new(UciDriver::new(Arc::clone(engine))),
        };
        let mates = MateFinder::new(self.info.id.has_slow_nodes());
        Box::new(ExactDriver { engine, tables: self.tables.clone(), mates })
    }
}

fn locate(choice: &str) -> Result<PathBuf, EngineError> {
    let path = Path::new(choice);
    let is_name = path.components().count() == 1;
    let in_folder = |folder| which::which(Path::new(folder).join(path)).ok();
    let in_folders = || FOLDERS.into_iter().filter(|_| is_name).find_map(in_folder);
    which::which(path).ok().or_else(in_folders).ok_or_else(|| EngineError::NotFound {
        choice: choice.to_owned(),
        reason: match (is_name, path.is_file()) {
            (true, true) => "write ./ before a program in the current folder",
            (true, false) => "it is not on PATH or in /usr/games; give its path, or use builtin",
            (false, true) => "the file is not executable",
            (false, false) => "there is no such file",
        },
    })
}
