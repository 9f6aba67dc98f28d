//! The rule sets, and what they differ in.

use std::fmt;
use std::str::FromStr;

use crate::{GoError, Komi};

/// Japanese rules count territory and know only the simple ko. All others count area, and forbid
/// any repetition of the stones on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rules {
    Chinese,
    Japanese,
    Aga,
    NewZealand,
    TrompTaylor,
    Ing,
}

impl Rules {
    pub const ALL: [Self; 6] =
        [Self::Chinese, Self::Japanese, Self::Aga, Self::NewZealand, Self::TrompTaylor, Self::Ing];

    pub fn name(self) -> &'static str {
        match self {
            Self::Chinese => "chinese",
            Self::Japanese => "japanese",
            Self::Aga => "aga",
            Self::NewZealand => "new-zealand",
            Self::TrompTaylor => "tromp-taylor",
            Self::Ing => "ing",
        }
    }

    pub fn counts_area(self) -> bool {
        self != Self::Japanese
    }

    pub fn has_superko(self) -> bool {
        self != Self::Japanese
    }

    /// Of several stones. That of one stone would change nothing, and is never legal.
    pub fn allows_suicide(self) -> bool {
        matches!(self, Self::NewZealand | Self::TrompTaylor | Self::Ing)
    }

    /// In an even game. Ing's 8 points, with a draw going to Black, come to 7.5.
    pub fn usual_komi(self) -> Komi {
        Komi(match self {
            Self::Japanese => 13,
            Self::NewZealand => 14,
            Self::Chinese | Self::Aga | Self::TrompTaylor | Self::Ing => 15,
        })
    }

    /// The points that White gets, besides the komi, for so many handicap stones.
    pub fn compensation(self, handicap: u32) -> u32 {
        match self {
            Self::Chinese | Self::Ing => handicap,
            Self::Aga => handicap.saturating_sub(1),
            Self::Japanese | Self::NewZealand | Self::TrompTaylor => 0,
        }
    }
}

/// As in a sentence.
impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Chinese => "Chinese",
            Self::Japanese => "Japanese",
            Self::Aga => "AGA",
            Self::NewZealand => "New Zealand",
            Self::TrompTaylor => "Tromp-Taylor",
            Self::Ing => "Ing",
        })
    }
}

impl FromStr for Rules {
    type Err = GoError;

    fn from_str(name: &str) -> Result<Self, GoError> {
        let spelled = name.to_ascii_lowercase().replace([' ', '_'], "-");
        let rules = Self::ALL.into_iter().find(|rules| spelled == rules.name());
        rules.ok_or_else(|| GoError::Rules(name.chars().take(40).collect()))
    }
}
