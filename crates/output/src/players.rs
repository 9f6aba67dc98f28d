//! The figures of the most frequent players, in bounded memory.

use std::cmp::Reverse;
use std::collections::HashMap;

use plygrid_model::GameKind;
use plygrid_records::{Choices, Game, Performance};

/// With more names than this, the rarer half is forgotten.
const CAPACITY: usize = 20_000;
pub(crate) const LONGEST_NAME: usize = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PlayerFigures {
    pub games: u64,
    accuracy_sum: f64,
    loss_sum: f64,
    /// Inaccuracies, mistakes and blunders, in the opening, the middlegame and the endgame.
    pub errors: [[u64; 3]; 3],
    pub choices: Choices,
}

impl PlayerFigures {
    pub fn mean_accuracy(&self) -> f64 {
        self.accuracy_sum / self.games as f64
    }

    /// What a move loses: centipawns in chess, and points in Go.
    pub fn mean_loss(&self) -> f64 {
        self.loss_sum / self.games as f64
    }
}

#[derive(Debug, Default)]
pub struct Players {
    /// Each with the most games that may have been forgotten before the name came back.
    by_name: HashMap<String, (PlayerFigures, u64)>,
    forgotten: u64,
    /// What they play.
    pub game: GameKind,
}

impl Players {
    pub(crate) fn count(&mut self, game: &Game) {
        self.game = game.kind();
        for Performance { name, accuracy, mean_loss, errors, choices } in game.performances() {
            let figures = self.figures(&name[..name.floor_char_boundary(LONGEST_NAME)]);
            figures.games += 1;
            figures.accuracy_sum += accuracy;
            figures.loss_sum += mean_loss;
            figures.choices.add(choices);
            let sums = figures.errors.as_flattened_mut().iter_mut();
            sums.zip(errors.as_flattened()).for_each(|(sum, count)| *sum += count);
        }
    }

    fn figures(&mut self, name: &str) -> &mut PlayerFigures {
        if self.by_name.len() >= CAPACITY {
            let at_most = |(figures, missed): &(PlayerFigures, u64)| figures.games + missed;
            let mut counts: Vec<_> = self.by_name.values().map(at_most).collect();
            self.forgotten = *counts.select_nth_unstable(CAPACITY / 2).1;
            self.by_name.retain(|_, entry| at_most(entry) > self.forgotten);
        }
        let unseen = (PlayerFigures::default(), self.forgotten);
        &mut self.by_name.entry(name.to_owned()).or_insert(unseen).0
    }

    pub(crate) fn has_more_than(&self, count: usize) -> bool {
        self.by_name.len() > count || self.forgotten > 0
    }

    /// The `count` players with most games, and whether their figures cover all their games.
    pub fn most_frequent(&self, count: usize) -> (Vec<(&str, PlayerFigures)>, bool) {
        let mut all: Vec<_> = self.by_name.iter().collect();
        all.sort_by_key(|(name, (figures, _))| (Reverse(figures.games), *name));
        all.truncate(count);
        let exact = all.iter().all(|(_, (_, missed))| *missed == 0);
        (all.into_iter().map(|(name, (figures, _))| (name.as_str(), *figures)).collect(), exact)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_names_is_bounded_and_spares_the_regulars() {
        let mut players = Players::default();
        for index in 0..5 * CAPACITY {
            players.figures(&index.to_string()).games += 1;
            if index % 1000 == 0 {
                players.figures("regular").games += 1;
            }
        }
        assert!(players.by_name.len() <= CAPACITY);
        let (top, exact) = players.most_frequent(1);
        assert_eq!((top[0].0, top[0].1.games, exact), ("regular", 100, true));
    }
}
