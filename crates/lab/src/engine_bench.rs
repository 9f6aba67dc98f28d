//! The built-in engine's node count, and the speed of each way to evaluate.

use std::hint::black_box;
use std::time::Instant;

use plygrid_chess_engine::network::{Kernel, Network};
use plygrid_chess_engine::{Engine, Judge, bench};
use shakmaty::{Chess, Move, Position};

const ROUNDS: usize = 200;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 15)]
    depth: u32,
    /// Also time the slower kernels, and the hand-written evaluation
    #[arg(long)]
    all: bool,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    println!(
        "{:<14}{:>12}{:>16}{:>24}",
        "evaluation", "nodes", "nodes a second", "ns a move and its value"
    );
    for kernel in Kernel::available().filter(|&kernel| args.all || kernel == Kernel::fastest()) {
        let searched = search(Judge::Network(Network::embedded(), kernel), args.depth);
        println!("{:<14}{searched}{:>24.1}", kernel.name(), nanoseconds(kernel));
    }
    if args.all {
        println!("{:<14}{}", "hand-written", search(Judge::HandWritten, args.depth));
    }
    Ok(())
}

fn search(judge: Judge, depth: u32) -> String {
    let (mut engine, started) = (Engine::new(16).with_judge(judge), Instant::now());
    let nodes = bench(&mut engine, depth).0;
    format!("{nodes:>12}{:>16.0}", nodes as f64 / started.elapsed().as_secs_f64())
}

/// Along random games, with the sums updated from move to move as in a search.
fn nanoseconds(kernel: Kernel) -> f64 {
    let (network, start, mut rng) =
        (Network::embedded(), Chess::default(), fastrand::Rng::with_seed(1));
    let game = |_| -> Vec<Move> {
        let mut position = start.clone();
        let play = || rng.choice(position.legal_moves()).inspect(|&m| position.play_unchecked(m));
        std::iter::from_fn(play).take(40).collect()
    };
    let (games, started) = (Vec::from_iter((0..200).map(game)), Instant::now());
    let rounds = games.iter().cycle().take(ROUNDS * games.len());
    let values: usize =
        rounds.map(|moves| black_box(network.evaluate(kernel, &start, moves)).len()).sum();
    started.elapsed().as_secs_f64() * 1e9 / values as f64
}
