//! Reads and validates games without analysing them.

use std::ops::ControlFlow;

use crate::{Input, ReadError};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checked {
    /// Games that can be analysed to their end.
    pub games: u64,
    /// The plies of their main lines.
    pub plies: u64,
    pub rejected: u64,
}

/// Warns of every game as an analysis would.
pub fn check(input: &Input) -> Result<Checked, ReadError> {
    let mut checked = Checked::default();
    input.read(|record, game| {
        let error = game.as_ref().err().or(record.flaws.fault.as_ref());
        record.warn(error);
        match (&game, error) {
            (Ok(game), None) => {
                checked.games += 1;
                checked.plies += game.ply_count() as u64;
            }
            _ => checked.rejected += 1,
        }
        ControlFlow::Continue(())
    })?;
    Ok(checked)
}
