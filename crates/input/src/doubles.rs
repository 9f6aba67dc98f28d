//! Knows a game that the input has had before, however its tags are spelled.
//!
//! A double has the same start and moves. So may another game, a well-known trap or draw, and the
//! shorter the moves are, the more of the tags must agree.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::io;

use plygrid_model::Side;
use plygrid_records::{Date, Game};
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use crate::filter::Words;

/// From so many plies on, two of the players and the year are enough.
const RARE_PLIES: usize = 40;
/// From so many on, the moves alone are.
const UNIQUE_PLIES: usize = 80;
/// Without moves, names are compared up to so many letters of each word.
const LONGEST_WORD: usize = 30;
/// A game is compared with so many of the latest that have its key.
const MOST_COMPARED: u32 = 1000;

/// What tells a game from others.
#[derive(Debug)]
pub(crate) struct Fingerprint {
    keys: Vec<i64>,
    plies: usize,
    facts: Facts,
}

/// What is not known agrees with anything.
#[derive(Debug, Serialize, Deserialize)]
struct Facts {
    /// For each player, the first letters of each word, which most spellings of a name share.
    names: [Vec<String>; 2],
    date: Option<Date>,
    round: Option<u32>,
    time: Option<String>,
    /// White's, doubled.
    points: Option<u8>,
    /// A hash of its address.
    url: Option<u64>,
}

impl Fingerprint {
    /// `None` for a game whose moves cannot all be read.
    pub fn of(game: &Game) -> Option<Self> {
        let letters = if game.ply_count() == 0 { LONGEST_WORD } else { 3 };
        let names = game.names().map(|name| Words::of(&name.unwrap_or_default()).stems(letters));
        let round = game.tag("Round").and_then(|round| round.split('.').next()?.parse().ok());
        let time = game.tag("UTCTime").map(|time| format!("{time:.8}"));
        let (plies, mut moves) = (game.ply_count(), DefaultHasher::new());
        game.hash_moves(&mut moves);
        // Thousands of games have the same few moves, so those are looked up with a name.
        let key = |stem: &str| {
            let mut key = moves.clone();
            stem.hash(&mut key);
            key.finish().cast_signed()
        };
        let keys = match &names[0][..] {
            stems @ [_, ..] if plies < RARE_PLIES => stems.iter().map(|stem| key(stem)).collect(),
            _ => vec![key("")],
        };
        let points = game.result().map(|result| (2.0 * result.points(Side::White)) as u8);
        let url = game.url().map(|url| BuildHasherDefault::<DefaultHasher>::new().hash_one(url));
        let facts = Facts { names, date: game.date(), round, time, points, url };
        game.flaws().fault.is_none().then_some(Self { keys, plies, facts })
    }

    fn is_double_of(&self, other: &Facts) -> bool {
        fn agree<T>(both: [Option<T>; 2], test: impl Fn(T, T) -> bool) -> bool {
            let [one, other] = both;
            one.zip(other).is_none_or(|(one, other)| test(one, other))
        }
        let own = &self.facts;
        let players = || own.names.iter().zip(&other.names);
        let touch = |(own, other): &(&Vec<_>, &Vec<_>)| {
            own.is_empty() || other.is_empty() || own.iter().any(|stem| other.contains(stem))
        };
        let is_within =
            |part: &[String], whole: &[String]| part.iter().all(|it| whole.contains(it));
        let dates = [own.date, other.date];
        match self.plies {
            UNIQUE_PLIES.. => true,
            RARE_PLIES.. => {
                players().filter(touch).count()
                    + usize::from(agree(dates, |a, b| a.year() == b.year()))
                    >= 2
            }
            _ => {
                players().all(|(own, other)| is_within(own, other) || is_within(other, own))
                    && agree([own.points, other.points], |a, b| a == b)
                    && agree([own.url, other.url], |a, b| a == b)
                    && agree(dates, |a, b| {
                        a.first_day() <= b.last_day() && b.first_day() <= a.last_day()
                    })
                    && agree([own.round, other.round], |a, b| a == b)
                    && agree([own.time.as_ref(), other.time.as_ref()], |a, b| a == b)
            }
        }
    }
}

/// The games so far.
#[derive(Debug)]
pub(crate) struct Doubles {
    seen: Connection,
    games: i64,
}

impl Doubles {
    pub fn new() -> io::Result<Self> {
        let table = "seen(key, number, facts, PRIMARY KEY(key, number))";
        Ok(Self { seen: crate::scratch_table(table)?, games: 0 })
    }

    /// Remembers `game`, unless it is a double.
    pub fn is_double(&mut self, game: &Fingerprint) -> io::Result<bool> {
        self.look_up_or_add(game).map_err(io::Error::other)
    }

    fn look_up_or_add(
        &mut self,
        game: &Fingerprint,
    ) -> Result<bool, Box<dyn std::error::Error + Send + Sync>> {
        let query = "SELECT facts FROM seen WHERE key = ? ORDER BY number DESC LIMIT ?";
        let mut alike = self.seen.prepare_cached(query)?;
        for key in &game.keys {
            for facts in alike.query_map(params![key, MOST_COMPARED], |row| row.get(0))? {
                let facts: Vec<u8> = facts?;
                if game.is_double_of(&postcard::from_bytes(&facts)?) {
                    return Ok(true);
                }
            }
        }
        self.games += 1;
        let facts = postcard::to_allocvec(&game.facts)?;
        let mut add = self.seen.prepare_cached("INSERT OR IGNORE INTO seen VALUES(?, ?, ?)")?;
        for key in &game.keys {
            add.execute(params![key, self.games, facts])?;
        }
        Ok(false)
    }
}
