//! Cuts a game's positions into the runs that slots search.
//!
//! Each run is walked backwards, so that a position is searched with what followed it in the hash.
//! Nothing but the game enters here, which is what makes results the same on any fleet.

use std::ops::Range;

/// Longer runs get more out of the hash; shorter ones spread better and lose less when a worker
/// dies.
const USUAL_RUN: usize = 28;
/// How far a cut may move to find a calmer place.
const LEEWAY: usize = 3;
/// The cache answers only for a whole run, so the positions that games share go in short ones.
const OPENING_RUN: usize = 3;
/// The first positions of a game, among which are nine in ten of those that a database repeats.
pub const OPENING: usize = 5 * OPENING_RUN;

/// Cuts `plies` into stretches of about equal length. A run cannot confirm a verdict on the move
/// that leaves it, so each cut is made at the move nearby with the least at `stake`.
pub fn stretches(plies: Range<usize>, stake: impl Fn(usize) -> u32) -> Vec<Range<usize>> {
    let count = plies.len().div_ceil(USUAL_RUN);
    let boundary = |index: usize| {
        let even = plies.start + index * plies.len() / count;
        let leeway = if index.is_multiple_of(count) { 0 } else { LEEWAY };
        let cost = |&first: &usize| (stake(first.wrapping_sub(1)), first.abs_diff(even));
        (even - leeway..=even + leeway).min_by_key(cost).unwrap_or(even)
    };
    (0..count).map(|index| boundary(index)..boundary(index + 1)).collect()
}

/// Cuts the [`OPENING`] at fixed plies, so that games which begin alike have the same runs however
/// they go on.
pub fn opening_stretches() -> impl Iterator<Item = Range<usize>> {
    (0..OPENING).step_by(OPENING_RUN).map(|first| first..first + OPENING_RUN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_position_is_in_exactly_one_stretch_and_none_is_a_stub() {
        for length in 0..200 {
            let stretches = stretches(5..5 + length, |ply| (ply as u32).wrapping_mul(7919) % 13);
            assert!(stretches.iter().cloned().flatten().eq(5..5 + length));
            let lengths = length.min(USUAL_RUN / 2 - LEEWAY)..=USUAL_RUN + 2 * LEEWAY;
            assert!(stretches.iter().all(|stretch| lengths.contains(&stretch.len())));
        }
    }

    #[test]
    fn a_cut_moves_to_a_calm_move_nearby() {
        assert_eq!(stretches(0..40, |_| 1), [0..20, 20..40]);
        assert_eq!(stretches(0..40, |ply| u32::from(ply != 21)), [0..22, 22..40]);
    }
}
