//! What the opponent threatens, and how short of room a king is. These are the positions in which
//! a glance at the evaluation misleads.

use shakmaty::attacks::{attacks, bishop_attacks, king_attacks, knight_attacks, rook_attacks};
use shakmaty::{Bitboard, Role};

use super::{Board, Move};
use crate::geometry::pawn_captures;

/// A king with no more free squares than this may be mated at any moment.
const FEW_FLIGHTS: usize = 1;
/// What is lost when a lesser piece takes a queen, and when one takes any other piece.
const QUEEN_STAKE: i32 = 500;
const OTHER_STAKE: i32 = 200;

/// What the side to move has to fear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Threats {
    /// The squares that the opponent attacks.
    pub squares: Bitboard,
    /// Those that its pawns attack; with its minor pieces; and with its rooks too.
    by_lesser: [Bitboard; 3],
    /// Roughly the centipawns that the opponent would gain by taking a piece with a lesser one.
    pub at_stake: i32,
}

impl Threats {
    /// Where a piece of this `role` can be taken by a lesser one.
    #[inline(always)]
    pub fn to(&self, role: Role) -> Bitboard {
        let [by_pawns, by_minors, by_rooks] = self.by_lesser;
        let none = Bitboard::EMPTY;
        [none, by_pawns, by_pawns, by_minors, by_rooks, none][role as usize - 1]
    }
}

impl Board {
    #[inline(always)]
    pub fn threats(&self) -> Threats {
        let (them, occupied) = (!self.turn, self.occupied());
        let (ours, theirs) = (|role| self.pieces(self.turn, role), |role| self.pieces(them, role));
        let by_pawns = pawn_captures(them, theirs(Role::Pawn));
        let mut by_minors = by_pawns;
        for from in theirs(Role::Knight) {
            by_minors |= knight_attacks(from);
        }
        for from in theirs(Role::Bishop) {
            by_minors |= bishop_attacks(from, occupied);
        }
        let mut by_rooks = by_minors;
        for from in theirs(Role::Rook) {
            by_rooks |= rook_attacks(from, occupied);
        }
        let mut squares = by_rooks | king_attacks(self.king(them));
        for from in theirs(Role::Queen) {
            squares |= bishop_attacks(from, occupied) | rook_attacks(from, occupied);
        }
        let lesser =
            by_minors & ours(Role::Rook) | by_pawns & (ours(Role::Knight) | ours(Role::Bishop));
        let queen = by_rooks & ours(Role::Queen);
        let at_stake =
            if queen.any() { QUEEN_STAKE } else { OTHER_STAKE * i32::from(lesser.any()) };
        Threats { squares, by_lesser: [by_pawns, by_minors, by_rooks], at_stake }
    }

    /// Whether the king of the side to move is under fire, and has hardly anywhere to go.
    #[inline(always)]
    pub fn is_besieged(&self, threats: Threats) -> bool {
        let around = king_attacks(self.king(self.turn));
        (around & threats.squares).more_than_one()
            && (around & !threats.squares & !self.side(self.turn)).count() <= FEW_FLIGHTS
    }

    /// Whether `m` gives a check that leaves the king hardly anywhere to go.
    #[inline(always)]
    pub fn corners(&self, m: Move) -> bool {
        self.checks_directly(m) && self.flights_after(m) <= FEW_FLIGHTS
    }

    /// Whether a piece other than a pawn has such a check.
    pub fn can_corner(&self) -> bool {
        let mut found = false;
        self.piece_moves(!self.side(self.turn), &self.checking_squares(), &mut |m| {
            found = found || self.flights_after(m) <= FEW_FLIGHTS;
        });
        found
    }

    /// The moves that the opponent's king has after the ordinary move `m`.
    fn flights_after(&self, m: Move) -> usize {
        let (us, king) = (self.turn, self.king(!self.turn));
        let occupied = self.occupied().without(m.from()).with(m.to()).without(king);
        let covered = attacks(m.to(), self.mover(m).of(us), occupied);
        let open = king_attacks(king) & !self.side(!us).without(m.to()) & !covered;
        let is_safe = |&square: &_| self.attackers(square, occupied).is_disjoint(self.side(us));
        open.into_iter().filter(is_safe).count()
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::Position;

    use super::*;
    use crate::board::tests::random_positions;

    #[test]
    fn threats_and_flights_are_those_of_the_rules() {
        let mut checks = 0;
        for position in random_positions().into_iter().step_by(7) {
            let (board, pieces) = (Board::new(&position), position.board());
            let attackers = pieces.by_color(!position.turn()).into_iter();
            let attacked = attackers.fold(Bitboard::EMPTY, |all, at| all | pieces.attacks_from(at));
            assert_eq!(board.threats().squares, attacked);
            for m in position.legal_moves() {
                let ours = Move::from_shakmaty(m).unwrap();
                if ours.is_normal() && board.checks_directly(ours) {
                    let replies = position.clone().play(m).unwrap().legal_moves();
                    let flights = replies.iter().filter(|reply| reply.role() == Role::King).count();
                    assert_eq!(board.flights_after(ours), flights, "{position:?} {m}");
                    checks += 1;
                }
            }
        }
        assert!(checks > 100, "{checks}");
    }
}
