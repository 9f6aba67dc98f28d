//! The eight points around a point, in one number.

use crate::Colour;

/// What a point holds, in two bits. The colours have their own numbers.
pub(crate) const EMPTY: u8 = 0;
pub(crate) const RIM: u8 = 3;

/// Two bits for each of [`crate::Point::neighbours`], and then for each of the diagonals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ring(pub u16);

/// Some of the four neighbours, or of the four diagonals: the lower bit of the two of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sides(u8);

impl Sides {
    #[inline]
    fn holding(cells: u8, cell: u8) -> Self {
        let differs = cells ^ (cell * 0x55);
        Self(!(differs | differs >> 1) & 0x55)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn has_two(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }
}

/// Gives their places among the four.
impl Iterator for Sides {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let place = (self.0 != 0).then(|| self.0.trailing_zeros() as usize / 2 % 4);
        self.0 &= self.0.wrapping_sub(1);
        place
    }
}

impl Ring {
    /// The neighbours that hold `cell`.
    #[inline]
    pub fn sides(self, cell: u8) -> Sides {
        Sides::holding(self.0 as u8, cell)
    }

    #[inline]
    fn corners(self, cell: u8) -> Sides {
        Sides::holding((self.0 >> 8) as u8, cell)
    }

    /// Whether `colour` has every neighbour, and the other side too few diagonals to break in.
    #[inline]
    pub fn is_eye(self, colour: Colour) -> bool {
        let (own, theirs) = (0x55 * colour as u8, self.corners(!colour as u8));
        // The rim has the bits of both colours.
        (self.0 as u8 & own == own)
            & !theirs.has_two()
            & (theirs.is_empty() | self.corners(RIM).is_empty())
    }
}
