//! Lets distant points hear of each other, which 3x3 convolutions would take many layers for.

use plygrid_go::features::{Features, PointFeatures};

use super::row::{Lanes, Row};

/// The points that share some of their channels in a block.
#[derive(Clone, Copy, Debug)]
pub enum Pooling {
    Chain,
    Zone,
    Board,
}

impl Pooling {
    pub fn of_block(index: usize) -> Self {
        [Self::Chain, Self::Zone, Self::Board][index % 3]
    }

    /// Gives each point, in its first channels, their sum over its group. A large group's is scaled
    /// down, though not as far as to the mean, so that the network can still count. The operation
    /// is its own transpose, and so also serves for gradients.
    #[inline(always)]
    pub fn apply(self, board: &Features, rows: &mut [Row]) {
        let name = |point: &PointFeatures| match self {
            Self::Chain => usize::from(point.chain) % PointFeatures::NAMES,
            Self::Zone => usize::from(point.zone) % PointFeatures::NAMES,
            Self::Board => 0,
        };
        let mut sums = [Lanes::default(); PointFeatures::NAMES];
        let mut counts = [0.0_f32; PointFeatures::NAMES];
        for (point, row) in board.points.iter().zip(&*rows) {
            sums[name(point)] += row.0[0];
            counts[name(point)] += 1.0;
        }
        let scales = counts.map(|count| (count * count.sqrt()).sqrt().recip());
        for (point, row) in board.points.iter().zip(rows) {
            row.0[0] = sums[name(point)] * scales[name(point)];
        }
    }
}
