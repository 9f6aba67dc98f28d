//! `plygrid explore`: grows a tree of the lines worth knowing from one position.

mod flags;
pub mod output;
pub mod table;

use std::time::{Duration, Instant};

use anyhow::bail;
use plygrid_api::{MAX_CHUNK_BYTES, TreeOrigin, TreeQuery, v1};
use plygrid_batch::{BatchError, TreeCheckpoint, TreeRequest, TreeRun};
use plygrid_model::Capability;
use plygrid_tree::{Exploration, Settings, Summary, TreeFormat};
use tokio_util::sync::CancellationToken;

use self::flags::{Start, TreeFlags, in_flags};
use self::output::{TreeOutput, TreeOutputFlags};
use crate::backend::{Backend, BackendFlags, accepted};
use crate::exit::{Exit, refuse};
use crate::flags::{Layout, first_typed};
use crate::job::detach::DetachFlags;
use crate::signals;
use crate::terminal::{self, LiveText, counted};

/// Away from a terminal.
const LOG_EVERY: Duration = Duration::from_secs(10);

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    tree: TreeFlags,
    #[command(flatten)]
    output: TreeOutputFlags,
    /// Ignore the checkpoint of an earlier run, and start afresh
    #[arg(long, env = "PLYGRID_RESTART")]
    restart: bool,
    #[command(flatten)]
    detach: DetachFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let start = args.tree.read()?;
    if args.detach.is_set() {
        return detach(&args, start).await;
    }
    let output = args.output.open(&args.backend)?;
    let Start { seed, aim, options, origin, .. } = start;
    if seed.tree().len() >= options.size() {
        terminal::say(format_args!(
            "The tree has {} already",
            counted(seed.tree().len().into(), "position")
        ));
        let earlier = seed.earlier().clone();
        let settings = earlier.with_side(options.side);
        return conclude(&mut Exploration::start(seed, aim, settings), output).map(|()| Exit::Done);
    }
    let open = |file| TreeCheckpoint::open(file, origin, args.restart);
    let mut checkpoint = output.file().map(open).transpose()?;
    let replaces_origin = output.file().zip(args.tree.from.as_ref());
    let replaces_origin =
        replaces_origin.is_some_and(|(a, b)| same_file::is_same_file(a, b).unwrap_or(false));

    let interrupted = signals::shutdown_token()?;
    let connecting = args.backend.connect(Layout::ManySlots, Capability::ChessSearch);
    let Some(backend) = interrupted.run_until_cancelled(connecting).await.transpose()? else {
        return Ok(Exit::Interrupted);
    };
    let (engine, use_cache) = (backend.engine.clone(), !args.backend.cache.is_off());
    let request = TreeRequest { seed, aim, options, engine, use_cache };
    let grown = grow(&backend, request, checkpoint.as_mut(), &interrupted).await;
    backend.close().await?;
    let Some((mut tree, ending)) = grown? else { return Ok(Exit::Interrupted) };
    // However the growth has ended, what it has found is worth having.
    let is_written = tree.size() > 0;
    if is_written {
        conclude(&mut tree, output)?;
    }
    let is_done = matches!(ending, Ok(Exit::Done));
    match &mut checkpoint {
        Some(checkpoint) if is_done || (is_written && replaces_origin) => checkpoint.discard()?,
        Some(_) => terminal::say("The tree is unfinished: the same command goes on from here"),
        None => {}
    }
    Ok(ending?)
}

/// The tree, and how its growth has ended. `None` if that was before it began.
async fn grow(
    backend: &Backend,
    request: TreeRequest,
    checkpoint: Option<&mut TreeCheckpoint>,
    interrupted: &CancellationToken,
) -> anyhow::Result<Option<(Exploration, Result<Exit, BatchError>)>> {
    let (had, options) = (request.seed.tree().len(), request.options.clone());
    let beginning = accepted(TreeRun::begin(&backend.client, request, checkpoint));
    let mut run = match interrupted.run_until_cancelled(beginning).await {
        None => return Ok(None),
        Some(Err(BatchError::Setting(setting))) => return Err(in_flags(setting)),
        Some(Err(stale @ BatchError::Stale(_))) => bail!("{stale}; --restart starts afresh"),
        Some(run) => run?,
    };
    let settings = run.tree.settings();
    let Settings { engine, width, .. } = settings;
    let end =
        if options.positions.is_none() && options.time.is_none() { ", until Ctrl-C" } else { "" };
    let (place, limit) = (&backend.place, settings.limit());
    terminal::say(format_args!(
        "Exploring with {engine} {place}: {limit} for each search, width {width}{end}"
    ));
    if run.tree.size() > had {
        terminal::say(format_args!(
            "Resuming with {}",
            counted(run.tree.size().into(), "position")
        ));
    }
    let (live, mut logged) = (LiveText::new(), Instant::now());
    let report = |summary: Summary, slots: u32| {
        let waiting = if slots == 0 { ", waiting for a worker" } else { "" };
        match &live {
            Some(live) => live.set(&table::render(&summary, waiting)),
            None if logged.elapsed() >= LOG_EVERY => {
                terminal::say(format_args!("{}{waiting}", table::line(&summary)));
                logged = Instant::now();
            }
            None => {}
        }
    };
    let ending = interrupted.run_until_cancelled(run.grow(report)).await;
    let ending = ending.map_or(Ok(Exit::Interrupted), |grown| grown.map(|()| Exit::Done));
    let is_early = run.tree.size() < options.size() && !run.tree.is_late((&options).into());
    if matches!(ending, Ok(Exit::Done)) && is_early {
        terminal::say("No move is left to follow");
    }
    Ok(Some((run.tree, ending)))
}

fn conclude(tree: &mut Exploration, output: TreeOutput) -> anyhow::Result<()> {
    output.write(|format, out| tree.write(format, out))?;
    terminal::say(table::render(&tree.summary(), "").trim_end());
    Ok(())
}

async fn detach(args: &Args, start: Start) -> anyhow::Result<Exit> {
    let local = args.output.given().or(first_typed([("--restart", args.restart)]));
    refuse(local, "does not go with --detach: `plygrid job fetch` writes the tree")?;
    let Start { seed, aim, mut options, game, .. } = start;
    options.limit = seed.limit(&options);
    let mut json = Vec::new();
    let origin = match game {
        Some(game) => TreeOrigin::Position(game.into()),
        None => {
            let settings = seed.earlier().clone();
            Exploration::start(seed, aim, settings).write(TreeFormat::Json, &mut json)?;
            TreeOrigin::Upload
        }
    };
    let backend = args.backend.connect_for_job().await?;
    let use_cache = !args.backend.cache.is_off();
    let query = TreeQuery { origin, options, engine: backend.engine.clone(), use_cache };
    let file = args.tree.from.as_ref().map(|file| file.display().to_string());
    let spec = v1::JobSpec {
        name: file.as_ref().map(|file| format!("tree from {file}")).unwrap_or_default(),
        input_digest: file
            .as_ref()
            .map(|_| format!("{:08x}", crc32c::crc32c(&json)))
            .unwrap_or_default(),
        deep: Some(v1::job_spec::Deep::Tree((&query).into())),
        ..v1::JobSpec::default()
    };
    args.detach.submit(&backend.client, &spec, json.chunks(MAX_CHUNK_BYTES)).await
}
