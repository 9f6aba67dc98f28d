//! A middlegame and an endgame value that are added as one number.

use std::ops::{Add, AddAssign, Mul, SubAssign};

use shakmaty::Bitboard;

/// Centipawns: the middlegame's in the low half, the endgame's in the high half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair(i32);

/// The phase with all pieces on the board. With only kings and pawns it is 0.
pub const OPENING: i32 = 24;

impl Pair {
    pub const ZERO: Self = Self(0);

    pub const fn new(middlegame: i32, endgame: i32) -> Self {
        Self((endgame << 16) + middlegame)
    }

    pub fn middlegame(self) -> i32 {
        i32::from(self.0 as i16)
    }

    pub fn endgame(self) -> i32 {
        (self.0 + 0x8000) >> 16
    }

    pub fn taper(self, phase: i32) -> i32 {
        (self.middlegame() * phase + self.endgame() * (OPENING - phase)) / OPENING
    }

    /// This value once for each of `squares`.
    #[inline(always)]
    pub fn each(self, squares: Bitboard) -> Self {
        self * squares.count() as i32
    }
}

impl Add for Pair {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Pair {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl SubAssign for Pair {
    fn sub_assign(&mut self, other: Self) {
        self.0 -= other.0;
    }
}

impl Mul<i32> for Pair {
    type Output = Self;

    fn mul(self, factor: i32) -> Self {
        Self(self.0 * factor)
    }
}
