//! Finds the engine that the operator chose, and makes drivers for it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use plygrid_model::EngineInfo;

use crate::builtin::{self, BuiltinDriver};
use crate::uci::{UciDriver, UciEngine};
use crate::{Driver, EngineError, Settings};

/// Where package managers put engines that are often not on `PATH`.
const FOLDERS: [&str; 5] =
    ["/usr/games", "/usr/local/games", "/usr/local/bin", "/opt/homebrew/bin", "/opt/local/bin"];

/// An engine that has been found and probed.
#[derive(Clone, Debug)]
pub struct Installed(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Builtin { info: EngineInfo, hash_mb: u32 },
    Uci(Arc<UciEngine>),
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
        Ok(Self(match program {
            Some(program) => Kind::Uci(Arc::new(UciEngine::probe(program, settings)?)),
            None => Kind::Builtin { info: builtin::info(settings)?, hash_mb: settings.hash_mb },
        }))
    }

    pub fn info(&self) -> &EngineInfo {
        match &self.0 {
            Kind::Builtin { info, .. } => info,
            Kind::Uci(engine) => engine.info(),
        }
    }

    /// A driver of its own for one slot. It starts its engine on first use.
    pub fn driver(&self) -> Box<dyn Driver> {
        match &self.0 {
            Kind::Builtin { hash_mb, .. } => Box::new(BuiltinDriver::new(*hash_mb)),
            Kind::Uci(engine) => Box::new(UciDriver::new(Arc::clone(engine))),
        }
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
