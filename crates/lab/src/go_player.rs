//! Our player in a Go match: the search of `plygrid gtp`.

use std::time::Duration;

use anyhow::Result;
use plygrid_drivers::{LocalTrees, Settings};
use plygrid_go::Position;
use plygrid_model::{Basis, Candidate};

/// What the planner is told, so that a game does not depend on the machine.
const PLAYOUT_TIME: Duration = Duration::from_micros(400);
const ALL_BUT_WON: f64 = 0.92;

pub struct Slots {
    trees: LocalTrees,
    playouts: u64,
}

impl Slots {
    pub fn new(count: usize, playouts_each: u64, basis: Basis) -> Result<Self> {
        let trees = LocalTrees::new(count, basis, &Settings::default())?;
        Ok(Self { trees, playouts: playouts_each * count as u64 })
    }

    /// To save time, the search ends early once more playouts could not change the move, or the
    /// game is all but won.
    pub fn best(&mut self, position: &Position, seed: u64) -> Result<Candidate> {
        let total = self.playouts;
        let mut rounds = self.trees.search(position.clone().into(), Vec::new(), seed, total);
        loop {
            let mut found = rounds.play(|playouts| PLAYOUT_TIME * playouts as u32)?;
            let (best, left) = (found.candidates[0].tally, total - found.playouts());
            let second = found.candidates.get(1).map_or(0, |second| second.tally.playouts);
            if best.playouts - second >= left
                || (best.playouts >= total / 8 && best.value() > ALL_BUT_WON)
            {
                return Ok(found.candidates.swap_remove(0));
            }
        }
    }
}
