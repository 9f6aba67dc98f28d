//! Writes finished games and counts them.

use std::io::{BufWriter, Write};

use plygrid_api::Cost;
use tokio::sync::{mpsc, watch};

use crate::format::Credit;
use crate::record::{Fate, Record};
use crate::{BatchError, Format};

/// What has been written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub analysed: u64,
    /// Games passed through with the evaluations that they had.
    pub kept: u64,
    pub rejected: u64,
    pub cost: Cost,
    /// The length of those games' text. It stays 0 if the input is not PGN at all.
    pub input_bytes: u64,
}

impl Totals {
    pub fn games(&self) -> u64 {
        self.analysed + self.kept + self.rejected
    }

    fn count(&mut self, record: &Record, fate: &Fate) {
        self.input_bytes += record.raw.text().len() as u64;
        match fate {
            Fate::Analysed { cost, .. } => {
                self.analysed += 1;
                self.cost += *cost;
            }
            Fate::Kept(_) => self.kept += 1,
            Fate::Rejected { .. } => self.rejected += 1,
        }
    }
}

pub(crate) fn write(
    mut finished: mpsc::Receiver<(Record, Fate)>,
    format: Format,
    credit: &Credit,
    output: impl Write,
    progress: &watch::Sender<Totals>,
) -> Result<Totals, BatchError> {
    let mut output = BufWriter::with_capacity(64 << 10, output);
    let mut totals = Totals::default();
    while let Some((record, fate)) = finished.blocking_recv() {
        if let Fate::Rejected { line, message } = &fate {
            tracing::warn!("{}: {message}", record.place(*line));
        }
        totals.count(&record, &fate);
        format.write(&record, fate, credit, &mut output).map_err(BatchError::Write)?;
        // Whoever reads a pipe gets each game at once, unless the next is ready too.
        if finished.is_empty() {
            output.flush().map_err(BatchError::Write)?;
        }
        progress.send_replace(totals);
    }
    output.flush().map_err(BatchError::Write)?;
    Ok(totals)
}
