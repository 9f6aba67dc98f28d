//! Holds games against a filter's conditions, on any thread.

use plygrid_model::Side;
use plygrid_records::{Game, ReaderVersion, Speed, Tagged};

use super::players::Players;
use super::{Filter, TagCondition};
use crate::Found;

#[derive(Debug)]
pub(crate) struct Matcher<'a> {
    filter: &'a Filter,
    version: ReaderVersion,
    pub players: Players<'a>,
}

impl<'a> Matcher<'a> {
    pub fn new(filter: &'a Filter, version: ReaderVersion) -> Self {
        Self { filter, version, players: Players::new(&filter.players, version) }
    }

    /// Whether `found` meets the conditions, or `None` if too little of it can be read to tell. Its
    /// moves are read only if its tags leave that open.
    pub fn admits(&self, found: &mut Found) -> Option<bool> {
        let tags = found.tags().filter(|_| self.version != ReaderVersion::First);
        // The moves end with the result too.
        let tags = tags.filter(|tags| self.filter.results.is_empty() || tags.result().is_some());
        let by_tags = tags.map(|tags| self.admits_tags(&*tags));
        if by_tags == Some(false) || (by_tags.is_some() && !self.filter.asks_about_moves()) {
            return by_tags;
        }
        let game = found.read().ok()?;
        Some((by_tags.is_some() || self.admits_tags(&**game)) && self.admits_moves(game))
    }

    pub fn side_in(&self, game: &dyn Tagged) -> Option<Side> {
        let Filter { colour, results, .. } = self.filter;
        let names = (!self.filter.players.is_empty()).then(|| game.names());
        let is_wanted = names.map_or([true; 2], |names| self.players.among(names));
        let result = (!results.is_empty()).then(|| game.result());
        let sides = [Side::White, Side::Black].into_iter().zip(is_wanted);
        sides.filter_map(|(side, is_wanted)| is_wanted.then_some(side)).find(|&side| {
            colour.is_none_or(|colour| colour == side)
                && result.is_none_or(|result| results.iter().any(|it| it.fits(result, side)))
        })
    }

    fn admits_tags(&self, game: &dyn Tagged) -> bool {
        let Filter { min_rating, max_rating, since, until, time_controls, speeds, ecos, .. } =
            self.filter;
        let ratings = |fits: &dyn Fn(u32) -> bool| {
            game.ratings().iter().all(|rating| rating.is_some_and(fits))
        };
        let has = |tag, fits: &dyn Fn(&str) -> bool| game.tag(tag).is_some_and(|it| fits(&it));
        let is_control = |tag: &str| time_controls.iter().any(|it| plain(it) == plain(tag));
        // The player comes first, so that a name which is not in the input is known as such.
        self.side_in(game).is_some()
            && min_rating.is_none_or(|min| ratings(&|rating| rating >= min))
            && max_rating.is_none_or(|max| ratings(&|rating| rating <= max))
            && since.is_none_or(|it| game.date().is_some_and(|on| on.last_day() >= it.first_day()))
            && until.is_none_or(|it| game.date().is_some_and(|on| on.first_day() <= it.last_day()))
            && (time_controls.is_empty() || has("TimeControl", &is_control))
            && (speeds.is_empty() || Speed::of(game).is_some_and(|it| speeds.contains(&it)))
            && (ecos.is_empty() || has("ECO", &|tag| ecos.iter().any(|it| it.contains(tag))))
            && TagCondition::all_hold(&self.filter.tags, game)
    }

    fn admits_moves(&self, game: &Game) -> bool {
        let Filter { min_plies, max_plies, positions, .. } = self.filter;
        let plies = game.ply_count() as u32;
        let line = || Some(game.pgn()?.mainline());
        (min_plies.unwrap_or(0)..=max_plies.unwrap_or(u32::MAX)).contains(&plies)
            && (positions.is_empty()
                || line().is_some_and(|line| positions.iter().any(|it| it.is_in(&line))))
    }
}

/// `300` is `300+0`. In a URL, a plus that is not escaped arrives as a space.
fn plain(time_control: &str) -> Vec<&str> {
    let mut parts: Vec<_> = time_control.split(['+', ' ']).filter(|it| !it.is_empty()).collect();
    if let [_, "0"] = parts[..] {
        parts.pop();
    }
    parts
}
