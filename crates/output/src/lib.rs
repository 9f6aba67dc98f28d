//! Writes analysed games in every format.
//!
//! A [`Renderer`] is a [`Sink`] that writes one [`Format`], and a [`PartsRenderer`] writes it in
//! numbered parts.

mod flaws;
mod go;
mod html;
mod in_memory;
mod jsonl;
mod parts;
mod players;
mod plies;
mod review;
mod sink;
mod table;

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use plygrid_chess::Openings;
use plygrid_records::{Format, Game, GameOutcome, Provenance, Record, Reviewed, Table};

use self::html::Report;
pub use self::in_memory::render;
pub use self::parts::PartsRenderer;
pub use self::players::{PlayerFigures, Players};
pub use self::review::write_review;
pub use self::sink::{Counting, Sink, Totals};
use self::table::Tables;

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
}

impl Renderer {
    /// `open` is asked for each of the format's [`Format::tables`].
    pub fn new(
        options: RenderOptions,
        provenance: Provenance,
        mut open: impl FnMut(Table) -> io::Result<Box<dyn Write + Send>>,
    ) -> Result<Self, WriteError> {
        let output = match options.format {
            Format::Pgn | Format::Sgf | Format::Jsonl => open(Table::Moves)
                .map(|output| Output::Text(BufWriter::with_capacity(64 << 10, output))),
            Format::Csv | Format::Parquet => {
                Tables::new(options.format, provenance.game, open).map(Output::Tables)
            }
            Format::Html => {
                open(Table::Moves).and_then(Report::new).map(Box::new).map(Output::Report)
            }
        };
        Ok(Self { options, provenance, output: output.map_err(WriteError)? })
    }

    /// Writes what is left, after the last game.
    pub fn finish(self) -> Result<(), WriteError> {
        match self.output {
            Output::Text(mut output) => output.flush(),
            Output::Tables(tables) => tables.finish(),
            Output::Report(report) => report.finish(&self.provenance),
        }
        .map_err(WriteError)
    }
}

impl Sink for Renderer {
    type Error = WriteError;

    fn put(&mut self, record: &Record, mut outcome: GameOutcome) -> Result<(), WriteError> {
        if let (
            Some(openings),
            GameOutcome::Analysed(Reviewed::Chess(game, _), _)
            | GameOutcome::Kept(Game::Chess(game)),
        ) = (&self.options.openings, &mut outcome)
            && let Some(opening) = openings.find(&game.mainline())
        {
            game.fill_tag("ECO", &opening.eco);
            game.fill_tag("Opening", &opening.name);
        }
        let provenance = self.provenance.of(&outcome);
        match (&mut self.output, self.options.format) {
            (Output::Tables(tables), _) => tables.write(record, &outcome, &provenance),
            (Output::Report(report), _) => report.write(record, outcome, &self.provenance),
            (Output::Text(output), Format::Jsonl) => {
                jsonl::write(record, &outcome, &provenance, output)
            }
            (Output::Text(output), _) => {
                output.write_all(annotated(record, outcome, &provenance, &self.options).as_bytes())
            }
        }
        .map_err(WriteError)
    }

    fn flush(&mut self) -> Result<(), WriteError> {
        match &mut self.output {
            Output::Text(output) => output.flush(),
            Output::Tables(tables) => tables.flush(),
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

fn annotated(
    record: &Record,
    outcome: GameOutcome,
    provenance: &Provenance,
    options: &RenderOptions,
) -> String {
    match outcome {
        GameOutcome::Analysed(Reviewed::Chess(mut game, mut review), _) => {
            if options.evals_only {
                review.moves.iter_mut().for_each(|reviewed| reviewed.verdict = None);
            }
            let mut text = String::new();
            game.annotate(&review, &provenance.engine, &provenance.effort);
            game.write(&mut text);
            text
        }
        GameOutcome::Analysed(Reviewed::Go(mut game, review), _) => {
            game.annotate(
                &review,
                &format!("{}, {}", provenance.engine, provenance.effort),
                options.evals_only,
            );
            game.to_string()
        }
        _ if options.format == Format::Sgf => go::as_it_was(&record.text),
        _ if record.text.is_empty() => String::new(),
        GameOutcome::Kept(_) | GameOutcome::Rejected(_) => format!("{}\n\n", record.text),
    }
}
