//! The built-in engine's node count, and the speed of each way to evaluate.

use std::hint::black_box;
use std::time::{Duration, Instant};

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
    let is_wanted = |&kernel: &Kernel| args.all || kernel == Kernel::fastest();
    let kernels = Vec::from_iter(Kernel::available().filter(is_wanted));
    for (&kernel, nanoseconds) in kernels.iter().zip(nanoseconds(&kernels)) {
        let searched = search(Judge::Network(Network::embedded(), kernel), args.depth);
        println!("{:<14}{searched}{nanoseconds:>24.1}", kernel.name());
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

/// Along random games, with the sums updated from move to move as in a search. The kernels take
/// turns at each game, so that a machine whose speed drifts slows them alike.
fn nanoseconds(kernels: &[Kernel]) -> Vec<f64> {
    let (network, start, mut rng) =
        (Network::embedded(), Chess::default(), fastrand::Rng::with_seed(1));
    let game = |_| -> Vec<Move> {
        let mut position = start.clone();
        let play = || rng.choice(position.legal_moves()).inspect(|&m| position.play_unchecked(m));
        std::iter::from_fn(play).take(40).collect()
    };
    let mut totals = vec![(Duration::ZERO, 0); kernels.len()];
    for mut walk in (0..200).map(game).map(|moves| Walk::new(&start, &moves)) {
        for (&kernel, (time, values)) in kernels.iter().zip(&mut totals) {
            let started = Instant::now();
            for _ in 0..ROUNDS {
                *values += walk.values(&network, kernel).map(black_box).fold(0, |sum, _| sum + 1);
            }
            *time += started.elapsed();
        }
    }
    totals.into_iter().map(|(time, values)| time.as_secs_f64() * 1e9 / f64::from(values)).collect()
}
