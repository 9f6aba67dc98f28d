//! Fits the built-in engine's chances of a win, a draw and a loss to its games against itself.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use plygrid_chess::{Mainline, Ply, resolve};
use plygrid_chess_engine::{Engine, Forecast, Request};
use plygrid_model::{Limit, Score};
use shakmaty::{Color, Position};

use crate::games;
use crate::threads::side_by_side;

/// So many random plies follow each opening, since level games alone show little of a lead.
const RANDOM_PLIES: usize = 1;
/// A game is over once a side leads by this much.
const DECIDED: i32 = 1000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// One for each game
    openings: PathBuf,
    #[arg(long, default_value_t = 800)]
    games: usize,
    /// For each move
    #[arg(long, default_value_t = 10_000)]
    nodes: u64,
}

/// A position's score, and whether the side to move won, drew or lost, as 0, 1 or 2.
struct Case {
    centipawns: i32,
    men: usize,
    result: usize,
}

pub fn run(args: &Args) -> Result<()> {
    let openings = games::read(std::slice::from_ref(&args.openings))?;
    ensure!(openings.len() >= args.games, "there are only {} openings", openings.len());
    let half = |first| {
        let (mut engine, mut rng) = (Engine::new(16), fastrand::Rng::with_seed(first as u64));
        let games = openings[..args.games].iter().skip(first).step_by(2);
        Vec::from_iter(games.flat_map(|it| play(it, &mut engine, args.nodes, &mut rng)))
    };
    let halves = side_by_side(0..2, half);
    let trial = fit(&halves[0]);
    println!("Fitted to half of the games, and tried on the others:");
    println!("| Score | Positions | Forecast | Results |\n| --- | --- | --- | --- |");
    for scores in [0..25, 25..75, 75..125, 125..200, 200..300, 300..DECIDED] {
        let cases = Vec::from_iter(halves[1].iter().filter(|it| scores.contains(&it.centipawns)));
        let mean = |share: &dyn Fn(&Case, usize) -> f64| {
            let sum = |result| cases.iter().map(|case| share(case, result)).sum::<f64>();
            [0, 1, 2].map(|result| (100.0 * sum(result) / cases.len() as f64).round())
        };
        let forecast = mean(&|case, result| trial.shares(case.centipawns, case.men)[result]);
        let results = mean(&|case, result| f64::from(case.result == result));
        println!("| {scores:?} | {} | {forecast:?} | {results:?} |", cases.len());
    }
    println!("Fitted to all: {:.0?}", fit(&Vec::from_iter(halves.into_iter().flatten())));
    Ok(())
}

fn play(opening: &Mainline, engine: &mut Engine, nodes: u64, rng: &mut fastrand::Rng) -> Vec<Case> {
    let (mut root, mut scored) = (opening.end(), Vec::new());
    for _ in 0..RANDOM_PLIES {
        rng.choice(root.position().legal_moves()).into_iter().for_each(|m| root.play(Ply::Move(m)));
    }
    engine.clear();
    let last = loop {
        if let Some(score) = root.result_by_rule() {
            break score;
        }
        let request = Request::new(root.anchor(), Limit::nodes(nodes));
        let found =
            engine.answer(&Request { moves: root.moves(), ..request }).expect("the game goes on");
        let (best, position) = (found.best(), root.position());
        let Some(centipawns) = best.score.estimate().filter(|lead| lead.abs() < DECIDED) else {
            break best.score;
        };
        scored.push((position.turn(), centipawns, position.board().occupied().count()));
        root.play(Ply::Move(resolve(position, best.root_move()).expect("its moves are legal")));
    };
    let result = |side: Color| {
        let last = if side == root.position().turn() { last } else { -last };
        (1 - last.cmp(&Score::DRAW) as i32) as usize
    };
    let case = |(side, centipawns, men)| Case { centipawns, men, result: result(side) };
    scored.into_iter().map(case).collect()
}

/// The forecast under which the results are the likeliest.
fn fit(cases: &[Case]) -> Forecast {
    let forecast = |[a, b, c, d]: [f64; 4]| Forecast { threshold: [a, b], spread: [c, d] };
    let surprise = |numbers| {
        let share = |it: &Case| forecast(numbers).shares(it.centipawns, it.men)[it.result];
        cases.iter().map(|case| -share(case).max(1e-6).ln()).sum::<f64>()
    };
    let mut best = [100.0; 4];
    for factor in [1.3, 1.1, 1.03, 1.01].into_iter().flat_map(|factor| [factor; 8]) {
        for index in 0..best.len() {
            let tries = [1.0, factor, 1.0 / factor].map(|factor| {
                let mut tried = best;
                tried[index] *= factor;
                (surprise(tried), tried)
            });
            best = tries.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(best, |it| it.1);
        }
    }
    forecast(best)
}
