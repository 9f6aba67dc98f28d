//! Where finished games go, and the count of them.

use plygrid_api::Cost;
use plygrid_records::{GameOutcome, Record};

use crate::Players;

/// Takes finished games in the order of the input.
pub trait Sink: Send + 'static {
    type Error;

    fn put(&mut self, record: &Record, outcome: GameOutcome) -> Result<(), Self::Error>;

    /// No game is ready, so this is the time to pass on what has been held back.
    fn flush(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }
}

/// What a sink has been given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub analysed: u64,
    /// Games passed through with the evaluations that they had.
    pub kept: u64,
    pub rejected: u64,
    /// Those of the rejected games that were analysed up to their fault.
    pub partial: u64,
    pub puzzles: u64,
    pub cost: Cost,
    /// Whether there was the text of any game, good or bad.
    pub any_text: bool,
    /// The [`Record::offset`] of the first game and of the last.
    pub offsets: (u64, u64),
}

impl Totals {
    pub fn games(&self) -> u64 {
        self.analysed + self.kept + self.rejected
    }

    pub fn count(&mut self, record: &Record, outcome: &GameOutcome) {
        self.offsets =
            (if self.games() == 0 { record.offset } else { self.offsets.0 }, record.offset);
        self.any_text |= !record.text.is_empty();
        let has_fault = record.flaws.fault.is_some();
        if let GameOutcome::Analysed(game, cost) = outcome {
            self.puzzles += game.puzzles().len() as u64;
            self.partial += u64::from(has_fault);
            self.cost += *cost;
        }
        match outcome {
            GameOutcome::Analysed(..) if !has_fault => self.analysed += 1,
            GameOutcome::Kept(_) if !has_fault => self.kept += 1,
            _ => self.rejected += 1,
        }
    }
}

/// Counts games and their players on the way to another sink.
#[derive(Debug)]
pub struct Counting<S> {
    pub sink: S,
    pub totals: Totals,
    pub players: Players,
}

impl<S> Counting<S> {
    pub fn new(sink: S) -> Self {
        Self { sink, totals: Totals::default(), players: Players::default() }
    }
}

impl<S: Sink> Sink for Counting<S> {
    type Error = S::Error;

    fn put(&mut self, record: &Record, outcome: GameOutcome) -> Result<(), Self::Error> {
        self.totals.count(record, &outcome);
        if let (GameOutcome::Analysed(game, _), None) = (&outcome, &record.flaws.fault) {
            self.players.count(game);
        }
        self.sink.put(record, outcome)
    }

    fn flush(&mut self) -> Result<(), Self::Error> {
        self.sink.flush()
    }
}
