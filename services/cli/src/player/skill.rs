//! Weakens an engine by degrees: it looks less far ahead, and misjudges what it sees.

use fastrand::Rng;
use plygrid_model::{Line, Score};

/// How many of the best moves a weakened player weighs.
const CHOICES: usize = 4;
/// By how many centipawns each level below the highest may overrate a move.
const BLUR: i32 = 12;

/// From 0 to [`SkillLevel::FULL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SkillLevel(u8);

impl SkillLevel {
    pub const FULL: Self = Self(20);

    pub fn new(level: u8) -> Self {
        Self(level.min(Self::FULL.0))
    }

    pub const fn level(self) -> u8 {
        self.0
    }

    pub fn max_depth(self) -> Option<u32> {
        (self != Self::FULL).then_some(1 + u32::from(self.0) / 2)
    }

    /// How many lines [`Self::choose`] needs.
    pub fn lines(self) -> usize {
        if self == Self::FULL { 1 } else { CHOICES }
    }

    /// The line to play, of `lines` that are sorted best first.
    pub fn choose<'a>(self, lines: &'a [Line], rng: &mut Rng) -> Option<&'a Line> {
        let blur = BLUR * i32::from(Self::FULL.0 - self.0);
        let impression = |line: &Line| match line.score.estimate() {
            Some(cp) => Score::Cp(cp.saturating_add(rng.i32(0..=blur))),
            None => line.score,
        };
        let weighed = lines.iter().take(self.lines());
        let best = weighed.clone().map(impression).zip(weighed).min_by_key(|(seen, _)| -*seen);
        best.map(|(_, line)| line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How often in 1000 the first of two moves is chosen.
    fn first_choices(level: u8, scores: [Score; 2]) -> usize {
        let line = |score, text: &str| Line::new(score, vec![text.parse().unwrap()]);
        let lines = [line(scores[0], "e2e4"), line(scores[1], "a2a3")];
        let mut rng = Rng::with_seed(1);
        (0..1000)
            .filter(|_| SkillLevel::new(level).choose(&lines, &mut rng) == lines.first())
            .count()
    }

    #[test]
    fn more_skill_finds_the_better_move_more_often() {
        let found = [0, 8, 14, 20].map(|level| first_choices(level, [40, 0].map(Score::Cp)));
        assert!(found.is_sorted_by(|a, b| a < b), "{found:?}");
        assert_eq!(found[3], 1000);
    }

    #[test]
    fn nobody_overlooks_a_mate_that_the_search_has_found() {
        assert_eq!(first_choices(0, [Score::Mate(1), Score::Mate(2)]), 1000);
        assert_eq!(first_choices(0, [Score::Cp(-900), Score::Mated(1)]), 1000);
    }
}
