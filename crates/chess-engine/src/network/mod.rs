//! The neural evaluation: its shape and its weights.
//!
//! Each side sees the board from its own end, mirrored so that its king is on the queen's side. A
//! piece on a square is an input, and adds one row of weights to that side's [`WIDTH`] sums. A move
//! changes few inputs, so the search keeps the sums in a stack and updates them. The value is a
//! weighted sum of both sides' sums, each clipped and squared.

mod file;
mod kernels;
mod stack;
#[cfg(test)]
mod tests;
mod walk;

use std::fmt;
use std::sync::{Arc, LazyLock};

use shakmaty::{Chess, Color, Piece, Square};

pub use self::file::InvalidNetwork;
pub use self::kernels::Kernel;
pub(crate) use self::stack::Stack;
pub use self::walk::Walk;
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

#[derive(PartialEq, Eq)]
pub struct Network {
    inputs: Box<[Row]>,
    biases: Row,
    /// For the sums of the side to move, and for the other's.
    outputs: [[Row; 2]; BUCKETS],
    output_biases: [i16; BUCKETS],
    checksum: u32,
}

impl Network {
    /// The one that is part of the binary.
    pub fn embedded() -> Arc<Self> {
        Arc::clone(&EMBEDDED)
    }

    /// That of its file, which tells one network from another.
    pub fn checksum(&self) -> u32 {
        self.checksum
    }

    /// Centipawns for the side to move.
    pub fn evaluate(&self, position: &Chess) -> i32 {
        Kernel::fastest().evaluate(self, &mut Stack::new(0), &Board::new(position), 0)
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network").finish_non_exhaustive()
    }
}
