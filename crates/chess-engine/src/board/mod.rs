//! The search's own position: copied for each move, with its hash key, checks, pins and material
//! kept up to date.

mod danger;
mod exchange;
mod generate;
mod moves;
#[cfg(test)]
pub mod tests;
mod zobrist;

use shakmaty::attacks::{
    between, bishop_attacks, king_attacks, knight_attacks, pawn_attacks, rook_attacks,
};
use shakmaty::{Bitboard, CastlingMode, CastlingSide, Chess, Color, Position, Role, Setup, Square};

use crate::eval::{Pair, placement};
pub use danger::Threats;
pub use generate::{MAX_MOVES, Targets};
pub use moves::{Kind, Move};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    by_role: [Bitboard; 6],
    by_color: [Bitboard; 2],
    roles: [Option<Role>; 64],
    kings: [Square; 2],
    material: [Pair; 2],
    placement: [Pair; 2],
    /// The rooks that may still castle.
    castling: Bitboard,
    /// Set only if the capture is legal, or repetitions would be missed.
    en_passant: Option<Square>,
    checkers: Bitboard,
    /// Pieces of either colour that alone shield the king of the side to move.
    pinned: Bitboard,
    key: u64,
    turn: Color,
    halfmoves: u8,
}

impl Board {
    pub fn new(position: &Chess) -> Self {
        let mut board = Self {
            by_role: [Bitboard::EMPTY; 6],
            by_color: [Bitboard::EMPTY; 2],
            roles: [None; 64],
            kings: [Square::A1; 2],
            material: [Pair::ZERO; 2],
            placement: [Pair::ZERO; 2],
            castling: position.castles().castling_rights(),
            en_passant: position.legal_ep_square(),
            checkers: Bitboard::EMPTY,
            pinned: Bitboard::EMPTY,
            key: position.turn().fold_wb(zobrist::WHITE_TO_MOVE, 0),
            turn: position.turn(),
            halfmoves: u8::try_from(position.halfmoves()).unwrap_or(u8::MAX),
        };
        for (square, piece) in position.board() {
            board.put(piece.color, piece.role, square);
        }
        for square in board.castling.into_iter().chain(board.en_passant) {
            board.key ^= zobrist::right(square);
        }
        board.find_checks_and_pins();
        board
    }

    /// The same position without its clock, unless no game could reach it.
    pub fn to_position(&self) -> Option<Chess> {
        let piece = |square| {
            let color = Color::from_white(self.side(Color::White).contains(square));
            Some((square, self.role_at(square)?.of(color)))
        };
        let setup = Setup {
            board: self.occupied().into_iter().filter_map(piece).collect(),
            turn: self.turn,
            castling_rights: self.castling,
            ep_square: self.en_passant,
            ..Setup::empty()
        };
        setup.position(CastlingMode::Chess960).ok()
    }

    pub fn turn(&self) -> Color {
        self.turn
    }

    pub fn key(&self) -> u64 {
        self.key
    }

    /// The key for stored results, which depend on the clock once the fifty-move rule is in sight.
    pub fn table_key(&self) -> u64 {
        if self.halfmoves < 80 { self.key } else { self.key ^ zobrist::clock(self.halfmoves) }
    }

    /// The key after `m`, unless that is a special move or changes a right. It is known long before
    /// the move has been made.
    #[inline(always)]
    pub fn likely_key(&self, m: Move) -> u64 {
        let [from, to] = [m.from(), m.to()].map(|at| zobrist::piece(self.turn, self.mover(m), at));
        let victim =
            self.role_at(m.to()).map_or(0, |role| zobrist::piece(!self.turn, role, m.to()));
        self.key ^ zobrist::WHITE_TO_MOVE ^ from ^ to ^ victim
    }

    /// Plies since the last capture or pawn move.
    pub fn halfmoves(&self) -> u8 {
        self.halfmoves
    }

    pub fn in_check(&self) -> bool {
        self.checkers.any()
    }

    pub fn all(&self, role: Role) -> Bitboard {
        self.by_role[role as usize - 1]
    }

    pub fn side(&self, color: Color) -> Bitboard {
        self.by_color[color as usize]
    }

    pub fn pieces(&self, color: Color, role: Role) -> Bitboard {
        self.side(color) & self.all(role)
    }

    /// Knights, bishops, rooks and queens.
    pub fn officers(&self, color: Color) -> Bitboard {
        self.side(color) & !(self.all(Role::Pawn) | self.all(Role::King))
    }

    pub fn occupied(&self) -> Bitboard {
        self.by_color[0] | self.by_color[1]
    }

    pub fn king(&self, color: Color) -> Square {
        self.kings[color as usize]
    }

    pub fn role_at(&self, square: Square) -> Option<Role> {
        self.roles[square as usize]
    }

    pub fn material(&self, color: Color) -> Pair {
        self.material[color as usize]
    }

    pub fn placement(&self, color: Color) -> Pair {
        self.placement[color as usize]
    }

    /// The piece that makes the move `m`.
    pub fn mover(&self, m: Move) -> Role {
        self.role_at(m.from()).expect("a move starts on a piece")
    }

    pub fn victim(&self, m: Move) -> Option<Role> {
        match m.kind() {
            Kind::EnPassant => Some(Role::Pawn),
            Kind::Castle => None,
            _ => self.role_at(m.to()),
        }
    }

    /// Whether `m` neither captures nor promotes.
    pub fn is_quiet(&self, m: Move) -> bool {
        if m.is_normal() { self.role_at(m.to()).is_none() } else { m.kind() == Kind::Castle }
    }

    /// Whether no sequence of moves can end in mate, for want of material.
    pub fn is_insufficient_material(&self) -> bool {
        if (self.all(Role::Pawn) | self.all(Role::Rook) | self.all(Role::Queen)).any() {
            return false;
        }
        let minors = self.all(Role::Knight) | self.all(Role::Bishop);
        !minors.more_than_one()
            || minors == self.all(Role::Bishop) & Bitboard::LIGHT_SQUARES
            || minors == self.all(Role::Bishop) & Bitboard::DARK_SQUARES
    }

    /// Makes the legal move `m`.
    #[inline(always)]
    pub fn play(&mut self, m: Move) {
        let (us, from, to, role) = (self.turn, m.from(), m.to(), self.mover(m));
        self.hand_over();
        self.take(us, role, from);
        if m.kind() == Kind::Castle {
            let side = CastlingSide::from_king_side(from < to);
            self.take(us, Role::Rook, to);
            self.put(us, Role::Rook, side.rook_to(us));
            self.put(us, Role::King, side.king_to(us));
        } else {
            if let Some(victim) = self.role_at(to) {
                self.take(!us, victim, to);
                self.halfmoves = 0;
            } else if m.kind() == Kind::EnPassant {
                self.take(!us, Role::Pawn, Square::from_coords(to.file(), from.rank()));
            }
            self.put(us, if let Kind::Promotion(new) = m.kind() { new } else { role }, to);
        }

        let home = if role == Role::King { us.backrank().into() } else { Bitboard::EMPTY };
        for rook in self.castling & home.with(from).with(to) {
            self.castling.toggle(rook);
            self.key ^= zobrist::right(rook);
        }
        self.find_checks_and_pins();
        if role == Role::Pawn {
            self.halfmoves = 0;
            if from.abs_diff(to) == 16 {
                self.offer_en_passant(Square::new((from.to_u32() + to.to_u32()) / 2));
            }
        }
    }

    /// Gives the move to the opponent. The side to move must not be in check.
    pub fn pass(&mut self) {
        self.hand_over();
        self.find_checks_and_pins();
    }

    fn hand_over(&mut self) {
        self.turn = !self.turn;
        self.key ^= zobrist::WHITE_TO_MOVE ^ self.en_passant.take().map_or(0, zobrist::right);
        self.halfmoves = self.halfmoves.saturating_add(1);
    }

    fn offer_en_passant(&mut self, square: Square) {
        let capturers = pawn_attacks(!self.turn, square) & self.pieces(self.turn, Role::Pawn);
        if capturers.into_iter().any(|from| self.is_safe(Move::new(from, square, Kind::EnPassant)))
        {
            self.en_passant = Some(square);
            self.key ^= zobrist::right(square);
        }
    }

    #[inline(always)]
    fn put(&mut self, color: Color, role: Role, square: Square) {
        self.toggle(color, role, square);
        self.roles[square as usize] = Some(role);
        self.material[color as usize] += placement::worth(role);
        self.placement[color as usize] += placement::bonus(color, role, square);
        if role == Role::King {
            self.kings[color as usize] = square;
        }
    }

    #[inline(always)]
    fn take(&mut self, color: Color, role: Role, square: Square) {
        self.toggle(color, role, square);
        self.roles[square as usize] = None;
        self.material[color as usize] -= placement::worth(role);
        self.placement[color as usize] -= placement::bonus(color, role, square);
    }

    #[inline(always)]
    fn toggle(&mut self, color: Color, role: Role, square: Square) {
        self.by_role[role as usize - 1].toggle(square);
        self.by_color[color as usize].toggle(square);
        self.key ^= zobrist::piece(color, role, square);
    }

    #[inline(always)]
    fn find_checks_and_pins(&mut self) {
        let (king, theirs) = (self.king(self.turn), self.side(!self.turn));
        let leapers = knight_attacks(king) & self.all(Role::Knight)
            | pawn_attacks(self.turn, king) & self.all(Role::Pawn);
        self.checkers = leapers & theirs;
        self.pinned = Bitboard::EMPTY;
        for slider in self.sliders_to(king, Bitboard::EMPTY) & theirs {
            let shield = between(king, slider) & self.occupied();
            if shield.is_empty() {
                self.checkers.add(slider);
            } else if !shield.more_than_one() {
                self.pinned |= shield;
            }
        }
    }

    #[inline(always)]
    fn sliders_to(&self, square: Square, occupied: Bitboard) -> Bitboard {
        bishop_attacks(square, occupied) & (self.all(Role::Bishop) | self.all(Role::Queen))
            | rook_attacks(square, occupied) & (self.all(Role::Rook) | self.all(Role::Queen))
    }

    /// The pieces of both colours that attack `square` if only `occupied` is left on the board.
    #[inline(always)]
    fn attackers(&self, square: Square, occupied: Bitboard) -> Bitboard {
        let attackers = self.sliders_to(square, occupied)
            | knight_attacks(square) & self.all(Role::Knight)
            | king_attacks(square) & self.all(Role::King)
            | pawn_attacks(Color::White, square) & self.pieces(Color::Black, Role::Pawn)
            | pawn_attacks(Color::Black, square) & self.pieces(Color::White, Role::Pawn);
        attackers & occupied
    }
}
