//! Scores inside the search: centipawns for the side to move, with mates at the ends of the range.

use plygrid_model::Score;

/// A plain integer, because windows and margins do arithmetic on it at every node.
pub type Value = i32;

/// How far from the root the search can get.
pub const MAX_PLY: usize = 128;

pub const DRAW: Value = 0;
pub const MATE: Value = 32_000;
pub const INFINITE: Value = MATE + 1;

/// The value of being checkmated `ply` plies from the root.
pub fn mated_at(ply: usize) -> Value {
    ply as Value - MATE
}

/// Hash entries can chain mates that are further away than the search itself reaches.
pub fn is_mate(value: Value) -> bool {
    value.abs() > MATE - 2_000
}

pub fn is_loss(value: Value) -> bool {
    value < 0 && is_mate(value)
}

/// Counts a mate's distance from a position `plies` later (or, if negative, earlier) in the line.
pub fn seen_from(value: Value, plies: i32) -> Value {
    if is_mate(value) { value + value.signum() * plies } else { value }
}

pub fn to_score(value: Value) -> Score {
    let moves = ((MATE - value.abs() + 1) / 2) as u16;
    match value {
        _ if !is_mate(value) => Score::Cp(value),
        ..0 => Score::Mated(moves),
        _ => Score::Mate(moves),
    }
}
