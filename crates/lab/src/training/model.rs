//! The network in floating point, and the gradient of its error.

use multiversion::multiversion;
use plygrid_chess_engine::network::{
    BUCKETS, CENTIPAWNS, INPUT_ONE, INPUTS, MAX_OUTPUT_WEIGHT, Network, OUTPUT_ONE, PARAMETERS,
    WIDTH, bucket, input,
};
use shakmaty::{Color, Role, Square};

use super::sample::Sample;

const BIASES: usize = INPUTS;
const OUTPUTS: usize = BIASES + 1;
const OUTPUT_BIASES: usize = OUTPUTS + 2 * BUCKETS;
/// Chances of winning cannot tell a queen from two. This much of the plain error keeps that apart.
const PLAIN_SHARE: f32 = 0.001;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Row(pub [f32; WIDTH]);

/// Weights, or one number for each of them, in the order of the network's file.
#[derive(Clone)]
pub struct Model(pub Box<[Row]>);

/// An expected score, from an output.
pub fn chance(output: f32) -> f32 {
    1.0 / (1.0 + (-output).exp())
}

/// The output that is wanted.
pub fn target(sample: &Sample) -> f32 {
    f32::from(sample.centipawns) / CENTIPAWNS as f32
}

impl Model {
    pub fn zero() -> Self {
        Self(vec![Row([0.0; WIDTH]); OUTPUT_BIASES + 1].into())
    }

    pub fn random(rng: &mut fastrand::Rng) -> Self {
        let mut model = Self::zero();
        let mut around = |middle: f32, spread: f32| {
            Row(std::array::from_fn(|_| middle + spread * (2.0 * rng.f32() - 1.0)))
        };
        model.0[..BIASES].fill_with(|| around(0.0, 0.06));
        model.0[BIASES] = around(0.15, 0.0);
        // The buckets start alike, and so stay on good terms where a capture leads to the next.
        let outputs = [around(0.0, 0.1), around(0.0, 0.1)];
        model.0[OUTPUTS..OUTPUT_BIASES].as_chunks_mut().0.fill(outputs);
        model
    }

    /// What no weight of `row` may pass, so that a sum and its product fit sixteen bits.
    pub fn bound(row: usize) -> f32 {
        if row < OUTPUTS { 3.0 } else { f32::from(MAX_OUTPUT_WEIGHT) / f32::from(OUTPUT_ONE) }
    }

    pub fn to_file(&self) -> Vec<u8> {
        let rounded = self.0.iter().enumerate().flat_map(|(index, row)| {
            let one = f32::from(if index < OUTPUTS { INPUT_ONE } else { OUTPUT_ONE });
            row.0.map(|weight| (weight * one).round() as i16)
        });
        Network::file(&Vec::from_iter(rounded.take(PARAMETERS)))
    }
}

/// One side's view of a position.
struct View {
    inputs: [u16; 32],
    count: usize,
    /// Clipped.
    sums: Row,
}

#[inline(always)]
fn view(model: &Model, sample: &Sample, viewer: Color, king: Square) -> View {
    let mut view = View { inputs: [0; 32], count: 0, sums: model.0[BIASES] };
    for (square, piece) in sample.pieces() {
        view.inputs[view.count] = input(viewer, king, piece, square) as u16;
        view.count += 1;
    }
    // Half a row's sums stay in the registers.
    for (half, sums) in view.sums.0.as_chunks_mut::<HALF>().0.iter_mut().enumerate() {
        let mut held = *sums;
        for &input in &view.inputs[..view.count] {
            let weights = &model.0[usize::from(input)].0.as_chunks::<HALF>().0[half];
            (0..HALF).for_each(|lane| held[lane] += weights[lane]);
        }
        *sums = held.map(|sum| sum.clamp(0.0, 1.0));
    }
    view
}

const HALF: usize = WIDTH / 2;
const LANES: usize = 16;

#[inline(always)]
fn forward(model: &Model, sample: &Sample) -> ([View; 2], usize, f32) {
    let mut kings = [Square::A1; 2];
    sample
        .pieces()
        .filter(|(_, piece)| piece.role == Role::King)
        .for_each(|(square, king)| kings[king.color as usize] = square);
    let views = [
        view(model, sample, Color::White, kings[Color::White as usize]),
        view(model, sample, Color::Black, kings[Color::Black as usize]),
    ];
    let (bucket, mut totals) = (bucket(views[0].count), [0.0; LANES]);
    for (side, view) in views.iter().enumerate() {
        let weights = model.0[OUTPUTS + 2 * bucket + side].0.as_chunks::<LANES>().0;
        for (sums, weights) in view.sums.0.as_chunks::<LANES>().0.iter().zip(weights) {
            (0..LANES).for_each(|lane| totals[lane] += sums[lane] * sums[lane] * weights[lane]);
        }
    }
    let output = totals.iter().sum::<f32>() + model.0[OUTPUT_BIASES].0[bucket];
    (views, bucket, output)
}

#[multiversion(targets("x86_64+avx512f+bmi1+popcnt", "x86_64+avx2+bmi1+popcnt"))]
pub fn output(model: &Model, sample: &Sample) -> f32 {
    forward(model, sample).2
}

/// Adds the gradient for `samples` to `gradient`, and returns the sum of their squared errors.
#[multiversion(targets("x86_64+avx512f+bmi1+popcnt", "x86_64+avx2+bmi1+popcnt"))]
pub fn add_gradient(model: &Model, samples: &[Sample], gradient: &mut Model) -> f64 {
    let mut errors = 0.0;
    for sample in samples {
        let (views, bucket, output) = forward(model, sample);
        let (ours, theirs) = (chance(output), chance(target(sample)));
        errors += f64::from((ours - theirs).powi(2));
        let slope = 2.0 * (ours - theirs) * ours * (1.0 - ours)
            + PLAIN_SHARE * (output - target(sample)).clamp(-1.0, 1.0);
        gradient.0[OUTPUT_BIASES].0[bucket] += slope;
        for (side, view) in views.iter().enumerate() {
            let row = OUTPUTS + 2 * bucket + side;
            let (weights, of_weights, mut of_sums) =
                (&model.0[row].0, &mut gradient.0[row].0, [0.0; WIDTH]);
            for (lane, &sum) in view.sums.0.iter().enumerate() {
                of_weights[lane] += slope * sum * sum;
                of_sums[lane] = if sum < 1.0 { 2.0 * slope * sum * weights[lane] } else { 0.0 };
            }
            for input in
                view.inputs[..view.count].iter().map(|&input| usize::from(input)).chain([BIASES])
            {
                let row = &mut gradient.0[input].0;
                (0..WIDTH).for_each(|lane| row[lane] += of_sums[lane]);
            }
        }
    }
    errors
}

#[cfg(test)]
mod tests {
    use plygrid_chess::parse_any_fen;

    use super::*;

    const FEN: &str = "1k1r4/pp1b1R2/3q2pp/4p3/2B5/4Q3/PPP2B2/5K2 b - -";

    #[test]
    fn the_engine_computes_what_was_trained() {
        let (mut model, position) =
            (Model::random(&mut fastrand::Rng::with_seed(1)), parse_any_fen(FEN).unwrap());
        let scale = |row: &mut Row, one: i16| {
            row.0 = row.0.map(|weight| (4.0 * weight * f32::from(one)).round() / f32::from(one))
        };
        model.0[..OUTPUTS].iter_mut().for_each(|row| scale(row, INPUT_ONE));
        model.0[OUTPUTS..].iter_mut().for_each(|row| scale(row, OUTPUT_ONE));
        model.0[OUTPUT_BIASES].0[..BUCKETS]
            .iter_mut()
            .zip(1_u8..)
            .for_each(|(bias, n)| *bias = f32::from(n));
        let trained = output(&model, &Sample::new(&position, 0)) * CENTIPAWNS as f32;
        let played = Network::from_bytes(&model.to_file()).unwrap().evaluate(&position);
        assert!(
            trained.abs() > 50.0 && (trained - played as f32).abs() < 1.1,
            "{trained} {played}"
        );
    }

    #[test]
    fn the_gradient_is_the_slope_of_the_error() {
        let (model, sample) = (
            Model::random(&mut fastrand::Rng::with_seed(1)),
            Sample::new(&parse_any_fen(FEN).unwrap(), 90),
        );
        let mut gradient = Model::zero();
        add_gradient(&model, &[sample], &mut gradient);
        let error = |row: usize, lane: usize, step: f32| {
            let mut model = model.clone();
            model.0[row].0[lane] += step;
            let (output, target) = (output(&model, &sample), target(&sample));
            (chance(output) - chance(target)).powi(2)
                + PLAIN_SHARE * (output - target).powi(2) / 2.0
        };
        let mut checked = 0;
        for (row, slopes) in gradient.0.iter().enumerate() {
            let Some(lane) = slopes.0.iter().position(|slope| slope.abs() > 0.001) else {
                continue;
            };
            let measured = (error(row, lane, 0.01) - error(row, lane, -0.01)) / 0.02;
            assert!((measured / slopes.0[lane] - 1.0).abs() < 0.05, "{row} {lane}");
            checked += 1;
        }
        assert!(checked > 30, "{checked}");
    }
}
