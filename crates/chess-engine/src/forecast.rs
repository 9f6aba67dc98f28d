//! The chances of a win, a draw and a loss that go with a score.

use plygrid_model::{Score, Wdl};

/// A win is an even chance at a `threshold`, and its odds grow e-fold with each `spread`. Both are
/// in centipawns, for a board with only the kings and for a full one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    pub threshold: [f64; 2],
    pub spread: [f64; 2],
}

impl Forecast {
    /// `lab forecast` fits it to the engine's games against itself.
    pub const FITTED: Self = Self { threshold: [207.0, 68.0], spread: [39.0, 73.0] };

    /// Those of a win, a draw and a loss, for a side that leads by `centipawns` among so many `men`.
    pub fn shares(self, centipawns: i32, men: usize) -> [f64; 3] {
        let at = |[bare, full]: [f64; 2]| bare + (full - bare) * (men as f64 - 2.0) / 30.0;
        // The system's `exp` differs between platforms.
        let wins = |lead: i32| {
            1.0 / (1.0 + libm::exp((at(self.threshold) - f64::from(lead)) / at(self.spread)))
        };
        let (win, loss) = (wins(centipawns), wins(-centipawns));
        [win, 1.0 - win - loss, loss]
    }

    pub(crate) fn of(self, score: Score, men: usize) -> Option<Wdl> {
        let Some(centipawns) = score.estimate() else { return Some(Wdl::certain(score)) };
        let [win, _, loss] = self.shares(centipawns, men).map(|it| (1000.0 * it).round() as u32);
        Wdl::new([win, 1000_u32.saturating_sub(win + loss), loss])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chances_grow_with_the_lead_and_are_the_same_from_either_side() {
        for men in [3, 17, 32] {
            let of = |cp| Forecast::FITTED.of(Score::Cp(cp), men).unwrap();
            assert!((-900..900).step_by(10).map(|cp| of(cp).thousandths()[0]).is_sorted());
            assert!(of(0).thousandths()[1] > 400 && of(900).thousandths()[0] > 990);
            assert_eq!(of(70), -of(-70));
        }
        assert_eq!(Forecast::FITTED.of(Score::Mated(9), 9).unwrap().thousandths(), [0, 0, 1000]);
    }
}
