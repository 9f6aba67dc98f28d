//! What a job was asked to do.

use std::num::NonZero;
use std::sync::Arc;

use plygrid_api::convert::InvalidField;
use plygrid_api::{BatchSettings, PositionQuery, TreeOrigin, TreeQuery};
use plygrid_chess::{Mainline, numbered, to_fen};
use plygrid_model::{Capability, EngineId};
use plygrid_records::part::GAMES_IN_A_PART;
use plygrid_records::{Format, PuzzleFormat, ReaderVersion};
use shakmaty::Chess;

use crate::access::Caller;
use crate::batch::BatchSpec;
use crate::engines::Engines;
use crate::error::{Error, ErrorKind, Result};

/// `JobSpec` in `jobs.proto` describes each field.
#[derive(Clone, Debug)]
pub(crate) struct JobSpec {
    pub owner: Arc<str>,
    pub work: JobWork,
}

#[derive(Clone, Debug)]
pub(crate) enum JobWork {
    Games(Box<GamesSpec>),
    Deep(Box<DeepSpec>),
}

#[derive(Clone, Debug)]
pub struct GamesSpec {
    pub batch: BatchSpec,
    pub stored_files: Vec<String>,
    pub format: Format,
    pub games_in_a_part: u64,
    pub input_digest: String,
}

/// A job about one position.
#[derive(Clone, Debug)]
pub(crate) struct DeepSpec {
    pub name: String,
    pub query: DeepQuery,
    pub most_slots: Option<NonZero<u32>>,
    pub input_digest: String,
}

#[derive(Clone, Debug)]
pub(crate) enum DeepQuery {
    Tree(TreeQuery),
    Position(Box<PositionQuery>),
}

impl GamesSpec {
    /// A job whose input is uploaded, with the defaults.
    pub fn new(batch: BatchSpec) -> Self {
        Self {
            format: match batch.settings.puzzles {
                true => Format::Puzzles(PuzzleFormat::Csv),
                false => Format::Parquet,
            },
            batch,
            stored_files: Vec::new(),
            games_in_a_part: GAMES_IN_A_PART,
            input_digest: String::new(),
        }
    }

    /// Tells inputs apart by their first chunk. Reading all of a large one twice would take long,
    /// and a pipe cannot be read twice.
    pub fn with_digest_of(self, first_chunk: &[u8]) -> Self {
        Self { input_digest: format!("{:08x}", crc32c::crc32c(first_chunk)), ..self }
    }
}

impl From<GamesSpec> for JobSpec {
    fn from(spec: GamesSpec) -> Self {
        Self { owner: Arc::default(), work: JobWork::Games(Box::new(spec)) }
    }
}

impl JobSpec {
    pub fn deep(query: DeepQuery) -> Self {
        let spec =
            DeepSpec { name: query.name(), query, most_slots: None, input_digest: String::new() };
        Self { owner: Arc::default(), work: JobWork::Deep(Box::new(spec)) }
    }

    /// Fills in what is not a client's to say.
    pub(super) fn newly_made_by(mut self, caller: &Caller) -> Self {
        self.owner = Arc::clone(&caller.name);
        match &mut self.work {
            JobWork::Games(games) => games.batch.selection.version = ReaderVersion::default(),
            JobWork::Deep(deep) => deep.most_slots = caller.caps.width,
        }
        self
    }

    /// What the engine must be able to do, its name, and its identity if only one will do.
    pub(super) fn engine(&self) -> (Capability, &str, Option<&EngineId>) {
        match &self.work {
            JobWork::Games(games) => {
                let settings = &games.batch.settings;
                (settings.capability(), &settings.engine, settings.identity.as_ref())
            }
            JobWork::Deep(deep) => match &deep.query {
                DeepQuery::Tree(query) => (Capability::ChessSearch, &query.engine, None),
                DeepQuery::Position(query) => (query.capability(), &query.engine, None),
            },
        }
    }

    pub(super) fn tree(&self) -> Option<&TreeQuery> {
        let JobWork::Deep(deep) = &self.work else { return None };
        if let DeepQuery::Tree(query) = &deep.query { Some(query) } else { None }
    }

    /// The input files that are in the storage already.
    pub(super) fn stored_files(&self) -> &[String] {
        if let JobWork::Games(games) = &self.work { &games.stored_files } else { &[] }
    }

    pub(super) fn takes_upload(&self) -> bool {
        match &self.work {
            JobWork::Games(games) => games.stored_files.is_empty(),
            JobWork::Deep(_) => {
                self.tree().is_some_and(|it| matches!(it.origin, TreeOrigin::Upload))
            }
        }
    }

    /// Fails if no worker could ever do the work, whichever comes.
    pub(super) fn check_can_run(&self, engines: &Engines) -> Result<()> {
        let (capability, engine, _) = self.engine();
        if engine.contains(['/', '\\']) {
            let message = format!("{engine} is a path; name an engine that the workers offer");
            return Err(Error::new(ErrorKind::Precondition, message));
        }
        engines.check_has(capability, engine)
    }
}

impl DeepQuery {
    /// For a job that was given no name: `tree after 1. e4 c5`.
    pub(super) fn name(&self) -> String {
        match self {
            Self::Tree(query) => match &query.origin {
                TreeOrigin::Position(game) => format!("tree {}", place_in(game)),
                TreeOrigin::Job(id) => format!("tree from job {id:.40}"),
                TreeOrigin::Upload => "tree from a file".to_owned(),
            },
            Self::Position(query) => match query.position.chess() {
                Some(game) => format!("search {}", place_in(game.mainline())),
                None => format!("search in {}", query.position.kind().title()),
            },
        }
    }
}

fn place_in(game: &Mainline) -> String {
    const LAST_PLIES: usize = 6;
    let last = game.slice(game.plies().len().saturating_sub(LAST_PLIES)..usize::MAX);
    match last.plies().iter().map(|ply| ply.as_move()).collect::<Option<Vec<_>>>() {
        Some(moves) if !moves.is_empty() => format!("after {}", numbered(last.start(), &moves)),
        Some(_) if *game.start() == Chess::default() => "of the start".to_owned(),
        _ => format!("of {}", to_fen(game.end().position())),
    }
}

/// The formats in which a job can keep its parts.
pub(crate) fn part_formats() -> impl Iterator<Item = Format> {
    Format::all().filter(|format| format.check_in_parts().is_ok())
}

/// The format of this name, if it can hold a job's parts.
pub(crate) fn part_format(name: &str, settings: &BatchSettings) -> Result<Format, InvalidField> {
    let expected = || {
        let mut names = Vec::from_iter(part_formats().map(Format::name));
        let last = names.pop().unwrap_or_default();
        format!("expected {} or {last}", names.join(", "))
    };
    let format = Format::from_name(name).ok_or_else(expected);
    let format = format.and_then(|format| format.check_in_parts()?.for_batch(settings));
    format.map_err(|cause| InvalidField::new("format", cause))
}
