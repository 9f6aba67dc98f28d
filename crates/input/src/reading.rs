//! Cuts streams into games, or into blocks of them.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::{io, iter};

use plygrid_model::GameKind;
use plygrid_records::{Flaw, Notation, RawGame, ReadOptions, Record};

use crate::blocks::Blocks;
use crate::bounds::Meter;
use crate::charset::Doubt;
use crate::found::{Body, Found};
use crate::threads::{Item, Take};
use crate::unpack::{self, Content, Flow, Layer};
use crate::{Bounds, ReadError, Selection, Stream, analyses, charset, kind};

/// A game or a block of them, whose place among the input's games is not yet known.
pub(crate) struct Piece {
    /// That of its first game, but for its numbers. Its digest leaves blocks out.
    pub record: Record,
    content: Games,
}

enum Games {
    One(Body),
    Block(String, &'static Notation, ReadOptions),
}

impl Item for Piece {
    fn text(&self) -> &str {
        match &self.content {
            Games::One(Body::Raw(raw, _)) => raw.text(),
            Games::One(Body::Read(_)) => "",
            Games::Block(text, ..) => text,
        }
    }
}

impl Piece {
    pub fn map<T>(self, each: impl Fn(Found) -> T) -> Vec<T> {
        let Self { record, content } = self;
        match content {
            Games::One(body) => vec![each(Found::new(record, body))],
            Games::Block(text, notation, options) => {
                // A name of its own keeps the threads from counting references in one place.
                let record = Record { file: Arc::from(&*record.file), ..record };
                let games =
                    (notation.read)(Box::new(iter::once(Ok(text))), options.version, record.line);
                let found = |raw: Box<dyn RawGame>| {
                    Found::new(
                        Record { line: raw.line(), ..record.clone() },
                        Body::Raw(raw, options),
                    )
                };
                games.flatten().map(found).map(each).collect()
            }
        }
    }
}

/// Hands every piece to `take`, until that has had enough or reading is no longer wanted.
pub(crate) fn scan<'a>(
    selection: &Selection,
    bounds: Bounds,
    is_wanted: &dyn Fn() -> bool,
    streams: impl IntoIterator<Item = Result<Stream<'a>, ReadError>>,
    take: Take<'_, Piece>,
) -> Result<(), ReadError> {
    let meter = &Meter::new(bounds, is_wanted);
    let mut reading =
        Reading { selection, game: selection.game, take, meter, place: Place::default() };
    for stream in streams {
        if reading.stream(stream?)?.is_break() {
            break;
        }
    }
    Ok(())
}

/// How far reading has come.
#[derive(Default)]
struct Place {
    file: Arc<str>,
    pieces: u64,
    line: u64,
    digest: flate2::Crc,
    offset: u64,
}

struct Reading<'a> {
    selection: &'a Selection,
    game: Option<GameKind>,
    take: Take<'a, Piece>,
    meter: &'a Meter<'a>,
    place: Place,
}

impl Reading<'_> {
    fn stream(&mut self, (name, input): Stream<'_>) -> Result<ControlFlow<()>, ReadError> {
        let before = self.place.pieces;
        self.enter(&name);
        let meter = self.meter;
        let (head, mut input) = unpack::peek(meter.packed(input), 4);
        let flow = if self.selection.takes_analyses && analyses::is_parquet(&head) {
            analyses::parquet(&name, &mut input, &self.selection.filter, meter)
                .and_then(|games| self.analyses(games))
        } else {
            let mut visit = |name: &str, content: Content<'_>| self.file(name, content);
            unpack::unpack(&name, &mut input, Layer::top(meter), &mut visit)
        };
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
                if self.place.pieces == before {
                    tracing::warn!("{name} holds no games");
                }
                Ok(flow)
            }
        }
    }

    fn enter(&mut self, name: &str) {
        let place = &mut self.place;
        (place.file, place.line) = (name.into(), 1);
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
        let mut text = match charset::decode(bytes, game, self.selection.encoding, warn) {
            Ok(text) => text,
            Err(advice) => return Ok(self.refuse(advice)),
        };
        if self.selection.takes_analyses {
            text = match analyses::games(name, text, &self.selection.filter, self.meter)? {
                Ok(games) => return self.analyses(games),
                Err(text) => text,
            };
        }
        let &Selection { overrides, version, .. } = self.selection;
        let (notation, options) = (Notation::of(game), ReadOptions { overrides, version });
        let mut blocks = Blocks::new(text, notation);
        while self.selection.threads > 0
            && let Some((block, line)) = blocks.next()
        {
            self.place.line = line;
            if self.pass_on(Games::Block(block, notation, options)).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        let (rest, line) = blocks.rest();
        for raw in (notation.read)(rest, version, line) {
            let raw = raw?;
            // The game at a fault of the system is not cut off: it will be whole next time.
            if failed.get() {
                continue;
            }
            self.place.line = raw.line();
            if self.pass_on(Games::One(Body::Raw(raw, options))).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        let Some(line) = joined_at.get() else { return Ok(ControlFlow::Continue(())) };
        self.place.line = line;
        Ok(self.refuse(&Doubt::Joined.to_string()))
    }

    fn analyses(&mut self, games: analyses::Games<'_>) -> Flow {
        let read = Notation::of(GameKind::Chess).read;
        for game in games {
            let game = game?;
            self.place.line = game.0;
            let flow = match game.1 {
                Err(cause) => self.refuse(&cause),
                Ok(text) => {
                    match read(Box::new(iter::once(Ok(text))), self.selection.version, 1).next() {
                        Some(raw) => {
                            self.pass_on(Games::One(Body::Raw(raw?, ReadOptions::default())))
                        }
                        None => continue,
                    }
                }
            };
            if flow.is_break() {
                return Ok(flow);
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Reports a fault of a whole file in the place of a game, so that every output shows it.
    fn refuse(&mut self, message: &str) -> ControlFlow<()> {
        let flaw = Flaw { line: self.place.line, message: message.to_owned() };
        self.pass_on(Games::One(Body::Read(Err(flaw))))
    }

    fn pass_on(&mut self, content: Games) -> ControlFlow<()> {
        let Place { file, line, pieces, digest, offset } = &mut self.place;
        let (file, line, version) = (Arc::clone(file), *line, self.selection.version);
        let mut piece =
            Piece { record: Record { file, line, version, ..Record::default() }, content };
        if let Games::One(_) = piece.content {
            digest.update(piece.text().as_bytes());
        }
        *pieces += 1;
        // Files are read ahead in blocks, and a compressed one is shorter than its games.
        *offset = (*offset + piece.text().len() as u64).min(self.meter.consumed());
        (piece.record.mark.digest, piece.record.offset) = (digest.sum(), *offset);
        (self.take)(piece)
    }
}
