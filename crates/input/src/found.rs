//! A game of the input, whose moves are read only once somebody needs them.

use std::fmt;

use plygrid_records::{Flaw, Game, Mark, RawGame, ReadOptions, Record, Tagged};

use crate::threads::Item;

/// A game's text and place, and the game if it could be read.
pub type Parsed = (Record, Result<Game, Flaw>);

pub struct Found {
    /// It has its text and its flaws only once the game is read.
    record: Record,
    body: Body,
}

pub(crate) enum Body {
    Raw(Box<dyn RawGame>, ReadOptions),
    Read(Result<Game, Flaw>),
}

impl Found {
    pub(crate) fn new(record: Record, body: Body) -> Self {
        Self { record, body }
    }

    pub(crate) fn mark(&self) -> Mark {
        self.record.mark
    }

    /// Gives it its `index` in the input and its `number` in its file.
    pub(crate) fn place(&mut self, index: u64, number: u64) {
        (self.record.mark.index, self.record.number) = (index, number);
    }

    /// The game as it stood. It is empty for what is no game at all.
    pub fn text(&self) -> &str {
        match &self.body {
            Body::Raw(raw, _) => raw.text(),
            Body::Read(_) => &self.record.text,
        }
    }

    /// Its tags, if they can be had without reading the game.
    pub fn tags(&self) -> Option<Box<dyn Tagged + '_>> {
        if let Body::Raw(raw, _) = &self.body { raw.tags() } else { None }
    }

    /// Whether reading it has been tried, and has failed.
    pub(crate) fn is_unreadable(&self) -> bool {
        matches!(self.body, Body::Read(Err(_)))
    }

    pub(crate) fn read(&mut self) -> Result<&Game, &Flaw> {
        if let Body::Raw(raw, options) = &self.body {
            let game = raw.parse(*options);
            raw.text().clone_into(&mut self.record.text);
            self.record.flaws = game.as_ref().map(|game| game.flaws()).unwrap_or_default();
            self.body = Body::Read(game);
        }
        let Body::Read(game) = &self.body else { unreachable!("it has just been read") };
        game.as_ref()
    }

    pub fn parse(mut self) -> Parsed {
        _ = self.read();
        let Body::Read(game) = self.body else { unreachable!("it has just been read") };
        (self.record, game)
    }
}

impl Item for Found {
    fn text(&self) -> &str {
        self.text()
    }
}

impl fmt::Debug for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Found").field("mark", &self.record.mark).finish_non_exhaustive()
    }
}
