//! A line of play, replayed once so that every question about it is a look-up.

use shakmaty::{Chess, Color, Move, Position};

use super::{Theme, mates, motifs};

/// A line as the *attacker* sees it, who makes its first move. His plies are the even ones.
#[derive(Clone, Debug)]
pub struct Combination {
    /// The defender's move that led to the first position, if that is known.
    pub(super) invitation: Option<Move>,
    /// One more than there are moves.
    positions: Vec<Chess>,
    moves: Vec<Move>,
}

/// One move of a line, between its two positions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn<'a> {
    pub before: &'a Chess,
    pub played: Move,
    pub after: &'a Chess,
}

impl Combination {
    /// `moves` are legal from `start`, to which the move `invitation` has led.
    pub fn new(invitation: Option<Move>, start: &Chess, moves: Vec<Move>) -> Self {
        let mut positions = Vec::with_capacity(moves.len() + 1);
        let mut position = start.clone();
        for &m in &moves {
            positions.push(position.clone());
            position.play_unchecked(m);
        }
        positions.push(position);
        Self { invitation, positions, moves }
    }

    /// In the order of their names.
    pub fn themes(&self) -> Vec<Theme> {
        let mut themes = motifs::themes(self);
        themes.extend(mates::themes(self));
        themes.sort_unstable();
        themes
    }

    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The start, and the position after each move.
    pub(crate) fn positions(&self) -> &[Chess] {
        &self.positions
    }

    pub(crate) fn end(&self) -> &Chess {
        &self.positions[self.moves.len()]
    }

    pub(crate) fn truncate(&mut self, plies: usize) {
        self.moves.truncate(plies);
        self.positions.truncate(plies + 1);
    }

    pub(crate) fn attacker(&self) -> Color {
        self.positions[0].turn()
    }

    pub(crate) fn turn(&self, ply: usize) -> Option<Turn<'_>> {
        let played = *self.moves.get(ply)?;
        Some(Turn { before: &self.positions[ply], played, after: &self.positions[ply + 1] })
    }

    /// The attacker's move at `ply`, after his move before it and the reply to that.
    pub(super) fn follow_up(&self, ply: usize) -> Option<[Turn<'_>; 3]> {
        let first = ply.checked_sub(2)?;
        Some([self.turn(first)?, self.turn(first + 1)?, self.turn(ply)?])
    }

    pub(crate) fn attackers_plies(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.moves.len()).step_by(2)
    }
}
