//! `plygrid cache export`: one engine's chess searches as JSON Lines.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use indicatif::HumanCount;
use plygrid_cache::{Admin, Content, Entries, Key, ListedRecord, Location, Walk};
use plygrid_model::{EngineId, Method};

use super::census::{Census, choose, listed};
use super::dump::{Position, Unfit, without_zero_clock};
use crate::exit::{Exit, usage};
use crate::output::{Destination, Draft, Target, check_distinct};
use crate::signals;
use crate::terminal::{self, counted};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Write to this file, in zstd if it ends in .zst. It appears only when it is whole
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Whose searches, if there are several: a name such as stockfish, or an identity from `stats`
    #[arg(long, value_name = "NAME|IDENTITY")]
    engine: Option<String>,
}

pub async fn run(args: &Args, location: &Location) -> anyhow::Result<Exit> {
    let path = args.output.as_deref().unwrap_or(Path::new("-"));
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if ["gz", "bz2", "xz", "zip", "csv", "parquet", "pgn", "html"].contains(&&*extension) {
        return Err(usage(format_args!(
            "an export is JSON Lines, plain or .zst, and not .{extension}"
        )));
    }
    let destination = open_output(path, location)?;
    let admin = Admin::open(location).await?;
    let census = Census::take(&admin).await?;
    census.check_intact(location)?;
    let engine = the_engine(&census.engines(Some(Method::Search)), args.engine.as_deref())?;
    let name = if path == Path::new("-") { "the export".into() } else { path.to_string_lossy() };
    let export = Export {
        admin: &admin,
        engine,
        compress: path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zst")),
        cannot: format!("cannot write {name}"),
    };
    let outcome = match destination {
        Destination::Stream(stream) => export.write(stream.writer()).await?,
        Destination::Target(target) => {
            let interrupted = signals::shutdown_token()?;
            let mut draft = Draft::new(target.path()).context(export.cannot.clone())?;
            let writing = interrupted.run_until_cancelled(export.write(draft.file()));
            let Some(outcome) = writing.await.transpose()? else { return Ok(Exit::Interrupted) };
            // An empty cache is more likely a slip than a wish to empty an earlier export.
            ensure!(
                outcome.exported > 0 || !path.metadata().is_ok_and(|old| old.len() > 0),
                "{location} has nothing to export, so {name} is left as it was"
            );
            draft.publish().context(export.cannot)?;
            outcome
        }
    };
    let by = engine.map(|engine| format!(" by {:?}", engine.as_str())).unwrap_or_default();
    terminal::say(format_args!("Exported {}{by}{outcome}", counted(outcome.exported, "position")));
    Ok(Exit::Done)
}

/// This comes before the cache is opened: closing any handle on a file drops SQLite's locks on it.
fn open_output(path: &Path, location: &Location) -> anyhow::Result<Destination> {
    if let Location::File(cache) = location {
        let cache = cache.canonicalize().unwrap_or_else(|_| cache.clone());
        for suffix in ["", "-wal", "-shm"] {
            let mut part = cache.clone().into_os_string();
            part.push(suffix);
            check_distinct(&[], &[("the cache", Path::new(&part)), ("the output", path)])?;
        }
    }
    match Destination::open(path)? {
        Destination::Target(Target::Folder(_)) => {
            Err(usage(format_args!("-o {} is a folder, and an export is one file", path.display())))
        }
        destination => Ok(destination),
    }
}

/// `None` if there is no search to export.
fn the_engine<'a>(
    engines: &[&'a EngineId],
    choice: Option<&str>,
) -> anyhow::Result<Option<&'a EngineId>> {
    let mut meant =
        choice.map_or_else(|| Ok(engines.to_vec()), |choice| choose(engines, choice))?;
    // Entries of version 1 have no fingerprint, and go with the engine that has one.
    let older: Vec<_> = meant.iter().map(|engine| engine.without_fingerprint()).collect();
    meant.retain(|&engine| older.iter().filter(|&older| older == engine).count() < 2);
    EngineId::keep_newest(&mut meant);
    if meant.len() > 1 {
        return Err(usage(format_args!(
            "the scores of different engines do not compare; give --engine one of these:{}",
            listed(&meant)
        )));
    }
    Ok(meant.first().copied())
}

struct Export<'a> {
    admin: &'a Admin,
    engine: Option<&'a EngineId>,
    compress: bool,
    /// What to say when a write fails.
    cannot: String,
}

impl Export<'_> {
    async fn write(&self, out: impl Write) -> anyhow::Result<Outcome> {
        if !self.compress {
            return self.write_lines(out).await;
        }
        let mut encoder = zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
        encoder.include_checksum(true)?;
        let outcome = self.write_lines(&mut encoder).await?;
        encoder.finish().with_context(|| self.cannot.clone())?;
        Ok(outcome)
    }

    async fn write_lines(&self, out: impl Write) -> anyhow::Result<Outcome> {
        let (mut out, mut outcome) = (BufWriter::with_capacity(1 << 16, out), Outcome::default());
        let mut walk = Walk::default();
        while let Some(page) = self.admin.page(&mut walk).await? {
            let page: Option<Vec<_>> = page.into_iter().collect();
            let page = page.context("a record was damaged during the export")?;
            let searches = page.into_iter().filter_map(|record| outcome.admit(record, self.engine));
            for (key, entries) in self.join_versions(searches.collect()).await? {
                let Some(position) = outcome.line(&key, &entries) else { continue };
                let written = serde_json::to_writer(&mut out, &position).map_err(io::Error::from);
                written.and_then(|()| out.write_all(b"\n")).with_context(|| self.cannot.clone())?;
            }
        }
        out.flush().with_context(|| self.cannot.clone())?;
        Ok(outcome)
    }

    /// Gives a position that has records of both versions one line, where the newer is met.
    async fn join_versions(&self, page: Vec<Searches>) -> anyhow::Result<Vec<(String, Entries)>> {
        let Some(engine) = self.engine else { return Ok(Vec::new()) };
        let older = engine.without_fingerprint();
        let twins = |Searches { position, is_v1, .. }: &Searches| match is_v1 {
            true => [position, without_zero_clock(position)].map(|at| Key::chess(engine, at)),
            false => [position, &format!("{position}|0")].map(|at| Key::chess_v1(&older, at)),
        };
        let twins = self.admin.lookup(&Vec::from_iter(page.iter().flat_map(twins))).await?;
        let join = |(own, twins): (Searches, &[Entries])| match own.is_v1 {
            true => twins.iter().all(Entries::is_empty).then_some((own.position, own.entries)),
            false => {
                Some((own.position, twins.iter().cloned().fold(own.entries, Entries::with_v1)))
            }
        };
        Ok(page.into_iter().zip(twins.chunks(2)).filter_map(join).collect())
    }
}

/// One record of the exported engine.
struct Searches {
    position: String,
    entries: Entries,
    is_v1: bool,
}

/// How many positions were exported, and how many were not for each reason.
#[derive(Debug, Default)]
struct Outcome {
    exported: u64,
    other_engines: u64,
    playouts: u64,
    history: u64,
    illegal: u64,
}

impl Outcome {
    /// The searches in `record` if they are `engine`'s. Other records are counted.
    fn admit(&mut self, record: ListedRecord, engine: Option<&EngineId>) -> Option<Searches> {
        let is_named = |engine: &EngineId| engine.without_fingerprint() == record.engine;
        match record.content {
            Content::Task => {}
            Content::Playouts(_) => self.playouts += 1,
            Content::Searches { position, entries } if Some(&record.engine) == engine => {
                return Some(Searches { position, entries, is_v1: false });
            }
            Content::SearchesV1 { position, entries } if engine.is_some_and(is_named) => {
                return Some(Searches { position, entries, is_v1: true });
            }
            Content::Searches { .. } | Content::SearchesV1 { .. } => self.other_engines += 1,
        }
        None
    }

    /// Counts a position, and returns its line if it gets one.
    fn line<'a>(&mut self, key: &'a str, entries: &Entries) -> Option<Position<'a>> {
        let position = Position::new(key, entries);
        *match position {
            Ok(_) => &mut self.exported,
            Err(Unfit::History) => &mut self.history,
            Err(Unfit::Illegal) => &mut self.illegal,
        } += 1;
        position.ok()
    }
}

/// A line for each reason that left something out.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reasons = [
            (self.other_engines, "by other engines"),
            (self.playouts, "of Go or of playouts"),
            (self.history, "whose value rests on a repetition or the fifty-move clock"),
            (self.illegal, "with an illegal position or line"),
        ];
        let mut reasons = reasons.into_iter().filter(|(count, _)| *count > 0);
        reasons.try_for_each(|(count, why)| write!(f, "\nLeft out {} {why}", HumanCount(count)))
    }
}
