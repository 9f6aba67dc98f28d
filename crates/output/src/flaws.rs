//! What is wrong with a game, as JSON shows it.

use std::io::{self, Write};

use plygrid_records::{Flaw, GameOutcome, Record};
use serde::Serialize;

/// The place for one game's line of JSON.
pub(crate) struct Line<'a, W> {
    pub record: &'a Record,
    pub outcome: &'a GameOutcome,
    pub output: W,
}

/// A game's object with `error` and `warnings` added, where it has any.
#[derive(Serialize)]
struct Flagged<T> {
    #[serde(flatten)]
    game: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<FlawJson>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<FlawJson>,
}

/// The object of a game that was not analysed at all.
#[derive(Serialize)]
pub(crate) struct Index {
    pub index: u64,
}

#[derive(Serialize)]
struct FlawJson {
    file: String,
    line: u64,
    message: String,
}

/// A line of a list of rejected games or of warnings.
#[derive(Serialize)]
pub(crate) struct Listed {
    index: u64,
    error: FlawJson,
}

impl<W: Write> Line<'_, W> {
    pub fn write(mut self, game: impl Serialize) -> io::Result<()> {
        let json = |flaw: &Flaw| FlawJson::new(self.record, flaw, usize::MAX);
        let error = self.record.error(self.outcome).as_ref().map(json);
        let warnings = self.record.flaws.warnings.iter().map(json).collect();
        let mut line = serde_json::to_vec(&Flagged { game, error, warnings })?;
        line.push(b'\n');
        self.output.write_all(&line)
    }
}

impl Listed {
    /// With no text longer than `bytes`.
    pub fn new(record: &Record, flaw: &Flaw, bytes: usize) -> Self {
        Self { index: record.mark.index, error: FlawJson::new(record, flaw, bytes) }
    }
}

impl FlawJson {
    fn new(record: &Record, flaw: &Flaw, bytes: usize) -> Self {
        let cut = |text: &str| text[..text.floor_char_boundary(bytes)].to_owned();
        Self { file: cut(&record.file), line: flaw.line, message: cut(&flaw.message) }
    }
}
