//! Chooses among an input's games: by the filter's conditions, then doubles, the sample and the limit.

use std::io::{Cursor, Read};
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

use plygrid_go::sgf::Overrides;
use plygrid_model::GameKind;
use plygrid_records::{Flaw, Game, Mark, ReaderVersion, Record};

use crate::doubles::{Doubles, Fingerprint};
use crate::filter::Matcher;
use crate::reading::Piece;
use crate::sample::Sample;
use crate::threads::{Take, in_order};
use crate::{Bounds, Encoding, Filter, Found, Parsed, ReadError, Source, reading};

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
    /// Read our own JSON Lines, tables and reports as the games that they were made from.
    pub takes_analyses: bool,
    /// Beside the one that unpacks and decodes. With any, games are held back until there are
    /// enough for a thread, and their marks are no use to `after`.
    pub threads: usize,
}

/// A file's name and its bytes.
pub type Stream<'a> = (String, Box<dyn Read + 'a>);

/// What a selection came to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chosen {
    /// The games that were looked at.
    pub read: u64,
    pub doubles: u64,
    /// That no game matches, or that some may have been left out by mistake.
    pub notice: Option<String>,
}

/// What the conditions make of a game.
enum Judged {
    LeftOut,
    /// Too little of it can be read to tell, so it is chosen, and will be reported.
    Unreadable(Box<Found>),
    Matches(Box<(Found, Option<Fingerprint>)>),
}

impl Selection {
    /// The most games that it can choose.
    pub fn most_games(&self) -> Option<u64> {
        [self.max_games, self.filter.sample, self.filter.limit].into_iter().flatten().min()
    }

    /// Hands every chosen game to `take`, until that has had enough or reading is no longer wanted.
    pub fn read_within<'a>(
        &self,
        bounds: Bounds,
        is_wanted: &dyn Fn() -> bool,
        streams: impl IntoIterator<Item = Result<Stream<'a>, ReadError>>,
        mut take: impl FnMut(Record, Result<Game, Flaw>) -> ControlFlow<()>,
    ) -> Result<Chosen, ReadError> {
        let feed = |each: Take<'_, Found>| self.choose(bounds, is_wanted, streams, each);
        in_order(self.threads, feed, Found::parse, |(record, game)| take(record, game))
    }

    fn choose<'a>(
        &self,
        bounds: Bounds,
        is_wanted: &dyn Fn() -> bool,
        streams: impl IntoIterator<Item = Result<Stream<'a>, ReadError>>,
        take: Take<'_, Found>,
    ) -> Result<Chosen, ReadError> {
        let filter = &self.filter;
        let matcher = Matcher::new(filter, self.version);
        let has_conditions =
            Filter { sample: None, seed: 0, limit: None, ..filter.clone() } != Filter::default();
        let judge = |mut found: Found| match has_conditions.then(|| matcher.admits(&mut found)) {
            Some(Some(false)) => Judged::LeftOut,
            Some(None) => Judged::Unreadable(found.into()),
            _ => {
                let print = filter.dedupe.then(|| Fingerprint::of(found.read().ok()?)).flatten();
                Judged::Matches((found, print).into())
            }
        };
        let mut choice = Choice {
            doubles: filter.dedupe.then(Doubles::new).transpose().map_err(ReadError::Scratch)?,
            sample: filter.sample.map(|games| Sample::new(games, filter.seed)),
            last: Last { filter, room: filter.limit.unwrap_or(u64::MAX), skip: self.after, take },
            chosen: Chosen::default(),
            matches: 0,
            left_out: 0,
        };
        let mut failure = Ok(());
        let feed = |each: Take<'_, Piece>| reading::scan(self, bounds, is_wanted, streams, each);
        let work = |piece: Piece| (Arc::clone(&piece.record.file), piece.map(judge));
        let mut file = (Arc::<str>::default(), 0);
        in_order(self.threads, feed, work, |(name, games)| {
            // The same file may be named twice.
            if !Arc::ptr_eq(&file.0, &name) {
                file = (name, choice.chosen.read);
            }
            games.into_iter().try_for_each(|judged| {
                choice.offer(judged, file.1).unwrap_or_else(|cause| {
                    failure = Err(cause);
                    Break(())
                })?;
                if Some(choice.chosen.read) == self.max_games { Break(()) } else { Continue(()) }
            })
        })?;
        let Choice { sample, mut last, chosen, matches, left_out, .. } = choice;
        let draw = |sample: Sample| sample.finish(&mut |found| last.offer(found));
        failure.and_then(|()| sample.map_or(Ok(()), draw)).map_err(ReadError::Scratch)?;
        if last.skip.is_some() {
            return Err(ReadError::Changed);
        }
        let none = (matches == 0 && left_out > 0)
            .then(|| format!("no game matches {filter}; the input has {left_out}"));
        let is_timed = none.is_some() && !filter.time_controls.is_empty();
        let unit = is_timed.then(|| "Time controls are in seconds, as in 180+2".to_owned());
        let hints = [none, matcher.players.hint(), unit];
        let notice = hints.into_iter().flatten().reduce(|a, b| a + ". " + &b);
        Ok(Chosen { notice, ..chosen })
    }
}

/// The steps that depend on the games before.
struct Choice<'a> {
    doubles: Option<Doubles>,
    sample: Option<Sample>,
    last: Last<'a>,
    chosen: Chosen,
    matches: u64,
    left_out: u64,
}

impl Choice<'_> {
    /// `before_file` games came before this one's file.
    fn offer(&mut self, judged: Judged, before_file: u64) -> std::io::Result<ControlFlow<()>> {
        let index = self.chosen.read;
        self.chosen.read += 1;
        let mut found = match judged {
            Judged::LeftOut => {
                self.left_out += 1;
                return Ok(Continue(()));
            }
            Judged::Unreadable(found) => *found,
            Judged::Matches(game) => {
                let (found, print) = *game;
                self.matches += 1;
                if let Some((doubles, print)) = self.doubles.as_mut().zip(print)
                    && doubles.is_double(&print)?
                {
                    self.chosen.doubles += 1;
                    return Ok(Continue(()));
                }
                found
            }
        };
        found.place(index, index + 1 - before_file);
        let takes_place = self.last.filter.gives_place_to(&found);
        match &mut self.sample {
            Some(sample) => sample.offer(found, takes_place).map(Continue),
            None => Ok(self.last.offer(found)),
        }
    }
}

/// Counts up to the limit, and passes over the games that an earlier run has had.
struct Last<'a> {
    filter: &'a Filter,
    room: u64,
    /// The last of those, until it has been found.
    skip: Option<Mark>,
    take: Take<'a, Found>,
}

impl Last<'_> {
    fn offer(&mut self, found: Found) -> ControlFlow<()> {
        let mark = found.mark();
        self.room -= u64::from(self.filter.gives_place_to(&found));
        match self.skip {
            Some(last) if last == mark => self.skip = None,
            Some(last) if last.index <= mark.index => return Break(()),
            Some(_) => {}
            None => (self.take)(found)?,
        }
        if self.room == 0 { Break(()) } else { Continue(()) }
    }
}

/// The games to read from the user's files.
#[derive(Clone, Debug)]
pub struct Input {
    pub sources: Vec<Source>,
    pub selection: Selection,
    bounds: Bounds,
}

impl Input {
    pub fn new(sources: Vec<Source>, selection: Selection) -> Self {
        Self { sources, selection, bounds: Bounds::NONE }
    }

    /// A file that somebody else has sent. Its `name` is only for messages.
    pub fn sent(name: &str, bytes: Vec<u8>, selection: Selection, bounds: Bounds) -> Self {
        let source = Source::File(name.into()).opened_as(Box::new(Cursor::new(bytes)));
        Self { sources: vec![source], selection, bounds }
    }

    /// Whether these are the user's own files, whose flaws belong in this program's log.
    pub fn is_own(&self) -> bool {
        self.bounds.is_none()
    }

    /// The first game that is chosen, readable or not.
    pub fn first(&self) -> Result<Option<Parsed>, ReadError> {
        let mut first = None;
        self.map(&|| true, Found::parse, |parsed| {
            first = Some(parsed);
            Break(())
        })?;
        Ok(first)
    }

    /// Has the selection's threads `work` on every chosen game, and hands the results to `take` in
    /// order. It warns of what the user should hear.
    pub fn map<T: Send>(
        &self,
        is_wanted: &dyn Fn() -> bool,
        work: impl Fn(Found) -> T + Sync,
        take: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<Chosen, ReadError> {
        let Self { sources, selection, bounds } = self;
        let streams = sources.iter().map(|source| Ok((source.to_string(), source.open()? as _)));
        let feed = |each: Take<'_, Found>| selection.choose(*bounds, is_wanted, streams, each);
        let chosen = in_order(selection.threads, feed, work, take)?;
        chosen
            .notice
            .iter()
            .filter(|_| self.is_own())
            .for_each(|notice| tracing::warn!("{notice}"));
        Ok(chosen)
    }
}
