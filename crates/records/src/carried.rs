//! A stored game that a client carries away as text and brings back, and so is trusted in nothing.
//!
//! It is the base64 of a [part](crate::part) with one game.

use std::io;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use plygrid_model::GameKind;
use prost::encoding::{WireType, decode_key, decode_varint};
use serde::Deserialize;

use crate::frame::{self, Frames};
use crate::part::{PartWriter, StoredGame, damaged, games_of_frame};
use crate::{GameOutcome, Record};

/// Of one game, unpacked.
const MOST_BYTES: u64 = 16 << 20;
/// A field of two bytes can become a struct of hundreds, so the size alone bounds too little.
const MOST_FIELDS: usize = 500_000;
/// A frame's messages are nested no deeper than this.
const DEEPEST: usize = 6;

/// The bytes of a game that has come back. They begin as a frame does, and no more is known.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct CarriedGame {
    part: Vec<u8>,
    unpacked_size: u64,
}

impl TryFrom<String> for CarriedGame {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let part = BASE64_STANDARD.decode(text).unwrap_or_default();
        match part.get(4..).and_then(frame::content_size) {
            None => Err("expected the `stored` of a review".to_owned()),
            Some(unpacked_size @ ..=MOST_BYTES) => Ok(Self { part, unpacked_size }),
            Some(_) => Err(format!("the game unpacks to over {} MiB", MOST_BYTES >> 20)),
        }
    }
}

impl CarriedGame {
    /// The text that a client gets. `outcome` stays as it is.
    pub fn text(record: &Record, outcome: &mut GameOutcome) -> io::Result<String> {
        let mut part = PartWriter::default();
        part.push(StoredGame::copy_of(record, outcome))?;
        Ok(BASE64_STANDARD.encode(part.finish()?))
    }

    pub fn unpacked_size(&self) -> u64 {
        self.unpacked_size
    }

    /// The game, if it is of this `kind` and can be written in every format.
    pub fn restore(&self, kind: GameKind) -> io::Result<(Record, GameOutcome)> {
        let mut frames = Frames::new(self.part.as_slice());
        let frame = frames.next().ok_or_else(frame::torn)??;
        if count_fields(&frame, DEEPEST) > MOST_FIELDS {
            return Err(damaged("the game's review has more than 500,000 moves and other parts"));
        }
        let is_whole = frames.whole_bytes() == self.part.len() as u64;
        let game = <[_; 1]>::try_from(games_of_frame(&frame)?).ok().filter(|_| is_whole);
        let [game] = game.ok_or_else(|| damaged("expected exactly one game"))?;
        let (record, outcome) = game.restore()?;
        match outcome.game() {
            Ok(game) if game.kind() != kind => {
                let [found, wanted] = [game.kind(), kind].map(GameKind::title);
                Err(damaged(format!("it is a game of {found}, and not of {wanted}")))
            }
            Ok(game) if !game.fits_review() => Err(damaged("a review is not its game's")),
            _ => Ok((record, outcome)),
        }
    }
}

/// No fewer than the strings and messages that decoding would make. Any may be a message.
fn count_fields(mut message: &[u8], depth: usize) -> usize {
    let mut count = 0;
    while depth > 0
        && let Ok((_, kind)) = decode_key(&mut message)
    {
        let length = match kind {
            WireType::LengthDelimited => decode_varint(&mut message).ok(),
            WireType::Varint => decode_varint(&mut message).ok().map(|_| 0),
            WireType::SixtyFourBit => Some(8),
            WireType::ThirtyTwoBit => Some(4),
            WireType::StartGroup | WireType::EndGroup => Some(0),
        };
        let length = length.and_then(|length| usize::try_from(length).ok());
        let Some(field) = length.and_then(|length| message.split_off(..length)) else { break };
        if kind == WireType::LengthDelimited {
            // A frame's own fields are whole games, which are the largest structs by far.
            count += if depth == DEEPEST { 1000 } else { 1 } + count_fields(field, depth - 1);
        }
    }
    count
}
