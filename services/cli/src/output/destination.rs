//! Where results go, without ever damaging a file that was there.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use plygrid_input::Source;
use same_file::Handle;

use super::draft::Draft;
use super::publish::{Target, may_fill};
use crate::exit::usage;

#[derive(Debug)]
pub enum Destination {
    Stream(Stream),
    Target(Target),
}

#[derive(Debug)]
pub enum Stream {
    Stdout,
    /// A device, a pipe or a standard stream, which must be written and not replaced.
    Special(File),
}

impl Stream {
    pub fn writer(self) -> Box<dyn Write + Send> {
        match self {
            Self::Stdout => Box::new(io::stdout()),
            Self::Special(file) => Box::new(file),
        }
    }
}

impl Destination {
    /// `-` is standard output.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        Self::try_open(path).with_context(|| format!("cannot write {}", path.display()))
    }

    /// For a result that is one file, which may be none of the `sources`.
    pub fn one_file(path: Option<&Path>, sources: &[Source]) -> anyhow::Result<Self> {
        let path = path.unwrap_or(Path::new("-"));
        check_distinct(sources, &[("the output", path)])?;
        match Self::open(path)? {
            Self::Target(Target::Folder(_)) => Err(usage("-o names a folder; give it a file")),
            destination => Ok(destination),
        }
    }

    fn try_open(path: &Path) -> io::Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::Stream(Stream::Stdout));
        }
        if path.is_dir() {
            if !may_fill(path)? {
                return Err(io::Error::other(
                    "the folder has files with the names of an output's, but is none",
                ));
            }
        } else if let Some(file) = open_existing(path)? {
            // Windows has no metadata for a device such as NUL.
            if !file.metadata().is_ok_and(|it| it.is_file()) || is_standard_stream(path) {
                return Ok(Self::Stream(Stream::Special(file)));
            }
        }
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        resolve(path).map(if is_folder { Target::Folder } else { Target::File }).map(Self::Target)
    }

    /// Writes all of a small result.
    pub fn write(self, text: &str) -> anyhow::Result<()> {
        self.write_with(|out| out.write_all(text.as_bytes()))
    }

    /// Has `write` write all of a result that is one file.
    pub fn write_with(
        self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let cannot = self.failure();
        self.produce(|out| write(out).context(cannot))
    }

    /// The same, for work that may fail in other ways. A file is then left as it was.
    pub fn produce<T>(
        self,
        write: impl FnOnce(&mut dyn Write) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let cannot = self.failure();
        let buffered = |out: &mut dyn Write| {
            let mut out = BufWriter::with_capacity(64 << 10, out);
            let produced = write(&mut out)?;
            out.flush().with_context(|| cannot.clone()).map(|()| produced)
        };
        match self {
            Self::Stream(stream) => buffered(&mut stream.writer()),
            Self::Target(target) => {
                let mut draft = Draft::new(target.path()).with_context(|| cannot.clone())?;
                let produced = buffered(draft.file())?;
                draft.publish().context(cannot).map(|()| produced)
            }
        }
    }

    fn failure(&self) -> String {
        match self {
            Self::Stream(_) => "cannot write the output".to_owned(),
            Self::Target(target) => format!("cannot write {}", target.path().display()),
        }
    }
}

/// It is opened for writing, since a file that may not be written may not be replaced either.
fn open_existing(path: &Path) -> io::Result<Option<File>> {
    match File::options().append(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}

/// Whether `path`, like `/dev/stdout`, leads to a file that the shell has opened for us.
fn is_standard_stream(path: &Path) -> bool {
    let streams = [Handle::stdout(), Handle::stderr()];
    Handle::from_path(path).is_ok_and(|file| streams.iter().flatten().any(|stream| *stream == file))
}

/// `path` with its links followed, so that a link stays a link. The file need not exist.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path).or_else(|error| {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
        Ok(dunce::canonicalize(folder)?.join(name))
    })
}

/// Refuses to write a file that is also an input or another of the `written`, under any name.
pub fn check_distinct(sources: &[Source], written: &[(&str, &Path)]) -> anyhow::Result<()> {
    let identity = |source: &Source| Identity::of(source.path(), Handle::stdin);
    let mut seen = HashMap::new();
    for &(role, path) in written {
        let Some(identity) = Identity::of(path, Handle::stdout) else { continue };
        if let Some(other) = seen.insert(identity, role) {
            return Err(usage(format_args!("{other} and {role} are both {}", path.display())));
        }
    }
    match sources.iter().find_map(|source| Some((source, seen.get(&identity(source)?)?))) {
        Some((input, role)) => Err(usage(format_args!("{role} would overwrite an input, {input}"))),
        None => Ok(()),
    }
}

/// What tells regular files apart. Terminals, pipes and devices have none: they can be shared.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    /// A hash of its handle, which would keep the file open.
    Existing(u64),
    ToBeMade(PathBuf),
}

impl Identity {
    fn existing(handle: Handle) -> Self {
        Self::Existing(BuildHasherDefault::<DefaultHasher>::default().hash_one(handle))
    }

    fn of(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Self> {
        if path == Path::new("-") {
            let handle = standard().ok()?;
            return handle.as_file().metadata().ok()?.is_file().then(|| Self::existing(handle));
        }
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() => Handle::from_path(path).ok().map(Self::existing),
            Ok(_) => None,
            Err(_) => resolve(path).ok().map(Self::ToBeMade),
        }
    }
}
