//! Whether a piece is in danger where it stands.

use shakmaty::{Bitboard, Board, Chess, Color, Position, Role, Square, attacks};

use super::value;

pub(super) fn attackers(board: &Board, square: Square, side: Color) -> Bitboard {
    board.attacks_to(square, side, board.occupied())
}

/// Whether nothing would take back on `square`, not even from behind the piece that captures.
pub(super) fn is_loose(board: &Board, square: Square) -> bool {
    let Some(owner) = board.color_at(square) else { return false };
    let occupied = board.occupied() & !(attackers(board, square, !owner) & board.sliders());
    board.attacks_to(square, owner, occupied).is_empty()
}

/// Whether the piece on `square` is attacked while it is loose, or attacked by a cheaper one.
pub(crate) fn is_exposed(board: &Board, square: Square) -> bool {
    let Some(piece) = board.piece_at(square) else { return false };
    let enemies = attackers(board, square, !piece.color);
    let is_cheaper =
        |enemy| board.role_at(enemy).is_some_and(|role| value(role) < value(piece.role));
    enemies.any() && (is_loose(board, square) || enemies.into_iter().any(is_cheaper))
}

/// The square of the piece that pins the one on `square` to its king.
pub(super) fn pinner(board: &Board, square: Square) -> Option<Square> {
    let owner = board.color_at(square)?;
    let king = board.king_of(owner)?;
    let uncovered = board.attacks_to(king, !owner, board.occupied().without(square));
    uncovered.into_iter().find(|&enemy| attacks::between(king, enemy).contains(square))
}

/// Whether the side to move is free to save its exposed piece on `square`, and has nowhere to put it.
pub(super) fn is_trapped(position: &Chess, square: Square) -> bool {
    let board = position.board();
    let Some(role) = board.role_at(square).filter(|role| !matches!(role, Role::Pawn | Role::King))
    else {
        return false;
    };
    if position.is_check() || pinner(board, square).is_some() || !is_exposed(board, square) {
        return false;
    }
    position.legal_moves().into_iter().filter(|m| m.from() == Some(square)).all(|flight| {
        let mut after = position.clone();
        after.play_unchecked(flight);
        flight.capture().map_or(0, value) < value(role) && is_exposed(after.board(), flight.to())
    })
}
