//! A report on one player.
//!
//! Each game becomes its [`facts`], the [`tally`] sorts those into [`groups`], and [`findings`] says
//! what stands out from the [`noise`].

mod facts;
mod findings;
mod groups;
mod noise;
mod page;
mod tally;

use plygrid_input::Input;
use plygrid_model::Side;
use serde::Serialize;
use utoipa::ToSchema;

use self::facts::Facts;
pub use self::findings::Finding;
use self::groups::Row;
pub use self::page::{Page, ReportView};
use self::tally::Tally;
use crate::openings::OpeningTree;
use crate::{Counted, DatabaseError, games};

/// Figures cover all games, and lead to the first so many.
const LISTED_GAMES: usize = 10_000;

/// A game's index in the input, and a ply in it or 0.
pub type Place = (u64, usize);

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = PlayerReport)]
pub struct Report {
    /// The name that most games give the player.
    pub player: String,
    /// Every name that was taken for the player.
    names: Vec<Name>,
    #[serde(flatten)]
    pub overall: Row,
    /// The games that were left out because they cannot be read to their end.
    rejected: u64,
    pub findings: Vec<Finding>,
    by: Groupings,
    /// The games in which the player stood to win, and those of them that were won.
    advantages: Turnout,
    /// The games in which the player stood to lose, and those of them that were not lost.
    bad_positions: Turnout,
    themes: Themes,
    repeated_mistakes: Vec<RepeatedMistake>,
    tree: Trees,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = ReportName)]
struct Name {
    name: String,
    games: u64,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = ReportGroupings)]
struct Groupings {
    colour: Vec<Row>,
    opening: Vec<Row>,
    phase: Vec<Row>,
    clock: Vec<Row>,
    opponent: Vec<Row>,
    speed: Vec<Row>,
    month: Vec<Row>,
    year: Vec<Row>,
}

/// Some games, and where those that are listed show what they have in common.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[schema(as = ReportGames)]
struct Games {
    games: u64,
    /// Each is a game's index in the input, and a ply in it or 0.
    #[schema(value_type = Vec<[u64; 2]>)]
    places: Vec<Place>,
}

impl Games {
    /// `place` is `None` for a game that is not listed.
    fn add(&mut self, place: Option<Place>) {
        self.games += 1;
        self.places.extend(place);
    }
}

/// How the finished games ended that came to a kind of position.
#[derive(Debug, Default, Serialize, ToSchema)]
#[schema(as = ReportTurnout)]
struct Turnout {
    games: u64,
    won: Games,
    drawn: Games,
    lost: Games,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = ReportThemes)]
struct Themes {
    missed: Vec<ThemeRow>,
    allowed: Vec<ThemeRow>,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = ReportTheme)]
struct ThemeRow {
    name: &'static str,
    /// As a sentence names it: `a fork`.
    phrase: &'static str,
    #[serde(flatten)]
    games: Games,
    /// What those moves lost, in points of win percentage.
    #[serde(skip)]
    loss: f64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
struct RepeatedMistake {
    fen: String,
    side: Side,
    /// With its number: `9... Nf6`.
    r#move: String,
    uci: String,
    better: Option<String>,
    better_uci: Option<String>,
    /// The mean, in points of win percentage.
    loss: f64,
    #[serde(flatten)]
    games: Games,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = ReportTrees)]
struct Trees {
    white: OpeningTree,
    black: OpeningTree,
}

/// The report on the player whom the input's filter names. A `page` is given the games to show.
pub fn report(
    input: &Input,
    mut page: Option<&mut Page>,
    is_wanted: &dyn Fn() -> bool,
) -> Result<(Report, Counted), DatabaseError> {
    let mut tally = Tally::new()?;
    let counted = games::fold(input, is_wanted, Facts::new, |record, facts| {
        if tally.add(&facts)?
            && let Some(page) = &mut page
        {
            page.add(&record, facts)?;
        }
        Ok(())
    })?;
    Ok((tally.finish(&counted)?, counted))
}
