//! Puts answers, which arrive as games finish, back in the order of the input.

use std::collections::{HashMap, VecDeque};

use plygrid_api::convert::InvalidField;
use plygrid_api::{Answer, ClientError, Played};

use crate::record::{Fate, Record};
use crate::{BatchError, ExistingEvals, Game, Unreadable};

/// The most text that the window holds, however many games the fleet could take.
const WINDOW_BYTES: usize = 32 << 20;

pub(crate) type Parsed = (Record, Result<Game, Unreadable>);

/// The games that have been read and not yet written, in input order.
pub(crate) struct Window {
    existing_evals: ExistingEvals,
    places: VecDeque<(Record, Option<Fate>)>,
    /// Games at the coordinator, by its numbering, each with its index in the input.
    awaited: HashMap<u64, (u64, Game)>,
    sent: u64,
    bytes: usize,
}

impl Window {
    pub fn new(existing_evals: ExistingEvals) -> Self {
        Self { existing_evals, places: VecDeque::new(), awaited: HashMap::new(), sent: 0, bytes: 0 }
    }

    pub fn has_room(&self, games: usize) -> bool {
        self.places.len() < games && self.bytes < WINDOW_BYTES
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// Takes a game in, and returns what the coordinator has to be sent for it.
    pub fn admit(&mut self, (record, game): Parsed) -> Option<Played> {
        let mut played = None;
        let fate = match game {
            Err(Unreadable { line, message }) => Some(Fate::Rejected { line, message }),
            Ok(game) if self.existing_evals == ExistingEvals::Keep && game.has_evals() => {
                Some(Fate::Kept(game))
            }
            Ok(game) => {
                played = Some(game.played());
                self.awaited.insert(self.sent, (record.mark.index, game));
                self.sent += 1;
                None
            }
        };
        self.bytes += record.text.len();
        self.places.push_back((record, fate));
        played
    }

    pub fn answer(&mut self, number: u64, answer: Answer) -> Result<(), BatchError> {
        let awaited = self.awaited.remove(&number);
        let (index, game) = awaited.ok_or_else(|| nonsense("index", "no such game is open"))?;
        let place = self.places.partition_point(|(record, _)| record.mark.index < index);
        let (record, fate) = &mut self.places[place];
        *fate = Some(match answer {
            Answer::Analysed(review, cost) => {
                let reviewed = game.with(review);
                Fate::Analysed(
                    reviewed.ok_or_else(|| nonsense("moves", "they are not the game's"))?,
                    cost,
                )
            }
            Answer::Rejected(message) => Fate::Rejected { line: record.line, message },
        });
        Ok(())
    }

    pub fn pop_finished(&mut self) -> Option<(Record, Fate)> {
        let (record, fate) = self.places.pop_front_if(|(_, fate)| fate.is_some())?;
        self.bytes -= record.text.len();
        Some((record, fate?))
    }
}

/// The error for an answer that does not fit what was asked.
pub(crate) fn nonsense(field: &str, cause: &str) -> BatchError {
    ClientError::from(InvalidField::new(field, cause)).into()
}
