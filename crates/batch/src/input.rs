//! Streams the games of the user's files.

use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, mem};

use plygrid_chess::pgn::{Decoding, Reader};

use crate::BatchError;
use crate::record::Record;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Stdin,
    File(PathBuf),
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        if path.as_os_str() == "-" { Self::Stdin } else { Self::File(path) }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdin => f.write_str("standard input"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

impl Source {
    /// Fails now if reading would fail later, and gives the size where it is known.
    pub fn check(&self) -> Result<Option<u64>, BatchError> {
        let Self::File(path) = self else { return Ok(None) };
        let metadata = path.metadata().map_err(|cause| self.error(cause))?;
        if metadata.is_dir() {
            return Err(self.error(io::ErrorKind::IsADirectory.into()));
        }
        // Opening a pipe would take its writer away from the real reading.
        if metadata.is_file() {
            self.open()?;
        }
        Ok(metadata.is_file().then_some(metadata.len()))
    }

    fn open(&self) -> Result<Box<dyn Read>, BatchError> {
        Ok(match self {
            Self::Stdin => Box::new(io::stdin()),
            Self::File(path) => Box::new(File::open(path).map_err(|cause| self.error(cause))?),
        })
    }

    fn error(&self, source: io::Error) -> BatchError {
        BatchError::Read { file: self.to_string(), source }
    }
}

/// Hands every game of `sources` to `take`, until that has had enough.
pub(crate) fn read(
    sources: &[Source],
    mut take: impl FnMut(Record) -> ControlFlow<()>,
) -> Result<(), BatchError> {
    let mut index = 0;
    for source in sources {
        let file: Arc<str> = source.to_string().into();
        let mut doubts = Doubts::default();
        let first = index;
        for (number, raw) in (1..).zip(Reader::new(source.open()?)) {
            let raw = raw.map_err(|cause| source.error(cause))?;
            let record = Record { index, file: Arc::clone(&file), number, raw };
            doubts.voice(&record);
            index += 1;
            if take(record).is_break() {
                return Ok(());
            }
        }
        if index == first {
            tracing::warn!("{file} holds no games");
        }
    }
    Ok(())
}

/// Which doubts about a file's encoding the user has heard. Once for each is enough.
#[derive(Default)]
struct Doubts {
    guessed: bool,
    lossy: bool,
}

impl Doubts {
    fn voice(&mut self, record: &Record) {
        let place = || record.place(record.raw.line());
        match record.raw.decoding() {
            Decoding::Guessed(encoding) if !mem::replace(&mut self.guessed, true) => {
                tracing::warn!("{}: not UTF-8; reading it as {encoding}", place());
            }
            Decoding::Lossy if !mem::replace(&mut self.lossy, true) => {
                tracing::warn!("{}: bytes that are no text become U+FFFD, from here on", place());
            }
            _ => {}
        }
    }
}
