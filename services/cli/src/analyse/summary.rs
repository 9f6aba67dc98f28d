//! A run's totals, for people and for scripts.

use std::fmt;
use std::io::{self, Write};
use std::time::Duration;

use indicatif::{FormattedDuration, HumanCount};
use plygrid_batch::Totals;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Summary {
    games: u64,
    rejected: u64,
    kept: u64,
    positions: u64,
    cache_hits: u64,
    nodes: u64,
    seconds: f64,
}

impl Summary {
    pub fn new(totals: &Totals, elapsed: Duration) -> Self {
        Self {
            games: totals.analysed,
            rejected: totals.rejected,
            kept: totals.kept,
            positions: totals.cost.positions,
            cache_hits: totals.cost.cache_hits,
            nodes: totals.cost.nodes.0,
            seconds: elapsed.as_millis() as f64 / 1000.0,
        }
    }

    pub fn write(&self, mut file: impl Write) -> io::Result<()> {
        writeln!(file, "{}", serde_json::to_string(self)?)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.games == 1 { "" } else { "s" };
        write!(f, "Analysed {} game{plural} in ", HumanCount(self.games))?;
        if self.seconds < 60.0 {
            write!(f, "{:.1} s", self.seconds)?;
        } else {
            write!(f, "{}", FormattedDuration(Duration::from_secs_f64(self.seconds)))?;
        }
        write!(
            f,
            ": {} positions, {} from the cache, {} nodes",
            HumanCount(self.positions),
            HumanCount(self.cache_hits),
            HumanCount(self.nodes),
        )?;
        for (count, what) in [(self.kept, "kept as they were"), (self.rejected, "rejected")] {
            if count > 0 {
                write!(f, "; {} {what}", HumanCount(count))?;
            }
        }
        Ok(())
    }
}
