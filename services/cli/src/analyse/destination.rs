//! Where results go, without ever damaging a file that was there.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use plygrid_batch::Source;
use same_file::Handle;
use tempfile::NamedTempFile;

use crate::exit::usage;

#[derive(Debug)]
pub enum Destination {
    Stdout,
    /// A device, a pipe or a standard stream, which must be written and not replaced.
    Special(File),
    /// A file beside the target that takes its place on commit, and vanishes otherwise.
    Staged {
        file: NamedTempFile,
        target: PathBuf,
    },
}

impl Destination {
    /// `-` is standard output.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        Self::try_open(path).with_context(|| format!("cannot write {}", path.display()))
    }

    fn try_open(path: &Path) -> io::Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::Stdout);
        }
        let existing = fs::metadata(path).ok();
        if let Some(metadata) = &existing {
            // A file that may not be written may not be replaced either.
            let file = File::options().append(true).open(path)?;
            if !metadata.is_file() || is_standard_stream(path) {
                return Ok(Self::Special(file));
            }
        } else if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let target = resolve(path)?;
        let mut prefix = OsString::from(target.file_name().unwrap_or_default());
        prefix.push(".");
        let file = tempfile::Builder::new()
            .prefix(&prefix)
            .suffix(".partial")
            .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
        if let Some(metadata) = existing {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(Self::Staged { file, target })
    }

    pub fn replaces_something(&self) -> bool {
        matches!(self, Self::Staged { target, .. } if target.metadata().is_ok_and(|m| m.len() > 0))
    }

    pub fn writer(&self) -> io::Result<Box<dyn Write + Send>> {
        Ok(match self {
            Self::Stdout => Box::new(io::stdout()),
            Self::Special(file) => Box::new(file.try_clone()?),
            Self::Staged { file, .. } => Box::new(file.as_file().try_clone()?),
        })
    }

    pub fn commit(self) -> anyhow::Result<()> {
        let Self::Staged { file, target } = self else { return Ok(()) };
        let replace = || {
            file.as_file().sync_all()?;
            file.persist(&target).map_err(io::Error::from)
        };
        replace().map(drop).with_context(|| format!("cannot write {}", target.display()))
    }
}

/// Whether `path`, like `/dev/stdout`, leads to a file that the shell has opened for us.
fn is_standard_stream(path: &Path) -> bool {
    let streams = [Handle::stdout(), Handle::stderr()];
    Handle::from_path(path).is_ok_and(|file| streams.iter().flatten().any(|stream| *stream == file))
}

/// `path` with its links followed, so that a link stays a link. The file need not exist.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
        Ok(folder.canonicalize()?.join(name))
    })
}

/// Refuses to write a file that is also an input or another of the `written`, under any name.
pub fn check_distinct(sources: &[Source], written: &[(&str, &Path)]) -> anyhow::Result<()> {
    for (index, &(role, path)) in written.iter().enumerate() {
        let Some(identity) = Identity::of(path, Handle::stdout) else { continue };
        let same = |other, standard| Identity::of(other, standard).as_ref() == Some(&identity);
        let input = sources.iter().find(|source| match source {
            Source::Stdin => same(Path::new("-"), Handle::stdin),
            Source::File(other) => same(other, Handle::stdin),
        });
        if let Some(input) = input {
            return Err(usage(format_args!("{role} would overwrite an input, {input}")));
        }
        if let Some((other, _)) = written[..index].iter().find(|w| same(w.1, Handle::stdout)) {
            return Err(usage(format_args!("{other} and {role} are both {}", path.display())));
        }
    }
    Ok(())
}

/// What tells regular files apart. Terminals, pipes and devices have none: they can be shared.
#[derive(PartialEq, Eq)]
enum Identity {
    Existing(Handle),
    ToBeMade(PathBuf),
}

impl Identity {
    fn of(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Self> {
        if path == Path::new("-") {
            let handle = standard().ok()?;
            return handle.as_file().metadata().ok()?.is_file().then_some(Self::Existing(handle));
        }
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() => Handle::from_path(path).ok().map(Self::Existing),
            Ok(_) => None,
            Err(_) => resolve(path).ok().map(Self::ToBeMade),
        }
    }
}
