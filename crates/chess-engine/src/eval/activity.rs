//! Terms about what pieces attack: mobility, files, outposts, threats and danger to the king.

use shakmaty::attacks::{
    bishop_attacks, king_attacks, knight_attacks, queen_attacks, rook_attacks,
};
use shakmaty::{Bitboard, Color, Role, Square};

use super::Pair;
use crate::board::Board;
use crate::geometry::{ahead, beside, files, forward, pawn_captures};

const BISHOP_PAIR: Pair = Pair::new(28, 50);
const PAWN_ON_BISHOPS_COLOUR: Pair = Pair::new(-2, -5);
const OUTPOST: Pair = Pair::new(22, 12);
const ROOK_WITHOUT_OWN_PAWN: Pair = Pair::new(14, 8);
const ROOK_WITHOUT_ANY_PAWN: Pair = Pair::new(18, 2);
const ATTACKED_BY_PAWN: Pair = Pair::new(48, 34);
const ATTACKED_BY_LESSER_PIECE: Pair = Pair::new(34, 22);
const HANGING: Pair = Pair::new(14, 16);

/// Mobility by the number of squares. The first few matter most: a piece with none is nearly lost.
const fn mobility_curve(usual: i32, middlegame: i32, endgame: i32) -> [Pair; 28] {
    let mut curve = [Pair::ZERO; 28];
    let mut squares = 0;
    while squares < 28 {
        let excess = (squares - usual) * 100 / (squares + usual);
        curve[squares as usize] = Pair::new(excess * middlegame / 100, excess * endgame / 100);
        squares += 1;
    }
    curve
}

static KNIGHT_MOBILITY: [Pair; 28] = mobility_curve(4, 40, 50);
static BISHOP_MOBILITY: [Pair; 28] = mobility_curve(6, 42, 56);
static ROOK_MOBILITY: [Pair; 28] = mobility_curve(6, 24, 64);
static QUEEN_MOBILITY: [Pair; 28] = mobility_curve(11, 24, 70);

/// What one side attacks.
#[derive(Debug)]
pub struct Activity {
    pub mobility: Pair,
    pub all: Bitboard,
    twice: Bitboard,
    by_role: [Bitboard; 6],
    /// The pieces that bear on the squares around the other king, and the sum of their weights.
    besiegers: i32,
    siege: i32,
}

impl Activity {
    #[inline(always)]
    pub fn of(board: &Board, us: Color) -> Self {
        let pawns = board.pieces(us, Role::Pawn);
        let (by_pawns, by_king) = (pawn_captures(us, pawns), king_attacks(board.king(us)));
        let none = Bitboard::EMPTY;
        let mut activity = Self {
            mobility: Pair::ZERO,
            all: by_pawns | by_king,
            twice: by_pawns & by_king,
            by_role: [by_pawns, none, none, none, none, by_king],
            besiegers: 0,
            siege: 0,
        };
        let stuck = pawns & forward(!us, board.occupied());
        let useful =
            !(stuck.with(board.king(us)) | pawn_captures(!us, board.pieces(!us, Role::Pawn)));
        let zone = king_zone(board.king(!us));
        // Bishops and rooks see through the pieces that they form a battery with.
        let solid = board.occupied() ^ board.pieces(us, Role::Queen);
        for from in board.pieces(us, Role::Knight) {
            activity.add(Role::Knight, knight_attacks(from), useful, zone);
        }
        for from in board.pieces(us, Role::Bishop) {
            activity.add(Role::Bishop, bishop_attacks(from, solid), useful, zone);
        }
        for from in board.pieces(us, Role::Rook) {
            let attacks = rook_attacks(from, solid ^ board.pieces(us, Role::Rook));
            activity.add(Role::Rook, attacks, useful, zone);
        }
        for from in board.pieces(us, Role::Queen) {
            activity.add(Role::Queen, queen_attacks(from, board.occupied()), useful, zone);
        }
        activity
    }

    #[inline(always)]
    fn add(&mut self, role: Role, attacks: Bitboard, useful: Bitboard, zone: Bitboard) {
        let (curve, weight) = match role {
            Role::Knight => (&KNIGHT_MOBILITY, 9),
            Role::Bishop => (&BISHOP_MOBILITY, 7),
            Role::Rook => (&ROOK_MOBILITY, 8),
            _ => (&QUEEN_MOBILITY, 10),
        };
        self.mobility += curve[(attacks & useful).count()];
        self.twice |= self.all & attacks;
        self.all |= attacks;
        self.by_role[role as usize - 1] |= attacks;
        let besieges = i32::from(attacks.intersects(zone));
        self.besiegers += besieges;
        self.siege += besieges * weight;
    }

    #[inline(always)]
    fn by(&self, role: Role) -> Bitboard {
        self.by_role[role as usize - 1]
    }
}

#[inline(always)]
fn king_zone(king: Square) -> Bitboard {
    let inner =
        Square::new(king.file().to_u32().clamp(1, 6) + 8 * king.rank().to_u32().clamp(1, 6));
    king_attacks(inner).with(inner)
}

/// The bishop pair, bishops behind their own pawns, and knights that no pawn can chase away.
#[inline(always)]
pub fn minor_pieces(board: &Board, us: Color) -> Pair {
    let (pawns, bishops) = (board.pieces(us, Role::Pawn), board.pieces(us, Role::Bishop));
    let on = |colour: Bitboard| if bishops.intersects(colour) { colour } else { Bitboard::EMPTY };
    let colours = on(Bitboard::LIGHT_SQUARES) | on(Bitboard::DARK_SQUARES);
    let fourth_to_sixth_rank = Bitboard(us.fold_wb(0xff_ffff << 24, 0xff_ffff << 16));
    let chased = beside(ahead(!us, board.pieces(!us, Role::Pawn)));
    let outposts = fourth_to_sixth_rank & pawn_captures(us, pawns) & !chased;
    let misplaced = if colours == Bitboard::FULL { Bitboard::EMPTY } else { pawns & colours };
    BISHOP_PAIR * i32::from(colours == Bitboard::FULL)
        + PAWN_ON_BISHOPS_COLOUR.each(misplaced)
        + OUTPOST.each(board.pieces(us, Role::Knight) & outposts)
}

#[inline(always)]
pub fn open_files(board: &Board, us: Color) -> Pair {
    let rooks = board.pieces(us, Role::Rook) & !files(board.pieces(us, Role::Pawn));
    ROOK_WITHOUT_OWN_PAWN.each(rooks)
        + ROOK_WITHOUT_ANY_PAWN.each(rooks & !files(board.pieces(!us, Role::Pawn)))
}

#[inline(always)]
pub fn threats(board: &Board, us: Color, ours: &Activity, theirs: &Activity) -> Pair {
    let by_minors = ours.by(Role::Knight) | ours.by(Role::Bishop);
    let outranked = board.pieces(!us, Role::Rook) & by_minors
        | board.pieces(!us, Role::Queen) & (by_minors | ours.by(Role::Rook));
    ATTACKED_BY_PAWN.each(board.officers(!us) & ours.by(Role::Pawn))
        + ATTACKED_BY_LESSER_PIECE.each(outranked)
        + HANGING.each(board.side(!us).without(board.king(!us)) & ours.all & !theirs.all)
}

/// The cost of the attack on our king. It grows with the square: attackers help each other.
#[inline(always)]
pub fn king_danger(board: &Board, us: Color, ours: &Activity, theirs: &Activity) -> Pair {
    let king = board.king(us);
    let weak = theirs.all & !ours.twice & (!ours.all | ours.by(Role::King) | ours.by(Role::Queen));
    let safe = !board.side(!us) & (!ours.all | weak & theirs.twice);
    let diagonal = bishop_attacks(king, board.occupied());
    let straight = rook_attacks(king, board.occupied());
    let check = |role, squares: Bitboard| i32::from((squares & safe).intersects(theirs.by(role)));
    let pressure = theirs.siege
        + 3 * theirs.besiegers * (theirs.besiegers - 1)
        + 7 * (weak & king_zone(king)).count() as i32
        + 3 * (theirs.all & ours.by(Role::King)).count() as i32
        + 24 * check(Role::Knight, knight_attacks(king))
        + 14 * check(Role::Bishop, diagonal)
        + 24 * check(Role::Rook, straight)
        + 18 * check(Role::Queen, diagonal | straight)
        - if board.pieces(!us, Role::Queen).any() { 6 } else { 36 };
    let pressure = pressure.clamp(0, 150);
    Pair::new(-pressure * pressure / 36, -pressure / 3)
}
