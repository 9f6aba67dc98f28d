//! A match between simulated slots that split each search, and one slot with more nodes.

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use plygrid_model::Limit;
use shakmaty::{Color, Position};

use super::game::Game;
use super::statistics::Pairs;
use crate::games;
use crate::split_fleet::EngineArgs;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Games whose last positions start ours
    openings: PathBuf,
    #[arg(long, default_value = "16")]
    slots: NonZero<usize>,
    /// For each of those slots
    #[arg(long, default_value_t = 5000)]
    nodes: u64,
    /// The nodes of the single slot
    #[arg(long, default_value_t = 20_000)]
    against: u64,
    /// An odd number is rounded up
    #[arg(long, default_value_t = 200)]
    games: usize,
    #[command(flatten)]
    engine: EngineArgs,
}

/// Both sides start each move from a cleared hash, as a request about a position does.
pub fn run(args: &Args) -> Result<()> {
    let mut openings = games::read(std::slice::from_ref(&args.openings))?;
    fastrand::Rng::with_seed(0).shuffle(&mut openings);
    let count = args.games.div_ceil(2);
    ensure!(count <= openings.len(), "{} openings allow only twice as many games", openings.len());
    let results = args.engine.on_all_cores(count, |fleet, index| {
        let mut play = |ours: Color| {
            let game = Game::play_by(&openings[index], |root| {
                let is_ours = root.position().turn() == ours;
                let (nodes, slots) =
                    if is_ours { (args.nodes, args.slots.get()) } else { (args.against, 1) };
                Ok(fleet.split(root, 1, Limit::nodes(nodes), slots)?.0.best().clone())
            });
            game.map(|game| game.half_points(ours))
        };
        Ok([play(Color::White)?, play(Color::Black)?])
    })?;
    let mut pairs = Pairs::default();
    results.into_iter().for_each(|half_points| pairs.add(half_points));
    println!("{} slots of {} nodes against one of {}", args.slots, args.nodes, args.against);
    println!("{pairs}");
    Ok(())
}
