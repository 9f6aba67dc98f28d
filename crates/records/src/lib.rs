//! Recorded games of every kind, behind one interface.
//!
//! A [`Notation`] reads the games of one kind, such as chess from PGN. Each becomes a [`Game`],
//! which takes its review and gives all that an output shows of it: its annotated text, its
//! [`Rows`] and its [`View`]. A [`Record`] says where the game stood in the input, a
//! [`GameOutcome`] what became of it, and a [`part`] stores the two.
//!
//! No crate that reads, stores or writes games has to know one from another. A new game gets a
//! module beside `chess` and `go`, and a place in the two lists below.

mod carried;
mod chess;
pub mod columns;
mod date;
mod flaw;
pub mod folder;
mod format;
pub mod frame;
mod game;
mod go;
mod notation;
pub mod part;
mod provenance;
mod record;
mod rows;
pub mod sent;
mod speed;
mod tagged;
mod version;
mod view;

pub use carried::CarriedGame;
pub use date::{Date, InvalidDate};
pub use flaw::{Flaws, Rejected};
pub use format::{Format, PuzzleFormat, Table};
pub use game::{Game, RecordedGame};
pub use notation::{Notation, RawGame, ReadOptions, Text};
pub use plygrid_chess::review::Choices;
pub use plygrid_model::Flaw;
pub use provenance::{Analyst, Provenance};
pub use record::{ExistingEvals, GameOutcome, Mark, Record};
pub use rows::{Rows, repeated};
pub use speed::Speed;
pub use tagged::{GameResult, Tagged};
pub use version::ReaderVersion;
pub use view::{Heading, Mistake, Performance, View, ViewOptions};

/// A stored game holds its notation's place in this list, so a new one goes at the end.
static NOTATIONS: &[Notation] = &[chess::PGN, go::SGF];

/// The schemas of the lines that [`GameOutcome::view`] gives.
#[derive(Debug, utoipa::OpenApi)]
#[openapi(components(schemas(chess::ChessReview, go::GoReview, Rejected)))]
pub struct ReviewSchemas;
