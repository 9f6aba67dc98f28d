//! What is wrong with a game's text.

/// Why some text is no game, or no part of one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Flaw {
    /// The line of the file, from 1, or 0 for a game that came in no text.
    pub line: u64,
    pub message: String,
}

impl Flaw {
    pub fn new(line: u64, message: impl ToString) -> Self {
        Self { line, message: message.to_string() }
    }
}
