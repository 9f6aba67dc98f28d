//! Weakens an engine by degrees: it looks less far ahead, and misjudges or overlooks what is there.

use fastrand::Rng;
use plygrid_model::{Line, Score};

use crate::go_turn::PLAYOUTS_TO_RESIGN;

/// How many of the best moves a weakened player weighs.
const CHOICES: usize = 4;
/// By how many centipawns each level below the highest may overrate a move.
const BLUR: i32 = 12;
/// In Go, the visits double every so many levels.
const LEVELS_TO_DOUBLE: u8 = 5;
/// However few points a player in Go notices, there are so many to choose from.
const FEWEST_NOTICED: usize = 3;
/// The lowest level that resigns in Go.
const FIRST_TO_RESIGN: u8 = 10;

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

    /// The visits of a search in Go. Every level has enough to know when it has lost.
    pub fn max_visits(self) -> Option<u64> {
        (self != Self::FULL).then_some(PLAYOUTS_TO_RESIGN << (self.0 / LEVELS_TO_DOUBLE))
    }

    /// Whether it gives up a lost game of Go. A win rate assumes strong play, which a learner has
    /// yet to show, and finishing a game is what there is to learn.
    pub fn resigns(self) -> bool {
        self.0 >= FIRST_TO_RESIGN
    }

    /// The `moves` that a player in Go thinks of at all. A network plays well with hardly any
    /// search, so only overlooking moves makes a beginner of it.
    pub fn notice<T>(self, mut moves: Vec<T>, rng: &mut Rng) -> Vec<T> {
        let share = (moves.len() * usize::from(self.0 + 1)).div_ceil(usize::from(Self::FULL.0 + 1));
        rng.shuffle(&mut moves);
        moves.truncate(share.max(FEWEST_NOTICED));
        moves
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
    fn more_skill_in_go_notices_more_points_and_searches_longer() {
        let levels = [0, 6, 19, 20].map(SkillLevel::new);
        let noticed =
            |count| levels.map(|level| level.notice(vec![(); count], &mut Rng::with_seed(1)).len());
        assert_eq!(noticed(361), [18, 121, 344, 361]);
        assert_eq!((noticed(10), noticed(2)), ([3, 4, 10, 10], [2; 4]));
        assert_eq!(levels.map(SkillLevel::max_visits), [Some(100), Some(200), Some(800), None]);
    }

    #[test]
    fn nobody_overlooks_a_mate_that_the_search_has_found() {
        assert_eq!(first_choices(0, [Score::Mate(1), Score::Mate(2)]), 1000);
        assert_eq!(first_choices(0, [Score::Cp(-900), Score::Mated(1)]), 1000);
    }
}
