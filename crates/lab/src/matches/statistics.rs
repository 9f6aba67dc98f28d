//! Elo and a sequential test, from pairs of games.
//!
//! The two games of an opening are not independent: a lopsided one gives each side a win. So the
//! unit is the pair, with its five outcomes.

use std::fmt;
use std::str::FromStr;

/// 95% of a normal distribution lies within this many standard deviations.
const Z: f64 = 1.96;
/// ln(0.95 / 0.05), for errors of 5% of both kinds.
const DECISIVE: f64 = 2.944;
/// Added to each outcome's count, so that a few equal pairs do not look like certainty.
const PRIOR: f64 = 0.25;

#[derive(Clone, Debug, Default)]
pub struct Pairs {
    /// By the first engine's half points.
    pairs: [u32; 5],
    games: [u32; 3],
}

impl Pairs {
    pub fn add(&mut self, half_points: [usize; 2]) {
        self.pairs[half_points[0] + half_points[1]] += 1;
        half_points.into_iter().for_each(|game| self.games[game] += 1);
    }

    pub fn count(&self) -> u32 {
        self.pairs.iter().sum()
    }

    fn mean_of(&self, prior: f64, value: impl Fn(f64) -> f64) -> f64 {
        let outcomes = [0.0, 0.25, 0.5, 0.75, 1.0].into_iter().zip(self.pairs);
        let sum: f64 =
            outcomes.map(|(score, count)| value(score) * (f64::from(count) + prior)).sum();
        sum / (f64::from(self.count()) + 5.0 * prior)
    }

    fn score(&self) -> f64 {
        self.mean_of(0.0, |score| score)
    }

    /// Of the score.
    fn variance(&self) -> f64 {
        let mean = self.score();
        self.mean_of(PRIOR, |score| (score - mean).powi(2)) / f64::from(self.count())
    }
}

fn elo(score: f64) -> f64 {
    let score = score.clamp(0.0, 1.0);
    400.0 * (score / (1.0 - score)).log10()
}

fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + 10_f64.powf(-elo / 400.0))
}

impl fmt::Display for Pairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([lost, drawn, won], score, error) =
            (self.games, self.score(), Z * self.variance().sqrt());
        let [low, middle, high] = [score - error, score, score + error].map(elo);
        write!(
            f,
            "{} games, +{won} ={drawn} -{lost}, {:.1}%, Elo {middle:+.0} ({low:+.0} to {high:+.0})",
            2 * self.count(),
            100.0 * score
        )
    }
}

/// Two gains in Elo, between which a match is to decide.
#[derive(Clone, Copy, Debug)]
pub struct Hypotheses {
    low: f64,
    high: f64,
}

impl Hypotheses {
    /// In the normal approximation.
    pub fn log_likelihood_ratio(self, pairs: &Pairs) -> f64 {
        let [low, high] = [self.low, self.high].map(expected_score);
        (high - low) * (2.0 * pairs.score() - low - high) / (2.0 * pairs.variance())
    }

    /// Whether the gain is the high one, once that is known.
    pub fn verdict(self, pairs: &Pairs) -> Option<bool> {
        let ratio = self.log_likelihood_ratio(pairs);
        (ratio.abs() >= DECISIVE).then_some(ratio > 0.0)
    }
}

impl FromStr for Hypotheses {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(low, high): (&str, &str)| {
            Some(Self { low: low.parse().ok()?, high: high.parse().ok()? })
        };
        let parsed = text.split_once(',').and_then(parse).filter(|Self { low, high }| low < high);
        parsed.ok_or("expected two gains in Elo, the lower first, such as 0,10")
    }
}

impl fmt::Display for Hypotheses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.low, self.high)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(counts: &[([usize; 2], u32)]) -> Pairs {
        let mut pairs = Pairs::default();
        counts.iter().for_each(|&(pair, count)| (0..count).for_each(|_| pairs.add(pair)));
        pairs
    }

    #[test]
    fn three_points_of_four_are_191_elo() {
        assert_eq!(
            pairs(&[([2, 2], 50), ([1, 1], 50)]).to_string(),
            "200 games, +100 =100 -0, 75.0%, Elo +191 (+148 to +240)"
        );
    }

    #[test]
    fn openings_that_decide_both_games_add_no_doubt() {
        assert!(
            pairs(&[([2, 0], 100)]).variance()
                < pairs(&[([2, 2], 50), ([0, 0], 50)]).variance() / 100.0
        );
    }

    #[test]
    fn the_test_errs_about_one_time_in_twenty() {
        let (test, mut rng) = (Hypotheses { low: 0.0, high: 30.0 }, fastrand::Rng::with_seed(1));
        let mut passes = |gain: f64| {
            let mut pairs = Pairs::default();
            loop {
                // Half of the games are drawn.
                let mut game = || {
                    if rng.bool() {
                        1
                    } else {
                        2 * usize::from(rng.f64() < 2.0 * expected_score(gain) - 0.5)
                    }
                };
                pairs.add([game(), game()]);
                if let Some(verdict) = test.verdict(&pairs) {
                    return verdict;
                }
            }
        };
        let [useless, useful] = [0.0, 30.0].map(|gain| (0..1000).filter(|_| passes(gain)).count());
        assert!((25..75).contains(&useless) && (925..975).contains(&useful), "{useless} {useful}");
    }
}
