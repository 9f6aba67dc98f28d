//! The stored form of games, in checkpoints and in jobs.
//!
//! A part is a series of [frames](crate::frame), each of which holds one protobuf list of games.

use std::io::{self, Read};
use std::mem;

use plygrid_api::{GameReview, v1};
use plygrid_go::Komi;
use plygrid_go::sgf::Overrides;
use prost::Message;

use crate::frame::{self, Frames};
use crate::{
    Flaw, Flaws, Game, GameOutcome, Mark, NOTATIONS, Notation, ReadOptions, ReaderVersion, Record,
};

pub const GAMES_IN_A_PART: u64 = 1000;
/// A frame is closed once it is this long.
const FULL_FRAME_BYTES: usize = 1 << 20;

#[derive(Message)]
struct Frame {
    #[prost(message, repeated, tag = "1")]
    games: Vec<StoredGame>,
}

/// A game with its place in the input, and with its outcome once that is known.
#[derive(Message)]
pub struct StoredGame {
    #[prost(uint64, tag = "1")]
    index: u64,
    #[prost(fixed32, tag = "2")]
    digest: u32,
    #[prost(string, tag = "3")]
    file: String,
    #[prost(uint64, tag = "4")]
    number: u64,
    #[prost(uint64, tag = "5")]
    line: u64,
    #[prost(string, tag = "6")]
    text: String,
    /// With neither this nor `rejected`, the game keeps its own evaluations, or is `waiting`.
    #[prost(message, optional, tag = "7")]
    analysed: Option<v1::AnalysedGame>,
    #[prost(message, optional, tag = "8")]
    rejected: Option<v1::RejectedGame>,
    #[prost(bool, tag = "9")]
    waiting: bool,
    /// The place of the game's notation in [`NOTATIONS`], unless it is rejected.
    #[prost(uint32, tag = "10")]
    notation: u32,
    #[prost(uint32, tag = "20")]
    reader_version: u32,
    /// These are kept, and not found again, because `text` has lost its lines in the file.
    #[prost(message, optional, tag = "21")]
    fault: Option<v1::Flaw>,
    #[prost(message, repeated, tag = "22")]
    warnings: Vec<v1::Flaw>,
    /// What a game of Go was read with, in place of that in `text`.
    #[prost(double, optional, tag = "23")]
    komi: Option<f64>,
    #[prost(string, optional, tag = "24")]
    rules: Option<String>,
    /// Unless it is the one that the batch began with.
    #[prost(string, optional, tag = "25")]
    engine: Option<String>,
}

impl StoredGame {
    pub fn new(record: &Record, mut outcome: GameOutcome) -> Self {
        let review = outcome.game_mut().and_then(|game| game.take_review());
        Self::with_review(record, &outcome, review)
    }

    /// The same for an outcome that is still needed, and is left as it was.
    pub(crate) fn copy_of(record: &Record, outcome: &mut GameOutcome) -> Self {
        let review = outcome.game_mut().and_then(|game| {
            game.take_review().filter(|review| game.attach_review(review.clone()))
        });
        Self::with_review(record, outcome, review)
    }

    fn with_review(record: &Record, outcome: &GameOutcome, review: Option<GameReview>) -> Self {
        let Mark { index, digest } = record.mark;
        let game = outcome.game().ok();
        let notation = game.map_or(0, |game| Notation::number(game.kind()) as u32);
        let Overrides { komi, rules } = game.map(|game| game.overrides()).unwrap_or_default();
        let (analysed, rejected) = match outcome {
            GameOutcome::Analysed(..) => (review.map(Into::into), None),
            GameOutcome::Kept(_) => (None, None),
            GameOutcome::Rejected(Flaw { line, message }) => {
                (None, Some(v1::RejectedGame { index, message: message.clone(), line: *line }))
            }
        };
        Self {
            index,
            digest,
            file: record.file.to_string(),
            number: record.number,
            line: record.line,
            text: record.text.clone(),
            analysed,
            rejected,
            waiting: false,
            notation,
            reader_version: record.version.number(),
            fault: record.flaws.fault.clone().map(Into::into),
            warnings: record.flaws.warnings.iter().cloned().map(Into::into).collect(),
            komi: komi.map(Komi::points),
            rules: rules.map(|rules| rules.name().to_owned()),
            engine: record.engine.as_deref().map(str::to_owned),
        }
    }

    /// A readable game that has yet to be analysed.
    pub fn waiting(record: &Record, game: Game) -> Self {
        Self { waiting: true, ..Self::new(record, GameOutcome::Kept(game)) }
    }

    /// Names the engine that has taken over from the batch's first, if one has.
    pub fn with_engine(self, engine: Option<&str>) -> Self {
        Self { engine: engine.map(str::to_owned), ..self }
    }

    pub fn is_waiting(&self) -> bool {
        self.waiting
    }

    /// Whether it is a game at all, readable or not.
    pub fn has_text(&self) -> bool {
        !self.text.is_empty()
    }

    pub fn mark(&self) -> Mark {
        Mark { index: self.index, digest: self.digest }
    }

    /// The game as it was put, but for what it cost. One that is waiting counts as kept.
    pub fn restore(mut self) -> io::Result<(Record, GameOutcome)> {
        let mark = self.mark();
        let version = ReaderVersion::from_number(self.reader_version).map_err(io::Error::other)?;
        let outcome = match (self.rejected.take(), self.analysed.take()) {
            (Some(v1::RejectedGame { message, line, .. }), _) => {
                GameOutcome::Rejected(Flaw { line, message })
            }
            (None, Some(analysed)) => {
                let review = analysed.try_into().map_err(damaged)?;
                GameOutcome::analysed(self.parse(version)?, review, Default::default())
                    .ok_or_else(|| damaged("a review is not its game's"))?
            }
            (None, None) => GameOutcome::Kept(self.parse(version)?),
        };
        let Self { file, number, line, text, fault, warnings, engine, .. } = self;
        let warnings = warnings.into_iter().map(Into::into).collect();
        let flaws = Flaws { fault: fault.map(Into::into), warnings };
        let (file, engine) = (file.into(), engine.map(Into::into));
        Ok((Record { mark, file, number, line, text, offset: 0, version, flaws, engine }, outcome))
    }

    fn parse(&self, version: ReaderVersion) -> io::Result<Game> {
        let notation = NOTATIONS.get(self.notation as usize);
        let notation = notation.ok_or_else(|| io::Error::other("a newer plygrid has stored it"))?;
        let komi = self.komi.map(Komi::from_points).transpose().map_err(damaged)?;
        let rules = self.rules.as_deref().map(str::parse).transpose().map_err(damaged)?;
        let options = ReadOptions { overrides: Overrides { komi, rules }, version };
        (notation.restore)(&self.text, options).map_err(damaged)
    }
}

pub fn damaged(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

pub(crate) fn games_of_frame(frame: &[u8]) -> io::Result<Vec<StoredGame>> {
    Ok(Frame::decode(frame).map_err(|_| frame::torn())?.games)
}

/// Gathers games into frames.
#[derive(Debug, Default)]
pub struct PartWriter {
    bytes: Vec<u8>,
    frame: Vec<u8>,
}

impl PartWriter {
    pub fn push(&mut self, game: StoredGame) -> io::Result<()> {
        // Protobuf joins the lists of messages that follow each other.
        Frame { games: vec![game] }.encode(&mut self.frame)?;
        if self.frame.len() >= FULL_FRAME_BYTES { self.close_frame() } else { Ok(()) }
    }

    /// Adds the games of another part, without unpacking them.
    pub fn append(&mut self, part: &[u8]) -> io::Result<()> {
        self.close_frame()?;
        self.bytes.extend(part);
        Ok(())
    }

    fn close_frame(&mut self) -> io::Result<()> {
        if !self.frame.is_empty() {
            self.bytes.extend(frame::pack(&mem::take(&mut self.frame))?);
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<Vec<u8>> {
        self.close_frame()?;
        Ok(self.bytes)
    }
}

/// The games of a part. A frame that is not whole is an error of the kind `InvalidData`.
#[derive(Debug)]
pub struct PartReader<R> {
    frames: Frames<R>,
    frame: std::vec::IntoIter<StoredGame>,
    whole_bytes: u64,
}

impl<R: Read> PartReader<R> {
    pub fn new(part: R) -> Self {
        Self { frames: Frames::new(part), frame: Vec::new().into_iter(), whole_bytes: 0 }
    }

    /// The length of the frames that have been read without an error.
    pub fn whole_bytes(&self) -> u64 {
        self.whole_bytes
    }

    fn next_game(&mut self) -> io::Result<Option<StoredGame>> {
        while self.frame.as_slice().is_empty() {
            let Some(frame) = self.frames.next().transpose()? else { return Ok(None) };
            let games = games_of_frame(&frame)?;
            (self.frame, self.whole_bytes) = (games.into_iter(), self.frames.whole_bytes());
        }
        Ok(self.frame.next())
    }
}

impl<R: Read> Iterator for PartReader<R> {
    type Item = io::Result<StoredGame>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_game().transpose()
    }
}
