//! Gradient descent with Adam, over shuffled batches.

use std::num::NonZero;
use std::time::Instant;
use std::{fmt, mem};

use anyhow::Result;
use multiversion::multiversion;
use plygrid_chess_engine::network::{CENTIPAWNS, INPUTS, Network, PLACEMENTS, ZONES};

use super::model::{
    BLOCKS, Block, Inputs, LANES, Pass, ROWS, Row, backward, chance, forward, slope, target,
    to_file,
};
use super::sample::Sample;
use crate::threads::side_by_side;

const BATCH: usize = 16_384;
/// How much of their past the mean gradient and the mean square keep at each step.
const MEMORY: [f32; 2] = [0.9, 0.995];
const WARM_UP_STEPS: f32 = 300.0;

#[derive(Debug, clap::Args)]
#[group(id = "training")]
pub struct Args {
    /// Passes over the positions
    #[arg(long, default_value_t = 14)]
    epochs: usize,
    /// At its peak; it then falls evenly to nothing
    #[arg(long, default_value_t = 0.003)]
    learning_rate: f32,
    /// The share by which weights shrink at each step, in learning rates
    #[arg(long, default_value_t = 0.03)]
    weight_decay: f32,
    /// For the labels and the training, which can use four
    #[arg(long, default_value = "2")]
    pub threads: NonZero<usize>,
}

/// Returns the network's file. Training goes on from the weights of `start`, if there is one.
pub fn run(
    args: &Args,
    start: Option<&Network>,
    mut samples: Vec<Sample>,
    held_out: &[Sample],
) -> Vec<u8> {
    let (mut rng, start) = (fastrand::Rng::with_seed(0), start.map(Network::parameters));
    let block = |index| {
        let known = start.as_ref().and_then(|parameters| Block::of(parameters, index));
        known.unwrap_or_else(|| Block::new(&mut rng))
    };
    let learners = (0..BLOCKS).map(block).map(Learner::new).collect();
    let mut model = Model { learners, threads: args.threads.get() };
    let (steps, mut step, started) =
        ((args.epochs * samples.len().div_ceil(BATCH)) as f32, 0.0, Instant::now());
    for epoch in 1..=args.epochs {
        rng.shuffle(&mut samples);
        let mut errors = 0.0;
        for batch in samples.chunks(BATCH) {
            step += 1.0;
            let rate = args.learning_rate * (step / WARM_UP_STEPS).min(1.0) * (1.0 - step / steps);
            errors += model.learn(batch, Pace { rate, decay: args.weight_decay });
        }
        let test = Errors::of(held_out.chunks(BATCH).flat_map(|batch| {
            let (inputs, outputs) = model.forward(batch);
            outputs.into_iter().zip(inputs.into_iter().map(|it| it.target))
        }));
        let own = 100.0 * (errors / samples.len() as f64).sqrt();
        println!("Epoch {epoch}, {:.0?}: error {own:.3}; held out: {test}", started.elapsed());
    }
    to_file(&Vec::from_iter(model.learners.iter().map(|learner| &learner.block)))
}

struct Model {
    learners: Vec<Learner>,
    threads: usize,
}

impl Model {
    fn each<T: Send>(&mut self, work: impl Fn(&mut Learner) -> T + Sync) -> Vec<T> {
        let shares = self.learners.chunks_mut(BLOCKS.div_ceil(self.threads));
        let done = side_by_side(shares, |share| Vec::from_iter(share.iter_mut().map(&work)));
        done.into_iter().flatten().collect()
    }

    fn forward(&mut self, batch: &[Sample]) -> (Vec<Inputs>, Vec<f32>) {
        let shares = batch.chunks(batch.len().div_ceil(self.threads));
        let inputs = side_by_side(shares, |share| Vec::from_iter(share.iter().map(Inputs::of)));
        let mut inputs = Vec::from_iter(inputs.into_iter().flatten());
        // A zone's rows then stay in the cache while they are needed.
        inputs.sort_by_cached_key(Inputs::zones);
        let parts = self.each(|it| forward(&it.block, &inputs, &mut it.passes));
        let outputs = (0..batch.len()).map(|index| parts.iter().map(|part| part[index]).sum());
        (inputs, outputs.collect())
    }

    /// Takes one step, and returns the sum of the squared errors before it.
    fn learn(&mut self, batch: &[Sample], pace: Pace) -> f64 {
        let (inputs, outputs) = self.forward(batch);
        let pairs = || outputs.iter().copied().zip(inputs.iter().map(|it| it.target));
        let slopes = Vec::from_iter(pairs().map(|(output, target)| slope(output, target)));
        self.each(|it| {
            backward(&it.block, &inputs, &it.passes, &slopes, &mut it.gradient);
            descend(it, pace);
        });
        pairs().map(|(output, target)| f64::from((chance(output) - chance(target)).powi(2))).sum()
    }
}

/// One block in training. An input's weights are those of its zone plus those that all zones share,
/// so that a king in a rare place has what was learnt with it elsewhere.
struct Learner {
    block: Block,
    /// The block's rows without the shared weights, and then those.
    weights: Block,
    /// Of the gradient and of its square, for each of the `weights`.
    means: [Block; 2],
    gradient: Block,
    passes: Vec<Pass>,
}

impl Learner {
    fn new(block: Block) -> Self {
        let shared = Vec::from_iter((0..PLACEMENTS).map(|placement| {
            let rows = || block.0[placement..INPUTS].iter().step_by(PLACEMENTS);
            let mean = |lane| rows().map(|row| row.0[lane]).sum::<f32>() / ZONES as f32;
            Row(std::array::from_fn(mean))
        }));
        let mut weights = Block([&block.0[..], &shared].concat().into());
        for (own, shared) in weights.0[..INPUTS].iter_mut().zip(shared.iter().cycle()) {
            own.0 = std::array::from_fn(|lane| own.0[lane] - shared.0[lane]);
        }
        Self {
            weights,
            block,
            means: [(); 2].map(|()| Block::zero(ROWS + PLACEMENTS)),
            gradient: Block::zero(ROWS),
            passes: Vec::new(),
        }
    }

    #[inline(always)]
    fn step(&mut self, row: usize, slopes: Row, bound: f32, Pace { rate, decay }: Pace) -> Row {
        let [means, squares] = self.means.each_mut().map(|means| &mut means.0[row].0);
        let weights = &mut self.weights.0[row].0;
        for lane in 0..LANES {
            // Inputs that never occur would leave denormal numbers behind, which are slow.
            let slope = slopes.0[lane] + 1e-12;
            means[lane] += (1.0 - MEMORY[0]) * (slope - means[lane]);
            squares[lane] += (1.0 - MEMORY[1]) * (slope * slope - squares[lane]);
            let pull = means[lane] / (squares[lane].sqrt() + 1e-5) + decay * weights[lane];
            weights[lane] = (weights[lane] - rate * pull).clamp(-bound, bound);
        }
        Row(*weights)
    }
}

#[derive(Clone, Copy)]
struct Pace {
    rate: f32,
    decay: f32,
}

/// Takes one step against the gradient, and sets that to zero.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn descend(learner: &mut Learner, pace: Pace) {
    for placement in 0..PLACEMENTS {
        let rows = (placement..INPUTS).step_by(PLACEMENTS);
        let mut of_all = Row::ZERO;
        for row in rows.clone() {
            (0..LANES).for_each(|lane| of_all.0[lane] += learner.gradient.0[row].0[lane]);
        }
        let shared = learner.step(ROWS + placement, of_all, Block::bound(placement), pace);
        for row in rows {
            let slopes = mem::replace(&mut learner.gradient.0[row], Row::ZERO);
            let own = learner.step(row, slopes, Block::bound(row), pace.of_a_zone());
            learner.block.0[row].0 = std::array::from_fn(|lane| own.0[lane] + shared.0[lane]);
        }
    }
    for row in INPUTS..ROWS {
        let slopes = mem::replace(&mut learner.gradient.0[row], Row::ZERO);
        learner.block.0[row] = learner.step(row, slopes, Block::bound(row), pace);
    }
}

impl Pace {
    /// A zone's own weights see fewer positions, so they move more slowly and shrink as fast.
    fn of_a_zone(self) -> Self {
        Self { rate: self.rate / 2.0, decay: self.decay * 2.0 }
    }
}

/// How far outputs are from their labels.
pub struct Errors {
    /// The root of the mean square, in points of expected score.
    chance: f64,
    median_centipawns: f32,
}

impl Errors {
    /// Each output comes with its target.
    fn of(outputs: impl Iterator<Item = (f32, f32)>) -> Self {
        let (mut squares, mut plain) = (0.0, Vec::new());
        for (output, target) in outputs {
            squares += f64::from((chance(output) - chance(target)).powi(2));
            plain.push((output - target).abs() * CENTIPAWNS as f32);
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
    Ok(Errors::of(outputs.into_iter().zip(samples.iter().map(target))))
}
