//! Tunes the built-in engine's constants by SPSA: an engine with each of them moved one way, at
//! random, plays one with each moved the other way, and they all drift towards the winner.

use std::num::NonZero;
use std::path::PathBuf;
use std::thread;

use anyhow::{Context, Result};
use fastrand::Rng;
use plygrid_chess::Mainline;
use plygrid_chess_engine::{Engine, Request, Tuning};
use plygrid_model::Limit;
use shakmaty::{Color, Position};

use super::game::Game;
use crate::games;
use crate::threads::side_by_side;

const HASH_MB: usize = 4;
/// Pairs of games that each thread plays before the constants move.
const ROUND: usize = 10;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Games whose last positions start ours
    openings: PathBuf,
    #[arg(long, default_value_t = 6000)]
    games: usize,
    /// For each move
    #[arg(long, default_value_t = 6000)]
    nodes: u64,
    /// The share of its step by which a constant moves for each game that is won
    #[arg(long, default_value_t = 0.006)]
    rate: f64,
    /// [default: one for each core]
    #[arg(long)]
    threads: Option<NonZero<usize>>,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn run(args: &Args) -> Result<()> {
    let openings = games::read(std::slice::from_ref(&args.openings))?;
    let threads = args.threads.map_or_else(thread::available_parallelism, Ok)?.get();
    // How many steps each constant has moved.
    let mut drift = vec![0.0; Tuning::default().knobs().len()];
    let (mut rng, mut played) = (Rng::with_seed(args.seed), 0);
    while played < args.games {
        let share = |mut rng: Rng| {
            let trials = (0..ROUND).map(|_| trial(&drift, &openings, args.nodes, &mut rng));
            trials.collect::<Result<Vec<_>>>()
        };
        for pulls in side_by_side((0..threads).map(|_| rng.fork()), share) {
            for pulls in pulls? {
                drift.iter_mut().zip(pulls).for_each(|(drift, pull)| *drift += args.rate * pull);
                played += 2;
            }
        }
        let mut tuning = moved(drift.iter().copied());
        let values = tuning.knobs().into_iter().map(|it| format!(" {}={}", it.name, it.value));
        println!("{played} games:{}", String::from_iter(values));
    }
    Ok(())
}

/// Plays a pair of games, and returns how many were won by moving each constant upwards.
fn trial(drift: &[f64], openings: &[Mainline], nodes: u64, rng: &mut Rng) -> Result<Vec<f64>> {
    let signs = Vec::from_iter(drift.iter().map(|_| if rng.bool() { 1.0 } else { -1.0 }));
    let engines = [1.0, -1.0].map(|way| {
        let steps = drift.iter().zip(&signs).map(|(drift, sign)| drift + way * sign);
        Engine::new(HASH_MB).with_tuning(moved(steps))
    });
    let opening = rng.choice(openings).context("there is no opening")?;
    let lead = pair(engines, opening, nodes)?.iter().sum::<usize>() as f64 - 2.0;
    Ok(signs.iter().map(|sign| sign * lead).collect())
}

fn moved(steps: impl Iterator<Item = f64>) -> Tuning {
    let mut tuning = Tuning::default();
    for (knob, steps) in tuning.knobs().into_iter().zip(steps) {
        *knob.value += (f64::from(knob.step) * steps).round() as i32;
    }
    tuning
}

/// The first engine's half points with each colour.
fn pair(mut engines: [Engine; 2], opening: &Mainline, nodes: u64) -> Result<[usize; 2]> {
    let mut play = |colour: Color| {
        engines.iter_mut().for_each(Engine::clear);
        let game = Game::play_by(opening, |root| {
            let request = Request::new(root.anchor(), Limit::nodes(nodes));
            let engine = &mut engines[usize::from(root.position().turn() != colour)];
            let found = engine.answer(&Request { moves: root.moves(), ..request });
            Ok(found.context("the game is over")?.best().clone())
        });
        anyhow::Ok(game?.half_points(colour))
    };
    Ok([play(Color::White)?, play(Color::Black)?])
}

#[cfg(test)]
mod tests {
    use plygrid_chess_engine::Judge;
    use shakmaty::Chess;

    use super::*;

    #[test]
    fn a_pair_of_games_is_scored_for_the_first_engine() {
        let opening = Mainline::parse(Chess::default(), &["e4", "c5"]).unwrap();
        let weak = || Engine::new(1).with_judge(Judge::HandWritten);
        assert_eq!(pair([Engine::new(1), weak()], &opening, 1000).unwrap(), [2, 2]);
        assert_eq!(pair([weak(), Engine::new(1)], &opening, 1000).unwrap(), [0, 0]);
    }
}
