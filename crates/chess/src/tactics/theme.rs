//! The names of tactical ideas, which are those of Lichess's puzzles.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Theme {
    Attraction,
    BackRankMate,
    Deflection,
    DiscoveredAttack,
    DoubleCheck,
    Fork,
    HangingPiece,
    Mate,
    MateIn1,
    MateIn2,
    MateIn3,
    MateIn4,
    /// In five moves or more.
    MateIn5,
    Pin,
    Promotion,
    Sacrifice,
    Skewer,
    SmotheredMate,
    TrappedPiece,
}

const NAMES: [(Theme, &str); 19] = [
    (Theme::Attraction, "attraction"),
    (Theme::BackRankMate, "backRankMate"),
    (Theme::Deflection, "deflection"),
    (Theme::DiscoveredAttack, "discoveredAttack"),
    (Theme::DoubleCheck, "doubleCheck"),
    (Theme::Fork, "fork"),
    (Theme::HangingPiece, "hangingPiece"),
    (Theme::Mate, "mate"),
    (Theme::MateIn1, "mateIn1"),
    (Theme::MateIn2, "mateIn2"),
    (Theme::MateIn3, "mateIn3"),
    (Theme::MateIn4, "mateIn4"),
    (Theme::MateIn5, "mateIn5"),
    (Theme::Pin, "pin"),
    (Theme::Promotion, "promotion"),
    (Theme::Sacrifice, "sacrifice"),
    (Theme::Skewer, "skewer"),
    (Theme::SmotheredMate, "smotheredMate"),
    (Theme::TrappedPiece, "trappedPiece"),
];

impl Theme {
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.into_iter().map(|(theme, _)| theme)
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }
}

impl fmt::Display for Theme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Theme {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::all().find(|theme| theme.name() == name).ok_or("there is no such theme")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_theme_has_its_own_name() {
        for (theme, name) in NAMES {
            assert_eq!((theme.name(), name.parse()), (name, Ok(theme)));
        }
    }
}
