//! The neural evaluation: its shape, its weights and their file.
//!
//! Each side sees the board from its own end, mirrored so that its king is on the queen's side. A
//! piece on a square is an input, and adds one row of weights to that side's [`WIDTH`] sums. A move
//! changes few inputs, so the search keeps the sums in a stack and updates them. The value is a
//! weighted sum of both sides' sums, each clipped and squared.

mod kernels;
mod stack;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::{Arc, LazyLock};

use shakmaty::{Chess, Color, Piece, Square};

pub use self::kernels::Kernel;
pub(crate) use self::stack::Stack;
use crate::board::Board;

pub const INPUTS: usize = 12 * 64;
pub const WIDTH: usize = 256;
/// Sets of output weights, chosen by the number of pieces.
pub const BUCKETS: usize = 8;
/// What 1.0 is among the input weights and the sums.
pub const INPUT_ONE: i16 = 255;
/// The same among the output weights and biases.
pub const OUTPUT_ONE: i16 = 128;
/// A clipped sum times an output weight has to fit sixteen bits.
pub const MAX_OUTPUT_WEIGHT: i16 = i16::MAX / INPUT_ONE;
/// What an output of 1.0 is worth.
pub const CENTIPAWNS: i32 = 200;
/// In the order of the file: input weights, their biases, output weights, and theirs.
pub const PARAMETERS: usize = (INPUTS + 1 + 2 * BUCKETS) * WIDTH + BUCKETS;

const MAGIC: &[u8] = b"plygrid network 1\n";

static EMBEDDED: LazyLock<Arc<Network>> = LazyLock::new(|| {
    Arc::new(Network::from_bytes(include_bytes!("../../network.bin")).expect("a test has read it"))
});

/// The input that `piece` on `square` is for the side `viewer`, whose king is on `king`.
#[inline(always)]
pub fn input(viewer: Color, king: Square, piece: Piece, square: Square) -> usize {
    let flips = viewer.fold_wb(0, 56) | if is_mirrored(king) { 7 } else { 0 };
    let kind = 6 * usize::from(piece.color != viewer) + piece.role as usize - 1;
    64 * kind + (square as usize ^ flips)
}

#[inline(always)]
fn is_mirrored(king: Square) -> bool {
    king as usize & 4 != 0
}

#[inline(always)]
pub fn bucket(pieces: usize) -> usize {
    (pieces.saturating_sub(2) / 4).min(BUCKETS - 1)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
struct Row([i16; WIDTH]);

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum InvalidNetwork {
    #[error("it is not a network of plygrid's")]
    Foreign,
    #[error("it has {0} weights, and this release's networks have {PARAMETERS}")]
    Shape(usize),
    #[error("an output weight is beyond {MAX_OUTPUT_WEIGHT}")]
    Weight,
}

#[derive(PartialEq, Eq)]
pub struct Network {
    inputs: Box<[Row]>,
    biases: Row,
    /// For the sums of the side to move, and for the other's.
    outputs: [[Row; 2]; BUCKETS],
    output_biases: [i16; BUCKETS],
}

impl Network {
    /// The one that is part of the binary.
    pub fn embedded() -> Arc<Self> {
        Arc::clone(&EMBEDDED)
    }

    /// The file that holds these [`PARAMETERS`].
    pub fn file(parameters: &[i16]) -> Vec<u8> {
        MAGIC
            .iter()
            .copied()
            .chain(parameters.iter().flat_map(|weight| weight.to_le_bytes()))
            .collect()
    }

    pub fn from_bytes(file: &[u8]) -> Result<Self, InvalidNetwork> {
        let Some((weights, [])) = file.strip_prefix(MAGIC).map(<[u8]>::as_chunks) else {
            return Err(InvalidNetwork::Foreign);
        };
        if weights.len() != PARAMETERS {
            return Err(InvalidNetwork::Shape(weights.len()));
        }
        let weights: Vec<_> = weights.iter().copied().map(i16::from_le_bytes).collect();
        let (rows, output_biases) = weights.as_chunks::<WIDTH>();
        let outputs = &rows[INPUTS + 1..];
        if outputs
            .as_flattened()
            .iter()
            .any(|weight| i32::from(*weight).abs() > MAX_OUTPUT_WEIGHT.into())
        {
            return Err(InvalidNetwork::Weight);
        }
        Ok(Self {
            inputs: rows[..INPUTS].iter().copied().map(Row).collect(),
            biases: Row(rows[INPUTS]),
            outputs: std::array::from_fn(|bucket| {
                [0, 1].map(|side| Row(outputs[2 * bucket + side]))
            }),
            output_biases: std::array::from_fn(|bucket| output_biases[bucket]),
        })
    }

    /// Centipawns for the side to move, for the start and after each of `moves`, which are legal.
    pub fn evaluate(&self, kernel: Kernel, start: &Chess, moves: &[shakmaty::Move]) -> Vec<i32> {
        let (mut board, mut stack) = (Board::new(start), Stack::new(moves.len()));
        let mut values = vec![kernel.evaluate(self, &mut stack, &board, 0)];
        for (ply, m) in
            (1..).zip(moves.iter().copied().filter_map(crate::board::Move::from_shakmaty))
        {
            stack.record(ply, &board, Some(m));
            board.play(m);
            values.push(kernel.evaluate(self, &mut stack, &board, ply));
        }
        values
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network").finish_non_exhaustive()
    }
}
