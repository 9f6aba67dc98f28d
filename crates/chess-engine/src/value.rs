//! Scores inside the search: centipawns for the side to move, with mates at the ends of the range.

use plygrid_model::Score;

/// A plain integer, because windows and margins do arithmetic on it at every node.
pub type Value = i32;

/// How far from the root the search can get.
pub const MAX_PLY: usize = 128;

pub const DRAW: Value = 0;
pub const MATE: Value = 32_000;
pub const INFINITE: Value = MATE + 1;
/// Makes such values the centipawns of [`Score::tablebase_win`].
const TABLEBASE_WIN: Value = 20_000;

/// The value of being checkmated `ply` plies from the root.
pub fn mated_at(ply: usize) -> Value {
    ply as Value - MATE
}

/// Hash entries can chain mates that are further away than the search itself reaches.
pub fn is_mate(value: Value) -> bool {
    value.abs() > MATE - 2_000
}

/// The value of reaching a position that the endgame tables call won, `ply` plies from the root.
pub fn tablebase_win_at(ply: usize) -> Value {
    TABLEBASE_WIN - ply as Value
}

/// Whether `value` is a mate or comes from the endgame tables, rather than an estimate.
pub fn is_proven(value: Value) -> bool {
    value.abs() >= TABLEBASE_WIN - 1_000
}

/// How many plies from the root a proven result is reached.
pub fn distance(value: Value) -> i32 {
    (if is_mate(value) { MATE } else { TABLEBASE_WIN }) - value.abs()
}

pub fn is_loss(value: Value) -> bool {
    value < 0 && is_proven(value)
}

/// Counts a result's distance from a position `plies` later (or, if negative, earlier) in the line.
pub fn seen_from(value: Value, plies: i32) -> Value {
    if is_proven(value) { value + value.signum() * plies } else { value }
}

pub fn to_score(value: Value) -> Score {
    let moves = ((MATE - value.abs() + 1) / 2) as u16;
    match value {
        _ if !is_mate(value) => Score::Cp(value),
        ..0 => Score::Mated(moves),
        _ => Score::Mate(moves),
    }
}
