//! Lists moves in two stages, and decides which are legal.
//!
//! Whether a move exposes its king is asked only when the search gets to it: most never are.

use shakmaty::attacks::{
    between, bishop_attacks, king_attacks, knight_attacks, pawn_attacks, queen_attacks, ray,
    rook_attacks,
};
use shakmaty::{Bitboard, CastlingSide, Rank, Role, Square};

use super::{Board, Kind, Move};
use crate::geometry::{forward, pawn_captures};

/// More than fifteen queens and a king can have.
pub const MAX_MOVES: usize = 416;

/// For each role, the squares that it may move to.
#[derive(Clone, Copy, Debug)]
pub struct Targets([Bitboard; 6]);

impl Targets {
    pub const ALL: Self = Self([Bitboard::FULL; 6]);

    pub fn of(&self, role: Role) -> Bitboard {
        self.0[role as usize - 1]
    }
}

impl Board {
    /// Captures and promotions, some of which may leave the king in check.
    #[inline(always)]
    pub fn noisy_moves(&self, mut emit: impl FnMut(Move)) {
        let (us, theirs) = (self.turn, self.side(!self.turn));
        let (pawns, answers) = (self.pieces(us, Role::Pawn), self.answers_to_check());
        let mut pawn_move = |from, to| {
            if Bitboard::BACKRANKS.contains(to) {
                for role in [Role::Queen, Role::Knight, Role::Rook, Role::Bishop] {
                    emit(Move::new(from, to, Kind::Promotion(role)));
                }
            } else {
                emit(Move::new(from, to, Kind::Normal));
            }
        };
        for to in pawn_captures(us, pawns) & theirs & answers {
            for from in pawn_attacks(!us, to) & pawns {
                pawn_move(from, to);
            }
        }
        for to in forward(us, pawns) & Bitboard::BACKRANKS & !self.occupied() & answers {
            pawn_move(self.behind(to, 1), to);
        }
        if let Some(to) = self.en_passant {
            for from in pawn_attacks(!us, to) & pawns {
                emit(Move::new(from, to, Kind::EnPassant));
            }
        }
        self.piece_moves(theirs, &Targets::ALL, &mut emit);
    }

    /// The other moves, as far as they end on `targets`.
    #[inline(always)]
    pub fn quiet_moves(&self, targets: &Targets, mut emit: impl FnMut(Move)) {
        let (single, double) = self.pushes(self.pieces(self.turn, Role::Pawn));
        let allowed = self.answers_to_check() & targets.of(Role::Pawn) & !Bitboard::BACKRANKS;
        for (squares, steps) in [(single, 1), (double, 2)] {
            for to in squares & allowed {
                emit(Move::new(self.behind(to, steps), to, Kind::Normal));
            }
        }
        self.piece_moves(!self.occupied(), targets, &mut emit);
        for rook in self.castling & self.side(self.turn) & targets.of(Role::King) {
            if self.has_room_to_castle(rook) {
                emit(Move::new(self.king(self.turn), rook, Kind::Castle));
            }
        }
    }

    pub fn legal_moves(&self, mut emit: impl FnMut(Move)) {
        let mut emit_if_safe = |m| {
            if self.is_safe(m) {
                emit(m);
            }
        };
        self.noisy_moves(&mut emit_if_safe);
        self.quiet_moves(&Targets::ALL, &mut emit_if_safe);
    }

    /// Cheap enough for every node, since a free pawn or king usually settles it.
    pub fn has_legal_move(&self) -> bool {
        let (free_pushes, _) = self.pushes(self.pieces(self.turn, Role::Pawn) & !self.pinned);
        if (free_pushes & self.answers_to_check()).any() {
            return true;
        }
        let king = self.king(self.turn);
        let mut steps = (king_attacks(king) & !self.side(self.turn)).into_iter();
        let mut found = steps.any(|to| self.is_safe(Move::new(king, to, Kind::Normal)));
        if !found {
            self.legal_moves(|_| found = true);
        }
        found
    }

    /// Whether a move remembered from another position would be generated here.
    pub fn is_candidate(&self, m: Move) -> bool {
        let (us, from, to) = (self.turn, m.from(), m.to());
        if !self.side(us).contains(from) {
            return false;
        }
        let role = self.mover(m);
        let reach = match (m.kind(), role) {
            (Kind::Castle, Role::King) => {
                return (self.castling & self.side(us)).contains(to) && self.has_room_to_castle(to);
            }
            (Kind::EnPassant, Role::Pawn) => {
                return self.en_passant == Some(to) && pawn_attacks(us, from).contains(to);
            }
            (Kind::Normal | Kind::Promotion(_), Role::Pawn) => {
                let (single, double) = self.pushes(from.into());
                let ranks = if m.is_normal() { !Bitboard::BACKRANKS } else { Bitboard::BACKRANKS };
                (single | double | pawn_attacks(us, from) & self.side(!us)) & ranks
            }
            (Kind::Normal, _) => self.reach(role, from) & !self.side(us),
            _ => return false,
        };
        reach.contains(to) && (role == Role::King || self.answers_to_check().contains(to))
    }

    /// Whether the generated move `m` keeps its king out of check.
    #[inline]
    pub fn is_safe(&self, m: Move) -> bool {
        let (us, from, to, king) = (self.turn, m.from(), m.to(), self.king(self.turn));
        let occupied = self.occupied().without(from);
        let unattacked =
            |square, occupied| self.attackers(square, occupied).is_disjoint(self.side(!us));
        match m.kind() {
            Kind::EnPassant => unattacked(king, occupied.without(self.behind(to, 1)).with(to)),
            Kind::Castle => {
                // In Chess960 the rook itself may have been shielding the king's new square.
                let side = CastlingSide::from_king_side(from < to);
                let (king_to, rook_to) = (side.king_to(us), side.rook_to(us));
                between(from, king_to).into_iter().all(|square| unattacked(square, occupied))
                    && unattacked(king_to, occupied.without(to).with(rook_to))
            }
            _ if from == king => unattacked(to, occupied),
            _ => !self.pinned.contains(from) || ray(king, from).contains(to),
        }
    }

    /// The squares from which each role would attack the opponent's king.
    pub fn checking_squares(&self) -> Targets {
        let king = self.king(!self.turn);
        let diagonal = bishop_attacks(king, self.occupied());
        let straight = rook_attacks(king, self.occupied());
        let (pawn, knight) = (pawn_attacks(!self.turn, king), knight_attacks(king));
        Targets([pawn, knight, diagonal, straight, diagonal | straight, Bitboard::EMPTY])
    }

    /// Whether the piece that makes the ordinary move `m` then attacks the king.
    #[inline(always)]
    pub fn checks_directly(&self, m: Move) -> bool {
        self.reach(self.mover(m), m.to()).contains(self.king(!self.turn))
    }

    #[inline(always)]
    pub(super) fn piece_moves(
        &self,
        squares: Bitboard,
        targets: &Targets,
        emit: &mut impl FnMut(Move),
    ) {
        let (us, answers) = (self.turn, squares & self.answers_to_check());
        for role in [Role::Knight, Role::Bishop, Role::Rook, Role::Queen, Role::King] {
            let allowed = targets.of(role) & if role == Role::King { squares } else { answers };
            for from in self.pieces(us, role) {
                for to in self.reach(role, from) & allowed {
                    emit(Move::new(from, to, Kind::Normal));
                }
            }
        }
    }

    /// What a piece of the side to move attacks. shakmaty's `attacks` is not inlined, which costs.
    #[inline(always)]
    fn reach(&self, role: Role, from: Square) -> Bitboard {
        match role {
            Role::Pawn => pawn_attacks(self.turn, from),
            Role::Knight => knight_attacks(from),
            Role::Bishop => bishop_attacks(from, self.occupied()),
            Role::Rook => rook_attacks(from, self.occupied()),
            Role::Queen => queen_attacks(from, self.occupied()),
            Role::King => king_attacks(from),
        }
    }

    /// Where a piece other than the king may go: anywhere, unless there is a check to answer.
    fn answers_to_check(&self) -> Bitboard {
        match self.checkers.first() {
            None => Bitboard::FULL,
            Some(_) if self.checkers.more_than_one() => Bitboard::EMPTY,
            Some(checker) => between(self.king(self.turn), checker).with(checker),
        }
    }

    /// Where `pawns` get with one step, and with two.
    fn pushes(&self, pawns: Bitboard) -> (Bitboard, Bitboard) {
        let (us, empty) = (self.turn, !self.occupied());
        let single = forward(us, pawns) & empty;
        (single, forward(us, single & us.relative_rank(Rank::Third)) & empty)
    }

    fn behind(&self, square: Square, ranks: i32) -> Square {
        Square::new((square as i32 + ranks * self.turn.fold_wb(-8, 8)) as u32 & 63)
    }

    fn has_room_to_castle(&self, rook: Square) -> bool {
        let (us, king) = (self.turn, self.king(self.turn));
        let side = CastlingSide::from_king_side(king < rook);
        let path = |from, to| between(from, to).with(to);
        let paths = path(king, side.king_to(us)) | path(rook, side.rook_to(us));
        !self.in_check() && paths.is_disjoint(self.occupied().without(king).without(rook))
    }
}
