//! Terms about pawns: their structure, passed pawns, and the shelter that they give the king.

use shakmaty::{Bitboard, Color, Rank, Role};

use super::Pair;
use crate::board::Board;
use crate::geometry::{ahead, beside, files, forward, pawn_captures};

const ISOLATED: Pair = Pair::new(-9, -11);
const DOUBLED: Pair = Pair::new(-9, -20);
const BACKWARD: Pair = Pair::new(-8, -7);
const DEFENDED: Pair = Pair::new(7, 6);
const ABREAST: Pair = Pair::new(4, 3);

/// How much a passed pawn matters on each rank.
const URGENCY: [i32; 8] = [0, 1, 1, 3, 6, 11, 17, 0];
const PASSED: Pair = Pair::new(5, 5);
const FREE_TO_ADVANCE: Pair = Pair::new(1, 2);
const CLEAR_PATH: Pair = Pair::new(1, 2);
const UNSTOPPABLE: Pair = Pair::new(0, 350);

const SHIELD_GONE: Pair = Pair::new(-20, 0);
const SHIELD_ADVANCED: Pair = Pair::new(-8, 0);
const FILE_OPEN_TO_KING: Pair = Pair::new(-10, 0);
const STORMING_PAWN: Pair = Pair::new(-8, 0);

#[inline(always)]
pub fn structure(board: &Board, us: Color) -> Pair {
    let (ours, theirs) = (board.pieces(us, Role::Pawn), board.pieces(!us, Role::Pawn));
    let isolated = ours & !beside(files(ours));
    let left_behind = ours & !isolated & !beside(ours | ahead(us, ours));
    ISOLATED.each(isolated)
        + DOUBLED.each(ours & ahead(us, ours))
        + BACKWARD.each(forward(us, left_behind) & pawn_captures(!us, theirs))
        + DEFENDED.each(ours & pawn_captures(us, ours))
        + ABREAST.each(ours & beside(ours))
}

/// `guarded` is every square that the opponent attacks.
#[inline(always)]
pub fn passed(board: &Board, us: Color, guarded: Bitboard) -> Pair {
    let ours = board.pieces(us, Role::Pawn);
    let contested = ahead(!us, board.pieces(!us, Role::Pawn));
    let (our_king, their_king) = (board.king(us), board.king(!us));
    let (mut sum, mut unstoppable) = (Pair::ZERO, false);
    for pawn in ours & !(contested | beside(contested) | ahead(!us, ours)) {
        let rank = us.relative_rank(pawn.rank()).to_usize();
        let (step, path) = (forward(us, pawn.into()), ahead(us, pawn.into()));
        let (Some(next), Some(goal)) = (step.first(), (path & Bitboard::BACKRANKS).first()) else {
            continue;
        };
        let obstacles = board.occupied() | guarded;
        let escort = 2 * their_king.distance(next).min(5) as i32 - our_king.distance(next) as i32;
        let value = PASSED
            + FREE_TO_ADVANCE * i32::from(step.is_disjoint(obstacles))
            + CLEAR_PATH * i32::from(path.is_disjoint(obstacles));
        sum += value * URGENCY[rank] + Pair::new(0, (escort - 4) * URGENCY[rank] * 3 / 4);

        // The rule of the square.
        let moves = (7 - rank as u32).min(5) + u32::from(board.turn() != us);
        unstoppable |= board.officers(!us).is_empty()
            && path.is_disjoint(board.occupied())
            && their_king.distance(goal) > moves;
    }
    sum + UNSTOPPABLE * i32::from(unstoppable)
}

#[inline(always)]
pub fn shelter(board: &Board, us: Color) -> Pair {
    let (ours, theirs) = (board.pieces(us, Role::Pawn), board.pieces(!us, Role::Pawn));
    // A king on the edge needs the same three pawns as one beside it.
    let king = board.king(us);
    let row = Bitboard(0b111 << (king.file().to_u32().clamp(1, 6) - 1 + 8 * king.rank().to_u32()));
    let near = row | forward(us, row);
    let far = near | forward(us, near);
    let without = |pawns| files(row) & !files(pawns) & Rank::First;
    SHIELD_ADVANCED.each(without(ours & near))
        + SHIELD_GONE.each(without(ours & (far | forward(us, far))))
        + FILE_OPEN_TO_KING.each(without(theirs))
        + STORMING_PAWN.each(theirs & forward(us, far) & !forward(us, ours))
}
