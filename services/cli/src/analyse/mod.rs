//! `plygrid analyse`: games in, annotated games out.

mod delivery;
mod progress;

use std::time::Instant;

use plygrid_batch::BatchRequest;
use plygrid_cache::Location;

use self::delivery::Delivery;
use crate::backend::BackendFlags;
use crate::exit::Exit;
use crate::flags::Layout;
use crate::games::{InputFlags, WorkFlags};
use crate::output::{Output, OutputFlags};
use crate::{signals, terminal};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: OutputFlags,
    /// Ignore the checkpoint of an earlier run, and start afresh
    #[arg(long, env = "PLYGRID_RESTART")]
    restart: bool,
    #[command(flatten)]
    work: WorkFlags,
    #[command(flatten)]
    backend: BackendFlags,
    #[command(flatten)]
    input: InputFlags,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let mut input = args.input.resolve()?;
    let interrupted = signals::shutdown_token()?;
    let finding = interrupted.run_until_cancelled(args.work.find_kind(&mut input.sources));
    let Some(game) = finding.await.transpose()? else {
        terminal::say("Interrupted");
        return Ok(Exit::Interrupted);
    };
    input.selection.game = Some(game);
    input.selection.overrides = args.input.overrides(game)?;
    let mut settings = args.work.settings(game, !args.backend.cache.is_off())?;
    let cache = args.backend.cache.store.location()?;
    let cache_file = if let Location::File(path) = &cache { Some(path.as_path()) } else { None };
    let Output { destination, options, closing } =
        args.output.open(game, &input.sources, cache_file)?;
    let delivery = Delivery::prepare(destination, options, args.restart)?;

    let connecting = args.backend.connect(Layout::ManySlots, settings.capability());
    let Some(backend) = interrupted.run_until_cancelled(connecting).await.transpose()? else {
        return Ok(Exit::Interrupted);
    };
    settings.engine.clone_from(&backend.engine);
    let request = BatchRequest { input, settings, existing_evals: args.work.existing_evals };
    let result = delivery.run(&backend, request, &interrupted).await;
    backend.close().await?;
    match result? {
        Some((totals, players)) => closing.say(&totals, &players, started.elapsed()),
        None => Ok(Exit::Interrupted),
    }
}
