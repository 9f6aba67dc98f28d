//! How a game begins: its rules, komi and handicap.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::{Colour, GoError, Point, Rules};

/// The points that White is given, kept in halves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Komi(pub(crate) i32);

impl Komi {
    pub fn from_points(points: f64) -> Result<Self, GoError> {
        let is_valid = points.abs() <= 400.0 && (2.0 * points).fract() == 0.0;
        is_valid
            .then_some(Self((2.0 * points) as i32))
            .ok_or_else(|| GoError::Komi(points.to_string()))
    }

    pub fn points(self) -> f64 {
        f64::from(self.0) / 2.0
    }
}

impl FromStr for Komi {
    type Err = GoError;

    fn from_str(text: &str) -> Result<Self, GoError> {
        Self::from_points(
            text.trim().parse().map_err(|_| GoError::Komi(text.chars().take(40).collect()))?,
        )
    }
}

impl fmt::Display for Komi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.points().fmt(f)
    }
}

/// How a game begins.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setup {
    pub size: u32,
    pub komi: Komi,
    pub rules: Rules,
    pub stones: Vec<(Colour, Point)>,
    /// How many stones Black was given, wherever they are. It matters only to the count.
    pub handicap: u32,
    pub first: Colour,
}

impl Setup {
    pub const SIZES: RangeInclusive<u32> = 5..=19;
    /// The size of a board that nobody has named.
    pub const USUAL_SIZE: u32 = 19;

    /// An empty board with the rules' usual komi.
    pub fn new(size: u32, rules: Rules) -> Self {
        let komi = rules.usual_komi();
        Self { size, komi, rules, stones: Vec::new(), handicap: 0, first: Colour::Black }
    }

    /// A game with fixed handicap stones, in which White gets only enough komi to rule out a draw.
    pub fn handicap_game(size: u32, rules: Rules, count: u32) -> Result<Self, GoError> {
        Self { komi: Komi(1), ..Self::new(size, rules) }.with_fixed_handicap(count)
    }

    /// Gives Black `count` stones at GTP's fixed places, and White the move.
    pub fn with_fixed_handicap(self, count: u32) -> Result<Self, GoError> {
        let size = u8::try_from(self.size)
            .ok()
            .filter(|_| Self::SIZES.contains(&self.size))
            .ok_or(GoError::Size(self.size))?;
        let most = if size % 2 == 1 && size > 7 { 9 } else { 4 };
        if size < 7 || !(2..=most).contains(&count) {
            return Err(GoError::Handicap(count));
        }
        let near = if size < 13 { 2 } else { 3 };
        let (middle, far) = (size / 2, size - 1 - near);
        let around = [
            (near, near),
            (far, far),
            (near, far),
            (far, near),
            (near, middle),
            (far, middle),
            (middle, near),
            (middle, far),
        ];
        let centre = (count > 4 && count % 2 == 1).then_some((middle, middle));
        let places = around.into_iter().take(count as usize - centre.iter().len()).chain(centre);
        let stones = places
            .filter_map(|(column, row)| Some((Colour::Black, Point::new(column, row)?)))
            .collect();
        Ok(Self { stones, handicap: count, first: Colour::White, ..self })
    }
}
