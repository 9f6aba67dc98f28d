//! Cuts a game's positions into the runs that slots search.

/// Longer runs get more out of the hash; shorter ones spread better and lose less when a worker
/// dies.
const LONGEST_RUN: usize = 16;

/// Cuts `positions`, which are in the order of play, into runs of nearly equal length.
///
/// Each run is walked backwards, so that a position is searched with what followed it in the hash.
/// Nothing but the game enters here, which is what makes results the same on any fleet.
pub fn runs<T: Clone>(positions: &[T]) -> Vec<Vec<T>> {
    let count = positions.len().div_ceil(LONGEST_RUN);
    let boundary = |run: usize| run * positions.len() / count;
    (0..count)
        .map(|run| positions[boundary(run)..boundary(run + 1)].iter().rev().cloned().collect())
        .collect()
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
}
