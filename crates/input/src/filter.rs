//! Chooses games by their tags.

use std::fmt;

use plygrid_records::{Date, Game, ReaderVersion};

use crate::names::Words;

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
pub(crate) struct ActiveFilter<'a> {
    filter: &'a Filter,
    version: ReaderVersion,
    players: Vec<Words>,
    chosen: u64,
    left_out: u64,
    /// The first name that may be a wanted one with initials, and the games left out that have it.
    abbreviated: Option<(String, u64)>,
}

impl<'a> ActiveFilter<'a> {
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

#[cfg(test)]
mod tests {
    use plygrid_chess::pgn::Reader;

    use super::*;

    fn accepts(filter: &Filter, tags: &str) -> bool {
        let text = format!("{tags}\n\n1. e4 *");
        let game = Reader::new(text).next().unwrap().unwrap().parse().unwrap();
        ActiveFilter::new(filter, ReaderVersion::Second).accepts(&game.into())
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
