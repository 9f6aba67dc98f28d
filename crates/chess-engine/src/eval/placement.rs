//! What a piece is worth by itself, and how much more or less on each square.

use shakmaty::{Color, Role, Square};

use super::Pair;

const WORTH: [Pair; 6] = [
    Pair::new(80, 100),
    Pair::new(330, 320),
    Pair::new(340, 335),
    Pair::new(460, 560),
    Pair::new(990, 1040),
    Pair::ZERO,
];

static BONUS: [[Pair; 64]; 6] = {
    let mut table = [[Pair::ZERO; 64]; 6];
    let mut index = 0;
    while index < 6 * 64 {
        table[index / 64][index % 64] = formula(Role::ALL[index / 64], index % 8, index / 8 % 8);
        index += 1;
    }
    table
};

pub fn worth(role: Role) -> Pair {
    WORTH[role as usize - 1]
}

pub fn bonus(color: Color, role: Role, square: Square) -> Pair {
    BONUS[role as usize - 1][square as usize ^ color.fold_wb(0, 56)]
}

/// Steps from the nearer edge, 0 to 3.
const fn inward(line: usize) -> usize {
    if line < 4 { line } else { 7 - line }
}

/// The bonus of a white piece: mostly a value for its file plus one for its rank.
const fn formula(role: Role, file: usize, rank: usize) -> Pair {
    let wing = inward(file);
    // 6 on the four middle squares, 0 in a corner.
    let central = (wing + inward(rank)) as i32;
    match role {
        Role::Pawn => {
            let space = [0, 0, 1, 3, 4, 4, 4, 0][rank] * [0, 0, 3, 7][wing];
            Pair::new([-8, 2, 0, -4][wing] + space, [0, 0, -2, 0, 6, 16, 24, 0][rank])
        }
        Role::Knight => Pair::new(
            [-22, -6, 3, 7][wing] + [-18, -8, 2, 10, 16, 20, 6, -30][rank],
            8 * central - 30,
        ),
        Role::Bishop => {
            let long_diagonal = if wing == inward(rank) { 8 } else { 0 };
            Pair::new([-12, 2, 5, 5, 4, 4, -6, -16][rank] + long_diagonal, 3 * central - 10)
        }
        Role::Rook => Pair::new(
            [-5, -3, 3, 7][wing] + [0, -8, -8, -6, 0, 6, 16, 10][rank],
            [-4, -4, -2, 2, 5, 6, 12, 6][rank],
        ),
        Role::Queen => Pair::new([0, 3, 0, -3, -5, -5, -8, -5][rank] + central, 6 * central - 20),
        Role::King => Pair::new(
            [18, 30, 4, -12][wing] + [0, -14, -42, -66, -80, -90, -90, -90][rank],
            [-22, -4, 7, 12][wing] + [-32, -10, 3, 13, 21, 23, 12, -14][rank],
        ),
    }
}
