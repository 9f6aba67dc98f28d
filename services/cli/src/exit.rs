//! How a command ends.

use std::process::ExitCode;
use std::{fmt, io};

use crate::terminal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    SomeRejected = 3,
    Interrupted = 130,
}

impl Exit {
    /// Of work that is done, with so many games `rejected`.
    pub fn after(rejected: u64) -> Self {
        if rejected > 0 { Self::SomeRejected } else { Self::Done }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Wrong usage that the argument parser cannot see.
#[derive(Debug)]
struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

pub fn usage(message: impl fmt::Display) -> anyhow::Error {
    Usage(message.to_string()).into()
}

/// Wrong usage if there is such a `flag`: `--move needs a file`.
pub fn refuse(flag: Option<&str>, why: impl fmt::Display) -> anyhow::Result<()> {
    flag.map_or(Ok(()), |flag| Err(usage(format_args!("{flag} {why}"))))
}

/// Tells the user about `error`. A reader that has had enough, like `head`, is no error.
pub fn report(error: &anyhow::Error, as_log: bool) -> Exit {
    let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    if io_errors.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        return Exit::Done;
    }
    if as_log {
        tracing::error!("{error:#}");
    } else {
        terminal::say(format_args!("error: {error:#}"));
    }
    if error.is::<Usage>() { Exit::Usage } else { Exit::Failed }
}
