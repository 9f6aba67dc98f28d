//! Writes games to a folder, in numbered parts that DuckDB reads in place.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use plygrid_records::folder::MANIFEST;
use plygrid_records::part::GAMES_IN_A_PART;
use plygrid_records::{GameOutcome, Provenance, Record};

use crate::engines_used::EnginesUsed;
use crate::{RenderOptions, Renderer, Sink, WriteError};

#[derive(Debug)]
pub struct PartsRenderer {
    folder: PathBuf,
    options: RenderOptions,
    provenance: Provenance,
    engines: EnginesUsed,
    games: u64,
    part: Option<Renderer>,
    /// The files of the part that is being written.
    files: Vec<File>,
}

impl PartsRenderer {
    pub fn new(
        folder: PathBuf,
        options: RenderOptions,
        provenance: Provenance,
    ) -> Result<Self, WriteError> {
        let engines = EnginesUsed::default();
        let mut parts =
            Self { folder, options, provenance, engines, games: 0, part: None, files: Vec::new() };
        parts.next_part()?;
        Ok(parts)
    }

    fn next_part(&mut self) -> Result<(), WriteError> {
        self.end_part()?;
        let open = |table| {
            let part = self.options.format.part_path(table, self.games / GAMES_IN_A_PART);
            let path = self.folder.join(part);
            path.parent().map(fs::create_dir_all).transpose()?;
            let file = File::create(path)?;
            self.files.push(file.try_clone()?);
            Ok(Box::new(file) as Box<dyn Write + Send>)
        };
        self.part = Some(Renderer::new(self.options.clone(), self.provenance.clone(), open)?);
        Ok(())
    }

    fn end_part(&mut self) -> Result<(), WriteError> {
        self.part.take().map(Renderer::finish).transpose()?;
        self.files.drain(..).try_for_each(|file| file.sync_all()).map_err(WriteError)
    }

    pub fn finish(mut self) -> Result<(), WriteError> {
        self.end_part()?;
        let manifest = serde_json::json!({
            "version": 1,
            "format": self.options.format.name(),
            "engine": self.engines.text().unwrap_or(self.provenance.engine),
            "effort": self.provenance.effort,
            "games": self.games,
            "parts": self.games.div_ceil(GAMES_IN_A_PART).max(1),
        });
        Ok(fs::write(self.folder.join(MANIFEST), format!("{manifest:#}\n"))?)
    }
}

impl Sink for PartsRenderer {
    type Error = WriteError;

    fn put(&mut self, record: &Record, outcome: GameOutcome) -> Result<(), WriteError> {
        if self.games > 0 && self.games.is_multiple_of(GAMES_IN_A_PART) {
            self.next_part()?;
        }
        self.games += 1;
        self.engines.count(&self.provenance, record, &outcome);
        self.part.as_mut().expect("a part is open until the end").put(record, outcome)
    }
}
