//! Turns and mirrors a board. The network sees each way a little differently, so a search that
//! varies them averages its errors.

use plygrid_go::features::Features;

/// One of a board's eight ways to lie, in its lowest three bits.
#[derive(Clone, Copy, Debug)]
pub struct Symmetry(pub u8);

impl Symmetry {
    /// The point of the original that comes to lie at `index`. The pass stays behind the points.
    pub fn source(self, size: usize, index: usize) -> usize {
        if index == size * size {
            return index;
        }
        let (y, x) = (index / size, index % size);
        let (y, x) = if self.0 & 1 == 0 { (y, x) } else { (x, y) };
        let mirrored = |at, bit| if self.0 & bit == 0 { at } else { size - 1 - at };
        mirrored(y, 2) * size + mirrored(x, 4)
    }

    pub fn apply(self, board: &Features) -> Features {
        let points = (0..board.points.len()).map(|at| board.points[self.source(board.size, at)]);
        Features { points: points.collect(), ..*board }
    }
}
