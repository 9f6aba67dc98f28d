//! Drives KataGo, whose search is one slot's tree: it cannot hear of others'.

mod analysis;
mod session;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use plygrid_games::Position;
use plygrid_go::Rules;
use plygrid_model::{EngineId, EngineInfo, Evaluation, Found, Growth, MoveText, Probe, Statistics};

use self::session::Session;
use crate::{Driver, EngineError, Fault, KataGoFiles, Query, Settings, Timeouts};

const NAME: &str = "katago";
const NO_CONFIG: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };
/// What the driver relies on, whatever the operator's file says.
const FIXED: &str = "reportAnalysisWinratesAs=SIDETOMOVE,ponderingEnabled=false,\
    rules=chinese,logToStderr=false,logAllGTPCommunication=false,logSearchInfo=false";
/// Without a file, a slot is one thread.
const DEFAULTS: &str = "numSearchThreads=1,numEigenThreadsPerModel=1,nnCacheSizePowerOfTwo=16,\
    nnRandomize=false,nnRandSeed=0,searchRandSeed=0";

const MAX_KOMI: f64 = 150.0;

static NEVER: AtomicBool = AtomicBool::new(false);

pub fn is_katago(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().starts_with(NAME))
}

/// A probed KataGo, shared by its drivers.
#[derive(Debug)]
pub struct KataGo {
    launch: Launch,
    info: EngineInfo,
}

#[derive(Debug)]
struct Launch {
    program: PathBuf,
    files: KataGoFiles,
    timeouts: Timeouts,
}

fn failed(session: Option<Session>, fault: Fault) -> EngineError {
    let (fault, stderr) = match session {
        Some(session) => session.process.post_mortem(fault),
        None => (fault, String::new()),
    };
    EngineError::Failed { engine: NAME.to_owned(), fault, stderr }
}

impl Launch {
    /// A session, and the title, which names the release and the network.
    fn start(&self) -> Result<(Session, String), EngineError> {
        let KataGoFiles { model, config } = &self.files;
        let overrides =
            if config.is_some() { FIXED.to_owned() } else { format!("{FIXED},{DEFAULTS}") };
        let mut command = Command::new(&self.program);
        command.args(["gtp", "-override-config", &overrides, "-model"]).arg(model);
        command.arg("-config").arg(config.as_deref().unwrap_or(Path::new(NO_CONFIG)));
        let mut session = Session::start(command).map_err(|fault| failed(None, fault))?;
        // On a graphics card, the first start tunes itself for minutes.
        match session.ask("version", self.timeouts.stall, &NEVER) {
            Ok(version) => Ok((session, format!("KataGo {version}"))),
            Err(fault) => Err(failed(Some(session), fault)),
        }
    }
}

impl KataGo {
    pub fn probe(program: PathBuf, settings: &Settings) -> Result<Self, EngineError> {
        let refuse = |problem: String| EngineError::Setting { engine: NAME.to_owned(), problem };
        if let Some((name, _)) = settings.options.first() {
            return Err(refuse(format!(
                "it has no option {name:?}; its settings go into --katago-config"
            )));
        }
        let files = settings
            .katago
            .clone()
            .ok_or_else(|| refuse("it needs a network: give --katago-model FILE".to_owned()))?;
        let mut checksum = 0;
        for path in [&files.model].into_iter().chain(&files.config) {
            let bytes = fs::read(path)
                .map_err(|cause| refuse(format!("cannot read {}: {cause}", path.display())))?;
            checksum = crc32c::crc32c_append(checksum, &bytes);
        }
        let launch = Launch { program, files, timeouts: settings.timeouts };
        let title = launch.start()?.1;
        let id = EngineId::new(format!("{title}; files {checksum:08x}"));
        let info = EngineInfo {
            name: NAME.to_owned(),
            title,
            id,
            chess960: false,
            searchmoves: true,
            multipv: true,
            tablebases: false,
        };
        Ok(Self { launch, info })
    }

    pub fn info(&self) -> &EngineInfo {
        &self.info
    }
}

pub struct KataGoDriver {
    engine: Arc<KataGo>,
    session: Option<Session>,
    /// The visits that the tree has been asked for so far.
    visits: u64,
}

impl KataGoDriver {
    pub fn new(engine: Arc<KataGo>) -> Self {
        Self { engine, session: None, visits: 0 }
    }

    fn session(&mut self) -> Result<Session, EngineError> {
        if let Some(session) = self.session.take() {
            return Ok(session);
        }
        match (self.engine.launch.start()?, self.engine.info.title.clone()) {
            ((session, now), was) if now == was => Ok(session),
            ((session, now), was) => Err(failed(Some(session), Fault::Changed { was, now })),
        }
    }

    fn grow(
        &mut self,
        session: &mut Session,
        position: &plygrid_go::Position,
        growth: &Growth,
        stop: &AtomicBool,
    ) -> Result<String, Fault> {
        let patience = self.engine.launch.timeouts.reply;
        if growth.fresh.is_some() {
            // The root takes a visit of its own.
            self.visits = 1;
            set_up(position)
                .iter()
                .try_for_each(|command| session.ask(command, patience, &NEVER).map(drop))?;
        }
        self.visits += growth.playouts;
        session.ask(&format!("kata-set-param maxVisits {}", self.visits), patience, &NEVER)?;
        let (turn, only) = (
            position.turn().letter(),
            growth.only.iter().map(MoveText::as_str).collect::<Vec<_>>().join(","),
        );
        let allow = if only.is_empty() { String::new() } else { format!(" allow {turn} {only} 1") };
        // A report each second shows that it lives.
        session.ask(&format!("kata-search_analyze {turn} 100{allow}"), patience, stop)
    }
}

/// With what Chinese rules give White for a handicap.
fn komi(position: &plygrid_go::Position) -> f64 {
    let setup = position.setup();
    setup.komi.points() + f64::from(if setup.rules == Rules::Chinese { setup.handicap } else { 0 })
}

/// The commands that put a position on KataGo's board, under our reading of its rules.
fn set_up(position: &plygrid_go::Position) -> Vec<String> {
    let setup = position.setup();
    let ko = if setup.rules == Rules::Chinese { "POSITIONAL" } else { "SIMPLE" };
    let stones: String = setup
        .stones
        .iter()
        .map(|(colour, point)| format!(" {} {point}", colour.letter()))
        .collect();
    let start = [
        format!("boardsize {}", setup.size),
        "clear_board".to_owned(),
        format!("kata-set-rules {}", setup.rules.name()),
        format!("kata-set-rule ko {ko}"),
        "kata-set-rule whiteHandicapBonus 0".to_owned(),
        format!("komi {}", komi(position)),
        format!("set_position{stones}"),
    ];
    start
        .into_iter()
        .chain(position.moves().iter().map(|(colour, m)| format!("play {} {m}", colour.letter())))
        .collect()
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

    fn probe(
        &mut self,
        position: &Position,
        probe: &Probe,
        stop: &AtomicBool,
    ) -> Result<Found, EngineError> {
        let (Position::Go(position), Probe::Grow(growth)) = (position, probe) else {
            return Err(EngineError::Query("KataGo only searches Go".to_owned()));
        };
        if komi(position).abs() > MAX_KOMI {
            return Err(EngineError::Query(format!("KataGo takes no komi beyond {MAX_KOMI}")));
        }
        let mut session = self.session()?;
        let line = match self.grow(&mut session, position, growth, stop) {
            Ok(line) => line,
            Err(fault) => return Err(failed(Some(session), fault)),
        };
        let found = match analysis::candidates(&line, !growth.only.is_empty()) {
            _ if stop.load(Ordering::Relaxed) => Err(EngineError::Stopped),
            Some(candidates) => {
                Ok(Found::Statistics(Statistics { candidates, branches: Vec::new() }))
            }
            None => {
                return Err(failed(
                    Some(session),
                    Fault::garbage("an analysis that cannot be read", &line),
                ));
            }
        };
        self.session = Some(session);
        found
    }
}
