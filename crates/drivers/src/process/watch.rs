//! A clock for waiting on an engine, which stands still while we are suspended.

use std::time::{Duration, Instant};

use crate::Fault;

/// A longer gap between two looks at the clock means that we were suspended or starved, and the
/// engine probably with us.
const MAX_GAP: Duration = Duration::from_millis(100);
const FREE_BYTES: u128 = 64 << 20;
const BYTES_PER_MS: u128 = 1024;

/// Measures the time for which we have watched an engine, and its output in that time.
pub struct Watch {
    looked: Instant,
    elapsed: Duration,
    bytes: u128,
}

impl Watch {
    pub fn start() -> Self {
        Self { looked: Instant::now(), elapsed: Duration::ZERO, bytes: 0 }
    }

    pub fn elapsed(&mut self) -> Duration {
        let now = Instant::now();
        self.elapsed += (now - self.looked).min(MAX_GAP);
        self.looked = now;
        self.elapsed
    }

    pub fn count(&mut self, line: &str) -> Result<(), Fault> {
        // A short line is as much work as one of ordinary length.
        self.bytes += line.len().max(64) as u128;
        let allowed = FREE_BYTES + BYTES_PER_MS * self.elapsed.as_millis();
        if self.bytes > allowed { Err(Fault::Flood) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_for_which_we_were_suspended_is_not_held_against_the_engine() {
        let mut watch = Watch::start();
        watch.looked -= Duration::from_secs(5);
        assert_eq!(watch.elapsed(), MAX_GAP);
    }
}
