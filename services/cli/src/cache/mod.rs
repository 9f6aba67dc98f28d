//! `plygrid cache`: counts, exports and clears a cache, directly in its file or its Redis server.

mod census;
mod clear;
mod dump;
mod export;
mod stats;

use std::env;

use plygrid_cache::Location;

use crate::exit::{Exit, usage};
use crate::flags::StoreFlags;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Taken only to say what to give in its place.
    #[arg(long, global = true, hide = true, value_name = "URL")]
    server: Option<String>,
    #[command(flatten)]
    store: StoreFlags,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Show the cache's size, and its positions by game and engine
    Stats(stats::Args),
    /// Write one engine's chess evaluations in the shape of Lichess's evaluation dump
    Export(export::Args),
    /// Remove all positions, or one engine's
    Clear(clear::Args),
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    const INSTEAD: &str =
        "give the coordinator's own --redis URL, or its --cache FILE on its machine";
    if args.server.is_some() {
        return Err(usage(format_args!(
            "`plygrid cache` opens the cache itself, not through --server: {INSTEAD}"
        )));
    }
    let location = args.store.location()?;
    if matches!(location, Location::Off) {
        return Err(usage("the cache is off; give --cache FILE or --redis URL"));
    }
    if env::var_os("PLYGRID_SERVER").is_some() && args.store.is_default() {
        tracing::warn!("this is your own cache; for that of PLYGRID_SERVER, {INSTEAD}");
    }
    match args.command {
        Command::Stats(args) => stats::run(&args, &location).await,
        Command::Export(args) => export::run(&args, &location).await,
        Command::Clear(args) => clear::run(&args, &location).await,
    }
}
