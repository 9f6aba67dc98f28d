//! The built-in engine's node count, and the speed of each way to evaluate.

use std::hint::black_box;
use std::time::Instant;

use plygrid_chess_engine::network::{Kernel, Network, Walk};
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
        "evaluation", "nodes", "nodes a second", "ns an evaluation"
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
    let mut walks = Vec::from_iter((0..200).map(game).map(|moves| Walk::new(&start, &moves)));
    let (started, mut values) = (Instant::now(), 0);
    for walk in &mut walks {
        for _ in 0..ROUNDS {
            values += walk.values(&network, kernel).map(black_box).fold(0, |count, _| count + 1);
        }
    }
    started.elapsed().as_secs_f64() * 1e9 / f64::from(values)
}
