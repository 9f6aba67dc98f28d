//! Shares playouts, tree search or minimax among slots, a short step at a time.

mod flat;
mod solver;
mod trees;

use std::time::Duration;

use plygrid_model::{EncodedPosition, Policy};

pub use self::flat::Flat;
pub use self::solver::Solver;
pub use self::trees::{Merging, Trees};

/// How long a step should take: short enough for lively updates and for a limit on time.
const STEP_TIME: Duration = Duration::from_millis(100);

/// Which playouts a Monte Carlo method plays.
#[derive(Clone, Debug)]
pub struct Sampling {
    pub position: EncodedPosition,
    pub seed: u64,
    pub policy: Policy,
    /// Over all slots.
    pub total: u64,
}

/// How many playouts fit into [`STEP_TIME`].
#[derive(Clone, Copy, Debug)]
struct StepSize(u64);

impl StepSize {
    /// One lucky step must not make the next a long one.
    const MOST_GROWTH: u64 = 4;

    fn note(&mut self, playouts: u64, took: Duration) {
        let fitting = (playouts as f64 * STEP_TIME.div_duration_f64(took)) as u64;
        self.0 = fitting.clamp(1, self.0.saturating_mul(Self::MOST_GROWTH));
    }
}
