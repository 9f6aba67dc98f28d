//! The gradient of the loss, by going through the network backwards.

use multiversion::multiversion;
use plygrid_go::features::{FLAGS, Features};
use plygrid_go_engine::Symmetry;
use plygrid_go_engine::network::heads::{Judgement, OFFSET, WORTH};
use plygrid_go_engine::network::pooling::Pooling;
use plygrid_go_engine::network::row::{CHANNELS, Lanes, PARTS, Row};
use plygrid_go_engine::network::weights::{BOARD_HEADS, EMBEDDING, POINT_HEADS, SUMMARY, Weights};
use plygrid_go_engine::network::winograd::{Filter, Matrix, PLANES, TAPS, Tiling, six};
use plygrid_go_engine::network::{Network, Workspace, each_board, each_flag};

use crate::sample::{Errors, Sample, Slopes};

/// A network with what it takes to go backwards through it.
pub struct Student {
    pub network: Network,
    /// Turned around and transposed, so that they carry a gradient from output to input.
    reversed: Vec<[Filter; 2]>,
}

impl Student {
    pub fn new(weights: Weights) -> Self {
        let reverse = |taps: &[Row]| {
            let matrices = taps.chunks(CHANNELS).rev();
            let rows = matrices
                .flat_map(|rows| (0..CHANNELS).map(|to| Row::from_fn(|from| rows[from][to])));
            Filter::new(&rows.collect::<Vec<_>>())
        };
        let reversed =
            weights.blocks().map(|block| block.filters.map(|at| reverse(&weights.0[at])));
        Self { reversed: reversed.collect(), network: Network::new(weights) }
    }
}

/// One thread's sum of gradients, and its memory.
pub struct Gradient {
    /// Without the filters, whose gradients are summed in planes.
    sum: Weights,
    filters: Vec<Vec<Matrix>>,
    space: Workspace,
    /// The input of each convolution, and then of the heads.
    layers: Vec<Vec<Row>>,
    planes: Vec<Row>,
}

impl Gradient {
    pub fn new(blocks: usize) -> Self {
        Self {
            sum: Weights::zero(blocks),
            filters: vec![vec![[Row::ZERO; CHANNELS]; PLANES]; 2 * blocks],
            space: Workspace::default(),
            layers: vec![Vec::new(); 2 * blocks + 1],
            planes: Vec::new(),
        }
    }

    /// Adds the gradient for a few samples.
    pub fn add(&mut self, student: &Student, samples: &[(&Sample, Symmetry)]) -> Errors {
        let boards: Vec<_> =
            samples.iter().map(|(sample, symmetry)| symmetry.apply(&sample.features)).collect();
        let mut layers = self.layers.iter_mut();
        let judged = student.network.judge_openly(&boards, &mut self.space, &mut |rows| {
            rows.clone_into(layers.next().expect("each layer has its place"));
        });
        let mut errors = Errors::default();
        let outputs = samples.iter().zip(judged).map(|((sample, symmetry), judged)| {
            let (slopes, own) = sample.compare(*symmetry, &judged);
            errors += own;
            (judged, slopes)
        });
        backward(self, student, &boards, &outputs.collect::<Vec<_>>());
        errors
    }

    /// The sum so far, which then starts again at zero.
    pub fn take(&mut self) -> Weights {
        let zero = Weights::zero(self.filters.len() / 2);
        let mut sum = std::mem::replace(&mut self.sum, zero);
        for (rows, planes) in sum.blocks().flat_map(|block| block.filters).zip(&mut self.filters) {
            for (tap, rows) in sum.0[rows].chunks_mut(CHANNELS).enumerate() {
                for (plane, matrix) in planes.iter().enumerate() {
                    let share = TAPS[plane / 6][tap / 3] * TAPS[plane % 6][tap % 3];
                    if share != 0.0 {
                        rows.iter_mut().zip(matrix).for_each(|(sum, &row)| *sum += row * share);
                    }
                }
            }
            planes.fill([Row::ZERO; CHANNELS]);
        }
        sum
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn backward(
    gradient: &mut Gradient,
    student: &Student,
    boards: &[Features],
    outputs: &[(Judgement, Slopes)],
) {
    let Gradient { sum, filters, space: Workspace { tiling, .. }, layers, planes } = gradient;
    let weights = student.network.weights();
    let mut trunk = layers[layers.len() - 1].clone();
    for ((_, rows), (judged, slopes)) in each_board(boards, &mut trunk).zip(outputs) {
        through_heads(weights, judged, slopes, rows, sum);
    }
    let (mut hidden, mut active) = (trunk.clone(), trunk.clone());
    for (index, block) in weights.blocks().enumerate().rev() {
        let (first, second) = (2 * index, 2 * index + 1);
        add_filter_gradient(tiling, &layers[second], &trunk, planes, &mut filters[second]);
        hidden.fill(Row::ZERO);
        tiling.convolve(&trunk, &student.reversed[index][1], &mut hidden);
        for (slope, &layer) in hidden.iter_mut().zip(&layers[second]) {
            *slope = where_active(*slope, layer);
        }
        for (board, rows) in each_board(boards, &mut hidden) {
            Pooling::of_block(index).apply(board, rows);
        }
        for &slope in &hidden {
            sum.0[block.bias] += slope;
        }
        add_filter_gradient(tiling, &layers[first], &hidden, planes, &mut filters[first]);
        active.fill(Row::ZERO);
        tiling.convolve(&hidden, &student.reversed[index][0], &mut active);
        for ((sum, &slope), &layer) in trunk.iter_mut().zip(&active).zip(&layers[first]) {
            *sum += where_active(slope, layer);
        }
    }
    for (board, rows) in each_board(boards, &mut trunk) {
        let (embedding, mut common) = (&mut sum.0[EMBEDDING], Row::ZERO);
        for (point, &slope) in board.points.iter().zip(&*rows) {
            common += slope;
            for flag in each_flag(point.flags) {
                embedding[flag] += slope;
            }
        }
        for (row, value) in embedding[FLAGS..].iter_mut().zip(board.globals) {
            *row += common * value;
        }
    }
}

#[inline(always)]
fn where_active(slope: Row, rectified: Row) -> Row {
    slope.zip(rectified, |slope, value| if value > 0.0 { slope } else { 0.0 })
}

/// Replaces the `rows` that the heads read by the gradient before they were rectified. The margin
/// counts as a constant where it is an input of the summary.
#[inline(always)]
fn through_heads(
    weights: &Weights,
    judged: &Judgement,
    slopes: &Slopes,
    rows: &mut [Row],
    sum: &mut Weights,
) {
    let workings = &judged.workings;
    let lead = slopes.lead + slopes.win * workings.sharpness;
    let heads = [
        slopes.policy[rows.len()],
        lead * workings.by_stretch,
        lead * OFFSET,
        slopes.win * judged.lead * workings.sharpness,
    ];
    let mut summary = Row::ZERO;
    for (at, slope) in BOARD_HEADS.zip(heads) {
        sum.0[at] += workings.summary * slope;
        summary += weights.0[at] * slope;
    }
    let summary = where_active(summary, workings.summary);
    for (at, input) in SUMMARY.zip(workings.inputs) {
        sum.0[at] += summary * input;
    }
    let mean = Row::from_fn(|channel| weights.0[SUMMARY][channel].dot(summary) / rows.len() as f32);
    let margin = lead * workings.by_margin;
    for (point, row) in rows.iter_mut().enumerate() {
        let ownership = slopes.ownership[point] + margin * (1.0 - judged.ownership[point].powi(2));
        let mut back = mean;
        for (at, slope) in POINT_HEADS.zip([slopes.policy[point], ownership, margin * WORTH]) {
            sum.0[at] += *row * slope;
            back += weights.0[at] * slope;
        }
        *row = where_active(back, *row);
    }
}

/// The transpose of what gathers six planes into four points.
#[inline(always)]
fn scatter([a, b, c, d]: [Lanes; 4]) -> [Lanes; 6] {
    let (even, odd, far_even, far_odd) = (a + c, b + d, a + c * 4.0, b * 2.0 + d * 8.0);
    [a, even + odd, even - odd, far_even + far_odd, far_even - far_odd, d]
}

/// Adds the gradient of a filter in planes, given its `input` and the `slopes` of its output.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn add_filter_gradient(
    tiling: &mut Tiling,
    input: &[Row],
    slopes: &[Row],
    planes: &mut Vec<Row>,
    sum: &mut [Matrix],
) {
    let (tiles, inputs) = tiling.planes_of(input);
    planes.resize(inputs.len(), Row::ZERO);
    let mut half = [[Row::ZERO; 6]; 4];
    for (index, tile) in tiles.iter().enumerate() {
        for (points, half) in tile[1..].iter().zip(&mut half) {
            let rows = six(|x| slopes.get(points[x] as usize).unwrap_or(&Row::ZERO));
            for part in 0..PARTS {
                let spread =
                    scatter([rows[1].0[part], rows[2].0[part], rows[3].0[part], rows[4].0[part]]);
                (0..6).for_each(|x| half[x].0[part] = spread[x]);
            }
        }
        for x in 0..6 {
            for part in 0..PARTS {
                let at = |y: usize| half[y][x].0[part];
                let spread = scatter([at(0), at(1), at(2), at(3)]);
                (0..6).for_each(|y| planes[(6 * y + x) * tiles.len() + index].0[part] = spread[y]);
            }
        }
    }
    for ((inputs, slopes), matrix) in
        inputs.chunks(tiles.len()).zip(planes.chunks(tiles.len())).zip(sum)
    {
        for (group, rows) in matrix.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            for part in 0..PARTS {
                let mut sums = [rows[0].0[part], rows[1].0[part], rows[2].0[part], rows[3].0[part]];
                for (input, slope) in inputs.iter().zip(slopes) {
                    for (from, sum) in sums.iter_mut().enumerate() {
                        *sum += slope.0[part] * input.0[group / 4].0[4 * (group % 4) + from];
                    }
                }
                (0..4).for_each(|from| rows[from].0[part] = sums[from]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use plygrid_go::{Policy, Position, Rules, Setup};

    use super::*;
    use crate::labels::Label;
    use crate::optimiser::initial_weights;

    fn sample(size: u32) -> Sample {
        let mut position = Position::new(Setup::new(size, Rules::Chinese)).unwrap();
        ["C3", "D3", "C4", "D4", "B2"].iter().for_each(|m| position.play_named(m).unwrap());
        let mut rng = fastrand::Rng::with_seed(1);
        let mut shares = |count| (0..count).map(|_| rng.f32()).collect::<Vec<_>>();
        let label = Label::new(0.8, 4.0, &shares(size * size + 1), &shares(size * size));
        Sample { features: position.state(Policy::Shapes).features(), label }
    }

    #[test]
    fn each_part_of_the_gradient_says_how_the_loss_changes_along_it() {
        const BLOCKS: usize = 3;
        let (small, large) = (sample(5), sample(9));
        let batch = [(&small, Symmetry(3)), (&large, Symmetry(6))];
        let mut gradient = Gradient::new(BLOCKS);
        let mut loss_and_gradient = |weights: &Weights| {
            (gradient.add(&Student::new(weights.clone()), &batch).loss, gradient.take())
        };
        let weights = initial_weights(BLOCKS);
        let (_, slopes) = loss_and_gradient(&weights);
        let blocks = weights
            .blocks()
            .flat_map(|block| std::iter::once(block.bias..block.bias + 1).chain(block.filters));
        for rows in [EMBEDDING, POINT_HEADS, BOARD_HEADS].into_iter().chain(blocks) {
            let norm = slopes.0[rows.clone()].iter().map(|&row| row.dot(row)).sum::<f32>().sqrt();
            let [above, below] = [1.0, -1.0].map(|sign| {
                let mut moved = weights.clone();
                rows.clone().for_each(|at| moved.0[at] += slopes.0[at] * (sign * 0.002 / norm));
                loss_and_gradient(&moved).0
            });
            let measured = (above - below) / 0.004;
            assert!(
                (measured - norm).abs() < 0.03 * norm + 0.001,
                "{rows:?}: {measured}, not {norm}"
            );
        }
    }
}
