//! `plygrid job submit`: stores a job and uploads its input.

use std::io::{self, Read, Write};
use std::{mem, thread};

use anyhow::{Context, ensure};
use clap::value_parser;
use indicatif::HumanBytes;
use plygrid_api::v1::JobState;
use plygrid_api::{Client, GameReview, MAX_CHUNK_BYTES, v1};
use plygrid_coordinator::{BatchSpec, GamesSpec};
use plygrid_input::Source;
use plygrid_model::GameKind;
use plygrid_records::Format;
use plygrid_records::part::GAMES_IN_A_PART;
use tokio::sync::mpsc;

use crate::exit::{Exit, usage};
use crate::games::{InputFlags, WorkFlags};
use crate::output::format_parser;
use crate::terminal;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The files are in the coordinator's storage already, under these names
    #[arg(long)]
    stored: bool,
    /// Submitting again with the same key gives the same job
    #[arg(long, env = "PLYGRID_KEY")]
    key: Option<String>,
    /// Make puzzles of the games, as `plygrid puzzles` does
    #[arg(long)]
    puzzles: bool,
    /// Of the parts in the storage; `fetch` can write any format [default: parquet; csv for puzzles]
    #[arg(long, value_parser = format_parser())]
    format: Option<Format>,
    /// Games in each part
    #[arg(long, value_name = "N", default_value_t = GAMES_IN_A_PART)]
    #[arg(value_parser = value_parser!(u64).range(1..=GAMES_IN_A_PART))]
    part_games: u64,
    /// An engine on offer at the coordinator
    #[arg(long, env = "PLYGRID_ENGINE", default_value = "auto")]
    engine: String,
    /// Bypass the coordinator's cache
    #[arg(long, value_parser = ["off"])]
    cache: Option<String>,
    #[command(flatten)]
    work: WorkFlags,
    #[command(flatten)]
    input: InputFlags,
}

pub async fn run(client: &Client, args: &Args) -> anyhow::Result<Exit> {
    let mut sources = if args.stored { Vec::new() } else { Source::find(&args.input.files)? };
    let game =
        if args.stored { args.stored_kind() } else { args.work.find_kind(&mut sources).await? };
    let mut spec = args.spec(game, &sources)?;
    let mut chunks = read_chunks(sources.clone());
    let mut first_chunk = None;
    if !args.stored {
        spec = spec.with_digest_of(&first_chunk.insert(next_chunk(&mut chunks).await?).data);
    }
    // The reader's version is the coordinator's to fill in.
    let spec = v1::JobSpec { reader_version: 0, ..(&spec).into() };
    let job = match &args.key {
        Some(key) => client.create_job(key, &spec).await?,
        None => unfinished_or_new(client, &sources, &spec).await?,
    };
    ensure!(job.state() != JobState::Cancelled, "job {} has this key, and is cancelled", job.id);
    ensure!(job.state() != JobState::Failed, "job {} has failed: {}", job.id, job.reason);
    if let Some((wanted, chunk)) = job.next_chunk.zip(first_chunk) {
        if wanted > 0 {
            terminal::say(format_args!("Resuming the upload of job {}", job.id));
        }
        upload(client, &job.id, wanted, chunk, chunks).await?;
    }
    writeln!(io::stdout(), "{}", job.id)?;
    Ok(Exit::Done)
}

impl Args {
    /// Files in the storage cannot be looked into from here, so their name and the flags decide.
    fn stored_kind(&self) -> GameKind {
        let name = self.input.files[0].file_name().unwrap_or_default().to_string_lossy();
        let is_named = |&game: &GameKind| {
            let native = Format::Native(game);
            self.format == Some(native)
                || name.to_lowercase().contains(&format!(".{}", native.name()))
        };
        let mut others = GameReview::KINDS.into_iter().filter(|&game| game != GameKind::default());
        others.find(is_named).or(self.work.implied_kind()).unwrap_or_default()
    }

    fn spec(&self, game: GameKind, sources: &[Source]) -> anyhow::Result<GamesSpec> {
        let files = Vec::from_iter(self.input.files.iter().map(|file| file.display().to_string()));
        let mut name = files[0].clone();
        if files.len() > 1 {
            name += &format!(" and {} more", files.len() - 1);
        }
        let size = sources.iter().map(Source::size).sum::<Option<u64>>();
        if let Some(size) = size.filter(|_| !self.stored) {
            name += &format!(" ({size} bytes)");
        }
        let mut settings = self.work.settings(game, self.cache.is_none(), self.puzzles)?;
        settings.engine.clone_from(&self.engine);
        settings.overrides = self.input.overrides(game)?;
        let format = self.format.map(|format| format.check_in_parts()?.for_batch(&settings));
        let (selection, existing_evals) = (self.input.selection()?, self.work.existing_evals);
        let spec = GamesSpec::new(BatchSpec { name, settings, selection, existing_evals });
        Ok(GamesSpec {
            stored_files: if self.stored { files } else { Vec::new() },
            format: format.transpose().map_err(usage)?.unwrap_or(spec.format),
            games_in_a_part: self.part_games,
            ..spec
        })
    }
}

/// Without a key, the same command goes on with an upload that was broken off, and otherwise
/// makes a new job.
async fn unfinished_or_new(
    client: &Client,
    sources: &[Source],
    spec: &v1::JobSpec,
) -> anyhow::Result<v1::Job> {
    if sources.is_empty() || sources.iter().any(|source| source.size().is_none()) {
        return Ok(client.create_job(&fastrand::u128(..).to_string(), spec).await?);
    }
    let files = sources.iter().map(Source::fingerprint).collect::<Result<Vec<_>, _>>()?;
    let (host, mut attempt) = (gethostname::gethostname(), 0);
    loop {
        let job = client
            .create_job(&format!("{attempt} {} {files:?} {spec:?}", host.display()), spec)
            .await?;
        if job.next_chunk.is_some() {
            return Ok(job);
        }
        attempt += 1;
    }
}

type Chunks = mpsc::Receiver<anyhow::Result<v1::Chunk>>;

fn read_chunks(sources: Vec<Source>) -> Chunks {
    let (sender, chunks) = mpsc::channel(1);
    // Nothing may have to wait for this thread: a read from a terminal may never return.
    thread::spawn(move || {
        let cut = cut(&sources, |chunk| Ok(sender.blocking_send(Ok(chunk))?));
        cut.map_err(|error| sender.blocking_send(Err(error)).ok())
    });
    chunks
}

async fn next_chunk(chunks: &mut Chunks) -> anyhow::Result<v1::Chunk> {
    chunks.recv().await.context("the reader crashed")?
}

/// Sends `chunk`, which is the first, and the `rest`, but for those before the one `wanted`.
async fn upload(
    client: &Client,
    id: &str,
    wanted: u64,
    mut chunk: v1::Chunk,
    mut rest: Chunks,
) -> anyhow::Result<()> {
    let mut sent = 0;
    for number in 0.. {
        let last = chunk.last;
        ensure!(!last || number >= wanted, "job {id} has a longer input than this one");
        if number >= wanted {
            let packed = packed(chunk)?;
            sent += packed.data.len() as u64;
            client.upload_chunk(id, number, packed).await?;
        }
        if sent > 0 && (last || number % 64 == 63) {
            terminal::say(format_args!("Uploaded {}", HumanBytes(sent)));
        }
        if last {
            break;
        }
        chunk = next_chunk(&mut rest).await?;
    }
    Ok(())
}

/// Cuts the files into chunks, the same way every time.
fn cut(
    sources: &[Source],
    mut take: impl FnMut(v1::Chunk) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    for (index, source) in sources.iter().enumerate() {
        let (mut name, mut input) = (source.to_string(), source.open()?);
        let mut more = true;
        while more {
            let mut data = Vec::new();
            let read = input.by_ref().take(MAX_CHUNK_BYTES as u64).read_to_end(&mut data);
            more = read.with_context(|| format!("cannot read {source}"))? == MAX_CHUNK_BYTES;
            take(v1::Chunk {
                file: mem::take(&mut name),
                data,
                zstd: false,
                last: !more && index + 1 == sources.len(),
            })?;
        }
    }
    Ok(())
}

pub fn packed(chunk: v1::Chunk) -> io::Result<v1::Chunk> {
    let data = zstd::bulk::compress(&chunk.data, 3)?;
    Ok(if data.len() < chunk.data.len() { v1::Chunk { data, zstd: true, ..chunk } } else { chunk })
}
