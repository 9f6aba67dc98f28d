//! Drives the built-in engine, on the caller's thread.

use std::fs::File;
use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use plygrid_chess_engine::network::{Kernel, Network};
use plygrid_chess_engine::{Engine, Judge, REVISION, Request, TITLE};
use plygrid_games::Position;
use plygrid_model::{Capabilities, EngineId, EngineInfo, Evaluation, Found, SearchStep};
use plygrid_tablebase::Tables;

use crate::steps::StepRunner;
use crate::{Driver, EngineError, Query, Settings};

pub const NAME: &str = "builtin";
const MAX_HASH_MB: u32 = 65_536;
const MAX_NETWORK_BYTES: u64 = 16 << 20;

pub const EVALUATION: &str = "Evaluation";
/// The values of [`EVALUATION`], the default first.
pub const EVALUATIONS: [&str; 2] = ["network", "hand-written"];
pub const EVAL_FILE: &str = "EvalFile";

/// The evaluation that `options` ask for, and what that adds to the identity.
fn judge(options: &[(String, String)]) -> Result<(Judge, String), String> {
    let (mut is_hand_written, mut file) = (false, None);
    for (name, value) in options {
        if name.eq_ignore_ascii_case(EVALUATION) {
            let index = EVALUATIONS.iter().position(|known| value.eq_ignore_ascii_case(known));
            is_hand_written = index.ok_or_else(|| {
                format!("{EVALUATION} must be network or hand-written, not {value:?}")
            })? == 1;
        } else if name.eq_ignore_ascii_case(EVAL_FILE) {
            file = Some(value).filter(|file| !file.is_empty());
        } else {
            return Err(format!("it has no option {name:?}, only {EVALUATION} and {EVAL_FILE}"));
        }
    }
    // A file that is named must be sound, even while it is not used.
    let network = file.map(|file| read_network(file)).transpose()?;
    Ok(match network {
        _ if is_hand_written => (Judge::HandWritten, "; hand-written".to_owned()),
        Some(network) => {
            let identity = format!("; network {:08x}", network.checksum());
            (Judge::Network(network.into(), Kernel::fastest()), identity)
        }
        None => Default::default(),
    })
}

fn read_network(file: &str) -> Result<Network, String> {
    let mut bytes = Vec::new();
    let read =
        File::open(file).and_then(|file| file.take(MAX_NETWORK_BYTES).read_to_end(&mut bytes));
    read.map_err(|cause| format!("cannot read {file}: {cause}"))?;
    Network::from_bytes(&bytes).map_err(|cause| format!("{file}: {cause}"))
}

pub fn configure(settings: &Settings) -> Result<(EngineInfo, Judge), EngineError> {
    let refusal = |problem| EngineError::Setting { engine: NAME.to_owned(), problem };
    let (judge, judged_by) = judge(&settings.options).map_err(refusal)?;
    let hash_mb = settings.hash_mb;
    if !(1..=MAX_HASH_MB).contains(&hash_mb) {
        return Err(refusal(format!("Hash must be from 1 to {MAX_HASH_MB}, not {hash_mb}")));
    }
    let info = EngineInfo {
        name: NAME.to_owned(),
        title: TITLE.to_owned(),
        id: EngineId::new(format!("{TITLE}; revision {REVISION}; hash {hash_mb} MB{judged_by}")),
        capabilities: Capabilities {
            forecasts: matches!(judge, Judge::Network(..)),
            ..Capabilities::ALL
        },
        chess960: true,
        searchmoves: true,
        multipv: true,
    };
    Ok((info, judge))
}

pub struct BuiltinDriver {
    hash_mb: u32,
    judge: Judge,
    tables: Option<Arc<Tables>>,
    /// Made on first use, so that an idle slot holds no hash table.
    engine: Option<Engine>,
    steps: StepRunner,
}

impl BuiltinDriver {
    pub fn new(hash_mb: u32, judge: Judge, tables: Option<Arc<Tables>>) -> Self {
        let steps = StepRunner::new((hash_mb as usize) << 20, judge.clone());
        Self { hash_mb, judge, tables, engine: None, steps }
    }
}

impl Driver for BuiltinDriver {
    fn step(
        &mut self,
        position: &Position,
        step: &SearchStep,
        stop: &AtomicBool,
    ) -> Result<Found, EngineError> {
        self.steps.run(position, step, stop)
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
            Engine::new(self.hash_mb as usize)
                .with_judge(self.judge.clone())
                .with_tables(self.tables.clone())
        });
        engine.set_threads(query.threads);
        engine.search(&request, stop, report).ok_or(EngineError::Stopped)
    }
}
