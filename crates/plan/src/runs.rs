//! Cuts a game's positions into the runs that slots search.
//!
//! Each run is walked backwards, so that a position is searched with what followed it in the hash.
//! Nothing but the game enters here, which is what makes results the same on any fleet.

/// Longer runs get more out of the hash; shorter ones spread better and lose less when a worker
/// dies.
const LONGEST_RUN: usize = 16;
/// The cache answers only for a whole run, so the positions that games share go in short ones.
const OPENING_RUN: usize = 3;
/// The first positions of a game, among which are nine in ten of those that a database repeats.
pub const OPENING: usize = 5 * OPENING_RUN;

/// Cuts `positions`, which are in the order of play, into runs of nearly equal length.
pub fn runs<T: Clone>(positions: &[T]) -> Vec<Vec<T>> {
    let count = positions.len().div_ceil(LONGEST_RUN);
    let boundary = |run: usize| run * positions.len() / count;
    (0..count).map(|run| backwards(&positions[boundary(run)..boundary(run + 1)])).collect()
}

/// Cuts positions of the [`OPENING`] at fixed plies, so that games which begin alike have the same
/// runs however they go on.
pub fn opening_runs<T: Clone>(positions: &[T], ply: impl Fn(&T) -> usize) -> Vec<Vec<T>> {
    positions.chunk_by(|a, b| ply(a) / OPENING_RUN == ply(b) / OPENING_RUN).map(backwards).collect()
}

fn backwards<T: Clone>(run: &[T]) -> Vec<T> {
    run.iter().rev().cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_position_is_in_exactly_one_run_and_no_run_is_a_stub() {
        for length in 0..200 {
            let positions: Vec<usize> = (0..length).collect();
            let runs = runs(&positions);
            let forwards: Vec<_> = runs.iter().flat_map(|run| run.iter().rev()).copied().collect();
            assert_eq!(forwards, positions);
            let shortest = length.min(LONGEST_RUN / 2);
            assert!(runs.iter().all(|run| (shortest..=LONGEST_RUN).contains(&run.len())));
        }
    }

    #[test]
    fn a_missing_position_changes_only_its_own_run_of_the_opening() {
        let runs = opening_runs(&[0, 1, 2, 3, 5, 6, 7], |&ply| ply);
        assert_eq!(runs, [vec![2, 1, 0], vec![5, 3], vec![7, 6]]);
    }
}
