//! Decides after each iteration whether a move on the clock deserves another.

use std::time::Duration;

use plygrid_model::{Evaluation, MoveText, Score};

/// The percentage of the target after which no iteration is begun, by how many in a row have kept
/// the best move. The one under way takes about half as long again as all before it.
const PATIENCE: [u32; 7] = [135, 105, 85, 74, 66, 60, 54];
/// Each centipawn that an iteration loses adds a percent, up to this many.
const MOST_WORRY: i32 = 50;

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    target: Duration,
    last: Option<(MoveText, Score)>,
    kept: usize,
}

impl Pace {
    /// `target` is the time for an average move.
    pub fn new(target: Duration) -> Self {
        Self { target, last: None, kept: 0 }
    }

    /// Whether to play the best move of `found`, the newest iteration, now.
    pub fn is_enough(&mut self, found: &Evaluation, elapsed: Duration) -> bool {
        let (best, score) = (found.best().root_move(), found.best().score);
        let last = self.last.replace((best, score));
        self.kept = if last.is_some_and(|(before, _)| before == best) { self.kept + 1 } else { 0 };
        let worry = match (last, score) {
            (Some((_, Score::Cp(before))), Score::Cp(now)) => (before - now).clamp(0, MOST_WORRY),
            _ => 0,
        };
        let share = PATIENCE[self.kept.min(PATIENCE.len() - 1)] * (100 + worry.unsigned_abs());
        elapsed >= (self.target / 10_000).saturating_mul(share)
    }
}

#[cfg(test)]
mod tests {
    use plygrid_model::{Line, Nodes};

    use super::*;

    /// When a search stops whose iterations take 10 ms each, with a target of a second.
    fn milliseconds(line: impl Fn(i32) -> (&'static str, i32)) -> Option<u64> {
        let mut pace = Pace::new(Duration::from_secs(1));
        (10..9000).step_by(10).find(|&elapsed| {
            let (best, score) = line(elapsed as i32 / 10);
            let lines = vec![Line::new(Score::Cp(score), vec![best.parse().unwrap()])];
            pace.is_enough(
                &Evaluation { depth: 1, nodes: Nodes(1), lines },
                Duration::from_millis(elapsed),
            )
        })
    }

    #[test]
    fn doubt_and_a_falling_score_buy_time() {
        assert_eq!(milliseconds(|_| ("e2e4", 0)), Some(540));
        assert_eq!(milliseconds(|depth| ("e2e4", -99 * depth)), Some(810));
        assert_eq!(milliseconds(|depth| (["e2e4", "d2d4"][depth as usize % 2], 0)), Some(1350));
    }
}
