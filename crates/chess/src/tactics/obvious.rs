//! Tells the moves that any player would think of first.

use shakmaty::{Bitboard, Board, Chess, Color, Move, Position, Role, Square};

use super::material::is_simple_gain;
use super::safety::is_loose;
use super::{best_capture, is_exposed, value};
use crate::mainline::after_pass;

/// A threat to win so many pawns' worth is plain to see.
const PLAIN_THREAT: i32 = 2;
/// With fewer moves than this, a player tries them all.
const CHOICE: usize = 6;

/// `previous` is the opponent's move before `played`.
pub(crate) fn is_obvious(position: &Chess, previous: Option<Move>, played: Move) -> bool {
    let mut after = position.clone();
    after.play_unchecked(played);
    let strikes_back =
        previous.is_some_and(|m| m.is_capture()) && (played.is_capture() || after.is_check());
    let flees = played.from().is_some_and(|from| is_exposed(position.board(), from));
    let races =
        played.role() == Role::Pawn && is_passed(after.board(), played.to(), position.turn());
    strikes_back
        || flees
        || races
        || is_simple_fork(&after, played)
        || is_simple_gain(position, played)
        || !position.us().more_than_one()
        || position.legal_moves().len() < CHOICE
        || after_pass(position).is_some_and(|theirs| has_plain_threat(&theirs))
}

/// Whether no pawn can stop that of `side` on `square`.
fn is_passed(board: &Board, square: Square, side: Color) -> bool {
    let is_in_the_way = |other: Square| {
        let is_ahead = side.fold_wb(other.rank() > square.rank(), other.rank() < square.rank());
        is_ahead && other.file().distance(square.file()) <= 1
    };
    let theirs: Bitboard = board.pawns() & board.by_color(!side);
    !theirs.into_iter().any(is_in_the_way)
}

/// A check from a safe square that attacks a greater or a loose piece too.
fn is_simple_fork(after: &Chess, played: Move) -> bool {
    let board = after.board();
    let is_prey = |square| {
        board.role_at(square).is_some_and(|role| value(role) > value(played.role()))
            || is_loose(board, square)
    };
    let attacked = board.attacks_from(played.to()) & after.us() & !board.pawns() & !board.kings();
    after.is_check() && !is_exposed(board, played.to()) && attacked.into_iter().any(is_prey)
}

/// Whether the side to move wins material by simple captures, or mates at once.
fn has_plain_threat(position: &Chess) -> bool {
    let mates = |&m: &Move| {
        let mut after = position.clone();
        after.play_unchecked(m);
        after.is_checkmate()
    };
    best_capture(position) >= PLAIN_THREAT || position.legal_moves().iter().any(mates)
}
