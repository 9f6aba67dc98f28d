//! The network in floating point, and the gradient of its error.
//!
//! Its output is a sum over its lanes, so it is kept as a few narrow networks, the *blocks*. The rows
//! that one block uses most fit a core's cache, and threads share no memory that they write.

use multiversion::multiversion;
use plygrid_chess_engine::network::{
    BUCKETS, CENTIPAWNS, INPUT_ONE, INPUTS, MAX_OUTPUT_WEIGHT, Network, OUTPUT_ONE, PLACEMENTS,
    WIDTH, bucket, input,
};
use shakmaty::{Color, Role, Square};

use super::sample::Sample;

pub const LANES: usize = 128;
pub const BLOCKS: usize = WIDTH / LANES;
const BIASES: usize = INPUTS;
const OUTPUTS: usize = BIASES + 1;
/// The last row. Each block has its part of these biases.
const OUTPUT_BIASES: usize = OUTPUTS + 2 * BUCKETS;
pub const ROWS: usize = OUTPUT_BIASES + 1;
/// Training counts every lead for so much more, which turns its attention to level positions.
const SHARPNESS: f32 = 1.4;
/// Chances of winning cannot tell a queen from two. This much of the plain error keeps that apart.
const PLAIN_SHARE: f32 = 0.001;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Row(pub [f32; LANES]);

impl Row {
    pub const ZERO: Self = Self([0.0; LANES]);
}

/// A block's weights, or one number for each of them, in the order of the network's file.
#[derive(Clone)]
pub struct Block(pub Box<[Row]>);

/// A sample as the network reads it.
pub struct Inputs {
    /// Of the side to move, and of the other.
    rows: [[u16; 32]; 2],
    count: usize,
    /// The output that is wanted.
    pub target: f32,
}

impl Inputs {
    pub fn of(sample: &Sample) -> Self {
        let mut kings = [Square::A1; 2];
        for (square, piece) in sample.pieces().filter(|(_, piece)| piece.role == Role::King) {
            kings[piece.color as usize] = square;
        }
        let mut inputs = Self { rows: [[0; 32]; 2], count: 0, target: target(sample) };
        for (square, piece) in sample.pieces() {
            for (rows, viewer) in inputs.rows.iter_mut().zip([Color::White, Color::Black]) {
                rows[inputs.count] = input(viewer, kings[viewer as usize], piece, square) as u16;
            }
            inputs.count += 1;
        }
        inputs
    }

    /// Those of both kings.
    pub fn zones(&self) -> [usize; 2] {
        self.rows.each_ref().map(|rows| usize::from(rows[0]) / PLACEMENTS)
    }
}

/// What a block has computed for one sample.
#[derive(Clone, Copy)]
pub struct Pass {
    /// Clipped, for each side.
    sums: [Row; 2],
}

/// An expected score, from an output.
pub fn chance(output: f32) -> f32 {
    1.0 / (1.0 + (-output).exp())
}

pub fn target(sample: &Sample) -> f32 {
    f32::from(sample.centipawns) / CENTIPAWNS as f32
}

/// How fast the error grows with the output.
pub fn slope(output: f32, target: f32) -> f32 {
    let [ours, wanted] = [output, target].map(|it| chance(SHARPNESS * it));
    2.0 * (ours - wanted) * ours * (1.0 - ours) / SHARPNESS
        + PLAIN_SHARE * (output - target).clamp(-1.0, 1.0)
}

impl Block {
    pub fn zero(rows: usize) -> Self {
        Self(vec![Row::ZERO; rows].into())
    }

    /// One that knows nothing yet. Its zones are alike.
    pub fn new(rng: &mut fastrand::Rng) -> Self {
        let mut block = Self::zero(ROWS);
        let zone = Vec::from_iter((0..PLACEMENTS).map(|_| random_row(0.06, rng)));
        block.0[..INPUTS].chunks_mut(PLACEMENTS).for_each(|rows| rows.copy_from_slice(&zone));
        block.0[BIASES] = Row([0.15; LANES]);
        // The buckets start alike, and so stay on good terms where a capture leads to the next.
        let outputs = [random_row(0.07, rng), random_row(0.07, rng)];
        block.0[OUTPUTS..OUTPUT_BIASES].as_chunks_mut().0.fill(outputs);
        block
    }

    /// The block at `index` of a network's `parameters`, unless the network is too narrow to use it.
    pub fn of(parameters: &[i16], index: usize) -> Option<Self> {
        let (rows, output_biases) = parameters.as_chunks::<WIDTH>();
        let mut block = Self::zero(ROWS);
        for (row, (to, from)) in block.0.iter_mut().zip(rows).enumerate() {
            to.0 = from.as_chunks().0[index].map(|weight| f32::from(weight) / f32::from(one(row)));
        }
        let is_used = block.0[OUTPUTS..].iter().any(|row| row.0 != Row::ZERO.0);
        if index == 0 {
            let biases = block.0[OUTPUT_BIASES].0.iter_mut().zip(output_biases);
            biases.for_each(|(to, &from)| *to = f32::from(from) / f32::from(OUTPUT_ONE));
        }
        is_used.then_some(block)
    }

    /// What no weight of `row` may pass, so that a sum and its product fit sixteen bits. An input's
    /// weight is the sum of two.
    pub fn bound(row: usize) -> f32 {
        if row < OUTPUTS { 1.9 } else { f32::from(MAX_OUTPUT_WEIGHT) / f32::from(OUTPUT_ONE) }
    }
}

fn random_row(spread: f32, rng: &mut fastrand::Rng) -> Row {
    Row(std::array::from_fn(|_| spread * (2.0 * rng.f32() - 1.0)))
}

/// What 1.0 is in that `row` of a file.
fn one(row: usize) -> i16 {
    if row < OUTPUTS { INPUT_ONE } else { OUTPUT_ONE }
}

pub fn to_file(blocks: &[&Block]) -> Vec<u8> {
    let round = |weight: f32, one: i16| (weight * f32::from(one)).round() as i16;
    let row = |row: usize| {
        blocks.iter().flat_map(move |block| block.0[row].0.map(|weight| round(weight, one(row))))
    };
    let bias = |bucket: usize| {
        round(blocks.iter().map(|block| block.0[OUTPUT_BIASES].0[bucket]).sum(), OUTPUT_ONE)
    };
    let parameters = (0..OUTPUT_BIASES).flat_map(row).chain((0..BUCKETS).map(bias));
    Network::file(&Vec::from_iter(parameters))
}

/// The block's part of each sample's output. `passes` keeps what the gradient needs.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn forward(block: &Block, batch: &[Inputs], passes: &mut Vec<Pass>) -> Vec<f32> {
    const VECTOR: usize = 16;
    passes.resize(batch.len(), Pass { sums: [Row::ZERO; 2] });
    let mut outputs = Vec::with_capacity(batch.len());
    for (inputs, pass) in batch.iter().zip(passes) {
        let (bucket, mut totals) = (bucket(inputs.count), [0.0; VECTOR]);
        for (side, rows) in inputs.rows.iter().enumerate() {
            let mut sums = block.0[BIASES].0;
            for &row in &rows[..inputs.count] {
                let weights = &block.0[usize::from(row)].0;
                (0..LANES).for_each(|lane| sums[lane] += weights[lane]);
            }
            let clipped = &mut pass.sums[side].0;
            (0..LANES).for_each(|lane| clipped[lane] = sums[lane].clamp(0.0, 1.0));
            let weights = block.0[OUTPUTS + 2 * bucket + side].0.as_chunks::<VECTOR>().0;
            for (sums, weights) in clipped.as_chunks::<VECTOR>().0.iter().zip(weights) {
                (0..VECTOR)
                    .for_each(|lane| totals[lane] += sums[lane] * sums[lane] * weights[lane]);
            }
        }
        outputs.push(totals.iter().sum::<f32>() + block.0[OUTPUT_BIASES].0[bucket]);
    }
    outputs
}

/// Adds to `gradient`, given the [`slope`] at each sample's output.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn backward(
    block: &Block,
    batch: &[Inputs],
    passes: &[Pass],
    slopes: &[f32],
    gradient: &mut Block,
) {
    for ((inputs, pass), &slope) in batch.iter().zip(passes).zip(slopes) {
        let bucket = bucket(inputs.count);
        gradient.0[OUTPUT_BIASES].0[bucket] += slope;
        for (side, rows) in inputs.rows.iter().enumerate() {
            let (row, sums) = (OUTPUTS + 2 * bucket + side, pass.sums[side].0);
            let (weights, of_weights, mut of_sums) =
                (block.0[row].0, &mut gradient.0[row].0, [0.0; LANES]);
            for lane in 0..LANES {
                let sum = sums[lane];
                of_weights[lane] += slope * sum * sum;
                of_sums[lane] = 2.0 * slope * weights[lane] * if sum < 1.0 { sum } else { 0.0 };
            }
            for &row in rows[..inputs.count].iter().chain(&[BIASES as u16]) {
                let row = &mut gradient.0[usize::from(row)].0;
                *row = std::array::from_fn(|lane| row[lane] + of_sums[lane]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use plygrid_chess::parse_any_fen;

    use super::*;

    const FEN: &str = "1k1r4/pp1b1R2/3q2pp/4p3/2B5/4Q3/PPP2B2/5K2 b - -";

    fn random(seed: u64) -> Block {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut block = Block::new(&mut rng);
        block.0[..INPUTS].fill_with(|| random_row(0.06, &mut rng));
        block
    }

    fn output(block: &Block, sample: &Sample) -> f32 {
        forward(block, &[Inputs::of(sample)], &mut Vec::new())[0]
    }

    #[test]
    fn the_engine_computes_what_was_trained() {
        let (mut blocks, position) = ([1, 2, 3, 4].map(random), parse_any_fen(FEN).unwrap());
        let scale = |row: &mut Row, one: i16| {
            row.0 = row.0.map(|weight| (2.0 * weight * f32::from(one)).round() / f32::from(one))
        };
        for block in &mut blocks {
            block.0[..OUTPUTS].iter_mut().for_each(|row| scale(row, INPUT_ONE));
            block.0[OUTPUTS..].iter_mut().for_each(|row| scale(row, OUTPUT_ONE));
            block.0[OUTPUT_BIASES].0 = std::array::from_fn(|bucket| bucket as f32 / 16.0);
        }
        let outputs = blocks.iter().map(|block| output(block, &Sample::new(&position, 0)));
        let trained = outputs.sum::<f32>() * CENTIPAWNS as f32;
        let played = Network::from_bytes(&to_file(&blocks.each_ref())).unwrap().evaluate(&position);
        assert!(
            trained.abs() > 50.0 && (trained - played as f32).abs() < 1.1,
            "{trained} {played}"
        );
    }

    #[test]
    fn a_network_comes_back_from_its_blocks() {
        let parameters = Network::embedded().parameters();
        let blocks = [0, 1, 2, 3].map(|index| Block::of(&parameters, index).unwrap());
        assert!(to_file(&blocks.each_ref()) == Network::file(&parameters));
        assert!(Block::of(&vec![0; parameters.len()], 1).is_none());
    }

    #[test]
    fn the_gradient_is_the_slope_of_the_error() {
        let (block, sample) = (random(1), Sample::new(&parse_any_fen(FEN).unwrap(), 90));
        let (batch, mut passes, mut gradient) = ([Inputs::of(&sample)], vec![], Block::zero(ROWS));
        let slopes = [slope(forward(&block, &batch, &mut passes)[0], target(&sample))];
        backward(&block, &batch, &passes, &slopes, &mut gradient);
        let error = |row: usize, lane: usize, step: f32| {
            let mut block = block.clone();
            block.0[row].0[lane] += step;
            let (output, target) = (output(&block, &sample), target(&sample));
            ((chance(SHARPNESS * output) - chance(SHARPNESS * target)) / SHARPNESS).powi(2)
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
