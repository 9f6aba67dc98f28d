//! Shifts and fills of whole sets of squares, as one side sees the board.

use shakmaty::{Bitboard, Color, File};

#[inline(always)]
pub fn forward(color: Color, squares: Bitboard) -> Bitboard {
    Bitboard(squares.0.rotate_left(color.fold_wb(8, 56))) & !Bitboard::from(color.backrank())
}

/// The squares to the left and right.
#[inline(always)]
pub fn beside(squares: Bitboard) -> Bitboard {
    Bitboard(squares.without(File::A).0 >> 1 | squares.without(File::H).0 << 1)
}

#[inline(always)]
pub fn pawn_captures(color: Color, pawns: Bitboard) -> Bitboard {
    beside(forward(color, pawns))
}

/// All squares in front of `squares` on their files.
#[inline(always)]
pub fn ahead(color: Color, squares: Bitboard) -> Bitboard {
    let mut filled = forward(color, squares).0;
    for bits in [8, 16, 32] {
        filled |= color.fold_wb(filled << bits, filled >> bits);
    }
    Bitboard(filled)
}

/// The whole files that `squares` are on.
#[inline(always)]
pub fn files(squares: Bitboard) -> Bitboard {
    squares | ahead(Color::White, squares) | ahead(Color::Black, squares)
}
