//! Steps down the gradient: by Muon for the filters, and by Adam for the few other weights.

use std::ops::Range;

use fastrand::Rng;
use multiversion::multiversion;
use plygrid_go_engine::network::row::{CHANNELS, Row};
use plygrid_go_engine::network::weights::{BOARD_HEADS, EMBEDDING, POINT_HEADS, SUMMARY, Weights};

const MOMENTUM: f32 = 0.9;
const SQUARES_MOMENTUM: f32 = 0.99;
/// Adam's step, and the filters' decay, for a step of Muon whose singular values are 1.
const ADAM_RATE: f32 = 0.15;
const DECAY: f32 = 0.02;

/// Random weights, under which each block changes little and the heads say next to nothing.
pub fn initial_weights(blocks: usize) -> Weights {
    let (mut weights, mut rng) = (Weights::zero(blocks), Rng::with_seed(0));
    let filters: Vec<_> = weights.blocks().map(|block| block.filters).collect();
    let mut fill = |rows: Range<usize>, deviation: f32| {
        let row = || Row::from_fn(|_| (rng.f32() - 0.5) * deviation * 12_f32.sqrt());
        weights.0[rows].fill_with(row);
    };
    fill(EMBEDDING, 0.25);
    fill(POINT_HEADS, 0.01);
    fill(SUMMARY, 0.15);
    for [first, second] in filters {
        fill(first, 0.06);
        fill(second, 0.01);
    }
    weights
}

pub struct Optimiser {
    means: Weights,
    squares: Weights,
    steps: i32,
}

impl Optimiser {
    pub fn new(blocks: usize) -> Self {
        Self { means: Weights::zero(blocks), squares: Weights::zero(blocks), steps: 0 }
    }

    pub fn step(&mut self, weights: &mut Weights, gradient: &Weights, rate: f32) {
        self.steps += 1;
        for (mean, &slope) in self.means.0.iter_mut().zip(&gradient.0) {
            *mean = *mean * MOMENTUM + slope * (1.0 - MOMENTUM);
        }
        let warmth =
            (1.0 - SQUARES_MOMENTUM.powi(self.steps)).sqrt() / (1.0 - MOMENTUM.powi(self.steps));
        let biases = weights.blocks().map(|block| block.bias);
        for at in (0..BOARD_HEADS.end).chain(biases) {
            self.squares.0[at] = self.squares.0[at].zip(gradient.0[at], |square, slope| {
                square * SQUARES_MOMENTUM + slope * slope * (1.0 - SQUARES_MOMENTUM)
            });
            let step = self.means.0[at]
                .zip(self.squares.0[at], |mean, square| mean / (square.sqrt() + 1e-6));
            // The heads' outputs are summed over the board, so that a small step moves them far.
            let care = if (POINT_HEADS.start..BOARD_HEADS.end).contains(&at) { 0.2 } else { 1.0 };
            weights.0[at] += step * (-rate * ADAM_RATE * warmth * care);
        }
        for rows in weights.blocks().flat_map(|block| block.filters) {
            let ahead = |at: usize| self.means.0[at] * MOMENTUM + gradient.0[at] * (1.0 - MOMENTUM);
            let mut step: Vec<_> = rows.clone().map(ahead).collect();
            orthogonalise(&mut step);
            for (row, step) in weights.0[rows].iter_mut().zip(step) {
                *row = *row * (1.0 - rate * DECAY) - step * rate;
            }
        }
    }
}

/// Brings a matrix's singular values close to 1, by the Newton-Schulz iteration of Jordan's Muon.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn orthogonalise(rows: &mut [Row]) {
    let scale = (rows.iter().map(|&row| row.dot(row)).sum::<f32>().sqrt() + 1e-12).recip();
    rows.iter_mut().for_each(|row| *row = *row * scale);
    for _ in 0..5 {
        let mut gram = [Row::ZERO; CHANNELS];
        for (channel, sum) in gram.iter_mut().enumerate() {
            let mut own = Row::ZERO;
            for row in &*rows {
                own += *row * row[channel];
            }
            *sum = own;
        }
        let mut polynomial = gram;
        for row in &mut polynomial {
            *row = *row * -4.775 + times(row, &gram) * 2.0315;
        }
        for row in &mut *rows {
            *row = *row * 3.4445 + times(row, &polynomial);
        }
    }
}

#[inline(always)]
fn times(row: &Row, matrix: &[Row; CHANNELS]) -> Row {
    let mut sum = Row::ZERO;
    for (channel, &other) in matrix.iter().enumerate() {
        sum += other * row[channel];
    }
    sum
}
