//! The random numbers whose exclusive-or is a position's hash key.

use shakmaty::{Color, Role, Square};

/// A row for each of the twelve pieces, and one for the rest.
static KEYS: [[u64; 64]; 13] = {
    let mut keys = [[0; 64]; 13];
    let mut index = 0;
    while index < 13 * 64 {
        keys[index / 64][index % 64] = split_mix(index as u64 + 1);
        index += 1;
    }
    keys
};

pub const WHITE_TO_MOVE: u64 = split_mix(13 * 64 + 1);

/// The `n`th number of the SplitMix64 generator.
const fn split_mix(n: u64) -> u64 {
    let z = n.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

pub fn piece(color: Color, role: Role, square: Square) -> u64 {
    KEYS[color as usize * 6 + role as usize - 1][square as usize]
}

/// The right to castle with the rook on `square`, or to capture en passant there. The two never
/// share a rank.
pub fn right(square: Square) -> u64 {
    KEYS[12][square as usize]
}

pub fn clock(halfmoves: u8) -> u64 {
    split_mix(13 * 64 + 2 + u64::from(halfmoves))
}
