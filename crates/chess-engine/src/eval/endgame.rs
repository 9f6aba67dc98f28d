//! Terms about turning a lead into a win: trading down, cornering a bare king, and endings that
//! cannot be won.

use shakmaty::{Bitboard, Color, File, Rank, Role, Square};

use super::pair::OPENING;
use super::{Pair, lone_pawn, placement};
use crate::board::Board;

/// A lead in material counts for more with every piece that leaves the board.
#[inline(always)]
pub fn trading_down(board: &Board, us: Color) -> Pair {
    let lead = board.material(us).endgame() - board.material(!us).endgame();
    Pair::new(0, lead.clamp(0, 800) / 8)
}

/// Leads the king to a bare king and drives that to the edge, where the search can see the mate.
#[inline(always)]
pub fn cornering(board: &Board, us: Color) -> Pair {
    if board.side(!us).more_than_one() || board.officers(us).is_empty() {
        return Pair::ZERO;
    }
    let prey = board.king(!us);
    let steps =
        |to: Square| (prey.file().distance(to.file()) + prey.rank().distance(to.rank())) as i32;
    let nearer = |[a, b]: [Square; 2]| steps(a).min(steps(b));
    let dark = nearer([Square::A1, Square::H8]);
    let light = nearer([Square::A8, Square::H1]);
    // Bishop and knight mate only in a corner of the bishop's colour.
    let only_minors = (board.all(Role::Rook) | board.all(Role::Queen)).is_empty();
    let corner = match board.all(Role::Bishop).single_square() {
        Some(bishop) if only_minors => 3 * (7 - if bishop.is_dark() { dark } else { light }),
        _ => 7 - dark.min(light),
    };
    Pair::new(0, 12 * corner + 8 * (14 - steps(board.king(us))))
}

/// Whether the pieces of `side` can mate a bare king by force, without a promotion.
#[inline(always)]
pub fn can_force_mate(board: &Board, side: Color) -> bool {
    let ours = |role| board.pieces(side, role);
    let (bishops, knights) = (ours(Role::Bishop), ours(Role::Knight));
    (ours(Role::Rook) | ours(Role::Queen)).any()
        || bishops.intersects(Bitboard::DARK_SQUARES) && bishops.intersects(Bitboard::LIGHT_SQUARES)
        || bishops.any() && knights.any()
        || knights.count() > 2
}

#[inline(always)]
pub fn phase(board: &Board) -> i32 {
    let minors = board.all(Role::Knight) | board.all(Role::Bishop);
    let weight =
        minors.count() + 2 * board.all(Role::Rook).count() + 4 * board.all(Role::Queen).count();
    (weight as i32).min(OPENING)
}

/// The part of White's `lead` that the side ahead cannot hope to convert, with the same sign.
#[inline(always)]
pub fn unwinnable(board: &Board, lead: i32) -> i32 {
    lead * drawishness(board, Color::from_white(lead > 0)) / 16
}

/// From 0, an ordinary position, to 16, a dead draw.
#[inline(always)]
fn drawishness(board: &Board, leader: Color) -> i32 {
    let (pawns, officers) = (board.pieces(leader, Role::Pawn), board.officers(leader));
    let (bishops, defenders) = (board.all(Role::Bishop), board.officers(!leader));
    if pawns.is_empty() {
        let force = |side| {
            let pawns = placement::worth(Role::Pawn).each(board.pieces(side, Role::Pawn));
            board.material(side).middlegame() - pawns.middlegame()
        };
        let minor = placement::worth(Role::Bishop).middlegame();
        let two_knights = officers == board.pieces(leader, Role::Knight) && officers.count() == 2;
        return match force(leader) {
            _ if board.is_insufficient_material() => 16,
            ours if ours <= minor => 16,
            _ if two_knights => 15,
            ours if ours - force(!leader) <= minor => 13,
            _ => 0,
        };
    }
    if officers.more_than_one() {
        return 0;
    }
    let is_bare = !board.side(!leader).more_than_one();
    if let Some(pawn) = pawns.single_square().filter(|_| is_bare && officers.is_empty()) {
        let kings = [leader, !leader].map(|side| board.king(side));
        return if lone_pawn::wins(leader, board.turn(), pawn, kings) { 0 } else { 16 };
    }
    // A king in the corner stops rook's pawns, unless a bishop can drive it out.
    for file in [File::A, File::H] {
        let corner = Square::from_coords(file, (!leader).backrank());
        let colour =
            if corner.is_dark() { Bitboard::DARK_SQUARES } else { Bitboard::LIGHT_SQUARES };
        if pawns.is_subset(file)
            && officers.is_subset(bishops & !colour)
            && board.king(!leader).distance(corner) <= 1
        {
            return if is_bare { 16 } else { 15 };
        }
    }
    // A bishop in front of its knight's pawn shuts the only door to the corner. A bare king
    // there is stalemated, unless the bishop is given up for a drawn pawn.
    let relative = |file, rank| Square::from_coords(file, leader.relative_rank(rank));
    for (edge, next) in [(File::A, File::B), (File::H, File::G)] {
        let refuges = [relative(edge, Rank::Eighth), relative(next, Rank::Seventh)];
        if pawns == relative(next, Rank::Sixth).into()
            && officers & bishops == relative(edge, Rank::Seventh).into()
            && is_bare
            && refuges.contains(&board.king(!leader))
        {
            return 16;
        }
    }
    let opposite_bishops = officers | defenders == bishops
        && officers.any()
        && (bishops & Bitboard::DARK_SQUARES).count() == 1
        && (bishops & Bitboard::LIGHT_SQUARES).count() == 1;
    if opposite_bishops { 8 } else { 0 }
}
