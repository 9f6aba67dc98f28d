//! A chain's liberties as three sums, which tell in constant time whether there is only one.

use std::ops::{AddAssign, SubAssign};

use crate::Point;

const SUM_SHIFT: u32 = 12;
const SQUARES_SHIFT: u32 = 32;

/// A liberty counts once for each stone beside it. The number of them, the sum of their points and
/// the sum of the squares share one word, so that one addition keeps all three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Liberties(u64);

impl Liberties {
    /// `point`, counted `times` times.
    #[inline]
    pub fn of(point: Point, times: u32) -> Self {
        let point = u64::from(point.0);
        Self((1 | point << SUM_SHIFT | (point * point) << SQUARES_SHIFT) * u64::from(times))
    }

    #[inline]
    pub fn count(self) -> u32 {
        self.0 as u32 % (1 << SUM_SHIFT)
    }

    #[inline]
    fn sum(self) -> u32 {
        self.0 as u32 >> SUM_SHIFT
    }

    /// The points have no variance only if they are all the same, or there are none.
    #[inline]
    pub fn at_most_one(self) -> bool {
        u64::from(self.count()) * (self.0 >> SQUARES_SHIFT) == u64::from(self.sum()).pow(2)
    }

    /// The liberty, if there is exactly one.
    #[inline]
    pub fn only(self) -> Option<Point> {
        (self.at_most_one() && self.0 != 0).then(|| Point((self.sum() / self.count()) as u16))
    }
}

// Empty points and the rim take these changes too, which saves a branch, and may wrap around.
impl AddAssign for Liberties {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.wrapping_add(other.0);
    }
}

impl SubAssign for Liberties {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        self.0 = self.0.wrapping_sub(other.0);
    }
}
