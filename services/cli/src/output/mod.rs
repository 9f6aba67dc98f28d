//! Where and how analysed games are written.

mod destination;
mod draft;
mod publish;
mod summary;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use plygrid_api::BatchSettings;
use plygrid_chess::Openings;
use plygrid_input::{Source, read_to_string};
use plygrid_model::GameKind;
use plygrid_output::{Players, RenderOptions, Totals};
use plygrid_records::Format;
use plygrid_tree::TreeFormat;

pub use self::destination::{Destination, check_distinct};
pub use self::draft::Draft;
pub use self::publish::{NoGames, Put, Target, to_stream};
use self::summary::Summary;
use crate::exit::{Exit, refuse, usage};
use crate::flags::first_typed;
use crate::terminal;

#[derive(Debug, clap::Args)]
pub struct OutputFlags {
    /// Write to this file, or in numbered parts to this FOLDER/. It appears only when it is whole
    #[arg(short, long, env = "PLYGRID_OUTPUT", value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// [default: by OUT's extension; parquet for a folder, else pgn, or sgf for Go]
    #[arg(long, env = "PLYGRID_FORMAT", value_parser = format_names())]
    format: Option<String>,
    /// In PGN and SGF, write evaluations without the verdicts' glyphs, comments and lines
    #[arg(long, env = "PLYGRID_EVALS_ONLY")]
    evals_only: bool,
    /// Name openings from this table (CSV or TSV with eco, name and pgn), or a folder of them
    #[arg(long, env = "PLYGRID_OPENINGS", value_name = "PATH")]
    openings: Option<PathBuf>,
    /// Write the totals to this file as JSON
    #[arg(long, env = "PLYGRID_SUMMARY", value_name = "FILE")]
    summary: Option<PathBuf>,
}

pub fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::all().map(Format::name))
        .try_map(|name| Format::from_name(&name).ok_or("unknown"))
}

/// JSON is only for the result of a job about one position.
fn format_names() -> PossibleValuesParser {
    let json = PossibleValue::new(TreeFormat::Json.name()).hide(true);
    PossibleValuesParser::new(Format::all().map(|it| PossibleValue::new(it.name())).chain([json]))
}

/// The flags, checked.
#[derive(Debug)]
pub struct Output {
    pub destination: Destination,
    pub options: RenderOptions,
    pub closing: Closing,
}

impl OutputFlags {
    /// The file and the format, which are all that a tree or a search takes.
    pub fn for_one_position(&self) -> anyhow::Result<(Option<&Path>, Option<TreeFormat>)> {
        let others = [
            ("--evals-only", self.evals_only),
            ("--openings", self.openings.is_some()),
            ("--summary", self.summary.is_some()),
        ];
        refuse(first_typed(others), "is for games")?;
        let named = |name| {
            TreeFormat::from_name(name).ok_or_else(|| usage("--format: this is json or pgn"))
        };
        Ok((self.output.as_deref(), self.format.as_deref().map(named).transpose()?))
    }

    /// Makes sure, before any work, that no file plays two parts and that all can be written.
    pub fn open(
        &self,
        settings: &BatchSettings,
        sources: &[Source],
        cache: Option<&Path>,
    ) -> anyhow::Result<Output> {
        let BatchSettings { game, puzzles, .. } = *settings;
        let path = self.output.as_deref().unwrap_or(Path::new("-"));
        let destination = Destination::open(path)?;
        let named =
            |name| Format::from_name(name).ok_or_else(|| usage("--format: games are jsonl"));
        let format = self
            .format
            .as_deref()
            .map_or_else(|| format_for(settings, path, &destination), named)?;
        if let Destination::Target(Target::Folder(_)) = destination {
            refuse(puzzles.then_some("-o"), "names a folder, and puzzles go into one file")?;
            format.check_in_parts().map_err(usage)?;
        }
        let format = format.for_batch(settings).map_err(usage)?;
        let openings = first_typed([("--openings", self.openings.is_some())]);
        refuse(openings.filter(|_| game != GameKind::Chess), "is for chess")?;
        let tables = match &destination {
            Destination::Target(target) => target.files(format),
            _ => vec![path.to_owned()],
        };
        let mut written: Vec<_> =
            tables.iter().map(|path| ("the output", path.as_path())).collect();
        written.extend(self.summary.as_deref().map(|path| ("the summary", path)));
        written.extend(cache.map(|path| ("the cache", path)));
        check_distinct(sources, &written)?;
        let openings = self.openings.as_deref().map(read_openings).transpose()?;
        Ok(Output {
            destination,
            options: RenderOptions {
                format,
                evals_only: self.evals_only,
                openings: openings.map(Arc::new),
            },
            closing: Closing {
                summary: self.summary.as_deref().map(Destination::open).transpose()?,
                puzzles,
            },
        })
    }
}

/// The extension of `path`, which must be one of those that are `known`.
pub fn extension_of<'a>(path: &Path, known: &[&'a str]) -> anyhow::Result<&'a str> {
    let extension = path.extension().unwrap_or_default();
    known.iter().copied().find(|known| extension.eq_ignore_ascii_case(known)).ok_or_else(|| {
        usage(format_args!("-o: the file's name must end in .{}", known.join(" or .")))
    })
}

fn format_for(
    settings: &BatchSettings,
    path: &Path,
    destination: &Destination,
) -> anyhow::Result<Format> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match (destination, extension.as_str()) {
        (Destination::Target(Target::Folder(_)), name) => {
            Ok(Format::from_name(name).unwrap_or(Format::Parquet))
        }
        (_, "" | "txt") if settings.puzzles => Ok(Format::Csv),
        (_, "" | "txt") => Ok(Format::Native(settings.game)),
        (_, "ndjson") => Ok(Format::Jsonl),
        (_, "htm") => Ok(Format::Html),
        (_, name) => Format::from_name(name).ok_or_else(|| {
            usage(format_args!("no format is known by the extension .{name}; give --format"))
        }),
    }
}

fn read_openings(path: &Path) -> anyhow::Result<Openings> {
    let cannot = |path: &Path| format!("cannot read {}", path.display());
    let mut files = vec![path.to_owned()];
    if path.is_dir() {
        let entries =
            fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        files = entries.with_context(|| cannot(path))?;
        files.retain(|file| {
            file.extension().is_some_and(|extension| {
                ["tsv", "csv"].iter().any(|known| extension.eq_ignore_ascii_case(known))
            })
        });
        files.sort();
        anyhow::ensure!(!files.is_empty(), "{} holds no .tsv or .csv file", path.display());
    }
    let mut openings = Openings::default();
    for file in &files {
        let table = read_to_string(file, GameKind::Chess).with_context(|| cannot(file))?;
        openings.add(&table).map_err(|error| anyhow!("{}:{error}", file.display()))?;
    }
    Ok(openings)
}

/// The last words of a run, with the file for its summary if there is one.
#[derive(Debug)]
pub struct Closing {
    summary: Option<Destination>,
    puzzles: bool,
}

impl Closing {
    pub fn write(self, summary: &impl serde::Serialize) -> anyhow::Result<()> {
        let json = serde_json::to_string(summary)? + "\n";
        self.summary.map_or(Ok(()), |file| file.write(&json))
    }

    pub fn say(
        self,
        totals: &Totals,
        players: &Players,
        elapsed: Duration,
    ) -> anyhow::Result<Exit> {
        let summary = Summary::new(totals, elapsed, self.puzzles);
        let table = if self.puzzles { String::new() } else { summary::players_table(players) };
        self.write(&summary)?;
        terminal::say(format_args!("{table}{summary}"));
        Ok(Exit::after(totals.rejected))
    }
}
