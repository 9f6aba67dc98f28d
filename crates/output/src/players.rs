//! The figures of the most frequent players, in bounded memory.

use std::cmp::Reverse;
use std::collections::HashMap;

use plygrid_chess::pgn::Game;
use plygrid_chess::review::Review;
use plygrid_chess::{Phase, side_to_move};
use plygrid_go::{Colour, sgf};
use plygrid_model::Side;
use plygrid_records::Reviewed;

/// With more names than this, the rarer half is forgotten.
const CAPACITY: usize = 20_000;
pub(crate) const LONGEST_NAME: usize = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PlayerFigures {
    pub games: u64,
    accuracy_sum: f64,
    loss_sum: f64,
    /// Inaccuracies, mistakes and blunders, for each [`Phase`].
    pub errors: [[u64; 3]; 3],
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
    pub play_go: bool,
}

/// By the share of the board that `ply` stones would cover: up to move 51 and 180 on 19x19.
pub(crate) fn go_phase(ply: usize, size: u32) -> Phase {
    match (size * size) as usize {
        points if ply <= points / 7 => Phase::Opening,
        points if ply <= points / 2 => Phase::Middlegame,
        _ => Phase::Endgame,
    }
}

impl Players {
    pub(crate) fn count(&mut self, reviewed: &Reviewed) {
        match reviewed {
            Reviewed::Chess(game, review) => self.count_chess(game, review),
            Reviewed::Go(game, review) => self.count_go(game, review),
        }
    }

    fn count_go(&mut self, game: &sgf::Game, review: &plygrid_go::review::Review) {
        self.play_go = true;
        for (colour, tag) in [(Colour::Black, "PB"), (Colour::White, "PW")] {
            let name = game.tag(tag).filter(|name| !matches!(name.as_str(), "" | "?"));
            let player = review.player(colour);
            let (Some(name), Some(accuracy), Some(loss)) =
                (name, player.accuracy, player.mean_lead_loss)
            else {
                continue;
            };
            let figures = self.figures(&name[..name.floor_char_boundary(LONGEST_NAME)]);
            figures.games += 1;
            figures.accuracy_sum += accuracy;
            figures.loss_sum += loss;
            for (ply, reviewed) in (review.skipped + 1..).zip(&review.moves) {
                if let Some(verdict) = reviewed.verdict.filter(|_| reviewed.colour == colour) {
                    let phase = go_phase(ply, game.position().setup().size);
                    figures.errors[phase as usize][verdict as usize] += 1;
                }
            }
        }
    }

    fn count_chess(&mut self, game: &Game, review: &Review) {
        let mainline = game.mainline();
        let phases = Phase::of_positions(&mainline);
        let first = side_to_move(mainline.start());
        for (side, tag, player) in
            [(Side::White, "White", review.white), (Side::Black, "Black", review.black)]
        {
            let name =
                game.tag(tag).map(str::trim).filter(|name| !matches!(*name, "" | "?" | "NN"));
            let (Some(name), Some(accuracy), Some(acpl)) = (name, player.accuracy, player.acpl)
            else {
                continue;
            };
            let figures = self.figures(&name[..name.floor_char_boundary(LONGEST_NAME)]);
            figures.games += 1;
            figures.accuracy_sum += accuracy;
            figures.loss_sum += f64::from(acpl);
            for (before, reviewed) in (review.skipped..).zip(&review.moves) {
                if let Some(verdict) =
                    reviewed.verdict.filter(|_| (before % 2 == 0) == (side == first))
                {
                    figures.errors[phases[before] as usize][verdict as usize] += 1;
                }
            }
        }
    }

    fn figures(&mut self, name: &str) -> &mut PlayerFigures {
        if self.by_name.len() >= CAPACITY {
            let at_most = |(figures, missed): &(PlayerFigures, u64)| figures.games + missed;
            let mut counts: Vec<_> = self.by_name.values().map(at_most).collect();
            self.forgotten = *counts.select_nth_unstable(CAPACITY / 2).1;
            self.by_name.retain(|_, entry| at_most(entry) > self.forgotten);
        }
        &mut self
            .by_name
            .entry(name.to_owned())
            .or_insert((PlayerFigures::default(), self.forgotten))
            .0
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
