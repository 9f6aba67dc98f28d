//! A filter as a request gives it.

use std::fmt::Display;
use std::str::FromStr;

use plygrid_api::convert::InvalidField;
use plygrid_input::{Filter, parse_speed};
use plygrid_model::Side;
use serde::Deserialize;
use utoipa::IntoParams;

/// A filter's conditions before they are checked. A game must fit one item of each list.
#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(default)]
pub(crate) struct FilterOptions {
    /// A player's name has all these words, in any order, case and accents aside.
    #[param(required = false)]
    pub player: Vec<String>,
    /// Of that player.
    #[param(inline)]
    pub colour: Option<Side>,
    /// For both players.
    #[param(format = "uint32", maximum = 4294967295_u64)]
    pub min_rating: Option<u32>,
    #[param(format = "uint32", maximum = 4294967295_u64)]
    pub max_rating: Option<u32>,
    /// A date such as 2021 or 2021-06-18.
    pub since: Option<String>,
    pub until: Option<String>,
    /// `1-0`, `0-1`, `draw` or `unfinished`, or the player's `win` or `loss`.
    #[param(required = false)]
    pub result: Vec<String>,
    /// In seconds, such as `180+2`.
    #[param(required = false)]
    pub time_control: Vec<String>,
    /// `ultrabullet`, `bullet`, `blitz`, `rapid`, `classical` or `correspondence`.
    #[param(required = false)]
    pub speed: Vec<String>,
    /// `B`, `B2`, `B22` or `B20-B99`.
    #[param(required = false)]
    pub eco: Vec<String>,
    /// `NAME=VALUE`, `NAME~PART`, `NAME!=VALUE` or `NAME!~PART`.
    #[param(required = false)]
    pub tag: Vec<String>,
    #[param(format = "uint32", maximum = 4294967295_u64)]
    pub min_plies: Option<u32>,
    #[param(format = "uint32", maximum = 4294967295_u64)]
    pub max_plies: Option<u32>,
    /// A position that the main line reaches, as a FEN or as moves from the start.
    #[param(required = false)]
    pub position: Vec<String>,
    /// Leave out a game that the input has had before.
    #[param(default = false)]
    pub dedupe: Option<bool>,
    /// Draw so many of the games that are left.
    #[param(minimum = 1, maximum = 10000000)]
    pub sample: Option<u64>,
    #[param(default = 0, format = "uint64", maximum = 18446744073709551615_u64)]
    pub seed: Option<u64>,
    /// Of the games that are chosen, take the first so many.
    #[param(minimum = 1, format = "uint64", maximum = 18446744073709551615_u64)]
    pub limit: Option<u64>,
}

impl FilterOptions {
    pub fn resolve(&self) -> Result<Filter, InvalidField> {
        let &Self { colour, min_rating, max_rating, min_plies, max_plies, sample, limit, .. } =
            self;
        let date = |field, text: &Option<String>| {
            Ok::<_, InvalidField>(
                each(field, text.iter().filter(|it| !it.is_empty()), str::parse)?.pop(),
            )
        };
        let filter = Filter {
            players: self.player.clone(),
            colour,
            min_rating,
            max_rating,
            since: date("since", &self.since)?,
            until: date("until", &self.until)?,
            results: each("result", &self.result, FromStr::from_str)?,
            time_controls: self.time_control.clone(),
            speeds: each("speed", &self.speed, parse_speed)?,
            ecos: each("eco", &self.eco, FromStr::from_str)?,
            tags: each("tag", &self.tag, FromStr::from_str)?,
            min_plies,
            max_plies,
            positions: each("position", &self.position, FromStr::from_str)?,
            dedupe: self.dedupe.unwrap_or(false),
            sample,
            seed: self.seed.unwrap_or(0),
            limit,
        };
        filter.check().map_err(|(field, cause)| InvalidField::new(field, cause))?;
        Ok(filter)
    }
}

fn each<'a, T, E: Display>(
    field: &str,
    texts: impl IntoIterator<Item = &'a String>,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<Vec<T>, InvalidField> {
    let parsed =
        texts.into_iter().map(|text| parse(text).map_err(|it| InvalidField::new(field, it)));
    parsed.collect()
}
