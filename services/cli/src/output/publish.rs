//! Builds an output beside its place, and moves it there once it is whole.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use plygrid_output::{
    Counting, PartsRenderer, Players, RenderOptions, Renderer, Sink, Totals, WriteError,
};
use plygrid_records::folder::{MANIFEST, parts_in};
use plygrid_records::{Format, GameOutcome, Provenance, Record, Table};

const FILLING: &str = ".plygrid-filling";

/// Takes the games of an output, in order.
pub type Put<'a> = &'a mut dyn FnMut(&Record, GameOutcome) -> Result<(), WriteError>;

/// An output on disk, which need not exist yet.
#[derive(Debug)]
pub enum Target {
    File(PathBuf),
    Folder(PathBuf),
}

/// An input without games is more likely a slip than a wish to empty the output.
#[derive(Debug)]
pub struct NoGames;

impl fmt::Display for NoGames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no game of the input was chosen, so the output is left as it was")
    }
}

impl std::error::Error for NoGames {}

/// A stream has room for one table only.
pub fn to_stream(
    stream: Box<dyn Write + Send>,
    options: RenderOptions,
    provenance: Provenance,
) -> Result<Counting<Renderer>, WriteError> {
    let mut stream = Some(stream);
    let open = |_| Ok(stream.take().unwrap_or_else(|| Box::new(io::sink())));
    Renderer::new(options, provenance, open).map(Counting::new)
}

impl Target {
    pub fn path(&self) -> &Path {
        let (Self::File(path) | Self::Folder(path)) = self;
        path
    }

    /// What would be replaced: `out.csv`, `out.games.csv` and `out.rejects.csv`, or a folder's parts.
    pub fn files(&self, format: Format) -> Vec<PathBuf> {
        let path = self.path().to_owned();
        if let Self::Folder(_) = self {
            let parts = parts_in(&path).unwrap_or_default();
            return parts.iter().map(|part| path.join(part)).collect();
        }
        let beside = |table: &Table| match table {
            Table::Moves => path.clone(),
            _ => path.with_extension(format!("{}.{}", table.name(), format.name())),
        };
        format.tables().iter().map(beside).collect()
    }

    /// Renders `games` in `staging`, a folder on the same disk that is gone afterwards.
    pub fn publish(
        &self,
        staging: &Path,
        options: RenderOptions,
        provenance: Provenance,
        games: impl FnOnce(Put<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<(Totals, Players)> {
        let _ = fs::remove_dir_all(staging);
        let built = self.build(staging, options, provenance, games);
        let _ = fs::remove_dir_all(staging);
        built
    }

    fn build(
        &self,
        staging: &Path,
        options: RenderOptions,
        provenance: Provenance,
        games: impl FnOnce(Put<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<(Totals, Players)> {
        let cannot = || format!("cannot write {}", self.path().display());
        let format = options.format;
        fs::create_dir_all(staging).with_context(cannot)?;
        let (totals, players) = match self {
            Self::File(_) => {
                let open =
                    |table: Table| Ok(Box::new(File::create(staging.join(table.name()))?) as _);
                fill(Renderer::new(options, provenance, open)?, games, Renderer::finish)?
            }
            Self::Folder(_) => fill(
                PartsRenderer::new(staging.to_owned(), options, provenance)?,
                games,
                PartsRenderer::finish,
            )?,
        };
        if !totals.any_text && self.path().metadata().is_ok_and(|old| old.len() > 0) {
            return Err(NoGames.into());
        }
        match self {
            // OUT comes last, so that whoever sees it finds the others too.
            Self::File(_) => (format.tables().iter().zip(self.files(format)).rev())
                .try_for_each(|(table, file)| replace_file(&staging.join(table.name()), &file)),
            Self::Folder(folder) => replace_folder(staging, folder),
        }
        .with_context(cannot)?;
        Ok((totals, players))
    }
}

fn fill<S: Sink<Error = WriteError>>(
    sink: S,
    games: impl FnOnce(Put<'_>) -> anyhow::Result<()>,
    finish: fn(S) -> Result<(), WriteError>,
) -> anyhow::Result<(Totals, Players)> {
    let mut counting = Counting::new(sink);
    games(&mut |record, outcome| counting.put(record, outcome))?;
    finish(counting.sink)?;
    Ok((counting.totals, counting.players))
}

pub(super) fn replace_file(staged: &Path, file: &Path) -> io::Result<()> {
    let new = File::options().append(true).open(staged)?;
    if let Ok(old) = fs::metadata(file) {
        new.set_permissions(old.permissions())?;
    }
    new.sync_all()?;
    fs::rename(staged, file)
}

/// A folder that is there already may hold the user's own files, and so is filled, not replaced.
/// Its manifest goes first and comes last.
fn replace_folder(staged: &Path, folder: &Path) -> io::Result<()> {
    if !folder.exists() {
        return fs::rename(staged, folder);
    }
    // The mark lets the next run replace the parts of a folder that was left half filled.
    let (mark, manifest) = (folder.join(FILLING), folder.join(MANIFEST));
    fs::write(&mark, "")?;
    if manifest.exists() {
        fs::remove_file(&manifest)?;
    }
    for old in parts_in(folder)? {
        fs::remove_file(folder.join(&old))?;
        if let Some(table) = old.parent().filter(|table| !table.as_os_str().is_empty()) {
            // This fails for as long as the table's folder holds anything.
            let _ = fs::remove_dir(folder.join(table));
        }
    }
    for new in parts_in(staged)? {
        let place = folder.join(&new);
        place.parent().map(fs::create_dir_all).transpose()?;
        fs::rename(staged.join(new), place)?;
    }
    fs::rename(staged.join(MANIFEST), manifest)?;
    fs::remove_file(mark)
}

/// Whether the parts in `folder`, if it has any, are an earlier output's.
pub(super) fn may_fill(folder: &Path) -> io::Result<bool> {
    let is_output = [MANIFEST, FILLING].iter().any(|name| folder.join(name).exists());
    Ok(is_output || parts_in(folder)?.is_empty())
}
