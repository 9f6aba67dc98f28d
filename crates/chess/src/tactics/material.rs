//! Counts material: on the board, after the captures that are in the air, and along a line.

use std::cmp::Reverse;
use std::ops::Neg;

use shakmaty::{ByRole, Chess, Color, Move, Position, Rank, Role};

use super::safety::attackers;

/// Captures are followed for so many plies, and through at most so many positions.
const CAPTURE_PLIES: u32 = 6;
const CAPTURE_POSITIONS: u32 = 200;
/// The exchange, or a piece for a pawn.
const SACRIFICE: i32 = 2;

/// In pawns. The king is worth more than any trade.
pub(crate) fn value(role: Role) -> i32 {
    [1, 3, 3, 5, 9, 100][role as usize - 1]
}

/// How many pawns' worth `side` is ahead.
pub(crate) fn balance(position: &Chess, side: Color) -> i32 {
    let board = position.board();
    let count = |role, side| (board.by_role(role) & board.by_color(side)).count() as i32;
    Role::ALL.into_iter().map(|role| value(role) * (count(role, side) - count(role, !side))).sum()
}

/// What `m` adds to its side's balance.
fn booty(m: Move) -> i32 {
    m.capture().map_or(0, value) + m.promotion().map_or(0, |role| value(role) - value(Role::Pawn))
}

/// What the side to move wins if both sides capture and promote for as long as it pays.
pub(crate) fn best_capture(position: &Chess) -> i32 {
    captures(position, 0, value(Role::King), CAPTURE_PLIES, &mut { CAPTURE_POSITIONS })
}

/// Alpha-beta over [`booty`], in which either side may stop at any time.
fn captures(position: &Chess, least: i32, most: i32, plies: u32, budget: &mut u32) -> i32 {
    let mut best = least.max(0);
    if best >= most || plies == 0 || *budget == 0 {
        return best;
    }
    *budget -= 1;
    if !may_win_more_than(position, best) {
        return best;
    }
    let mut moves = position.legal_moves();
    moves.retain(|m| booty(*m) > best);
    moves.sort_by_key(|&m| (Reverse(booty(m)), m.role()));
    for m in moves {
        let gain = booty(m);
        if gain <= best || best >= most {
            break;
        }
        let mut after = position.clone();
        after.play_unchecked(m);
        best = best.max(gain - captures(&after, gain - most, gain - best, plies - 1, budget));
    }
    best
}

/// False only if no move has more [`booty`], which spares most positions their list of moves.
fn may_win_more_than(position: &Chess, least: i32) -> bool {
    let (board, turn) = (position.board(), position.turn());
    let is_prey = |role: &Role| value(*role) > least && *role != Role::King;
    let mut prey = Role::ALL.into_iter().filter(is_prey).flat_map(|role| position.their(role));
    position.our(Role::Pawn).intersects(turn.relative_rank(Rank::Seventh))
        || position.maybe_ep_square().is_some()
        || prey.any(|square| board.attacks_to(square, turn, board.occupied()).any())
}

/// What `m` wins or loses once the captures after it are over.
fn outcome(position: &Chess, m: Move) -> i32 {
    let mut after = position.clone();
    after.play_unchecked(m);
    booty(m) - best_capture(&after)
}

/// Whether `m` leaves a piece to be taken, with a loss that another move would avoid.
pub fn is_sacrifice(position: &Chess, m: Move) -> bool {
    let mut after = position.clone();
    after.play_unchecked(m);
    let board = after.board();
    let pieces = after.them() & !board.pawns() & !board.kings();
    if !pieces.into_iter().any(|square| attackers(board, square, after.turn()).any()) {
        return false;
    }
    let given = -outcome(position, m);
    let keeps_it = |&other: &Move| outcome(position, other) >= SACRIFICE - given;
    given >= SACRIFICE && position.legal_moves().iter().any(keeps_it)
}

/// Whether `m` captures or promotes, and comes out of the captures after it ahead.
pub(super) fn is_simple_gain(position: &Chess, m: Move) -> bool {
    booty(m) > 0 && outcome(position, m) > 0
}

/// The men that one side has won and lost along a line, without those that cancel out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Trade {
    /// Positive for won, and negative for lost.
    men: ByRole<i32>,
    /// What promotions have added to the side's balance.
    pub promoted: i32,
}

impl Trade {
    /// `moves` begin with one of the side's own, and it had just lost the `owed` piece.
    pub fn of(moves: &[Move], owed: Option<Role>) -> Self {
        let mut trade = Self::default();
        owed.into_iter().for_each(|role| trade.men[role] -= 1);
        let mut new_men = Vec::new();
        for (&m, sign) in moves.iter().zip([1, -1].into_iter().cycle()) {
            if let Some(mut victim) = m.capture() {
                // To give a rook for a new queen is to give it for a pawn.
                if new_men.contains(&m.to()) {
                    trade.promoted += sign * (value(victim) - value(Role::Pawn));
                    victim = Role::Pawn;
                }
                trade.men[victim] += sign;
            }
            trade.promoted += sign * (booty(m) - m.capture().map_or(0, value));
            let is_new = m.is_promotion() || m.from().is_some_and(|from| new_men.contains(&from));
            new_men.retain(|&square| square != m.to() && Some(square) != m.from());
            new_men.extend(is_new.then_some(m.to()));
        }
        let ByRole { knight, bishop, .. } = &mut trade.men;
        if *knight * *bishop < 0 {
            let swapped = knight.abs().min(bishop.abs()) * knight.signum();
            (*knight, *bishop) = (*knight - swapped, *bishop + swapped);
        }
        trade
    }

    /// In pawns.
    pub fn gain(self) -> i32 {
        Role::ALL.into_iter().map(|role| value(role) * self.men[role]).sum::<i32>() + self.promoted
    }

    /// Greatest first.
    pub fn won(self) -> Vec<Role> {
        self.listed(1)
    }

    pub fn lost(self) -> Vec<Role> {
        self.listed(-1)
    }

    fn listed(self, sign: i32) -> Vec<Role> {
        let each = |role| std::iter::repeat_n(role, (sign * self.men[role]).max(0) as usize);
        Role::ALL.into_iter().rev().flat_map(each).collect()
    }
}

/// The same trade as the other side sees it.
impl Neg for Trade {
    type Output = Self;

    fn neg(self) -> Self {
        Self { men: self.men.map(Neg::neg), promoted: -self.promoted }
    }
}
