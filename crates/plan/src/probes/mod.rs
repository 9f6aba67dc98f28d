//! Shares playouts, tree search or minimax among slots, a short probe at a time.

mod flat;
mod solver;
mod trees;

use std::time::Duration;

use plygrid_model::{Found, Probe, Statistics};

pub use self::flat::Flat;
pub use self::solver::Solver;
pub use self::trees::Trees;
use crate::SlotKey;

/// How long a probe should take: short enough for lively updates and for a limit on time.
const PROBE_TIME: Duration = Duration::from_millis(100);

pub trait Planner: Send {
    /// How many slots it could use.
    fn wanted(&self) -> usize;

    /// Work for one of `slots`, which is idle. Without any, the slot may get some later.
    fn next_probe(&mut self, slot: SlotKey, slots: usize) -> Option<Probe>;

    /// Takes the answer to a slot's probe, which `took` so long, and says whether it was one.
    fn finish(&mut self, slot: SlotKey, found: Found, took: Duration) -> bool;

    /// The slot is gone, and its probe with it.
    fn lose(&mut self, slot: SlotKey);

    fn is_done(&self) -> bool;

    /// All that is known, best move first, once that is anything.
    fn answer(&self) -> Option<Found>;

    /// What a later request can use.
    fn worth_keeping(&self) -> Vec<Statistics>;
}

/// How many playouts fit into [`PROBE_TIME`].
#[derive(Clone, Copy, Debug)]
struct Pace(u64);

impl Pace {
    /// One lucky probe must not make the next a long one.
    const MOST_GROWTH: u64 = 4;

    fn note(&mut self, playouts: u64, took: Duration) {
        let fitting = (playouts as f64 * PROBE_TIME.div_duration_f64(took)) as u64;
        self.0 = fitting.clamp(1, self.0.saturating_mul(Self::MOST_GROWTH));
    }
}
