//! The figures of the games that have something in common.

use plygrid_model::Side;
use serde::Serialize;
use utoipa::ToSchema;

use super::facts::{Facts, Stretch};
use super::noise::Mean;
use super::{Games, Place};
use crate::to_one_decimal;

/// What the first move is worth, in points of rating.
const FIRST_MOVE: f64 = 30.0;
/// A lead in rating of so much promises ten times the points. Elo has 400, but favourites are known
/// to score less than that.
const TENFOLD: f64 = 480.0;
/// A wider gap counts as this, as in FIDE's rule. It is often a new account's.
const WIDEST_GAP: f64 = 400.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    games: Games,
    /// Losses, draws and wins.
    results: [u64; 3],
    analysed: u64,
    /// Of games, or in a phase and a span of time left of moves.
    pub accuracy: Mean,
    pub opponents_accuracy: Mean,
    /// The points of each finished game, and by how much they exceed what was to be expected.
    pub points: Mean,
    pub surplus: Mean,
    /// What the ratings promise, in the finished games that have both.
    pub expected: Mean,
}

impl Group {
    pub fn add_game(&mut self, facts: &Facts, place: Option<Place>) {
        let [own, theirs] = facts.accuracy;
        own.into_iter().for_each(|accuracy| self.accuracy.note(accuracy));
        theirs.into_iter().for_each(|accuracy| self.opponents_accuracy.note(accuracy));
        self.count(facts, place, own.is_some());
    }

    pub fn add_stretch(&mut self, facts: &Facts, stretch: Stretch, is_listed: bool) {
        self.opponents_accuracy = self.opponents_accuracy + stretch.theirs;
        if let Some(ply) = stretch.first_ply {
            self.accuracy = self.accuracy + stretch.own;
            self.count(facts, is_listed.then_some((facts.index, ply)), stretch.own.count > 0.0);
        }
    }

    fn count(&mut self, facts: &Facts, place: Option<Place>, is_analysed: bool) {
        self.games.add(place);
        self.analysed += u64::from(is_analysed);
        let Some(points) = facts.points else { return };
        let edge = if facts.side == Side::White { FIRST_MOVE } else { -FIRST_MOVE };
        let gap = facts.rating_gap.unwrap_or(0.0).clamp(-WIDEST_GAP, WIDEST_GAP) - edge;
        let expected = (1.0 + 10_f64.powf(gap / TENFOLD)).recip();
        self.results[(2.0 * points) as usize] += 1;
        self.points.note(points);
        self.surplus.note(points - expected);
        if facts.rating_gap.is_some() {
            self.expected.note(expected);
        }
    }

    /// The share of the points that the ratings promise, if nearly all games have them.
    pub fn expected_share(&self) -> Option<f64> {
        self.expected.get().filter(|_| self.expected.count >= 0.9 * self.points.count)
    }

    pub fn games(&self) -> Games {
        self.games.clone()
    }

    pub fn row(&self, name: impl ToString, colour: Option<Side>) -> Row {
        let [losses, draws, wins] = self.results;
        Row {
            name: name.to_string(),
            colour,
            games: self.games.games,
            score: wins as f64 + draws as f64 / 2.0,
            wins,
            draws,
            losses,
            expected: self.expected_share().map(|share| to_one_decimal(share * self.points.count)),
            analysed: self.analysed,
            accuracy: self.accuracy.get().map(to_one_decimal),
            opponents_accuracy: self.opponents_accuracy.get().map(to_one_decimal),
            places: self.games.places.clone(),
        }
    }
}

/// A group as the report has it.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = ReportRow)]
pub struct Row {
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    /// Of an opening.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    colour: Option<Side>,
    pub games: u64,
    /// In points, as is what the ratings promise.
    pub score: f64,
    wins: u64,
    draws: u64,
    losses: u64,
    expected: Option<f64>,
    /// The games behind the accuracy.
    pub analysed: u64,
    pub accuracy: Option<f64>,
    opponents_accuracy: Option<f64>,
    /// Each is a game's index in the input, and a ply in it or 0.
    #[schema(value_type = Vec<[u64; 2]>)]
    places: Vec<Place>,
}
