//! Starts KataGo, and finds out which one it is.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;

use plygrid_go::{Position, Rules, Setup};
use plygrid_model::EngineId;
use serde_json::json;

use super::session::Session;
use super::{NAME, config, query, statistics};
use crate::{EngineError, Fault, KataGoFiles, Settings, Timeouts, checksum};

const NO_CONFIG: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// The search for a fingerprint. To change it is to change every identity.
const SIZE: u32 = 9;
const MOVES: [&str; 3] = ["E5", "C4", "G3"];
const PLAYOUTS: u64 = 200;

static NEVER: AtomicBool = AtomicBool::new(false);

#[derive(Debug)]
pub struct Launch {
    program: PathBuf,
    files: KataGoFiles,
    overrides: String,
    checksum: u32,
    pub timeouts: Timeouts,
}

/// Ends `session` and tells what happened to it.
pub fn failure(session: Session, fault: Fault) -> EngineError {
    let (fault, stderr) = session.process.post_mortem(fault);
    EngineError::Failed { engine: NAME.to_owned(), fault, stderr }
}

impl Launch {
    pub fn new(program: PathBuf, settings: &Settings) -> Result<Self, EngineError> {
        let refuse = |problem: String| EngineError::Setting { engine: NAME.to_owned(), problem };
        if let Some((name, _)) = settings.options.first() {
            return Err(refuse(format!(
                "it has no option {name:?}; its settings go into --katago-config"
            )));
        }
        let files = (settings.katago.clone())
            .ok_or_else(|| refuse("it needs a network: give --katago-model FILE".to_owned()))?;
        let unreadable =
            |path: &Path, cause| refuse(format!("cannot read {}: {cause}", path.display()));
        let checksum = checksum::append_file(0, &files.model)
            .map_err(|cause| unreadable(&files.model, cause))?;
        let config = match &files.config {
            Some(path) => fs::read(path).map_err(|cause| unreadable(path, cause))?,
            None => Vec::new(),
        };
        Ok(Self {
            program,
            files,
            overrides: config::overrides(&String::from_utf8_lossy(&config)),
            checksum: crc32c::crc32c_append(checksum, &config),
            timeouts: settings.timeouts,
        })
    }

    /// Starts it for boards of one `size`.
    pub fn start(&self, size: u32) -> Result<Session, EngineError> {
        self.start_with(size, &self.overrides)
    }

    fn start_with(&self, size: u32, overrides: &str) -> Result<Session, EngineError> {
        let KataGoFiles { model, config } = &self.files;
        let overrides = format!("{overrides},{}", config::for_board(size));
        let mut command = Command::new(&self.program);
        command.args(["analysis", "-override-config", &overrides, "-model"]).arg(model);
        command.arg("-config").arg(config.as_deref().unwrap_or(Path::new(NO_CONFIG)));
        Session::start(command, size).map_err(|fault| EngineError::Failed {
            engine: NAME.to_owned(),
            fault,
            stderr: String::new(),
        })
    }

    /// Names the release and the network, unless `stop` is set first.
    pub fn title(&self, session: &mut Session, stop: &AtomicBool) -> Result<Option<String>, Fault> {
        // On a graphics card, the first start tunes itself for minutes.
        let mut ask = |action| session.ask(json!({"action": action}), self.timeouts.stall, stop);
        let Some(release) = ask("query_version")? else { return Ok(None) };
        // Before version 1.15, the answer is an error and has no network.
        let Some(models) = ask("query_models")? else { return Ok(None) };
        let networks: String = models.networks().map(|name| format!("+{name}")).collect();
        Ok(Some(format!("KataGo {}{networks}", release.version)))
    }

    /// A session that is ready for a search, with KataGo's title and identity.
    pub fn identify(&self) -> Result<(Session, String, EngineId), EngineError> {
        let mut session = self.start(Setup::USUAL_SIZE)?;
        let fingerprint = self.fingerprint();
        let title = match self.title(&mut session, &NEVER) {
            Ok(title) => title.ok_or(EngineError::Stopped)?,
            Err(fault) => return Err(failure(session, fault)),
        };
        let id = EngineId::new(format!("{title}; files {:08x}", self.checksum));
        Ok((session, title, id.with_fingerprint(&fingerprint?)))
    }

    /// A digest of a small search, which shows a patched build or a wrapper's settings.
    fn fingerprint(&self) -> Result<String, EngineError> {
        let mut position = Position::new(Setup::new(SIZE, Rules::Chinese)).expect("a valid size");
        MOVES.iter().try_for_each(|m| position.play_named(m)).expect("legal moves");
        let query = query::search(&position, &[], PLAYOUTS)?;
        let mut session =
            self.start_with(SIZE, &format!("{},{}", self.overrides, config::PORTABLE))?;
        let reply = session.ask(query, self.timeouts.reply, &NEVER);
        let found =
            reply.and_then(|reply| statistics(&reply.unwrap_or_default(), &position.into()));
        let mut lines = String::new();
        for candidate in found.map_err(|fault| failure(session, fault))?.candidates {
            let tally = candidate.tally;
            let pv: Vec<_> = candidate.pv.iter().map(|m| m.as_str()).collect();
            lines += &format!("{} {:.2} {}\n", tally.playouts, tally.value(), pv.join(" "));
        }
        Ok(format!("{:08x}", crc32c::crc32c(lines.as_bytes())))
    }
}
