//! What can go wrong with an engine.

use std::process::ExitStatus;
use std::time::Duration;

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum EngineError {
    #[error("engine {choice:?} not found: {reason}")]
    NotFound { choice: String, reason: &'static str },
    #[error("engine {engine}: {problem}")]
    Setting { engine: String, problem: String },
    /// The query is at fault, and no engine has seen it.
    #[error("cannot search: {0}")]
    Query(String),
    #[error("engine {engine} cannot play Chess960; choose one that can, such as builtin")]
    NoChess960 { engine: String },
    #[error("the search was stopped before it had a result")]
    Stopped,
    /// The engine is at fault, and its process has been ended.
    #[error("engine {engine} {fault}{}", last_words(stderr))]
    Failed { engine: String, fault: Fault, stderr: String },
}

fn last_words(stderr: &str) -> String {
    if stderr.is_empty() { String::new() } else { format!("; its last error output: {stderr:?}") }
}

/// How an engine's process failed.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum Fault {
    #[error("could not be started: {0}")]
    Start(String),
    #[error("exited unexpectedly ({0})")]
    Exited(ExitStatus),
    #[error("closed its input or output")]
    Closed,
    #[error("hung: it did not answer `{command}` within {waited:.1?}")]
    Unanswered { command: &'static str, waited: Duration },
    #[error("hung: its search made no progress for {0:.1?}")]
    Stalled(Duration),
    #[error("wrote a line without end")]
    EndlessLine,
    #[error("flooded its output")]
    Flood,
    #[error("sent {what}: {line:?}")]
    Garbage { what: &'static str, line: String },
    #[error("reported an error: {0}")]
    Reported(String),
    #[error("ended its search with no score for any move")]
    NoScore,
    #[error("has changed from {was:?} to {now:?} since it was first started")]
    Changed { was: String, now: String },
}

impl Fault {
    pub(crate) fn garbage(what: &'static str, line: &str) -> Self {
        Self::Garbage { what, line: line.chars().take(120).collect() }
    }
}
