//! A small residual network that judges positions of any size.
//!
//! Each point's flags are embedded as a [`Row`] of channels. A block is two 3x3 convolutions, between
//! which some channels are pooled, and adds its result to what it was given. The heads then read a
//! policy, ownership, the lead and a win rate off the last rows.

pub mod heads;
pub mod pooling;
pub mod row;
pub mod weights;
pub mod winograd;

use std::sync::LazyLock;

use multiversion::multiversion;
use plygrid_go::features::{FLAGS, Features};

use self::heads::Judgement;
use self::pooling::Pooling;
use self::row::Row;
use self::weights::{EMBEDDING, Weights};
use self::winograd::{Filter, Tiling};

#[derive(Debug)]
pub struct Network {
    weights: Weights,
    filters: Vec<[Filter; 2]>,
}

/// The memory that a thread needs to run a network, kept from one batch to the next.
#[derive(Debug, Default)]
pub struct Workspace {
    pub tiling: Tiling,
    trunk: Vec<Row>,
    active: Vec<Row>,
    hidden: Vec<Row>,
}

impl Network {
    /// The one in the binary. `plygrid-go-training` makes it.
    pub fn builtin() -> &'static Self {
        static BUILTIN: LazyLock<Network> = LazyLock::new(|| {
            let weights = Weights::from_bytes(include_bytes!("../../network.bin"));
            Network::new(weights.expect("a test loads it"))
        });
        &BUILTIN
    }

    pub fn new(weights: Weights) -> Self {
        let filters =
            weights.blocks().map(|block| block.filters.map(|at| Filter::new(&weights.0[at])));
        Self { filters: filters.collect(), weights }
    }

    pub fn weights(&self) -> &Weights {
        &self.weights
    }

    /// Judges a batch of boards. What it says of one does not depend on the others.
    pub fn judge(&self, boards: &[Features], space: &mut Workspace) -> Vec<Judgement> {
        forward(self, boards, space, &mut |_| {})
    }

    /// The same for training, which is shown the input of each convolution and then of the heads.
    pub fn judge_openly(
        &self,
        boards: &[Features],
        space: &mut Workspace,
        show: &mut dyn FnMut(&[Row]),
    ) -> Vec<Judgement> {
        forward(self, boards, space, show)
    }
}

/// Each board with its part of `rows`.
pub fn each_board<'a>(
    boards: &'a [Features],
    mut rows: &'a mut [Row],
) -> impl Iterator<Item = (&'a Features, &'a mut [Row])> {
    boards.iter().map_while(move |board| Some((board, rows.split_off_mut(..board.points.len())?)))
}

/// The numbers of the bits that are set.
#[inline(always)]
pub fn each_flag(mut flags: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let flag = (flags != 0).then(|| flags.trailing_zeros() as usize);
        flags &= flags.wrapping_sub(1);
        flag
    })
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn forward(
    network: &Network,
    boards: &[Features],
    space: &mut Workspace,
    show: &mut dyn FnMut(&[Row]),
) -> Vec<Judgement> {
    let (Network { weights, filters }, Workspace { tiling, trunk, active, hidden }) =
        (network, space);
    tiling.cover(boards.iter().map(|board| board.size));
    embed(&weights.0[EMBEDDING], boards, trunk);
    active.resize(trunk.len(), Row::ZERO);
    hidden.resize(trunk.len(), Row::ZERO);
    for (index, (block, [first, second])) in weights.blocks().zip(filters).enumerate() {
        rectify(trunk, active);
        show(active);
        hidden.fill(weights.0[block.bias]);
        tiling.convolve(active, first, hidden);
        for (board, rows) in each_board(boards, hidden) {
            Pooling::of_block(index).apply(board, rows);
        }
        rectify(hidden, active);
        show(active);
        tiling.convolve(active, second, trunk);
    }
    rectify(trunk, active);
    show(active);
    let mut judgements = Vec::with_capacity(boards.len());
    for (board, rows) in each_board(boards, active) {
        judgements.push(Judgement::new(weights, board, rows));
    }
    judgements
}

#[inline(always)]
fn embed(embedding: &[Row], boards: &[Features], rows: &mut Vec<Row>) {
    rows.clear();
    for board in boards {
        let mut common = Row::ZERO;
        for (&row, value) in embedding[FLAGS..].iter().zip(board.globals) {
            common += row * value;
        }
        for point in &board.points {
            let mut row = common;
            for flag in each_flag(point.flags) {
                row += embedding[flag];
            }
            rows.push(row);
        }
    }
}

#[inline(always)]
fn rectify(rows: &[Row], rectified: &mut [Row]) {
    for (row, rectified) in rows.iter().zip(rectified) {
        *rectified = row.rectified();
    }
}
