//! Which games to take from an input.

mod conditions;
mod matcher;
mod names;
mod players;
#[cfg(test)]
mod tests;

use std::fmt;

use plygrid_model::Side;
use plygrid_records::{Date, ReaderVersion, Speed, Tagged};

pub use self::conditions::{EcoRange, Reached, TagCondition, WantedResult, parse_speed};
pub(crate) use self::matcher::Matcher;
pub(crate) use self::names::Words;
use crate::Found;

/// A game must meet every condition, and one item of each list. One that lacks a tag fails the
/// conditions on it. Then doubles are removed, the sample is drawn, and last the limit counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// A player's name has all the words of one of these.
    pub players: Vec<String>,
    /// Of that player.
    pub colour: Option<Side>,
    /// For both players.
    pub min_rating: Option<u32>,
    pub max_rating: Option<u32>,
    pub since: Option<Date>,
    pub until: Option<Date>,
    pub results: Vec<WantedResult>,
    pub time_controls: Vec<String>,
    pub speeds: Vec<Speed>,
    pub ecos: Vec<EcoRange>,
    /// Those that name the same tag and ask for a value are one list.
    pub tags: Vec<TagCondition>,
    pub min_plies: Option<u32>,
    pub max_plies: Option<u32>,
    pub positions: Vec<Reached>,
    pub dedupe: bool,
    /// So many games, drawn evenly.
    pub sample: Option<u64>,
    pub seed: u64,
    pub limit: Option<u64>,
}

impl Filter {
    /// A sample takes eight bytes of memory for each of its games.
    pub const MAX_SAMPLE: u64 = 10_000_000;
    /// Of the items in all lists, each of which every game is held against.
    const MAX_ITEMS: usize = 10_000;

    /// Fails with the flag that makes no sense, and the cause.
    pub fn check(&self) -> Result<(), (&'static str, &'static str)> {
        let is_personal = self.results.iter().any(|result| result.is_personal());
        let items: usize = self.flags().iter().map(|(_, values)| values.len()).sum();
        let faults = [
            (self.colour.is_some() && self.players.is_empty(), "colour", "it needs a player"),
            (is_personal && self.players.is_empty(), "result", "win and loss need a player"),
            (
                self.sample.is_some_and(|games| !(1..=Self::MAX_SAMPLE).contains(&games)),
                "sample",
                "expected a number from 1 to 10,000,000",
            ),
            (self.limit == Some(0), "limit", "expected a number from 1"),
            (items > Self::MAX_ITEMS, "player", "the filters may have 10,000 values in all"),
        ];
        faults.iter().find(|fault| fault.0).map_or(Ok(()), |&(_, flag, cause)| Err((flag, cause)))
    }

    /// Whether a condition can be told only from a game's moves.
    pub fn asks_about_moves(&self) -> bool {
        self.min_plies.or(self.max_plies).is_some() || !self.positions.is_empty()
    }

    /// Whether a chosen game counts towards the sample and the limit. What is no game at all, or has
    /// no moves to hold against the conditions, is chosen only to be reported.
    pub(crate) fn gives_place_to(&self, found: &Found) -> bool {
        !(found.text().is_empty() || (self.asks_about_moves() && found.is_unreadable()))
    }

    /// The side on which a game has the player, with the colour and the result that are asked for.
    pub fn side_in(&self, game: &dyn Tagged) -> Option<Side> {
        Matcher::new(self, ReaderVersion::default()).side_in(game)
    }

    /// Every flag, with the values that make this filter.
    pub fn flags(&self) -> Vec<(&'static str, Vec<String>)> {
        fn texts<T: ToString>(values: impl IntoIterator<Item = T>) -> Vec<String> {
            values.into_iter().map(|value| value.to_string()).collect()
        }
        vec![
            ("--player", self.players.clone()),
            ("--colour", texts(self.colour.map(Side::name))),
            ("--min-rating", texts(self.min_rating)),
            ("--max-rating", texts(self.max_rating)),
            ("--since", texts(self.since)),
            ("--until", texts(self.until)),
            ("--result", texts(&self.results)),
            ("--time-control", self.time_controls.clone()),
            ("--speed", texts(self.speeds.iter().map(|speed| speed.name()))),
            ("--eco", texts(&self.ecos)),
            ("--tag", texts(&self.tags)),
            ("--min-plies", texts(self.min_plies)),
            ("--max-plies", texts(self.max_plies)),
            ("--position", texts(&self.positions)),
            ("--dedupe", texts(self.dedupe.then_some(true))),
            ("--sample", texts(self.sample)),
            ("--seed", texts(self.sample.map(|_| self.seed))),
            ("--limit", texts(self.limit)),
        ]
    }
}

/// As the flags that make it.
impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let typed = |flag: &str, value: String| match flag {
            "--dedupe" => flag.to_owned(),
            "--player" | "--tag" | "--position" => format!("{flag} {value:?}"),
            _ => format!("{flag} {value}"),
        };
        let flags = self.flags().into_iter();
        let flags = flags.flat_map(|(flag, values)| values.into_iter().map(|it| typed(flag, it)));
        f.write_str(&flags.collect::<Vec<_>>().join(" "))
    }
}
