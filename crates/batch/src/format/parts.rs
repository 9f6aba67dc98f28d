//! Writes games to a folder, in numbered parts that DuckDB reads in place.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Credit, Format, Renderer, Style, Table};
use crate::part::GAMES_IN_A_PART;
use crate::{BatchError, Fate, Record, Sink};

#[derive(Debug)]
pub struct PartsRenderer {
    folder: PathBuf,
    style: Style,
    credit: Credit,
    games: u64,
    part: Option<Renderer>,
    /// The files of the part that is being written.
    files: Vec<File>,
}

impl PartsRenderer {
    /// The file that describes the parts, and by which the folder is known to be an output.
    pub const MANIFEST: &str = "plygrid.json";

    pub fn new(folder: PathBuf, style: Style, credit: Credit) -> Result<Self, BatchError> {
        let mut parts = Self { folder, style, credit, games: 0, part: None, files: Vec::new() };
        parts.next_part()?;
        Ok(parts)
    }

    /// The files in `folder` that have the very names of parts, as paths within it.
    pub fn parts_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut parts = Vec::new();
        for within in ["", Table::Moves.name(), Table::Games.name(), Table::Rejects.name()] {
            if folder.join(within).is_dir() {
                for entry in fs::read_dir(folder.join(within))? {
                    parts.push(Path::new(within).join(entry?.file_name()));
                }
            }
        }
        parts.retain(|path| Self::is_part(path) && folder.join(path).is_file());
        Ok(parts)
    }

    fn is_part(path: &Path) -> bool {
        let number = || path.file_stem()?.to_str()?.strip_prefix("part-")?.parse().ok();
        let format = || Format::from_name(path.extension()?.to_str()?)?.check_in_parts().ok();
        number().zip(format()).is_some_and(|(number, format)| {
            format.tables().iter().any(|&table| path == Path::new(&format.part_path(table, number)))
        })
    }

    fn next_part(&mut self) -> Result<(), BatchError> {
        self.end_part()?;
        let open = |table| {
            let path =
                self.folder.join(self.style.format.part_path(table, self.games / GAMES_IN_A_PART));
            path.parent().map(fs::create_dir_all).transpose()?;
            let file = File::create(path)?;
            self.files.push(file.try_clone()?);
            Ok(Box::new(file) as Box<dyn Write + Send>)
        };
        self.part = Some(Renderer::new(self.style.clone(), self.credit.clone(), open)?);
        Ok(())
    }

    fn end_part(&mut self) -> Result<(), BatchError> {
        self.part.take().map(Renderer::finish).transpose()?;
        self.files.drain(..).try_for_each(|file| file.sync_all()).map_err(BatchError::Write)
    }

    pub fn finish(mut self) -> Result<(), BatchError> {
        self.end_part()?;
        let manifest = serde_json::json!({
            "version": 1,
            "format": self.style.format,
            "engine": self.credit.engine,
            "effort": self.credit.effort,
            "games": self.games,
            "parts": self.games.div_ceil(GAMES_IN_A_PART).max(1),
        });
        let written: io::Result<()> =
            fs::write(self.folder.join(Self::MANIFEST), format!("{manifest:#}\n"));
        written.map_err(BatchError::Write)
    }
}

impl Sink for PartsRenderer {
    fn put(&mut self, record: &Record, fate: Fate) -> Result<(), BatchError> {
        if self.games > 0 && self.games.is_multiple_of(GAMES_IN_A_PART) {
            self.next_part()?;
        }
        self.games += 1;
        self.part.as_mut().expect("a part is open until the end").put(record, fate)
    }

    fn flush(&mut self) -> Result<(), BatchError> {
        Ok(())
    }
}
