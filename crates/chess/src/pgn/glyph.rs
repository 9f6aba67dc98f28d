//! Numeric annotation glyphs, and the signs that people write for them.

use super::lexer::is_dash;
use crate::review::{Praise, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Glyph {
    pub code: u8,
    /// Whether it was written as a sign, `!?`, and not as a number, `$5`.
    pub as_sign: bool,
}

/// The signs of codes 1 to 6, the only ones that standard PGN allows.
const SUFFIXES: [&str; 6] = ["!", "?", "!!", "??", "!?", "?!"];

/// The first sign of each code is the one that is shown.
const OTHER_SIGNS: [(u8, &[&str]); 25] = [
    (3, &["‼", "!!!"]),
    (4, &["⁇", "???"]),
    (5, &["⁉"]),
    (6, &["⁈"]),
    (7, &["□"]),
    (10, &["=", "=="]),
    (13, &["∞", "~", "inf"]),
    (14, &["⩲", "+=", "+/="]),
    (15, &["⩱", "=+", "=/+"]),
    (16, &["±", "+/-"]),
    (17, &["∓", "-/+"]),
    (18, &["+-"]),
    (19, &["-+"]),
    (20, &["+--", "++-"]),
    (21, &["--+", "-++"]),
    (22, &["⨀", "⊙"]),
    (32, &["⟳"]),
    (36, &["↑"]),
    (40, &["→"]),
    (44, &["=/∞", "=∞", "~=", "=/~", "©"]),
    (132, &["⇆", "⇄"]),
    (140, &["∆", "Δ"]),
    (142, &["⌓"]),
    (145, &["RR"]),
    (146, &["N", "TN"]),
];

impl Glyph {
    /// The glyphs that `text` spells: a number, or a sign for the move and one for the position.
    pub fn parse(text: &str) -> Option<Vec<Self>> {
        if let Some(number) = text.strip_prefix('$') {
            return Some(vec![Self { code: number.parse().ok()?, as_sign: false }]);
        }
        let (of_move, rest) = text.split_at(text.len() - text.trim_start_matches(['!', '?']).len());
        [of_move, rest].into_iter().filter(|sign| !sign.is_empty()).map(Self::from_sign).collect()
    }

    pub fn from_sign(sign: &str) -> Option<Self> {
        let plain = || sign.chars().map(|c| if is_dash(c) { '-' } else { c });
        let suffix = (1..).zip(SUFFIXES).find(|entry| entry.1 == sign).map(|entry| entry.0);
        let other = || {
            let spells = |signs: &[&str]| signs.iter().any(|known| known.chars().eq(plain()));
            OTHER_SIGNS.iter().find(|entry| spells(entry.1)).map(|entry| entry.0)
        };
        suffix.or_else(other).map(|code| Self { code, as_sign: true })
    }

    /// The sign to append to the move, if the glyph is not to be written as a number.
    pub fn suffix(self) -> Option<&'static str> {
        SUFFIXES.get(usize::from(self.code).checked_sub(1)?).copied().filter(|_| self.as_sign)
    }

    /// As a printed book has it, or else its number.
    pub fn symbol(self) -> String {
        let suffix = Self { as_sign: true, ..self }.suffix();
        let other = || Some(OTHER_SIGNS.iter().find(|entry| entry.0 == self.code)?.1[0]);
        suffix.or_else(other).map_or_else(|| format!("${}", self.code), str::to_owned)
    }

    /// Whether it judges the move, as opposed to the position.
    pub fn judges_move(self) -> bool {
        (1..=9).contains(&self.code)
    }

    pub fn verdict(self) -> Option<Verdict> {
        let verdicts = [Verdict::Inaccuracy, Verdict::Mistake, Verdict::Blunder];
        verdicts.into_iter().find(|&verdict| Self::from(verdict).code == self.code)
    }
}

impl From<Verdict> for Glyph {
    fn from(verdict: Verdict) -> Self {
        let code = match verdict {
            Verdict::Inaccuracy => 6,
            Verdict::Mistake => 2,
            Verdict::Blunder => 4,
        };
        Self { code, as_sign: true }
    }
}

impl From<Praise> for Glyph {
    fn from(praise: Praise) -> Self {
        let code = match praise {
            Praise::Only => 1,
            Praise::Brilliant => 3,
        };
        Self { code, as_sign: true }
    }
}
