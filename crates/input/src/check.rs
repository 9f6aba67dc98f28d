//! Reads and validates games without analysing them.

use std::ops::ControlFlow;

use crate::{Found, Input, ReadError};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checked {
    /// Games that can be analysed to their end.
    pub games: u64,
    /// The plies of their main lines.
    pub plies: u64,
    pub rejected: u64,
}

/// Warns of every game as an analysis would.
pub fn check(input: &Input, is_wanted: &dyn Fn() -> bool) -> Result<Checked, ReadError> {
    let mut checked = Checked::default();
    let count = |found: Found| {
        let (record, game) = found.parse();
        (record, game.map(|game| game.ply_count()))
    };
    input.map(is_wanted, count, |(record, plies)| {
        let error = plies.as_ref().err().or(record.flaws.fault.as_ref());
        record.warn(error);
        match (&plies, error) {
            (&Ok(plies), None) => {
                checked.games += 1;
                checked.plies += plies as u64;
            }
            _ => checked.rejected += 1,
        }
        ControlFlow::Continue(())
    })?;
    Ok(checked)
}
