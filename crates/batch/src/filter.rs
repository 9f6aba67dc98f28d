//! Chooses games by their tags.

use std::fmt;
use std::str::FromStr;

use plygrid_chess::pgn;
use plygrid_go::sgf;

use crate::names::Words;
use crate::{Game, ReaderVersion};

/// A game must meet every condition. One that lacks a tag fails the conditions on it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// Either player's name has all the words of one of these.
    pub players: Vec<String>,
    /// For both players.
    pub min_rating: Option<u32>,
    pub max_rating: Option<u32>,
    pub since: Option<Date>,
    pub until: Option<Date>,
}

/// A filter at work, which remembers what the user should hear of it.
#[derive(Debug)]
pub(crate) struct Choice<'a> {
    filter: &'a Filter,
    version: ReaderVersion,
    players: Vec<Words>,
    chosen: u64,
    left_out: u64,
    /// The first name that may be a wanted one with initials, and the games left out that have it.
    abbreviated: Option<(String, u64)>,
}

impl<'a> Choice<'a> {
    pub fn new(filter: &'a Filter, version: ReaderVersion) -> Self {
        let players = filter.players.iter().map(|name| Words::of(name)).collect();
        Self { filter, version, players, chosen: 0, left_out: 0, abbreviated: None }
    }

    pub fn accepts(&mut self, game: &Game) -> bool {
        let is_chosen =
            self.filter.admits(game) && (self.players.is_empty() || self.has_player(game));
        *(if is_chosen { &mut self.chosen } else { &mut self.left_out }) += 1;
        is_chosen
    }

    fn has_player(&mut self, game: &Game) -> bool {
        let names: Vec<_> =
            game.names().into_iter().flatten().map(|name| (Words::of(&name), name)).collect();
        let is_wanted = |(words, name): &(Words, String)| {
            self.players.iter().zip(&self.filter.players).any(|(wanted, text)| {
                if self.version == ReaderVersion::First || wanted.is_empty() {
                    name.to_lowercase().contains(&text.to_lowercase())
                } else {
                    wanted.are_in(words)
                }
            })
        };
        if names.iter().any(is_wanted) {
            return true;
        }
        let is_near = |words| self.players.iter().any(|wanted| wanted.are_abbreviated_in(words));
        if let Some((_, name)) = names.iter().find(|(words, _)| is_near(words)) {
            let (first, games) = self.abbreviated.get_or_insert_with(|| (name.clone(), 0));
            *games += u64::from(first == name);
        }
        false
    }

    /// That no game was chosen, or that some may have been left out by mistake.
    pub fn notice(&self) -> Option<String> {
        let (filter, total) = (self.filter, self.left_out);
        let none = (self.chosen == 0 && total > 0)
            .then(|| format!("no game matches {filter}; the input has {total}"));
        let near = self.abbreviated.as_ref().map(|(name, games)| {
            let plural = if *games == 1 { " is" } else { "s are" };
            format!("{games} game{plural} left out that --player {name:?} would take")
        });
        [none, near].into_iter().flatten().reduce(|none, near| format!("{none}. {near}"))
    }
}

/// As the flags that make it.
impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let others = [
            self.min_rating.map(|rating| format!("--min-rating {rating}")),
            self.max_rating.map(|rating| format!("--max-rating {rating}")),
            self.since.map(|date| format!("--since {date}")),
            self.until.map(|date| format!("--until {date}")),
        ];
        let players = self.players.iter().map(|name| format!("--player {name:?}"));
        f.write_str(&players.chain(others.into_iter().flatten()).collect::<Vec<_>>().join(" "))
    }
}

impl Filter {
    /// By its ratings and its date.
    fn admits(&self, game: &Game) -> bool {
        let ratings = |fits: &dyn Fn(u32) -> bool| {
            game.ratings().iter().all(|rating| rating.is_some_and(fits))
        };
        let date = || game.date();
        self.min_rating.is_none_or(|min| ratings(&|rating| rating >= min))
            && self.max_rating.is_none_or(|max| ratings(&|rating| rating <= max))
            && self
                .since
                .is_none_or(|since| date().is_some_and(|date| date.last_day() >= since.first_day()))
            && self
                .until
                .is_none_or(|until| date().is_some_and(|date| date.first_day() <= until.last_day()))
    }
}

/// Files write an unknown rating as `?`, `-`, nothing or 0.
pub(crate) fn rating(game: &pgn::Game, tag: &str) -> Option<u32> {
    game.tag(tag)?.trim().parse().ok().filter(|&rating| rating > 0)
}

pub(crate) fn date(game: &pgn::Game) -> Option<Date> {
    ["Date", "UTCDate"].iter().find_map(|tag| game.tag(tag)?.parse().ok())
}

/// The first day of `1846-09-11,14,15`, or of a date with a time.
pub(crate) fn go_date(game: &sgf::Game) -> Option<Date> {
    game.tag("DT")?.split([',', ' ', 'T']).next()?.parse().ok()
}

/// A year, a month or a day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Date {
    year: u16,
    month: Option<u8>,
    day: Option<u8>,
}

#[derive(Debug, thiserror::Error)]
#[error("expected a date with the year first: 2021, 2021-06 or 2021-06-18")]
pub struct InvalidDate;

impl Date {
    pub(crate) fn year(self) -> u16 {
        self.year
    }

    /// Whether it is one day, and one that the calendar has.
    pub(crate) fn is_a_day(self) -> bool {
        let is_leap = self.year.is_multiple_of(if self.year.is_multiple_of(100) { 400 } else { 4 });
        let days = match self.month {
            Some(2) => 28 + u8::from(is_leap),
            Some(4 | 6 | 9 | 11) => 30,
            _ => 31,
        };
        self.year > 0 && self.day.is_some_and(|day| day <= days)
    }

    fn first_day(self) -> (u16, u8, u8) {
        (self.year, self.month.unwrap_or(1), self.day.unwrap_or(1))
    }

    fn last_day(self) -> (u16, u8, u8) {
        (self.year, self.month.unwrap_or(12), self.day.unwrap_or(31))
    }
}

/// Also reads PGN's `2021.06.??`.
impl FromStr for Date {
    type Err = InvalidDate;

    fn from_str(text: &str) -> Result<Self, InvalidDate> {
        let mut fields = text.trim().split(['.', '-', '/']);
        let year = fields.next().filter(|year| year.len() == 4).and_then(|year| year.parse().ok());
        let mut up_to = |max: u8| match fields.next() {
            None | Some("??" | "00") => Ok(None),
            Some(field) => {
                field.parse().ok().filter(|n| (1..=max).contains(n)).map(Some).ok_or(InvalidDate)
            }
        };
        let (month, day) = (up_to(12)?, up_to(31)?);
        let year = year.filter(|_| fields.next().is_none()).ok_or(InvalidDate)?;
        Ok(Self { year, month, day: month.and(day) })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}", self.year)?;
        [self.month, self.day].into_iter().flatten().try_for_each(|field| write!(f, "-{field:02}"))
    }
}

#[cfg(test)]
mod tests {
    use plygrid_chess::pgn::Reader;

    use super::*;

    fn accepts(filter: &Filter, tags: &str) -> bool {
        let text = format!("{tags}\n\n1. e4 *");
        let game = Reader::new(text.as_bytes()).next().unwrap().unwrap().parse().unwrap();
        Choice::new(filter, ReaderVersion::Second).accepts(&Game::Chess(game))
    }

    #[test]
    fn a_date_that_may_lie_in_the_range_counts() {
        let filter = Filter {
            since: "2021-06-18".parse().ok(),
            until: "2021-07".parse().ok(),
            ..Filter::default()
        };
        let dates =
            ["2021.06.17", "2021.06.18", "2021.07.31", "2021.08.01", "2021.??.??", "????.??.??"];
        let accepted = dates.map(|date| accepts(&filter, &format!("[Date \"{date}\"]")));
        assert_eq!(accepted, [false, true, true, false, true, false]);
        assert!("18.06.2021".parse::<Date>().is_err() && "2021-13".parse::<Date>().is_err());
    }

    #[test]
    fn a_day_is_whole_and_in_the_calendar() {
        let dates = ["2000.02.29", "1900.02.29", "2021.04.31", "2021.06.??", "0000.01.01"];
        let is_a_day = dates.map(|date| date.parse::<Date>().unwrap().is_a_day());
        assert_eq!(is_a_day, [true, false, false, false, false]);
    }

    #[test]
    fn either_name_may_match_and_both_ratings_must() {
        let filter =
            Filter { players: vec!["ŁOŚ".into()], min_rating: Some(2000), ..Filter::default() };
        let game =
            |elo| format!("[White \"A\"][Black \"Łoś, Z\"][WhiteElo \"2000\"][BlackElo \"{elo}\"]");
        assert_eq!(
            ["2100", "1999", "?"].map(|elo| accepts(&filter, &game(elo))),
            [true, false, false]
        );
        assert!(!accepts(&filter, &game("2100").replace('Ł', "Kł")));
    }
}
