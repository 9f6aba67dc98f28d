//! `plygrid analyse`: games in, annotated games out.

mod delivery;
mod estimate;
mod progress;

use std::time::Instant;

use plygrid_batch::BatchRequest;
use plygrid_cache::Location;
use plygrid_records::ExistingEvals;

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
    pub output: OutputFlags,
    /// Ignore the checkpoint of an earlier run, and start afresh
    #[arg(long, env = "PLYGRID_RESTART")]
    restart: bool,
    /// Only count the games, and tell from a short trial how long they would take
    #[arg(long)]
    pub estimate: bool,
    #[command(flatten)]
    work: WorkFlags,
    #[command(flatten)]
    backend: BackendFlags,
    #[command(flatten)]
    pub input: InputFlags,
}

/// With `puzzles`, the output has the games' puzzles in their place.
pub async fn run(args: Args, puzzles: bool) -> anyhow::Result<Exit> {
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
    let mut settings = args.work.settings(game, !args.backend.cache.is_off(), puzzles)?;
    let cache = args.backend.cache.store.location()?;
    let cache_file = if let Location::File(path) = &cache { Some(path.as_path()) } else { None };
    let Output { destination, options, closing } =
        args.output.open(&settings, &input.sources, cache_file)?;
    let delivery = (!args.estimate).then(|| Delivery::prepare(destination, options, args.restart));
    let delivery = delivery.transpose()?;

    let connecting = args.backend.connect(Layout::ManySlots, settings.capability());
    let Some(backend) = interrupted.run_until_cancelled(connecting).await.transpose()? else {
        return Ok(Exit::Interrupted);
    };
    settings.engine.clone_from(&backend.engine);
    let existing_evals = if puzzles { ExistingEvals::Replace } else { args.work.existing_evals };
    let request = BatchRequest { input, settings, existing_evals };
    let Some(delivery) = delivery else {
        let estimated =
            interrupted.run_until_cancelled(estimate::run(&backend, request, closing)).await;
        backend.close().await?;
        return Ok(estimated.transpose()?.map_or(Exit::Interrupted, |()| Exit::Done));
    };
    let result = delivery.run(&backend, request, &interrupted).await;
    backend.close().await?;
    match result? {
        Some((totals, players)) => closing.say(&totals, &players, started.elapsed()),
        None => Ok(Exit::Interrupted),
    }
}
