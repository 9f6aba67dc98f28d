//! The loop of training: batches, the rate of learning, checkpoints and reports.

use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, thread};

use anyhow::{Context, Result};
use fastrand::Rng;
use plygrid_go_engine::Symmetry;
use plygrid_go_engine::network::weights::Weights;
use plygrid_go_engine::network::{Network, Workspace};

use crate::backward::{Gradient, Student};
use crate::labels;
use crate::optimiser::{Optimiser, initial_weights};
use crate::sample::{Errors, Sample};

const WARM_UP_STEPS: f32 = 50.0;
/// The rate falls to nothing over this last share of the steps.
const COOLING: f32 = 0.7;
const STEPS_IN_A_REPORT: u64 = 500;
/// A thread takes so many points through the network at once, which its cache can hold.
const POINTS_AT_ONCE: usize = 400;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    #[arg(long, default_value_t = 6)]
    blocks: usize,
    #[arg(long, default_value_t = 32_000)]
    steps: u64,
    /// The positions in a step
    #[arg(long, default_value_t = 96)]
    batch: usize,
    /// The largest rate of learning
    #[arg(long, default_value_t = 0.015)]
    rate: f32,
    /// Start from this network, with further blocks if it has fewer
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
}

/// Trains a network, going on from `checkpoint` if that is there.
pub fn run(
    args: &Args,
    threads: usize,
    samples: &[Sample],
    held_out: &[Sample],
    checkpoint: &Path,
) -> Result<Weights> {
    let (done, mut weights) = start(args, checkpoint)?;
    let mut optimiser = Optimiser::new(args.blocks);
    let mut gradients: Vec<_> = (0..threads).map(|_| Gradient::new(args.blocks)).collect();
    let mut order = shuffled_epochs(samples).skip(done as usize * args.batch);
    let (started, mut errors) = (Instant::now(), Errors::default());
    for step in done + 1..=args.steps {
        let mut batch: Vec<_> = order.by_ref().take(args.batch).collect();
        batch.sort_by_key(|(sample, _)| sample.features.size);
        let gradient =
            gradient_of(&Student::new(weights.clone()), &batch, &mut gradients, &mut errors);
        let left = 1.0 - (step - 1) as f32 / args.steps as f32;
        let share = (left / COOLING).min((step - done) as f32 / WARM_UP_STEPS).min(1.0);
        optimiser.step(&mut weights, &gradient, args.rate * share);
        if step % STEPS_IN_A_REPORT == 0 || step == args.steps {
            labels::write(checkpoint, &[&step.to_le_bytes()[..], &weights.to_bytes()].concat())?;
            println!("Step {step}, {:.0?}: {}", started.elapsed(), std::mem::take(&mut errors));
        }
        if step % (10 * STEPS_IN_A_REPORT) == 0 || step == args.steps {
            test(&Network::new(weights.clone()), held_out);
        }
    }
    Ok(weights)
}

/// The steps that have been taken, and the weights after them.
fn start(args: &Args, checkpoint: &Path) -> Result<(u64, Weights)> {
    let mut weights = initial_weights(args.blocks);
    let is_resumed = checkpoint.exists();
    let Some(file) = is_resumed.then_some(checkpoint).or(args.from.as_deref()) else {
        return Ok((0, weights));
    };
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let (done, bytes) =
        bytes.split_first_chunk().filter(|_| is_resumed).unwrap_or((&[0; 8], &bytes));
    let known = Weights::from_bytes(bytes).filter(|known| known.0.len() <= weights.0.len());
    let known =
        known.with_context(|| format!("{} is no network of at most --blocks", file.display()))?;
    weights.0[..known.0.len()].copy_from_slice(&known.0);
    Ok((u64::from_le_bytes(*done), weights))
}

/// Every sample once in each epoch, and in each symmetry once in eight epochs.
fn shuffled_epochs(samples: &[Sample]) -> impl Iterator<Item = (&Sample, Symmetry)> {
    (0..).flat_map(move |epoch: usize| {
        let mut order: Vec<_> = (0..samples.len()).collect();
        Rng::with_seed(epoch as u64).shuffle(&mut order);
        order.into_iter().map(move |index| (&samples[index], Symmetry(((index + epoch) % 8) as u8)))
    })
}

/// Each thread has a fixed share of the batch, so that a run can be repeated.
fn gradient_of(
    student: &Student,
    batch: &[(&Sample, Symmetry)],
    gradients: &mut [Gradient],
    errors: &mut Errors,
) -> Weights {
    let threads = gradients.len();
    let share = |(first, gradient): (usize, &mut Gradient)| {
        let own: Vec<_> = batch.iter().copied().skip(first).step_by(threads).collect();
        let mut errors = Errors::default();
        for alike in own.chunk_by(|one, other| one.0.features.size == other.0.features.size) {
            for samples in alike.chunks(POINTS_AT_ONCE / alike[0].0.features.points.len()) {
                errors += gradient.add(student, samples);
            }
        }
        (gradient.take(), errors)
    };
    thread::scope(|scope| {
        let shares = gradients.iter_mut().enumerate().map(|own| scope.spawn(move || share(own)));
        let mut sum = Weights::zero(student.network.weights().blocks().len());
        for thread in shares.collect::<Vec<_>>() {
            let (gradient, own) = thread.join().expect("a gradient does not panic");
            sum.0.iter_mut().zip(gradient.0).for_each(|(sum, row)| *sum += row);
            *errors += own;
        }
        sum
    })
}

fn test(network: &Network, held_out: &[Sample]) {
    let mut space = Workspace::default();
    for size in [9, 19] {
        let mut errors = Errors::default();
        for sample in held_out.iter().filter(|sample| sample.features.size == size) {
            let judged = network.judge(std::slice::from_ref(&sample.features), &mut space);
            errors += sample.compare(Symmetry(0), &judged[0]).1;
        }
        println!("Held out, {size}x{size}: {errors}");
    }
}
