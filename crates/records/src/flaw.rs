//! A game's flaws, and how JSON shows them.

use plygrid_model::Flaw;
use serde::Serialize;
use utoipa::ToSchema;

use crate::Record;

/// What the reader found wrong with a game that it could read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flaws {
    /// Why the main line stops early. Such a game is analysed, and still counts as rejected.
    pub fault: Option<Flaw>,
    /// What was assumed, or left as text.
    pub warnings: Vec<Flaw>,
}

/// Something that is wrong with a game, and where.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Flaw)]
struct PlacedFlaw {
    file: String,
    line: u64,
    message: String,
}

impl PlacedFlaw {
    fn new(record: &Record, flaw: &Flaw) -> Self {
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
    /// With `stored=true`, what `/api/render` takes for this game.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    stored: Option<String>,
}

impl Rejected {
    pub(crate) fn new(record: &Record, flaw: &Flaw, stored: Option<String>) -> Self {
        let error = PlacedFlaw::new(record, flaw);
        Self { index: record.mark.index, error, warnings: PlacedFlaws::of(record).warnings, stored }
    }

    /// As a line of a list: with `flaw` alone, and no text longer than `bytes`.
    pub fn brief(record: &Record, flaw: &Flaw, bytes: usize) -> Self {
        let mut error = PlacedFlaw::new(record, flaw);
        for text in [&mut error.file, &mut error.message] {
            *text = text[..text.floor_char_boundary(bytes)].to_owned();
        }
        Self { index: record.mark.index, error, warnings: Vec::new(), stored: None }
    }
}
