//! The formats in which analysed games are written.

mod flaws;
mod go;
mod html;
mod in_memory;
mod jsonl;
mod parts;
mod plies;
mod review;
mod table;

use std::borrow::Cow;
use std::fmt;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use plygrid_api::{BatchSettings, v1};
use plygrid_chess::Openings;
use plygrid_model::{EngineId, GameKind};
use serde::{Deserialize, Serialize};

use self::html::Report;
pub use self::in_memory::render;
pub use self::parts::PartsRenderer;
pub use self::review::write_review;
pub use self::table::Table;
use self::table::Tables;
use crate::{BatchError, Fate, Game, Record, Reviewed, Sink};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Pgn,
    Sgf,
    Jsonl,
    Csv,
    Parquet,
    Html,
}

impl Format {
    pub const ALL: [Self; 6] =
        [Self::Pgn, Self::Sgf, Self::Jsonl, Self::Csv, Self::Parquet, Self::Html];

    /// Also the extension of its files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pgn => "pgn",
            Self::Sgf => "sgf",
            Self::Jsonl => "jsonl",
            Self::Csv => "csv",
            Self::Parquet => "parquet",
            Self::Html => "html",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| name.eq_ignore_ascii_case(format.name()))
    }

    /// The one that games of this kind are read from.
    pub fn native(game: GameKind) -> Self {
        if game == GameKind::Go { Self::Sgf } else { Self::Pgn }
    }

    /// PGN cannot hold Go, nor SGF chess.
    pub fn check_holds(self, game: GameKind) -> Result<Self, &'static str> {
        match self {
            Self::Pgn if game == GameKind::Go => {
                Err("Go is written as sgf, jsonl, csv, parquet or html, not as pgn")
            }
            Self::Sgf if game != GameKind::Go => {
                Err("chess is written as pgn, jsonl, csv, parquet or html, not as sgf")
            }
            _ => Ok(self),
        }
    }

    /// For an output of numbered parts: a folder, or a job's storage.
    pub fn check_in_parts(self) -> Result<Self, &'static str> {
        match self {
            Self::Html => Err("html is one file for all games, and cannot be written in parts; \
                               ask for it as one: `analyse` or `job fetch` with -o report.html, \
                               or a job's /result?format=html"),
            _ => Ok(self),
        }
    }

    pub fn tables(self) -> &'static [Table] {
        match self {
            Self::Pgn | Self::Sgf | Self::Jsonl | Self::Html => &[Table::Moves],
            Self::Csv | Self::Parquet => &[Table::Moves, Table::Games, Table::Rejects],
        }
    }

    /// Where a numbered part lies within an output folder, with `/` between names.
    pub fn part_path(self, table: Table, number: u64) -> String {
        let file = format!("part-{number:06}.{}", self.name());
        if self.tables().len() == 1 { file } else { format!("{}/{file}", table.name()) }
    }
}

/// Who analysed the games, as what, and how hard.
#[derive(Clone, Debug)]
pub struct Credit {
    pub game: GameKind,
    pub engine: String,
    pub effort: String,
}

impl Credit {
    /// For one game, whose effort also says what it took from the cache.
    fn of(&self, fate: &Fate) -> Cow<'_, Self> {
        let reused = match fate {
            Fate::Analysed(Reviewed::Chess(_, review), _) => review.reused,
            Fate::Analysed(Reviewed::Go(_, review), _) => review.reused,
            Fate::Kept(_) | Fate::Rejected { .. } => Default::default(),
        };
        match reused.positions {
            0 => Cow::Borrowed(self),
            _ => Cow::Owned(Self {
                effort: reused.describe(&self.effort, self.game),
                ..self.clone()
            }),
        }
    }

    pub fn new(engine: &v1::Engine, settings: &BatchSettings) -> Self {
        Self {
            game: settings.game,
            engine: engine.title.clone(),
            effort: settings.for_engine(&EngineId::new(engine.identity.as_str())).describe_effort(),
        }
    }
}

/// How games are written.
#[derive(Clone, Debug)]
pub struct Style {
    pub format: Format,
    /// In PGN and SGF, leave out the verdicts' glyphs, comments and lines.
    pub evals_only: bool,
    /// Fills in the tags `ECO` and `Opening` where a game lacks them.
    pub openings: Option<Arc<Openings>>,
}

impl From<Format> for Style {
    fn from(format: Format) -> Self {
        Self { format, evals_only: false, openings: None }
    }
}

/// Writes games in a format.
pub struct Renderer {
    style: Style,
    credit: Credit,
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
        style: Style,
        credit: Credit,
        mut open: impl FnMut(Table) -> io::Result<Box<dyn Write + Send>>,
    ) -> Result<Self, BatchError> {
        let output = match style.format {
            Format::Pgn | Format::Sgf | Format::Jsonl => open(Table::Moves)
                .map(|output| Output::Text(BufWriter::with_capacity(64 << 10, output))),
            Format::Csv | Format::Parquet => {
                Tables::new(style.format, credit.game, open).map(Output::Tables)
            }
            Format::Html => {
                open(Table::Moves).and_then(Report::new).map(Box::new).map(Output::Report)
            }
        };
        Ok(Self { style, credit, output: output.map_err(BatchError::Write)? })
    }

    /// Writes what is left, after the last game.
    pub fn finish(self) -> Result<(), BatchError> {
        match self.output {
            Output::Text(mut output) => output.flush(),
            Output::Tables(tables) => tables.finish(),
            Output::Report(report) => report.finish(&self.credit),
        }
        .map_err(BatchError::Write)
    }
}

impl Sink for Renderer {
    fn put(&mut self, record: &Record, mut fate: Fate) -> Result<(), BatchError> {
        if let (
            Some(openings),
            Fate::Analysed(Reviewed::Chess(game, _), _) | Fate::Kept(Game::Chess(game)),
        ) = (&self.style.openings, &mut fate)
            && let Some(opening) = openings.find(&game.mainline())
        {
            game.fill_tag("ECO", &opening.eco);
            game.fill_tag("Opening", &opening.name);
        }
        let credit = self.credit.of(&fate);
        match (&mut self.output, self.style.format) {
            (Output::Tables(tables), _) => tables.write(record, &fate, &credit),
            (Output::Report(report), _) => report.write(record, fate, &self.credit),
            (Output::Text(output), Format::Jsonl) => jsonl::write(record, &fate, &credit, output),
            (Output::Text(output), _) => {
                output.write_all(annotated(record, fate, &credit, &self.style).as_bytes())
            }
        }
        .map_err(BatchError::Write)
    }

    fn flush(&mut self) -> Result<(), BatchError> {
        match &mut self.output {
            Output::Text(output) => output.flush(),
            Output::Tables(tables) => tables.flush(),
            // It is of no use until it is whole.
            Output::Report(_) => Ok(()),
        }
        .map_err(BatchError::Write)
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("format", &self.style.format).finish_non_exhaustive()
    }
}

fn annotated(record: &Record, fate: Fate, credit: &Credit, style: &Style) -> String {
    match fate {
        Fate::Analysed(Reviewed::Chess(mut game, mut review), _) => {
            if style.evals_only {
                review.moves.iter_mut().for_each(|reviewed| reviewed.verdict = None);
            }
            let mut text = String::new();
            game.annotate(&review, &credit.engine, &credit.effort);
            game.write(&mut text);
            text
        }
        Fate::Analysed(Reviewed::Go(mut game, review), _) => {
            game.annotate(
                &review,
                &format!("{}, {}", credit.engine, credit.effort),
                style.evals_only,
            );
            game.to_string()
        }
        _ if style.format == Format::Sgf => go::as_it_was(&record.text),
        _ if record.text.is_empty() => String::new(),
        Fate::Kept(_) | Fate::Rejected { .. } => format!("{}\n\n", record.text),
    }
}
