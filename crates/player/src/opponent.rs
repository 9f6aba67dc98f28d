//! A style at a level, for a person to play against.

use std::time::Duration;

use fastrand::Rng;
use plygrid_model::{Limit, Line};

use crate::{GoTurn, SkillLevel, Style};

/// Nobody likes to wait longer for a chess move.
const CHESS_MOVETIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug)]
pub struct Opponent {
    pub level: SkillLevel,
    pub style: Style,
}

impl Opponent {
    pub fn chess_limit(self) -> Limit {
        Limit { depth: self.level.max_depth(), ..Limit::movetime(CHESS_MOVETIME) }
    }

    pub fn go_limit(self) -> Limit {
        Limit { playouts: self.level.max_visits(), ..Limit::movetime(GoTurn::DEFAULT_MOVETIME) }
    }

    /// How many chess lines [`Self::choose`] needs.
    pub fn lines(self) -> usize {
        self.level.lines().max(self.style.lines())
    }

    /// The line to play, of `lines` that are sorted best first. The level decides how many of the
    /// best are overlooked, and the style chooses among the rest.
    pub fn choose<'a>(self, lines: &'a [Line], rng: &mut Rng) -> Option<&'a Line> {
        let seen = self.level.choose(lines, rng)?;
        let overlooked = lines.iter().position(|line| line == seen)?;
        self.style.choose(&lines[overlooked..], rng)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use plygrid_model::Score;

    use super::*;

    /// The files of the pawns that are ever moved.
    fn choices(level: u8, style: Style) -> String {
        let line =
            |(file, cp)| Line::new(Score::Cp(cp), vec![format!("{file}2{file}3").parse().unwrap()]);
        let lines: Vec<_> = ('a'..).zip([50, 40, -20, -600, -900]).map(line).collect();
        let (opponent, mut rng) =
            (Opponent { level: SkillLevel::new(level), style }, Rng::with_seed(1));
        let choose = |_| opponent.choose(&lines, &mut rng).unwrap().root_move().as_bytes()[0];
        (0..200).map(choose).collect::<BTreeSet<_>>().into_iter().map(char::from).collect()
    }

    #[test]
    fn a_level_overlooks_good_moves_and_a_style_chooses_among_the_rest() {
        assert_eq!([20, 0].map(|level| choices(level, Style::Best)), ["a", "abc"]);
        assert_eq!([20, 19].map(|level| choices(level, Style::Varied)), ["ab", "ab"]);
        assert_eq!([20, 0].map(|level| choices(level, Style::Worst)), ["e", "e"]);
    }
}
