//! The neural evaluation: its shape and its weights.
//!
//! Each side sees the board from its own end, mirrored so that its king is on the queen's side. A
//! piece on a square is an input, and adds one row of weights to that side's [`WIDTH`] sums. Each of
//! the king's [`ZONES`] has rows of its own. A move changes few inputs, so the search keeps the sums
//! in a stack and updates them. The value is a weighted sum of both sides' sums, each clipped and
//! squared.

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

/// Each kind of piece on each square.
pub const PLACEMENTS: usize = 12 * 64;
/// The parts of the board in which a side's own king can be.
pub const ZONES: usize = 5;
pub const INPUTS: usize = ZONES * PLACEMENTS;
pub const WIDTH: usize = 512;
/// Sets of output weights, chosen by the number of pieces.
pub const BUCKETS: usize = 8;
/// What 1.0 is among the input weights and the sums.
pub const INPUT_ONE: i16 = 255;
/// The same among the output weights and biases.
pub const OUTPUT_ONE: i16 = 128;
/// A bias and the weights of 32 pieces have to fit sixteen bits.
pub const MAX_INPUT_WEIGHT: i16 = i16::MAX / 33;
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
    Viewpoint::new(viewer, king).input(piece, square)
}

/// All that a side's inputs depend on, other than the pieces.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Viewpoint {
    viewer: Color,
    zone: usize,
    is_mirrored: bool,
}

impl Viewpoint {
    const COUNT: usize = 4 * ZONES;

    #[inline(always)]
    fn new(viewer: Color, king: Square) -> Self {
        /// By rank. The first rank's corners, where a king has castled, are zone 0.
        const ZONE: [usize; 8] = [1, 2, 3, 3, 4, 4, 4, 4];
        let square = king as usize ^ viewer.fold_wb(0, 56);
        let zone = if matches!(square, 0 | 1 | 6 | 7) { 0 } else { ZONE[square / 8] };
        Self { viewer, zone, is_mirrored: square & 4 != 0 }
    }

    #[inline(always)]
    fn index(self) -> usize {
        4 * self.zone + 2 * usize::from(self.is_mirrored) + self.viewer as usize
    }

    #[inline(always)]
    fn input(self, piece: Piece, square: Square) -> usize {
        let flips = self.viewer.fold_wb(0, 56) | if self.is_mirrored { 7 } else { 0 };
        let kind = 6 * usize::from(piece.color != self.viewer) + piece.role as usize - 1;
        PLACEMENTS * self.zone + 64 * kind + (square as usize ^ flips)
    }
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
