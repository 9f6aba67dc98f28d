//! What is wrong with a game's text.

use plygrid_api::v1;
use serde::Serialize;
use utoipa::ToSchema;

use crate::Record;

/// Why some text is no game, or no part of one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Flaw {
    pub line: u64,
    pub message: String,
}

impl Flaw {
    pub(crate) fn without_line(cause: impl ToString) -> Self {
        Self { line: 0, message: cause.to_string() }
    }
}

impl From<Flaw> for v1::Flaw {
    fn from(Flaw { line, message }: Flaw) -> Self {
        Self { line, message }
    }
}

impl From<v1::Flaw> for Flaw {
    fn from(v1::Flaw { line, message }: v1::Flaw) -> Self {
        Self { line, message }
    }
}

/// What the reader found wrong with a game that it could read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flaws {
    /// Why the main line stops early. Such a game is analysed, and still counts as rejected.
    pub fault: Option<Flaw>,
    /// What was assumed, or left as text.
    pub warnings: Vec<Flaw>,
}

impl Flaws {
    pub(crate) fn new<E: Clone + Into<Flaw>>(fault: Option<&E>, warnings: &[E]) -> Self {
        let warnings = warnings.iter().cloned().map(Into::into).collect();
        Self { fault: fault.cloned().map(Into::into), warnings }
    }
}

/// Something that is wrong with a game, and where.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Flaw)]
pub struct PlacedFlaw {
    pub file: String,
    line: u64,
    pub message: String,
}

impl PlacedFlaw {
    pub fn new(record: &Record, flaw: &Flaw) -> Self {
        Self { file: record.file.to_string(), line: flaw.line, message: flaw.message.clone() }
    }
}

/// What is wrong with a game that could be read, if anything is.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Flaws)]
pub(crate) struct PlacedFlaws {
    /// Why the moves stop before the game does.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    error: Option<PlacedFlaw>,
    /// What was assumed or left as text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<PlacedFlaw>,
}

impl PlacedFlaws {
    pub fn of(record: &Record) -> Self {
        let Flaws { fault, warnings } = &record.flaws;
        let place = |flaw| PlacedFlaw::new(record, flaw);
        Self { error: fault.as_ref().map(place), warnings: warnings.iter().map(place).collect() }
    }
}

/// A game that was not analysed at all.
#[derive(Debug, Serialize, ToSchema)]
pub struct Rejected {
    /// The game's place in the input, from 0.
    index: u64,
    error: PlacedFlaw,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<PlacedFlaw>,
}

impl Rejected {
    pub(crate) fn new(record: &Record, flaw: &Flaw) -> Self {
        let error = PlacedFlaw::new(record, flaw);
        Self { index: record.mark.index, error, warnings: PlacedFlaws::of(record).warnings }
    }
}
