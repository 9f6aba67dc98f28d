//! How the games of one kind are read from their files.

use std::io;
use std::path::Path;

use plygrid_go::sgf::Overrides;
use plygrid_model::GameKind;

use crate::columns::{Header, header};
use crate::rows::RejectRow;
use crate::{Flaw, Game, NOTATIONS, ReaderVersion, Table, Tagged};

/// The file format of one kind of game, and all else that is needed before there is a [`Game`].
#[derive(Debug)]
pub struct Notation {
    pub game: GameKind,
    /// Also the extension of its files.
    pub name: &'static str,
    pub(crate) media_type: &'static str,
    /// Whether a file that starts like this is in this notation, or `None` if it does not show.
    pub(crate) recognise: fn(&[u8]) -> Option<bool>,
    /// Cuts text into games. It begins on the given line of its file, which is 1 unless `cut` says.
    pub read: fn(Text<'_>, ReaderVersion, u64) -> RawGames<'_>,
    /// The length and the lines of a start of the text that can be read by itself, if one is known.
    pub cut: fn(&str) -> Option<(usize, u64)>,
    /// The same for text that is in memory, and so can go from thread to thread.
    pub(crate) read_string: fn(String) -> Box<dyn Iterator<Item = NextGame> + Send>,
    /// Reads the text of one game again, after it was stored.
    pub(crate) restore: fn(&str, ReadOptions) -> Result<Game, Flaw>,
    /// The text of a game that was not analysed, as it can stand between others in a file.
    pub pass_through: fn(&str) -> String,
    pub(crate) move_header: Header,
    pub(crate) game_header: Header,
    /// The heading of a player's mean loss in a table, and its decimals.
    pub mean_loss: (&'static str, usize),
}

/// A file's text, in pieces. An error is the last.
pub type Text<'a> = Box<dyn Iterator<Item = io::Result<String>> + 'a>;

type RawGames<'a> = Box<dyn Iterator<Item = NextGame> + 'a>;
type NextGame = io::Result<Box<dyn RawGame>>;

#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    pub overrides: Overrides,
    pub version: ReaderVersion,
}

/// The text of one game, which costs little until it is parsed.
pub trait RawGame: Send {
    fn text(&self) -> &str;

    /// Where it starts in its file, from 1.
    fn line(&self) -> u64;

    /// Its tags, if they can be had without its moves.
    fn tags(&self) -> Option<Box<dyn Tagged + '_>> {
        None
    }

    fn parse(&self, options: ReadOptions) -> Result<Game, Flaw>;
}

impl Notation {
    pub fn all() -> &'static [Self] {
        NOTATIONS
    }

    /// A game without a notation, which no batch accepts, gets the default game's.
    pub fn of(game: GameKind) -> &'static Self {
        &NOTATIONS[Self::number(game)]
    }

    pub(crate) fn number(game: GameKind) -> usize {
        NOTATIONS.iter().position(|notation| notation.game == game).unwrap_or(0)
    }

    pub fn header(&self, table: Table) -> Header {
        match table {
            Table::Moves => self.move_header,
            Table::Games => self.game_header,
            Table::Rejects => header::<RejectRow<'_>>,
        }
    }

    /// By the `head` of a file, or else by its name. `None` if the file is blank.
    pub fn detect(name: &str, head: &[u8]) -> Option<&'static Self> {
        let extension = Path::new(name).extension().unwrap_or_default();
        let fits = |notation: &&Self| {
            (notation.recognise)(head).unwrap_or(extension.eq_ignore_ascii_case(notation.name))
        };
        // The first notation takes whatever the others leave.
        NOTATIONS.iter().rev().find(fits).filter(|_| !head.trim_ascii().is_empty())
    }
}

pub(crate) fn boxed(raw: io::Result<impl RawGame + 'static>) -> NextGame {
    Ok(Box::new(raw?))
}
