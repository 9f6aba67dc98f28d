//! Means, and whether they differ by more than chance.

use std::ops::{Add, Sub};

/// With fewer values, their spread says too little.
const FEWEST: f64 = 10.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mean {
    pub count: f64,
    sum: f64,
    squares: f64,
}

impl Mean {
    pub fn note(&mut self, value: f64) {
        *self = *self + Self { count: 1.0, sum: value, squares: value * value };
    }

    pub fn get(self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }

    /// The sum of the squared distances from the mean.
    fn scatter(self) -> f64 {
        (self.squares - self.sum * self.sum / self.count).max(0.0)
    }

    /// How far the mean lies from 0.
    pub fn against_zero(self) -> Option<Difference> {
        let freedom = self.count - 1.0;
        let error = (self.scatter() / freedom / self.count).sqrt();
        (self.count >= FEWEST).then(|| Difference::new(self.sum / self.count, error, freedom))
    }

    /// How far the mean lies from that of `others`.
    pub fn against(self, others: Self) -> Option<Difference> {
        let freedom = self.count + others.count - 2.0;
        let variance = (self.scatter() + others.scatter()) / freedom;
        let error = (variance * (self.count.recip() + others.count.recip())).sqrt();
        let size = self.get()? - others.get()?;
        (self.count.min(others.count) >= FEWEST).then(|| Difference::new(size, error, freedom))
    }
}

impl Add for Mean {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (count, sum) = (self.count + other.count, self.sum + other.sum);
        Self { count, sum, squares: self.squares + other.squares }
    }
}

impl Sub for Mean {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + Self { count: -other.count, sum: -other.sum, squares: -other.squares }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Difference {
    pub size: f64,
    /// How often chance alone would give one as large.
    pub chance: f64,
}

impl Difference {
    /// By Student's t, which is turned into a normal deviate.
    fn new(size: f64, error: f64, freedom: f64) -> Self {
        let t = size.abs() / error.max(1e-9);
        let z = t * (1.0 - 0.25 / freedom) / (1.0 + t * t / (2.0 * freedom)).sqrt();
        Self { size, chance: libm::erfc(z / std::f64::consts::SQRT_2) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chance_is_that_of_a_table_of_student_s_t() {
        for (t, freedom, chance) in [(2.228, 10.0, 0.05), (2.845, 20.0, 0.01), (3.291, 1e6, 0.001)]
        {
            let found = Difference::new(t, 1.0, freedom).chance;
            assert!((found / chance - 1.0).abs() < 0.05, "{found} for {chance}");
        }
    }
}
