//! Starts an engine, configures it and clears it: all of UCI but searching.

use std::path::PathBuf;
use std::process::Command;

use plygrid_model::EngineId;

use super::lc0;
use super::options::Options;
use super::pace::Pace;
use crate::process::{Process, Watch};
use crate::{EngineError, Fault, Settings, Timeouts};

/// More than any engine declares; the bound is on our memory.
const MAX_DECLARATION_BYTES: usize = 1 << 20;
const MAX_COMPLAINT_BYTES: usize = 500;

/// How to start an engine.
#[derive(Clone, Debug)]
pub struct Launch {
    pub name: String,
    pub program: PathBuf,
    pub settings: Settings,
}

impl Launch {
    pub fn new(program: PathBuf, settings: Settings) -> Self {
        let name = program.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        Self { name, program, settings }
    }

    /// Runs `action`, and hands `session` back unless that fails.
    pub fn attempt<T>(
        &self,
        mut session: Session,
        action: impl FnOnce(&mut Session) -> Result<T, Fault>,
    ) -> Result<(T, Session), EngineError> {
        match action(&mut session) {
            Ok(value) => Ok((value, session)),
            Err(fault) => Err(self.failure(session, fault)),
        }
    }

    /// Ends `session` and tells what happened to it.
    pub fn failure(&self, session: Session, fault: Fault) -> EngineError {
        let (fault, stderr) = session.process.post_mortem(fault);
        let stderr = format!("{}{stderr}", session.complaints).trim_end().to_owned();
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
    /// The name and the settings, with no fingerprint.
    pub id: EngineId,
    pub is_lc0: bool,
    /// Whether it has searched since it was started or cleared.
    pub has_searched: bool,
    pub pace: Pace,
    /// The errors that it has written to its standard output, as Stockfish does before it exits.
    complaints: String,
}

impl Session {
    pub fn start(launch: &Launch) -> Result<Self, EngineError> {
        let engine = launch.name.clone();
        let process = Process::spawn(Command::new(&launch.program), Some("stop\nquit\n"));
        let process = process.map_err(|error| {
            let fault = Fault::Start(format!("{}: {error}", launch.program.display()));
            EngineError::Failed { engine: engine.clone(), fault, stderr: String::new() }
        })?;
        let mut session = Self {
            process,
            options: Options::default(),
            timeouts: launch.settings.timeouts,
            title: engine.clone(),
            id: EngineId::new(""),
            is_lc0: false,
            has_searched: false,
            pace: Pace::default(),
            complaints: String::new(),
        };
        if let Err(fault) = session.introduce() {
            return Err(launch.failure(session, fault));
        }
        let mut commands = String::new();
        let mut identity = (session.options.configure(&launch.settings, &mut commands))
            .map_err(|problem| EngineError::Setting { engine, problem })?;
        identity.insert(0, session.title.clone());
        session.id = EngineId::new(identity.join("; "));
        if session.is_lc0 {
            lc0::configure(&mut session.options, &launch.settings, &mut commands);
        }
        // Some engines apply options at `isready`, and must have done so before `ucinewgame`.
        let prepare = |new: &mut Self| new.sync(&commands).and_then(|()| new.sync("ucinewgame\n"));
        Ok(launch.attempt(session, prepare)?.1)
    }

    pub fn new_game(&mut self) -> Result<(), Fault> {
        if std::mem::take(&mut self.has_searched) { self.sync("ucinewgame\n") } else { Ok(()) }
    }

    /// Sends `commands`, then discards all output up to the engine's word that it is done.
    pub fn sync(&mut self, commands: &str) -> Result<(), Fault> {
        self.process.send(&format!("{commands}isready\n"))?;
        self.read_reply("isready", |line| Ok(line == "readyok"))
    }

    /// The next line, if one has arrived.
    pub fn line(&mut self) -> Result<Option<String>, Fault> {
        let Some(line) = self.process.line()? else { return Ok(None) };
        if let Some(error) = lc0::error(&line).filter(|_| self.is_lc0) {
            return Err(error);
        }
        if let Some(complaint) = line.strip_prefix("info string ERROR: ")
            && self.complaints.len() + complaint.len() < MAX_COMPLAINT_BYTES
        {
            self.complaints.extend([complaint, " "]);
        }
        Ok(Some(line))
    }

    /// Asks a new process for its name and options.
    fn introduce(&mut self) -> Result<(), Fault> {
        let (mut title, mut options, mut declared) = (None, Options::default(), 0);
        self.process.send("uci\n")?;
        self.read_reply("uci", |line| {
            if let Some(name) = line.strip_prefix("id name ") {
                let words = name.split(|c: char| c.is_whitespace() || c.is_control());
                title = Some(words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "));
            }
            options.declare(line);
            declared += line.len() + 1;
            if declared > MAX_DECLARATION_BYTES { Err(Fault::Flood) } else { Ok(line == "uciok") }
        })?;
        if let Some(title) = title {
            self.title = title;
        }
        self.is_lc0 = lc0::is_lc0(&self.title, &options);
        self.options = options;
        Ok(())
    }

    /// Passes lines to `is_last` until it has seen the end of the reply to `command`.
    fn read_reply(
        &mut self,
        command: &'static str,
        mut is_last: impl FnMut(&str) -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        let mut watch = Watch::start();
        loop {
            match self.line()? {
                Some(line) if is_last(&line)? => return Ok(()),
                Some(line) => watch.count(&line)?,
                None => self.process.wait(),
            }
            if watch.elapsed() > self.timeouts.reply {
                return Err(Fault::Unanswered { command, waited: self.timeouts.reply });
            }
        }
    }
}
