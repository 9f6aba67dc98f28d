//! The engines of a batch's games: one, unless it has gone on with a newer one.

use plygrid_records::{GameOutcome, Provenance, Record};

/// In the order in which they came.
#[derive(Debug, Default)]
pub(crate) struct EnginesUsed(Vec<String>);

impl EnginesUsed {
    pub fn count(&mut self, provenance: &Provenance, record: &Record, outcome: &GameOutcome) {
        let engine = provenance.engine_of(record);
        if matches!(outcome, GameOutcome::Analysed(..)) && !self.0.iter().any(|it| it == engine) {
            self.0.push(engine.to_owned());
        }
    }

    /// `None` unless a game was analysed.
    pub fn text(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0.join(" and "))
    }
}
