//! Starts an engine, configures it and clears it: all of UCI but searching.

use std::path::PathBuf;

use plygrid_model::EngineId;

use super::options::Options;
use super::watchdog::Watch;
use crate::process::Process;
use crate::{EngineError, Fault, Settings, Timeouts};

/// More than any engine declares; the bound is on our memory.
const MAX_DECLARATION_BYTES: usize = 1 << 20;

/// How to start an engine.
#[derive(Debug)]
pub struct Launch {
    pub name: String,
    program: PathBuf,
    settings: Settings,
}

impl Launch {
    pub fn new(program: PathBuf, settings: Settings) -> Self {
        let name = program.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        Self { name, program, settings }
    }

    /// Ends `process` and tells what happened to it.
    pub fn failure(&self, process: Process, fault: Fault) -> EngineError {
        let (fault, stderr) = process.post_mortem(fault);
        EngineError::Failed { engine: self.name.clone(), fault, stderr }
    }
}

/// A configured process that is ready for a command.
#[derive(Debug)]
pub struct Session {
    pub process: Process,
    pub options: Options,
    pub timeouts: Timeouts,
    pub title: String,
    pub id: EngineId,
    /// Whether it has searched since it was started or cleared.
    pub has_searched: bool,
}

impl Session {
    pub fn start(launch: &Launch) -> Result<Self, EngineError> {
        let (engine, timeouts) = (launch.name.clone(), launch.settings.timeouts);
        let mut process =
            Process::spawn(std::process::Command::new(&launch.program)).map_err(|error| {
                let fault = Fault::Start(format!("{}: {error}", launch.program.display()));
                EngineError::Failed { engine: engine.clone(), fault, stderr: String::new() }
            })?;
        let (title, mut options) = match introduce(&mut process, timeouts) {
            Ok((title, options)) => (title.unwrap_or_else(|| engine.clone()), options),
            Err(fault) => return Err(launch.failure(process, fault)),
        };
        let mut commands = String::new();
        let mut identity = options
            .configure(&launch.settings, &mut commands)
            .map_err(|problem| EngineError::Setting { engine, problem })?;
        identity.insert(0, title.clone());
        let id = EngineId::new(identity.join("; "));
        let mut session = Self { process, options, timeouts, title, id, has_searched: false };
        // Some engines apply options at `isready`, and must have done so before `ucinewgame`.
        let prepared = session.sync(&commands).and_then(|()| session.sync("ucinewgame\n"));
        match prepared {
            Ok(()) => Ok(session),
            Err(fault) => Err(launch.failure(session.process, fault)),
        }
    }

    pub fn new_game(&mut self) -> Result<(), Fault> {
        if std::mem::take(&mut self.has_searched) { self.sync("ucinewgame\n") } else { Ok(()) }
    }

    /// Sends `commands`, then discards all output up to the engine's word that it is done.
    pub fn sync(&mut self, commands: &str) -> Result<(), Fault> {
        self.process.send(&format!("{commands}isready\n"))?;
        read_reply(&mut self.process, self.timeouts, "isready", |line| Ok(line == "readyok"))
    }
}

/// Asks a new process for its name and options.
fn introduce(
    process: &mut Process,
    timeouts: Timeouts,
) -> Result<(Option<String>, Options), Fault> {
    let (mut title, mut options, mut declared) = (None, Options::default(), 0);
    process.send("uci\n")?;
    read_reply(process, timeouts, "uci", |line| {
        if let Some(name) = line.strip_prefix("id name ") {
            let words = name.split(|c: char| c.is_whitespace() || c.is_control());
            title = Some(words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "));
        }
        options.declare(line);
        declared += line.len() + 1;
        if declared > MAX_DECLARATION_BYTES { Err(Fault::Flood) } else { Ok(line == "uciok") }
    })?;
    Ok((title, options))
}

/// Passes lines to `is_last` until it has seen the end of the reply to `command`.
fn read_reply(
    process: &mut Process,
    timeouts: Timeouts,
    command: &'static str,
    mut is_last: impl FnMut(&str) -> Result<bool, Fault>,
) -> Result<(), Fault> {
    let mut watch = Watch::start();
    loop {
        match process.line()? {
            Some(line) if is_last(&line)? => return Ok(()),
            Some(line) => watch.count(&line)?,
            None => process.wait(),
        }
        if watch.elapsed() > timeouts.reply {
            return Err(Fault::Unanswered { command, waited: timeouts.reply });
        }
    }
}
