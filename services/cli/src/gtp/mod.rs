//! `plygrid gtp`: the built-in Go search, or a whole cluster, as one engine for a GUI or a server.
//!
//! A [`Session`] answers one command after another. It keeps the [`game`] and the [`clock`], and
//! asks a [`Player`] for moves, which in turn has [`engines`] search.

mod analysis;
mod clock;
mod engines;
mod game;
mod player;
mod protocol;
mod session;

use std::num::NonZero;
use std::thread;
use std::time::Duration;

use clap::value_parser;
use plygrid_drivers::{LocalTrees, Settings};
use plygrid_go::{Position, Rules, Setup};
use plygrid_model::{Basis, Limit};
use plygrid_player::GoTurn;

use self::engines::Engines;
use self::player::Player;
use self::session::Session;
use crate::cluster::ClusterFlags;
use crate::exit::Exit;
use crate::flags::first_typed;
use crate::uci::input_lines;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The most visits of the search for a move, over all slots
    #[arg(long, env = "PLYGRID_PLAYOUTS", value_name = "N")]
    #[arg(value_parser = value_parser!(u64).range(1..=Limit::MAX_PLAYOUTS))]
    playouts: Option<u64>,
    /// The most milliseconds for a move [default: 2000, without --playouts or a clock]
    #[arg(long, env = "PLYGRID_MOVETIME", value_name = "MS")]
    #[arg(value_parser = value_parser!(u64).range(1..=Limit::MAX_MOVETIME_MS))]
    movetime: Option<u64>,
    /// Alone and with --playouts, the same seed and slots give the same moves [default: random]
    #[arg(long, env = "PLYGRID_SEED", value_name = "N")]
    seed: Option<u64>,
    /// chinese, japanese, aga, new-zealand, tromp-taylor or ing, until kgs-rules or loadsgf says otherwise
    #[arg(long, env = "PLYGRID_RULES", default_value = "chinese")]
    rules: Rules,
    /// Resign below this chance of winning; 0 never resigns
    #[arg(long, env = "PLYGRID_RESIGN", value_name = "PERCENT")]
    #[arg(default_value_t = GoTurn::RESIGN_PERCENT)]
    #[arg(value_parser = value_parser!(u8).range(0..=50))]
    resign: u8,
    /// Capture all dead stones before passing, for servers that count every stone as alive
    #[arg(long, env = "PLYGRID_CAPTURE_DEAD")]
    capture_dead: bool,
    /// Trees to grow at once, each on a thread [default: one for each core]
    #[arg(long, env = "PLYGRID_SLOTS", value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=64))]
    slots: Option<u32>,
    /// Memory for each slot's tree [default: 64]
    #[arg(long, env = "PLYGRID_HASH", value_name = "MB")]
    #[arg(value_parser = value_parser!(u32).range(1..=1 << 20))]
    hash: Option<u32>,
    #[command(flatten)]
    cluster: ClusterFlags,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let local = first_typed([("--slots", args.slots.is_some()), ("--hash", args.hash.is_some())]);
    let cluster = args.cluster.connect(local).await?;
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let slots = args.slots.map_or(cores, |slots| slots as usize);
    let settings = Settings { hash_mb: args.hash.unwrap_or(64), ..Settings::default() };
    let trees = LocalTrees::new(slots, Basis::Network, &settings)?;
    let movetime = args.movetime.map(Duration::from_millis);
    let player = Player {
        engines: Engines { trees, cluster, seed: args.seed.unwrap_or_else(|| fastrand::u64(..)) },
        limit: Limit { playouts: args.playouts, movetime, ..Limit::NONE },
        resign_below: f64::from(args.resign) / 100.0,
        capture_dead: args.capture_dead,
    };
    Session::new(player, Position::new(Setup::new(19, args.rules))?).run(input_lines()).await?;
    Ok(Exit::Done)
}
