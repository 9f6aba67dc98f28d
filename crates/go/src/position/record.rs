//! A position as the record of a game: its moves as they were played, and the stones that were set
//! or removed between them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Position, check_liberties, hash};
use crate::{Board, Colour, GoError, Move, Point, Setup};

/// A stone that was set on the board, or taken off it, in no move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edit {
    /// How many moves came before it.
    pub after: usize,
    pub point: Point,
    pub stone: Option<Colour>,
}

/// A position for an engine that takes only stones and then moves.
#[derive(Clone, Debug, PartialEq)]
pub struct SinceSetup<'a> {
    /// The board when stones were last set or removed, which is mostly the start. If the side to
    /// move has just moved, which no list of moves can say, it is the board as it stands.
    pub stones: Vec<(Colour, Point)>,
    /// The moves since. They may repeat a position, and be suicide where the rules allow it.
    pub moves: &'a [(Colour, Move)],
    /// With what White gets for a handicap, and with the earlier prisoners where those count.
    pub komi: f64,
}

impl Edit {
    /// As SGF has them.
    pub(crate) const NAMES: [(&str, Option<Colour>); 3] =
        [("AB", Some(Colour::Black)), ("AW", Some(Colour::White)), ("AE", None)];
}

impl Position {
    /// How many stones may be set or removed after the start.
    pub const MAX_EDITS: usize = 2000;

    /// Sets and removes stones. That takes no prisoners, and ends a ko
    /// and the ban on earlier positions. After an error nothing has changed.
    pub fn edit(
        &mut self,
        changes: impl IntoIterator<Item = (Point, Option<Colour>)>,
    ) -> Result<(), GoError> {
        let mut wanted = BTreeMap::from_iter(changes);
        if let Some(&point) = wanted.keys().find(|&&point| !self.board.contains(point)) {
            return Err(GoError::OffBoard(point));
        }
        wanted.retain(|&point, stone| self.board.stone(point) != *stone);
        if wanted.is_empty() {
            return Ok(());
        }
        if self.edits.len() + wanted.len() > Self::MAX_EDITS {
            return Err(GoError::TooManyEdits);
        }
        let mut board =
            Board::new(self.board.width(), self.board.height()).expect("the size is one");
        for point in board.points() {
            let stone = wanted.get(&point).copied().unwrap_or_else(|| self.board.stone(point));
            stone.into_iter().for_each(|colour| board.put(point, colour));
        }
        check_liberties(&board, board.points())?;
        board.set_turn(self.turn());
        let after = self.moves.len();
        self.edits.extend(wanted.into_iter().map(|(point, stone)| Edit { after, point, stone }));
        self.history = vec![hash(&board)];
        self.board = board;
        Ok(())
    }

    /// What was set and removed after `count` moves, and before the next.
    pub fn edits_after(&self, count: usize) -> &[Edit] {
        let rest = &self.edits[self.edits.partition_point(|edit| edit.after < count)..];
        &rest[..rest.partition_point(|edit| edit.after == count)]
    }

    /// The moves since stones were last set or removed.
    pub(super) fn latest_moves(&self) -> &[(Colour, Move)] {
        &self.moves[self.edits.last().map_or(0, |edit| edit.after)..]
    }

    pub fn since_setup(&self) -> SinceSetup<'_> {
        let is_out_of_turn = self.moves.last().is_some_and(|&(colour, _)| colour == self.turn());
        let moves = if is_out_of_turn { &[] } else { self.latest_moves() };
        let then = self.after_moves(self.moves.len() - moves.len());
        let stone = |point| Some((then.board.stone(point)?, point));
        let [black, white] = then.prisoners.map(f64::from);
        let Setup { komi, rules, handicap, .. } = self.setup;
        let bonus =
            if rules.counts_area() { rules.compensation(handicap).into() } else { white - black };
        let stones = then.board.points().filter_map(stone).collect();
        SinceSetup { stones, moves, komi: komi.points() + bonus }
    }

    /// The position in which the move after the first `count` was played.
    pub fn after_moves(&self, count: usize) -> Self {
        self.replayed(self.setup.clone(), count).expect("the game was accepted before")
    }

    /// The same game from another setup.
    pub fn with_setup(&self, setup: Setup) -> Result<Self, GoError> {
        self.replayed(setup, usize::MAX)
    }

    fn replayed(&self, setup: Setup, count: usize) -> Result<Self, GoError> {
        let mut position = Self::new(setup)?;
        position.follow_edits(self)?;
        for &(colour, m) in self.moves.iter().take(count) {
            position.replay(colour, m)?;
            position.follow_edits(self)?;
        }
        position.set_turn(self.moves.get(count).map_or(self.turn(), |next| next.0));
        Ok(position)
    }

    /// Sets and removes the stones that `game`, which begins as this does, did at this point.
    pub fn follow_edits(&mut self, game: &Self) -> Result<(), GoError> {
        self.edit(game.edits_after(self.moves.len()).iter().map(|edit| (edit.point, edit.stone)))
    }

    /// The positions that a review of the moves in `plies`, counted from 0, searches: that before
    /// a move and that after it, which serves the next move too unless stones are set in between.
    pub fn reviewed(&self, plies: Range<usize>) -> impl Iterator<Item = Self> {
        let end = plies.end.min(self.moves.len());
        let next = move |position: &Self| {
            let ply = position.moves.len();
            let &(colour, m) = self.moves[..end].get(ply)?;
            let mut next = position.clone();
            next.follow_edits(self).ok()?;
            if next.edits.len() == position.edits.len() {
                next.replay(colour, m).ok()?;
                if !self.edits_after(ply + 1).is_empty() {
                    return Some(next);
                }
            }
            next.set_turn(self.moves.get(next.moves.len()).map_or(self.turn(), |next| next.0));
            Some(next)
        };
        std::iter::successors(Some(self.after_moves(plies.start)), next)
    }

    /// All that happened after the setup: `B Q16` and `W pass` for moves, and `AB Q16`, `AW Q16`
    /// and `AE Q16` for a stone that was set or removed.
    pub fn steps(&self) -> Vec<String> {
        let edits = |count| {
            self.edits_after(count).iter().flat_map(|Edit { point, stone, .. }| {
                let named = Edit::NAMES.iter().find(|(_, named)| named == stone);
                named.map(|(name, _)| format!("{name} {point}"))
            })
        };
        let mut steps: Vec<_> = edits(0).collect();
        for (count, (colour, m)) in (1..).zip(&self.moves) {
            steps.push(format!("{} {m}", colour.letter()));
            steps.extend(edits(count));
        }
        steps
    }

    /// Takes such steps, in which a move need not name its side. An error has its step's index.
    pub fn replay_steps(&mut self, steps: &[impl AsRef<str>]) -> Result<(), (usize, GoError)> {
        // A group may be without liberties until the last of several edits.
        let mut pending = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            if let Some(edit) = parse_edit(step.as_ref()) {
                pending.push(edit);
                continue;
            }
            self.edit(pending.drain(..)).map_err(|cause| (index - 1, cause))?;
            let played = self.named(step.as_ref()).and_then(|(colour, m)| self.replay(colour, m));
            played.map_err(|cause| (index, cause))?;
        }
        self.edit(pending).map_err(|cause| (steps.len() - 1, cause))
    }
}

fn parse_edit(step: &str) -> Option<(Point, Option<Colour>)> {
    let (name, point) = step.split_once(' ')?;
    let (_, stone) = Edit::NAMES.into_iter().find(|(known, _)| name.eq_ignore_ascii_case(known))?;
    Some((Move::from_name(point)?.point()?, stone))
}
