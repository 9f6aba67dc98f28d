//! Finds positions in which no series of legal moves can end in a mate.

use shakmaty::attacks::{attacks, pawn_attacks};
use shakmaty::{Bitboard, Board, Chess, Color, Piece, Position, Role, Square};

/// True for too little material, and for pawns that lock all other men out for good. Some rarer
/// dead positions, such as those in which a capture is forced, are left to the engine.
pub(super) fn is_dead(position: &Chess) -> bool {
    position.is_insufficient_material() || is_locked(position)
}

/// Whether no pawn can ever move or be taken, and no check can ever be given.
fn is_locked(position: &Chess) -> bool {
    let (board, pawns) = (position.board(), position.board().pawns());
    let are_blocked =
        ((pawns & board.white()).shift(8) | (pawns & board.black()).shift(-8)).is_subset(pawns);
    pawns.any()
        && are_blocked
        && !position.is_check()
        && position.legal_ep_square().is_none()
        && Color::ALL.into_iter().all(|side| is_harmless(board, side))
}

/// Whether `side` can neither take a pawn, nor put a man where a pawn takes it, nor give check.
fn is_harmless(board: &Board, side: Color) -> bool {
    let Some(king) = board.king_of(!side) else { return false };
    let their_pawns = board.pawns() & board.by_color(!side);
    let their_king = reach(board, king, (!side).king());
    let guarded = pawn_guard(board, !side);
    board.by_color(side).into_iter().all(|square| match board.piece_at(square) {
        Some(piece) if piece.role == Role::King => {
            reach(board, square, piece).is_disjoint(their_pawns)
        }
        Some(piece) if piece.role != Role::Pawn => {
            reach(board, square, piece).is_disjoint(their_pawns | guarded | their_king)
        }
        _ => !guarded.contains(square),
    })
}

fn pawn_guard(board: &Board, side: Color) -> Bitboard {
    let pawns = board.pawns() & board.by_color(side);
    pawns.into_iter().fold(Bitboard::EMPTY, |guard, square| guard | pawn_attacks(side, square))
}

/// Where `piece` can get from `start`, if the pawns stay and all else gets out of its way.
fn reach(board: &Board, start: Square, piece: Piece) -> Bitboard {
    let mut barred = board.pawns() & board.by_color(piece.color);
    if piece.role == Role::King {
        barred |= pawn_guard(board, !piece.color);
    }
    let (mut reached, mut open) = (Bitboard::from(start), Bitboard::from(start));
    while let Some(square) = open.pop_front() {
        let new = attacks(square, piece, board.pawns()) & !barred & !reached;
        reached |= new;
        open |= new;
    }
    reached
}

#[cfg(test)]
mod tests {
    use shakmaty::CastlingMode;

    use super::*;
    use crate::parse_fen;

    #[test]
    fn a_position_is_dead_only_if_no_mate_is_possible() {
        for (fen, dead) in [
            ("8/8/8/3k4/8/8/8/K1N5 w - -", true),
            ("8/8/8/3k4/8/4b3/8/K1B5 w - -", true),
            ("8/8/8/3k4/8/3b4/8/K1B5 w - -", false),
            ("8/8/8/8/8/p7/k1K5/4N3 w - -", false),
            ("8/8/8/3k4/8/8/8/K1NN4 w - -", false),
            ("8/8/k7/p1p1p1p1/P1P1P1P1/8/8/4K3 w - -", true),
            ("8/2k1b3/8/p1p1p1p1/P1P1P1P1/8/4B3/4K3 w - -", true),
            ("8/8/k7/p1p1p1p1/P1P1P1P1/P7/8/4K3 w - -", true),
            // A bishop that can take a pawn, a rook, a gap, a capture and a spare move.
            ("8/2k1b3/8/p1p1p1p1/P1P1P1P1/8/3B4/4K3 w - -", false),
            ("8/8/k7/p1p1p1p1/P1P1P1P1/8/8/4K2R w - -", false),
            ("8/8/k7/p1p1p3/P1P1P3/8/8/4K3 w - -", false),
            ("8/8/k7/p1p1p1pp/P1P1P1PP/8/8/4K3 w - -", false),
            ("8/8/k7/p1p1p1p1/P1P1P1P1/8/7P/4K3 w - -", false),
        ] {
            assert_eq!(is_dead(&parse_fen(fen, CastlingMode::Standard).unwrap()), dead, "{fen}");
        }
    }
}
