//! Gradient descent with Adam, over shuffled batches.

use std::f32::consts::PI;
use std::num::NonZero;
use std::time::Instant;
use std::{fmt, thread};

use anyhow::Result;
use multiversion::multiversion;
use plygrid_chess_engine::network::{CENTIPAWNS, Network, WIDTH};

use super::model::{Model, add_gradient, chance, output, target};
use super::sample::Sample;

const BATCH: usize = 8192;
/// How much of their past the mean gradient and the mean square keep at each step.
const MEMORY: [f32; 2] = [0.9, 0.995];
const WARM_UP_STEPS: f32 = 300.0;

#[derive(Debug, clap::Args)]
#[group(id = "training")]
pub struct Args {
    /// Passes over the positions
    #[arg(long, default_value_t = 14)]
    epochs: usize,
    /// At its peak; it then falls to nothing along a cosine
    #[arg(long, default_value_t = 0.003)]
    learning_rate: f32,
    /// The share by which weights shrink at each step, in learning rates
    #[arg(long, default_value_t = 0.03)]
    weight_decay: f32,
    /// Each batch is shared among so many
    #[arg(long, default_value = "2")]
    threads: NonZero<usize>,
}

pub fn run(args: &Args, mut samples: Vec<Sample>, held_out: &[Sample]) -> Model {
    let mut rng = fastrand::Rng::with_seed(0);
    let (mut model, mut moments) = (Model::random(&mut rng), [Model::zero(), Model::zero()]);
    let mut gradients = vec![Model::zero(); args.threads.get()];
    let (steps, mut step, started) =
        ((args.epochs * samples.len().div_ceil(BATCH)) as f32, 0.0, Instant::now());
    for epoch in 1..=args.epochs {
        rng.shuffle(&mut samples);
        let mut errors = 0.0;
        for batch in samples.chunks(BATCH) {
            errors += share_out(&model, batch, &mut gradients);
            step += 1.0;
            let rate = args.learning_rate
                * (step / WARM_UP_STEPS).min(1.0)
                * (1.0 + (PI * step / steps).cos())
                / 2.0;
            descend(&mut model, &mut gradients, &mut moments, rate, args.weight_decay);
        }
        let test = Errors::of(held_out.iter().map(|sample| (output(&model, sample), sample)));
        let own = 100.0 * (errors / samples.len() as f64).sqrt();
        println!("Epoch {epoch}, {:.0?}: error {own:.3}; held out: {test}", started.elapsed());
    }
    model
}

fn share_out(model: &Model, batch: &[Sample], gradients: &mut [Model]) -> f64 {
    let mut shares = batch.chunks(batch.len().div_ceil(gradients.len())).zip(gradients);
    let ours = shares.next();
    thread::scope(|scope| {
        let others: Vec<_> = shares
            .map(|(share, gradient)| scope.spawn(move || add_gradient(model, share, gradient)))
            .collect();
        let errors = ours.map_or(0.0, |(share, gradient)| add_gradient(model, share, gradient));
        errors
            + others.into_iter().map(|other| other.join().expect("it only computes")).sum::<f64>()
    })
}

/// Takes one step against the sum of `gradients`, and sets them to zero.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn descend(
    model: &mut Model,
    gradients: &mut [Model],
    moments: &mut [Model; 2],
    rate: f32,
    decay: f32,
) {
    let [means, squares] = moments;
    for (row, weights) in model.0.iter_mut().enumerate() {
        // Inputs that never occur would leave denormal numbers behind, which are slow.
        let mut slopes = [1e-12; WIDTH];
        for gradient in gradients.iter_mut() {
            let share = std::mem::replace(&mut gradient.0[row].0, [0.0; WIDTH]);
            (0..WIDTH).for_each(|lane| slopes[lane] += share[lane]);
        }
        let (means, squares, bound) =
            (&mut means.0[row].0, &mut squares.0[row].0, Model::bound(row));
        for (lane, slope) in slopes.into_iter().enumerate() {
            means[lane] += (1.0 - MEMORY[0]) * (slope - means[lane]);
            squares[lane] += (1.0 - MEMORY[1]) * (slope * slope - squares[lane]);
            let pull = means[lane] / (squares[lane].sqrt() + 1e-5) + decay * weights.0[lane];
            weights.0[lane] = (weights.0[lane] - rate * pull).clamp(-bound, bound);
        }
    }
}

/// How far outputs are from their labels.
pub struct Errors {
    /// The root of the mean square, in points of expected score.
    chance: f64,
    median_centipawns: f32,
}

impl Errors {
    fn of<'a>(outputs: impl Iterator<Item = (f32, &'a Sample)>) -> Self {
        let (mut squares, mut plain) = (0.0, Vec::new());
        for (output, sample) in outputs {
            squares += f64::from((chance(output) - chance(target(sample))).powi(2));
            plain.push((output - target(sample)).abs() * CENTIPAWNS as f32);
        }
        let count = plain.len();
        let median_centipawns = *plain.select_nth_unstable_by(count / 2, f32::total_cmp).1;
        Self { chance: 100.0 * (squares / count as f64).sqrt(), median_centipawns }
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error {:.3}, median {:.1} cp", self.chance, self.median_centipawns)
    }
}

pub fn test_network(network: &Network, samples: &[Sample]) -> Result<Errors> {
    let evaluate =
        |sample: &Sample| Ok(network.evaluate(&sample.to_chess()?) as f32 / CENTIPAWNS as f32);
    let outputs = samples.iter().map(evaluate).collect::<Result<Vec<_>>>()?;
    Ok(Errors::of(outputs.into_iter().zip(samples)))
}
