//! Colours, points and moves, and their names in GTP.

use std::fmt;
use std::ops::{Index, IndexMut, Not};

use plygrid_model::{Code, MoveText};

/// Every board lies in one grid with a rim, whose right edge is the next row's left.
const STRIDE: u16 = 20;
/// A power of two, so that a mask takes the place of a bounds check.
pub(crate) const CELLS: usize = 512;
pub(crate) const MAX_SIDE: u8 = 19;
const COLUMNS: &[u8] = b"ABCDEFGHJKLMNOPQRST";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Colour {
    Black = 1,
    White = 2,
}

impl Colour {
    pub const BOTH: [Self; 2] = [Self::Black, Self::White];

    /// 1 for Black and -1 for White.
    #[inline]
    pub fn sign(self) -> i32 {
        3 - 2 * self as i32
    }

    /// `B` or `W`.
    pub fn letter(self) -> &'static str {
        if self == Self::Black { "B" } else { "W" }
    }

    /// Reads `b`, `w`, `black` or `white`, in any case.
    pub fn from_name(name: &str) -> Option<Self> {
        let is_named = |colour: &Self| {
            name.eq_ignore_ascii_case(colour.letter())
                || name.eq_ignore_ascii_case(&format!("{colour:?}"))
        };
        Self::BOTH.into_iter().find(is_named)
    }
}

impl Not for Colour {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        if self == Self::Black { Self::White } else { Self::Black }
    }
}

/// A point of the largest board, or of the rim around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point(pub(crate) u16);

impl Point {
    /// On the rim, with neighbours that are too.
    pub(crate) const NONE: Self = Self(0);

    /// From the bottom left, counted from 0; `None` beyond the largest board.
    pub fn new(column: u8, row: u8) -> Option<Self> {
        (column < MAX_SIDE && row < MAX_SIDE)
            .then(|| Self((u16::from(row) + 2) * STRIDE + u16::from(column) + 1))
    }

    /// Of a point on the rim, this and the row are meaningless.
    pub fn column(self) -> u8 {
        ((self.0 % STRIDE) as u8).wrapping_sub(1)
    }

    pub fn row(self) -> u8 {
        ((self.0 / STRIDE) as u8).wrapping_sub(2)
    }

    #[inline]
    fn step(self, by: i16) -> Self {
        Self(self.0.wrapping_add_signed(by))
    }

    /// North, east, south and west. Some may be off the board.
    #[inline]
    pub fn neighbours(self) -> [Self; 4] {
        const S: i16 = STRIDE as i16;
        [self.step(S), self.step(1), self.step(-S), self.step(-1)]
    }

    /// North-east, south-east, south-west and north-west.
    #[inline]
    pub fn diagonals(self) -> [Self; 4] {
        const S: i16 = STRIDE as i16;
        [self.step(S + 1), self.step(1 - S), self.step(-S - 1), self.step(S - 1)]
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column =
            COLUMNS.get(usize::from(self.column())).map_or('?', |&letter| char::from(letter));
        f.pad(&format!("{column}{}", u16::from(self.row()) + 1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Move {
    Play(Point),
    Pass,
}

impl Move {
    /// Reads `Q16` or `pass`, in any case.
    pub fn from_name(name: &str) -> Option<Self> {
        if name.eq_ignore_ascii_case("pass") {
            return Some(Self::Pass);
        }
        let (letter, row) = name.split_at_checked(1).filter(|(_, row)| !row.starts_with('+'))?;
        let column =
            COLUMNS.iter().position(|column| letter.as_bytes().eq_ignore_ascii_case(&[*column]))?;
        Point::new(column as u8, row.parse::<u8>().ok()?.checked_sub(1)?).map(Self::Play)
    }

    pub fn point(self) -> Option<Point> {
        if let Self::Play(point) = self { Some(point) } else { None }
    }

    pub fn text(self) -> MoveText {
        self.to_string().parse().expect("a move's name is short")
    }

    /// The move as the searches know it.
    #[inline]
    pub fn code(self) -> Code {
        match self {
            Self::Play(point) => point.0,
            Self::Pass => Point::NONE.0,
        }
    }

    #[inline]
    pub(crate) fn from_code(code: Code) -> Self {
        if code == Point::NONE.0 { Self::Pass } else { Self::Play(Point(code)) }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Play(point) => point.fmt(f),
            Self::Pass => f.pad("pass"),
        }
    }
}

/// A value for every point, the rim included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointMap<T>([T; CELLS]);

impl<T: Copy> PointMap<T> {
    pub fn filled(value: T) -> Self {
        Self([value; CELLS])
    }
}

impl<T> Index<Point> for PointMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, point: Point) -> &T {
        &self.0[usize::from(point.0) % CELLS]
    }
}

impl<T> IndexMut<Point> for PointMap<T> {
    #[inline]
    fn index_mut(&mut self, point: Point) -> &mut T {
        &mut self.0[usize::from(point.0) % CELLS]
    }
}
