//! Reads the chosen games of a stream, and counts where each one is.

use std::cell::Cell;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::sync::Arc;

use plygrid_go::sgf::Overrides;
use plygrid_model::GameKind;
use plygrid_records::{Flaw, Game, Mark, Notation, ReadOptions, ReaderVersion, Record};

use crate::bounds::Meter;
use crate::charset::Doubt;
use crate::filter::ActiveFilter;
use crate::unpack::{self, Content, Flow, Layer};
use crate::{Bounds, Encoding, Filter, ReadError, Source, charset, kind};

/// A game's text and place, and the game if it could be read.
pub type Parsed = (Record, Result<Game, Flaw>);

/// Which games of a stream to take, and how to read them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// Files of another kind are rejected. Without it, the first file decides.
    pub game: Option<GameKind>,
    /// Of whatever is not Unicode. Without it, that is guessed.
    pub encoding: Option<Encoding>,
    /// Stop after this many games of the input.
    pub max_games: Option<u64>,
    pub filter: Filter,
    /// In Go, the komi and the rules in place of the file's.
    pub overrides: Overrides,
    pub version: ReaderVersion,
    /// The last game of an earlier run, after which reading goes on.
    pub after: Option<Mark>,
}

/// A file's name and its bytes.
pub type Stream<'a> = (String, Box<dyn Read + 'a>);

impl Selection {
    /// Hands every chosen game to `take`, until that has had enough or reading is no longer wanted.
    /// A game that cannot be read is always chosen: nobody can tell whether it would have been.
    pub fn read_within<'a>(
        &self,
        bounds: Bounds,
        is_wanted: &dyn Fn() -> bool,
        streams: impl IntoIterator<Item = Result<Stream<'a>, ReadError>>,
        take: impl FnMut(Record, Result<Game, Flaw>) -> ControlFlow<()>,
    ) -> Result<(), ReadError> {
        let meter = &Meter::new(bounds, is_wanted);
        let mut reading = Reading {
            selection: self,
            game: self.game,
            filter: ActiveFilter::new(&self.filter, self.version),
            take,
            skip: self.after,
            meter,
            place: Place::default(),
        };
        for stream in streams {
            if reading.stream(stream?)?.is_break() {
                break;
            }
        }
        // After an interruption, the games before it have not been counted.
        if let Some(notice) = reading.filter.notice().filter(|_| self.after.is_none()) {
            tracing::warn!("{notice}");
        }
        match reading.skip {
            Some(_) => Err(ReadError::Changed),
            None => Ok(()),
        }
    }
}

/// The games to read from the user's files.
#[derive(Clone, Debug)]
pub struct Input {
    pub sources: Vec<Source>,
    pub selection: Selection,
}

impl Input {
    /// The first game that is chosen, readable or not.
    pub fn first(&self) -> Result<Option<Parsed>, ReadError> {
        let mut first = None;
        self.read(|record, game| {
            first = Some((record, game));
            ControlFlow::Break(())
        })?;
        Ok(first)
    }

    pub fn read(
        &self,
        take: impl FnMut(Record, Result<Game, Flaw>) -> ControlFlow<()>,
    ) -> Result<(), ReadError> {
        let streams =
            self.sources.iter().map(|source| Ok((source.to_string(), source.open()? as _)));
        self.selection.read_within(Bounds::NONE, &|| true, streams, take)
    }
}

/// How far reading has come.
#[derive(Default)]
struct Place {
    file: Arc<str>,
    /// Games so far, in this file and in all.
    number: u64,
    games: u64,
    line: u64,
    digest: flate2::Crc,
    offset: u64,
}

struct Reading<'a, F> {
    selection: &'a Selection,
    game: Option<GameKind>,
    filter: ActiveFilter<'a>,
    take: F,
    /// The last game to pass over, until it has been found.
    skip: Option<Mark>,
    meter: &'a Meter<'a>,
    place: Place,
}

impl<F: FnMut(Record, Result<Game, Flaw>) -> ControlFlow<()>> Reading<'_, F> {
    fn stream(&mut self, (name, input): Stream<'_>) -> Result<ControlFlow<()>, ReadError> {
        let before = self.place.games;
        self.enter(&name);
        let meter = self.meter;
        let mut visit = |name: &str, content: Content<'_>| self.file(name, content);
        let flow = unpack::unpack(&name, &mut meter.packed(input), Layer::top(meter), &mut visit);
        if let Some(excess) = meter.excess() {
            return Err(ReadError::Excess { file: name, excess });
        }
        match flow {
            Err(source) if meter.failed.get() => Err(ReadError::Read { file: name, source }),
            // The system has read the file, so this is an unpacker's word on it.
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                Ok(self.refuse("the archive is cut off here; the games before the cut are kept"))
            }
            Err(cause) => {
                Ok(self.refuse(&format!("the archive cannot be read from here on: {cause}")))
            }
            Ok(flow) => {
                if self.place.games == before {
                    tracing::warn!("{name} holds no games");
                }
                Ok(flow)
            }
        }
    }

    fn enter(&mut self, name: &str) {
        let place = &mut self.place;
        (place.file, place.number, place.line) = (name.into(), 0, 1);
    }

    fn file(&mut self, name: &str, content: Content<'_>) -> Flow {
        let failed = &self.meter.failed;
        self.enter(name);
        let bytes = match content {
            Content::Text(bytes) => bytes,
            Content::Unusable(advice) if failed.get() => return Err(io::Error::other(advice)),
            Content::Unusable(advice) => return Ok(self.refuse(&advice)),
        };
        let (found, bytes) = kind::peek(name, bytes);
        self.game = self.game.or(found);
        if let Some((found, wanted)) = found.zip(self.game)
            && found != wanted
            && !failed.get()
        {
            return Ok(self.refuse(&kind::mismatch(found, wanted)));
        }
        let game = self.game.unwrap_or_default();
        let joined_at = Cell::new(None);
        let warn = |line, doubt| match doubt {
            Doubt::Joined => joined_at.set(Some(line)),
            _ => tracing::warn!("{name}:{line}: {doubt}"),
        };
        let text = match charset::decode(bytes, game, self.selection.encoding, warn) {
            Ok(text) => text,
            Err(advice) => return Ok(self.refuse(advice)),
        };
        let &Selection { overrides, version, .. } = self.selection;
        for raw in (Notation::of(game).read)(text, version) {
            let raw = raw?;
            // The game at a fault of the system is not cut off: it will be whole next time.
            if failed.get() {
                continue;
            }
            self.place.line = raw.line();
            if self.pass_on(raw.text(), || raw.parse(ReadOptions { overrides, version })).is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
        }
        let Some(line) = joined_at.get() else { return Ok(ControlFlow::Continue(())) };
        self.place.line = line;
        Ok(self.refuse(&Doubt::Joined.to_string()))
    }

    /// Reports a fault of a whole file in the place of a game, so that every output shows it.
    fn refuse(&mut self, message: &str) -> ControlFlow<()> {
        let line = self.place.line;
        self.pass_on("", || Err(Flaw { line, message: message.to_owned() }))
    }

    fn pass_on(
        &mut self,
        text: &str,
        parse: impl FnOnce() -> Result<Game, Flaw>,
    ) -> ControlFlow<()> {
        let place = &mut self.place;
        place.digest.update(text.as_bytes());
        let mark = Mark { index: place.games, digest: place.digest.sum() };
        place.games += 1;
        place.number += 1;
        // Files are read ahead in blocks, and a compressed one is shorter than its games.
        place.offset = (place.offset + text.len() as u64).min(self.meter.consumed());
        match self.skip {
            Some(last) if last == mark => self.skip = None,
            Some(last) if last.index == mark.index => return ControlFlow::Break(()),
            Some(_) => {}
            None => {
                let game = parse();
                if game.as_ref().ok().is_none_or(|game| self.filter.accepts(game)) {
                    let record = Record {
                        mark,
                        file: Arc::clone(&place.file),
                        number: place.number,
                        line: place.line,
                        text: text.to_owned(),
                        offset: place.offset,
                        version: self.selection.version,
                        flaws: game.as_ref().map(|game| game.flaws()).unwrap_or_default(),
                    };
                    (self.take)(record, game)?;
                }
            }
        }
        if Some(place.games) == self.selection.max_games {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}
