//! `plygrid analyse`: games in, annotated games out.

mod destination;
mod progress;
mod summary;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::bail;
use clap::{ValueEnum, value_parser};
use plygrid_api::BatchSettings;
use plygrid_batch::{ExistingEvals, Format, Run, Source, Totals};
use plygrid_cache::Location;
use tokio::sync::watch;

use self::destination::Destination;
use self::progress::Extent;
use self::summary::Summary;
use crate::backend::BackendFlags;
use crate::exit::{Exit, usage};
use crate::flags::{Layout, LimitFlags};
use crate::{signals, terminal};

#[derive(Debug, clap::Args)]
#[command(mut_arg("nodes", |arg| arg.help("Nodes for each position [default: 100000]")))]
pub struct Args {
    /// PGN files, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write here, not to standard output. The file appears only when it is whole
    #[arg(short, long, env = "PLYGRID_OUTPUT", value_name = "OUT")]
    output: Option<PathBuf>,
    /// [default: by OUT's extension, else pgn]
    #[arg(long, env = "PLYGRID_FORMAT")]
    format: Option<FormatFlag>,
    /// Stop after this many games
    #[arg(long, env = "PLYGRID_GAMES", value_name = "N", value_parser = value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// What to do with games that already have [%eval]
    #[arg(long, env = "PLYGRID_EXISTING_EVALS", default_value = "replace", value_name = "ACTION")]
    existing_evals: ExistingEvalsFlag,
    /// Write the run's totals to this file as JSON
    #[arg(long, env = "PLYGRID_SUMMARY", value_name = "FILE")]
    summary: Option<PathBuf>,
    /// How the limit is spread over a game's positions
    #[arg(long, env = "PLYGRID_EFFORT", default_value = "even")]
    effort: EffortFlag,
    #[command(flatten)]
    limit: LimitFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum FormatFlag {
    Pgn,
    #[value(alias = "ndjson")]
    Jsonl,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum ExistingEvalsFlag {
    Replace,
    Keep,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum EffortFlag {
    Even,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let sources: Vec<Source> = args.files.iter().cloned().map(Source::from).collect();
    let format = args.format()?;
    let sizes = sources.iter().map(Source::check).collect::<Result<Vec<_>, _>>()?;
    let extent = Extent { bytes: sizes.into_iter().sum(), games: args.games };
    let interrupted = signals::shutdown_token()?;
    let (output, summary_file) = args.destinations(&sources)?;

    let Some(backend) =
        interrupted.run_until_cancelled(args.backend.connect(Layout::ManySlots)).await
    else {
        return Ok(Exit::Interrupted);
    };
    let backend = backend?;
    let run = Run {
        sources,
        max_games: args.games,
        settings: args.settings(&backend.engine),
        existing_evals: match args.existing_evals {
            ExistingEvalsFlag::Replace => ExistingEvals::Replace,
            ExistingEvalsFlag::Keep => ExistingEvals::Keep,
        },
        format,
    };
    let announce = |engine: &str| {
        let (place, limit) = (&backend.place, run.settings.limit);
        terminal::say(format_args!("Analysing with {engine} {place}, {limit} a position"));
    };
    let (publish, totals) = watch::channel(Totals::default());
    let result = tokio::select! {
        result = plygrid_batch::analyse(&backend.client, &run, output.writer()?, announce, publish) => Some(result),
        never = progress::show(totals, extent) => match never {},
        () = interrupted.cancelled() => None,
    };
    backend.close().await?;
    let Some(totals) = result.transpose()? else {
        terminal::say("Interrupted");
        return Ok(Exit::Interrupted);
    };

    if totals.input_bytes == 0 && output.replaces_something() {
        bail!("the input holds no games, so the output is left as it was");
    }
    output.commit()?;
    let summary = Summary::new(&totals, started.elapsed());
    if let Some(file) = summary_file {
        summary.write(file.writer()?)?;
        file.commit()?;
    }
    terminal::say(summary);
    Ok(if totals.rejected > 0 { Exit::SomeRejected } else { Exit::Done })
}

impl Args {
    fn format(&self) -> anyhow::Result<Format> {
        let extension = self.output.as_deref().and_then(Path::extension).unwrap_or_default();
        let extension = extension.to_string_lossy().to_lowercase();
        let by_extension = FormatFlag::from_str(&extension, true).ok();
        match self.format.or(by_extension) {
            Some(FormatFlag::Pgn) => Ok(Format::Pgn),
            Some(FormatFlag::Jsonl) => Ok(Format::Jsonl),
            None if matches!(extension.as_str(), "" | "txt") => Ok(Format::Pgn),
            None => Err(usage(format_args!(
                "no format is known by the extension .{extension}; give --format pgn or jsonl"
            ))),
        }
    }

    fn settings(&self, engine: &str) -> BatchSettings {
        let EffortFlag::Even = self.effort;
        let mut settings = BatchSettings::default();
        engine.clone_into(&mut settings.engine);
        settings.limit = self.limit.limit().unwrap_or(settings.limit);
        settings.use_cache = !self.backend.cache.is_off();
        settings
    }

    /// Opens the output and the summary, having made sure that no file plays two parts.
    fn destinations(
        &self,
        sources: &[Source],
    ) -> anyhow::Result<(Destination, Option<Destination>)> {
        let mut written = vec![("the output", self.output.as_deref().unwrap_or(Path::new("-")))];
        written.extend(self.summary.as_deref().map(|path| ("the summary", path)));
        let cache = self.backend.cache.location()?;
        if let Location::File(path) = &cache {
            written.push(("the cache", path));
        }
        destination::check_distinct(sources, &written)?;
        let summary = self.summary.as_deref().map(Destination::open).transpose()?;
        Ok((Destination::open(written[0].1)?, summary))
    }
}
