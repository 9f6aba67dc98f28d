//! Reads and validates games without analysing them.

use std::ops::ControlFlow;

use crate::{BatchError, Input};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checked {
    /// Games that can be analysed.
    pub games: u64,
    /// The plies of their main lines.
    pub plies: u64,
    pub rejected: u64,
}

/// Warns of every game that an analysis would reject.
pub fn check(input: &Input) -> Result<Checked, BatchError> {
    let mut checked = Checked::default();
    input.read(None, |record, game| {
        match game {
            Ok(game) => {
                checked.games += 1;
                checked.plies += game.ply_count() as u64;
            }
            Err(error) => {
                checked.rejected += 1;
                tracing::warn!("{}: {error}", record.place(error.line));
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok(checked)
}
