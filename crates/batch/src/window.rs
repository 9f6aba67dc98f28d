//! Puts answers, which arrive as games finish, back in the order of the input.

use std::collections::{HashMap, VecDeque};

use plygrid_api::convert::InvalidField;
use plygrid_api::{Answer, ClientError, Position, v1};
use plygrid_input::Parsed;
use plygrid_records::{ExistingEvals, Flaw, Game, GameOutcome, Record};

use crate::BatchError;

/// The most text that the window holds, however many games the fleet could take.
const WINDOW_BYTES: usize = 32 << 20;

/// How far a run has come by its positions, which are evaluated before their games end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Evaluated {
    pub positions: u64,
    /// Two games that are half evaluated count as one.
    pub games: f64,
    /// The offset in the input at which the run began, and that to which so many games would come.
    pub offsets: (u64, u64),
}

/// The games that have been read and not yet written, in input order.
#[derive(Default)]
pub(crate) struct Window {
    existing_evals: ExistingEvals,
    places: VecDeque<(Record, Option<GameOutcome>)>,
    /// Games at the coordinator, by its numbering, each with its index in the input.
    awaited: HashMap<u64, (u64, Game)>,
    sent: u64,
    bytes: usize,
    /// The games that have left, and the offsets at which they start and end.
    left: u64,
    offsets: (u64, u64),
}

impl Window {
    pub fn new(existing_evals: ExistingEvals) -> Self {
        Self { existing_evals, ..Self::default() }
    }

    pub fn has_room(&self, games: usize) -> bool {
        self.places.len() < games && self.bytes < WINDOW_BYTES
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// Takes a game in, and returns what the coordinator has to be sent for it.
    pub fn admit(&mut self, (record, game): Parsed) -> Option<Position> {
        let mut played = None;
        let outcome = match game {
            Err(flaw) => Some(GameOutcome::Rejected(flaw)),
            Ok(game) if self.existing_evals == ExistingEvals::Keep && game.has_evals() => {
                Some(GameOutcome::Kept(game))
            }
            Ok(game) => {
                played = Some(game.played());
                self.awaited.insert(self.sent, (record.mark.index, game));
                self.sent += 1;
                None
            }
        };
        if self.left == 0 && self.is_empty() {
            let start = record.offset.saturating_sub(record.text.len() as u64);
            self.offsets = (start, start);
        }
        self.bytes += record.text.len();
        self.places.push_back((record, outcome));
        played
    }

    pub fn answer(&mut self, number: u64, answer: Answer) -> Result<(), BatchError> {
        let awaited = self.awaited.remove(&number);
        let (index, game) = awaited.ok_or_else(|| bad_answer("index", "no such game is open"))?;
        let place = self.places.partition_point(|(record, _)| record.mark.index < index);
        let (record, outcome) = &mut self.places[place];
        *outcome = Some(match answer {
            Answer::Analysed(review, cost) => GameOutcome::analysed(game, review, cost)
                .ok_or_else(|| bad_answer("moves", "they are not the game's"))?,
            Answer::Rejected(message) => GameOutcome::Rejected(Flaw { line: record.line, message }),
        });
        Ok(())
    }

    /// Adds what the coordinator says of the games that it has to those that are finished.
    pub fn evaluated(&self, progress: v1::BatchProgress) -> Evaluated {
        let here = (self.places.len() - self.awaited.len()) as f64 + progress.games_under_way;
        let (first, last) = self.offsets;
        let bytes = self.places.back().map_or(0, |(record, _)| record.offset.saturating_sub(last));
        let share = (here / self.places.len().max(1) as f64).min(1.0);
        Evaluated {
            positions: progress.positions,
            games: self.left as f64 + here,
            offsets: (first, last + (share * bytes as f64) as u64),
        }
    }

    pub fn pop_finished(&mut self) -> Option<(Record, GameOutcome)> {
        let (record, outcome) = self.places.pop_front_if(|(_, outcome)| outcome.is_some())?;
        self.bytes -= record.text.len();
        self.left += 1;
        self.offsets.1 = record.offset;
        Some((record, outcome?))
    }
}

/// The error for an answer that does not fit what was asked.
pub(crate) fn bad_answer(field: &str, cause: &str) -> BatchError {
    ClientError::from(InvalidField::new(field, cause)).into()
}
