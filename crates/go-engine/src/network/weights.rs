//! The network's weights as one list of rows, which is also its file.

use std::ops::Range;

use plygrid_go::features::{FLAGS, GLOBALS};

use super::row::{CHANNELS, Row};

/// A row for each flag of a point, and for each number about the whole game.
pub const EMBEDDING: Range<usize> = 0..FLAGS + GLOBALS;
/// A point's policy, ownership and worth.
pub const POINT_HEADS: Range<usize> = EMBEDDING.end..EMBEDDING.end + 3;
/// The hidden layer that sees the whole board.
pub const SUMMARY: Range<usize> = POINT_HEADS.end..POINT_HEADS.end + SUMMARY_INPUTS;
/// The mean of each channel, the numbers about the game, and the margin with and without its sign.
pub const SUMMARY_INPUTS: usize = CHANNELS + GLOBALS + 2;
/// The pass, the lead's stretch and offset, and how much a point of lead decides.
pub const BOARD_HEADS: Range<usize> = SUMMARY.end..SUMMARY.end + 4;

const FILTER_ROWS: usize = 9 * CHANNELS;
const BLOCK_ROWS: usize = 1 + 2 * FILTER_ROWS;
const ROW_BYTES: usize = 4 * CHANNELS;

/// Where a residual block's weights are.
#[derive(Clone, Debug)]
pub struct Block {
    /// Of the first convolution.
    pub bias: usize,
    pub filters: [Range<usize>; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Weights(pub Vec<Row>);

impl Weights {
    pub fn zero(blocks: usize) -> Self {
        Self(vec![Row::ZERO; BOARD_HEADS.end + blocks * BLOCK_ROWS])
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<> {
        (BOARD_HEADS.end..self.0.len()).step_by(BLOCK_ROWS).map(|bias| {
            let second = bias + 1 + FILTER_ROWS;
            Block { bias, filters: [bias + 1..second, second..second + FILTER_ROWS] }
        })
    }

    /// Reads little-endian floats. `None` unless they make whole blocks.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let blocks = bytes.len().checked_sub(BOARD_HEADS.end * ROW_BYTES)?;
        let row = |bytes: &[u8]| Row::from_fn(|at| f32::from_le_bytes(bytes.as_chunks().0[at]));
        (blocks % (BLOCK_ROWS * ROW_BYTES) == 0)
            .then(|| Self(bytes.chunks(ROW_BYTES).map(row).collect()))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(Row::values).flat_map(f32::to_le_bytes).collect()
    }
}
