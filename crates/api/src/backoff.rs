//! Pauses between attempts to reach a peer.

use std::time::Duration;

use backon::ExponentialBuilder;

/// Pauses that grow from 0.1 to 3 seconds and never run out. The jitter, which may double a pause,
/// keeps a fleet from returning to a new coordinator all at once.
pub const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(50))
    .with_max_delay(Duration::from_millis(1500))
    .with_jitter()
    .without_max_times();

#[cfg(test)]
mod tests {
    use backon::BackoffBuilder;

    use super::*;

    #[test]
    fn pauses_grow_up_to_a_ceiling() {
        let pauses = Vec::from_iter(BACKOFF.build().take(20).map(|pause| pause.as_millis()));
        assert!(pauses.len() == 20 && pauses[0] <= 100);
        assert!(pauses[10..].iter().all(|pause| (1500..=3000).contains(pause)));
    }
}
