//! Decides how much of a player's time one move may take.

use std::time::Duration;

/// How many more moves a game is taken to last, however long it has already gone on.
const HORIZON: u32 = 24;
/// For how many moves the overhead is kept in hand, so that a game can end on an empty clock.
const RESERVE: u32 = 32;

/// One player's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    pub remaining: Duration,
    pub increment: Duration,
    /// Moves until time is added, this one included.
    pub moves_to_go: Option<u32>,
}

/// The time for one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allotment {
    /// How long the engine is asked to think.
    pub target: Duration,
    /// When the move is made, whether or not the engine has finished.
    pub deadline: Duration,
    /// Whether time that this move does not use is kept for later ones.
    pub is_flexible: bool,
}

impl Clock {
    /// `overhead` is what each move loses between the player and the clock.
    pub fn allot(self, overhead: Duration) -> Allotment {
        let moves = self.moves_to_go.map_or(HORIZON, |moves| moves.clamp(1, HORIZON));
        let usable = self.remaining.saturating_sub(overhead);
        let later = self.moves_to_go.map_or(RESERVE, |moves| moves.saturating_sub(1).min(RESERVE));
        let spare = usable.saturating_sub(overhead.saturating_sub(self.increment) * later);
        // The increment comes only after the move, so it cannot pay for this one.
        let most = spare / 4 * if moves == 1 { 3 } else { 2 };
        let gain = self.increment.saturating_sub(overhead) / 4 * 3;
        let target = (spare / moves).saturating_add(gain).min(most / 4 * 3);
        Allotment { target, deadline: target.saturating_mul(3).min(most), is_flexible: true }
    }
}

impl Allotment {
    /// For a move that is due after `time`.
    pub fn fixed(time: Duration, overhead: Duration) -> Self {
        Self {
            target: time.saturating_sub(overhead).max(time / 2),
            deadline: time,
            is_flexible: false,
        }
    }

    /// Meets both.
    pub fn min(self, other: Self) -> Self {
        Self {
            target: self.target.min(other.target),
            deadline: self.deadline.min(other.deadline),
            is_flexible: self.is_flexible && other.is_flexible,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OVERHEAD: Duration = Duration::from_millis(30);

    fn clock(remaining: u64, increment: u64, moves_to_go: Option<u32>) -> Clock {
        let [remaining, increment] = [remaining, increment].map(Duration::from_millis);
        Clock { remaining, increment, moves_to_go }
    }

    #[test]
    fn no_deadline_reaches_into_the_overhead() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let [remaining, increment] = [(); 2].map(|()| rng.u64(..) >> rng.u32(..64));
            let clock = clock(remaining, increment, rng.bool().then(|| rng.u32(..60)));
            let Allotment { target, deadline, .. } = clock.allot(OVERHEAD);
            assert!(target <= deadline, "{clock:?}");
            assert!(deadline <= clock.remaining.saturating_sub(OVERHEAD), "{clock:?}");
        }
    }

    #[test]
    fn a_player_who_is_always_late_still_lasts_the_game() {
        for (base, increment, period, moves) in
            [(60_000, 0, None, 70), (1000, 30, None, 500), (5000, 0, Some(40), 200)]
        {
            let mut clock = clock(base, increment, period);
            for number in 1..=moves {
                let spent = clock.allot(OVERHEAD).deadline + OVERHEAD;
                assert!(spent <= clock.remaining, "move {number} of {base}+{increment}");
                clock.remaining = clock.remaining - spent + clock.increment;
                clock.moves_to_go = period.map(|period| period - number % period);
                if period.is_some() && clock.moves_to_go == period {
                    clock.remaining += Duration::from_millis(base);
                }
            }
        }
    }

    #[test]
    fn an_increment_or_a_near_time_control_gives_more_time() {
        let target = |clock: Clock| clock.allot(OVERHEAD).target.as_millis();
        assert_eq!(target(clock(60_000, 0, None)), 2458);
        assert_eq!(target(clock(60_000, 1000, None)), 3226);
        assert_eq!(target(clock(60_000, 0, Some(5))), 11_970);
    }
}
