//! What a job was asked to do.

use std::sync::Arc;

use plygrid_api::convert::InvalidField;
use plygrid_model::GameKind;
use plygrid_records::part::GAMES_IN_A_PART;
use plygrid_records::{Format, ReaderVersion};

use crate::access::Caller;
use crate::batch::BatchSpec;
use crate::engines::Engines;
use crate::error::{Error, ErrorKind, Result};

/// `JobSpec` in `jobs.proto` describes each field.
#[derive(Clone, Debug)]
pub struct JobSpec {
    pub batch: BatchSpec,
    pub stored_files: Vec<String>,
    pub format: Format,
    pub games_in_a_part: u64,
    pub input_digest: String,
    pub owner: Arc<str>,
}

impl JobSpec {
    /// A job whose input is uploaded, with the defaults.
    pub fn new(batch: BatchSpec) -> Self {
        Self {
            batch,
            stored_files: Vec::new(),
            format: Format::Parquet,
            games_in_a_part: GAMES_IN_A_PART,
            input_digest: String::new(),
            owner: Arc::default(),
        }
    }

    /// Tells inputs apart by their first chunk. Reading all of a large one twice would take long,
    /// and a pipe cannot be read twice.
    pub fn with_digest_of(self, first_chunk: &[u8]) -> Self {
        Self { input_digest: format!("{:08x}", crc32c::crc32c(first_chunk)), ..self }
    }

    /// Fills in what is not a client's to say.
    pub(super) fn newly_made_by(mut self, caller: &Caller) -> Self {
        self.owner = Arc::clone(&caller.name);
        self.batch.selection.version = ReaderVersion::default();
        self
    }

    /// Fails if no worker could ever do the work, whichever comes.
    pub(super) fn check_can_run(&self, engines: &Engines) -> Result<()> {
        let engine = &self.batch.settings.engine;
        if engine.contains(['/', '\\']) {
            let message = format!("{engine} is a path; name an engine that the workers offer");
            return Err(Error::new(ErrorKind::Precondition, message));
        }
        engines.check_has(self.batch.settings.capability(), engine)
    }
}

/// The formats in which a job can keep its parts.
pub(crate) fn part_formats() -> impl Iterator<Item = Format> {
    Format::all().filter(|format| format.check_in_parts().is_ok())
}

/// The format of this name, if it can hold a job's parts.
pub(crate) fn part_format(name: &str, game: GameKind) -> Result<Format, InvalidField> {
    let expected = || {
        let mut names = Vec::from_iter(part_formats().map(Format::name));
        let last = names.pop().unwrap_or_default();
        format!("expected {} or {last}", names.join(", "))
    };
    let format = Format::from_name(name).ok_or_else(expected);
    let format = format.and_then(|format| format.check_in_parts()?.check_holds(game));
    format.map_err(|cause| InvalidField::new("format", cause))
}
