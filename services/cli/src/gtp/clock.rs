//! Time controls, and how long a move may take under them.

use std::time::Duration;

use anyhow::{Result, bail};

use super::protocol::Command;

/// Kept back from every move, for the way to the referee.
const LAG: Duration = Duration::from_millis(150);
const SHORTEST: Duration = Duration::from_millis(5);
/// Main time is shared as if at least this many moves were left.
const FEWEST_MOVES: u32 = 20;

/// One side's time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    /// Of the main time, or of the period once `stones` is not 0.
    left: Duration,
    stones: u32,
    period: Duration,
    /// The moves that are due in each period; 0 without overtime.
    period_stones: u32,
    /// Whether `time_left` counts periods of one move each, and not stones.
    counts_periods: bool,
}

fn seconds(command: &mut Command) -> Result<Duration> {
    command.take("seconds", |word| {
        let seconds = word.parse::<f64>().ok().filter(|seconds| seconds.is_finite())?;
        // A referee may report a clock that has run out as negative.
        Some(Duration::from_secs_f64(seconds.clamp(0.0, f64::from(u32::MAX))))
    })
}

impl Clock {
    /// From the arguments of `time_settings`. `None` is unlimited time.
    pub fn canadian(command: &mut Command) -> Result<Option<Self>> {
        let (left, period) = (seconds(command)?, seconds(command)?);
        let stones: u32 = command.value("a number of stones")?;
        let period_stones = if period.is_zero() { 0 } else { stones };
        let is_unlimited = if period.is_zero() { left.is_zero() } else { stones == 0 };
        Ok((!is_unlimited).then_some(Self { left, period, period_stones, ..Self::default() }))
    }

    /// From the arguments of `kgs-time_settings`.
    pub fn kgs(command: &mut Command) -> Result<Option<Self>> {
        match command.value::<String>("a time system")?.to_lowercase().as_str() {
            "none" => Ok(None),
            "absolute" => Ok(Some(Self { left: seconds(command)?, ..Self::default() })),
            "canadian" => Self::canadian(command),
            "byoyomi" => {
                let (left, period) = (seconds(command)?, seconds(command)?);
                let period_stones = command.value::<u32>("a number of periods")?.min(1);
                Ok(Some(Self { left, period, period_stones, stones: 0, counts_periods: true }))
            }
            other => {
                bail!("syntax error: {other:.40} is not none, absolute, byoyomi or canadian")
            }
        }
    }

    /// As the last two arguments of `time_left` say.
    pub fn corrected(self, command: &mut Command) -> Result<Self> {
        let (left, count) = (seconds(command)?, command.value::<u32>("a number of stones")?);
        Ok(Self { left, stones: if self.counts_periods { count.min(1) } else { count }, ..self })
    }

    /// Keeps the time for a referee that never sends `time_left`.
    pub fn spend(&mut self, mut took: Duration) {
        if self.stones == 0 && took >= self.left && self.period_stones > 0 {
            took -= self.left;
            (self.left, self.stones) = (self.period, self.period_stones);
        }
        self.left = self.left.saturating_sub(took);
        if self.stones == 1 {
            (self.left, self.stones) = (self.period, self.period_stones);
        } else {
            self.stones = self.stones.saturating_sub(1);
        }
    }

    pub fn budget(&self, empty_points: u32) -> Duration {
        let share = match self.stones {
            0 => {
                let overtime = self.period.checked_div(self.period_stones).unwrap_or_default();
                self.left / (empty_points / 3).max(FEWEST_MOVES) + overtime
            }
            stones => self.left / stones,
        };
        share.mul_f64(0.9).saturating_sub(LAG.min(share / 2)).max(SHORTEST)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock(settings: &str) -> Option<Clock> {
        Clock::kgs(&mut Command::parse(&format!("name {settings}")).unwrap()).unwrap()
    }

    #[test]
    fn main_time_lasts_a_long_game() {
        let (mut clock, mut used) = (clock("absolute 60").unwrap(), Duration::ZERO);
        for played in 0..200 {
            let budget = clock.budget(361 - played * 3 / 2);
            clock.spend(budget);
            used += budget;
        }
        assert!((40..60).contains(&used.as_secs()), "{used:?}");
    }

    #[test]
    fn overtime_is_used_and_never_overstepped() {
        for (settings, stones) in [("canadian 0 30 5", 5), ("byoyomi 0 30 3", 1)] {
            let mut clock = clock(settings).unwrap();
            for _ in 0..4 {
                let mut used = Duration::ZERO;
                for _ in 0..stones {
                    let budget = clock.budget(100);
                    clock.spend(budget);
                    used += budget;
                }
                assert!((25..30).contains(&used.as_secs()), "{settings}: {used:?}");
            }
        }
    }

    #[test]
    fn a_period_without_stones_is_unlimited_time() {
        assert_eq!((clock("canadian 0 1 0"), clock("none")), (None, None));
    }
}
