//! Writes analysed games in every format.
//!
//! A [`Renderer`] is a [`Sink`] that writes one [`Format`], and a [`PartsRenderer`] writes it in
//! numbered parts.

mod engines_used;
mod html;
mod in_memory;
mod parts;
mod players;
mod puzzles;
mod sink;
mod table;

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use plygrid_chess::Openings;
use plygrid_records::{Format, GameOutcome, Notation, Provenance, Record, Table};

use self::html::Report;
pub use self::in_memory::{SharedBuffer, render};
pub use self::parts::PartsRenderer;
pub use self::players::{PlayerFigures, Players};
use self::puzzles::Puzzles;
pub use self::sink::{Counting, Sink, Totals};
use self::table::Tables;
pub use self::table::{as_text, io_error};

#[derive(Debug, thiserror::Error)]
#[error("cannot write the output")]
pub struct WriteError(#[from] pub io::Error);

/// How games are written.
#[derive(Clone, Debug)]
pub struct RenderOptions {
    pub format: Format,
    /// In PGN and SGF, leave out the verdicts' glyphs, comments and lines.
    pub evals_only: bool,
    /// Fills in the tags `ECO` and `Opening` where a game lacks them.
    pub openings: Option<Arc<Openings>>,
}

impl From<Format> for RenderOptions {
    fn from(format: Format) -> Self {
        Self { format, evals_only: false, openings: None }
    }
}

/// Writes games in a format.
pub struct Renderer {
    options: RenderOptions,
    provenance: Provenance,
    output: Output,
}

enum Output {
    Text(BufWriter<Box<dyn Write + Send>>),
    Tables(Tables),
    Report(Box<Report>),
    Puzzles(Puzzles),
}

impl Renderer {
    /// `open` is asked for each of the format's [`Format::tables`].
    pub fn new(
        options: RenderOptions,
        provenance: Provenance,
        mut open: impl FnMut(Table) -> io::Result<Box<dyn Write + Send>>,
    ) -> Result<Self, WriteError> {
        let output = match options.format {
            Format::Native(_) | Format::Jsonl => {
                Output::Text(BufWriter::with_capacity(64 << 10, open(Table::Moves)?))
            }
            Format::Csv | Format::Parquet => {
                Output::Tables(Tables::new(options.format, provenance.game, open)?)
            }
            Format::Puzzles(format) => Output::Puzzles(Puzzles::new(format, open(Table::Moves)?)?),
            Format::Html => {
                Output::Report(Box::new(Report::new(open(Table::Moves)?, provenance.clone())?))
            }
        };
        Ok(Self { options, provenance, output })
    }

    /// Writes what is left, after the last game.
    pub fn finish(self) -> Result<(), WriteError> {
        match self.output {
            Output::Text(mut output) => output.flush(),
            Output::Tables(tables) => tables.finish(),
            Output::Report(report) => report.finish(),
            Output::Puzzles(mut puzzles) => puzzles.flush(),
        }
        .map_err(WriteError)
    }
}

impl Sink for Renderer {
    type Error = WriteError;

    fn put(&mut self, record: &Record, mut outcome: GameOutcome) -> Result<(), WriteError> {
        let Self { options, provenance, output } = self;
        if let (Some(openings), Some(game)) = (&options.openings, outcome.game_mut()) {
            game.name_opening(openings);
        }
        match (output, options.format) {
            (Output::Tables(tables), _) => {
                outcome.rows(record, provenance, &mut |table, row| tables.write(table, row))
            }
            (Output::Report(report), _) => report.write(record, outcome),
            (Output::Puzzles(puzzles), _) => {
                outcome.game().map_or(Ok(()), |game| puzzles.write(record, game))
            }
            (Output::Text(output), Format::Native(kind)) => {
                let annotated = outcome.game_mut().and_then(|game| {
                    game.annotate(&provenance.for_record(record), options.evals_only)
                });
                let text =
                    annotated.unwrap_or_else(|| (Notation::of(kind).pass_through)(&record.text));
                output.write_all(text.as_bytes())
            }
            (Output::Text(output), _) => output.write_all(&outcome.json(record, provenance)?),
        }
        .map_err(WriteError)
    }

    fn flush(&mut self) -> Result<(), WriteError> {
        match &mut self.output {
            Output::Text(output) => output.flush(),
            Output::Tables(tables) => tables.flush(),
            Output::Puzzles(puzzles) => puzzles.flush(),
            // It is of no use until it is whole.
            Output::Report(_) => Ok(()),
        }
        .map_err(WriteError)
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("format", &self.options.format).finish_non_exhaustive()
    }
}
