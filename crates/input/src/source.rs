//! The files that the user's arguments stand for.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::UNIX_EPOCH;
use std::{fmt, mem};

use plygrid_records::folder::{CHECKPOINT_SUFFIX, MANIFEST, parts_in};
use plygrid_records::{Notation, Table};

use crate::ReadError;

/// Besides those of the notations.
const GAME_EXTENSIONS: [&str; 8] = ["epd", "fen", "gz", "zst", "bz2", "zip", "cbv", "cbh"];

#[derive(Clone, Debug)]
pub enum Source {
    Stdin,
    File(PathBuf),
    /// Standard input or a pipe that has been looked into.
    Peeked(Arc<Peeked>),
}

pub struct Peeked {
    source: Source,
    /// From the first byte again, until somebody takes it.
    stream: Mutex<Option<Box<dyn Read + Send>>>,
}

impl fmt::Debug for Peeked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Peeked").field("source", &self.source).finish_non_exhaustive()
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdin => f.write_str("standard input"),
            Self::File(path) => path.display().fmt(f),
            Self::Peeked(peeked) => peeked.source.fmt(f),
        }
    }
}

impl Source {
    /// `-` is standard input, and a folder is the game files in and below it, in order of name.
    /// What could not be read later is an error now.
    pub fn find(paths: &[PathBuf]) -> Result<Vec<Self>, ReadError> {
        let (mut sources, mut has_stdin) = (Vec::new(), false);
        for path in paths {
            if path.as_os_str() == "-" {
                sources.extend((!mem::replace(&mut has_stdin, true)).then_some(Self::Stdin));
            } else if path.is_dir() {
                sources.extend(in_folder(path)?.into_iter().map(Self::File));
            } else {
                sources.push(Self::File(path.clone()));
            }
        }
        for source in &sources {
            // Opening a pipe would take its writer away from the real reading.
            if source.metadata()?.is_some() {
                source.open()?;
            }
        }
        Ok(sources)
    }

    /// The same, but a folder that holds an output stands for its parts, in any format.
    pub fn find_analyses(paths: &[PathBuf]) -> Result<Vec<Self>, ReadError> {
        let is_beside = |part: &PathBuf| {
            [Table::Games, Table::Rejects].iter().any(|it| part.starts_with(it.name()))
        };
        let files = paths.iter().flat_map(|path| {
            let mut parts = parts_in(path).unwrap_or_default();
            parts.retain(|part| !is_beside(part));
            parts.sort();
            if parts.is_empty() {
                vec![path.clone()]
            } else {
                parts.iter().map(|it| path.join(it)).collect()
            }
        });
        Self::find(&files.collect::<Vec<_>>())
    }

    /// `-` for standard input.
    pub fn path(&self) -> &Path {
        match self {
            Self::Stdin => Path::new("-"),
            Self::File(path) => path,
            Self::Peeked(peeked) => peeked.source.path(),
        }
    }

    /// Unknown for standard input and pipes.
    pub fn size(&self) -> Option<u64> {
        Some(self.metadata().ok()??.len())
    }

    /// Text that changes when the file does.
    pub fn fingerprint(&self) -> Result<String, ReadError> {
        let (Self::File(path), Some(metadata)) = (self, self.metadata()?) else {
            return Ok("a stream".to_owned());
        };
        let path = path.canonicalize().map_err(|cause| self.error(cause))?;
        let modified = metadata.modified().ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok());
        let modified = modified.unwrap_or_default().as_nanos();
        Ok(format!("{}, {} bytes, {modified}", path.display(), metadata.len()))
    }

    /// `None` for anything but a regular file.
    fn metadata(&self) -> Result<Option<fs::Metadata>, ReadError> {
        let Self::File(path) = self else { return Ok(None) };
        Ok(Some(path.metadata().map_err(|cause| self.error(cause))?).filter(fs::Metadata::is_file))
    }

    pub fn open(&self) -> Result<Box<dyn Read + Send>, ReadError> {
        Ok(match self {
            Self::Stdin => Box::new(io::stdin()),
            Self::File(path) => Box::new(File::open(path).map_err(|cause| self.error(cause))?),
            Self::Peeked(peeked) => {
                (peeked.stream.lock().ok().and_then(|mut stream| stream.take()))
                    .ok_or_else(|| self.error(io::Error::other("it can be read only once")))?
            }
        })
    }

    pub(crate) fn opened_as(&self, stream: Box<dyn Read + Send>) -> Self {
        Self::Peeked(Arc::new(Peeked { source: self.clone(), stream: Mutex::new(Some(stream)) }))
    }

    pub(crate) fn error(&self, source: io::Error) -> ReadError {
        ReadError::Read { file: self.to_string(), source }
    }
}

/// Whether a file that the user has not named, in a folder or an archive, is meant to be read.
pub(crate) fn has_game_extension(name: &Path) -> bool {
    let extension = name.extension().unwrap_or_default();
    let notations = Notation::all().iter().map(|notation| notation.name);
    notations.chain(GAME_EXTENSIONS).any(|known| extension.eq_ignore_ascii_case(known))
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let error = |source| Source::File(folder.to_owned()).error(source);
    let is_shown = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name.ends_with(CHECKPOINT_SUFFIX))
    };
    let (mut games, mut others, mut outputs) = (Vec::new(), Vec::new(), HashSet::new());
    let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(is_shown) {
        let entry = match entry {
            Err(cause) if cause.path().is_some_and(|path| path.is_symlink() && !path.exists()) => {
                tracing::warn!("leaving out a link that leads nowhere: {cause}");
                continue;
            }
            entry => entry.map_err(|cause| error(io::Error::other(cause.to_string())))?,
        };
        let path = entry.path();
        if path.join(MANIFEST).exists() && entry.file_type().is_dir() {
            let parts = parts_in(path).map_err(error)?;
            outputs.extend(parts.iter().map(|part| path.join(part)));
            outputs.insert(path.join(MANIFEST));
        } else if entry.file_type().is_file() {
            let list = if has_game_extension(entry.path()) { &mut games } else { &mut others };
            list.push(entry.into_path());
        }
    }
    others.retain(|file| !outputs.contains(file));
    // Beside the games that they were made from, an output's parts would be the same games again.
    let (parts, own): (Vec<_>, Vec<_>) = games.into_iter().partition(|file| outputs.contains(file));
    if let Some(part) = parts.first().filter(|_| !own.is_empty()) {
        tracing::warn!("leaving out the parts of an earlier output, such as {}", part.display());
    }
    let games = if own.is_empty() { parts } else { own };
    if let Some(other) = others.first() {
        let (count, other) = (others.len(), other.display());
        tracing::warn!(
            "leaving out {count} of the folder's files by their extension, such as {other}"
        );
    }
    if games.is_empty() {
        return Err(error(io::Error::other("the folder holds no game files")));
    }
    Ok(games)
}
