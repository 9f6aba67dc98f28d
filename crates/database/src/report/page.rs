//! The report as one HTML file, with the games that its figures lead to.

use std::io::{self, Write};

use plygrid_model::Side;
use plygrid_records::{Analyst, Record, ViewOptions};
use plygrid_web::report::{Frame, write_json, write_packed};
use serde::Serialize;
use utoipa::ToSchema;

use super::Report;
use super::facts::{Facts, known};

/// So many games can be replayed in the file. More would make it too large to send.
const OPENED_GAMES: usize = 1000;

/// The games of a report that is being made.
#[derive(Debug, Default)]
pub struct Page {
    games: Vec<ListedGame>,
    /// The packed reviews of the first.
    blocks: Vec<u8>,
    /// For a viewer that has the games already.
    only_lists: bool,
}

/// A report, and the games that its figures lead to.
#[derive(Debug, Serialize, ToSchema)]
pub struct ReportView {
    report: Report,
    games: Vec<ListedGame>,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = ReportGame)]
struct ListedGame {
    index: u64,
    side: Side,
    opponent: Option<String>,
    rating: Option<u32>,
    points: Option<f64>,
    date: Option<String>,
    opening: String,
    accuracy: Option<f64>,
    url: Option<String>,
    /// Whether the HTML file has its moves.
    opens: bool,
}

impl Page {
    /// One that is to become a view, and so need not pack any game.
    pub fn for_view() -> Self {
        Self { only_lists: true, ..Self::default() }
    }

    pub fn into_view(self, report: Report) -> ReportView {
        ReportView { report, games: self.games }
    }

    pub(super) fn add(&mut self, record: &Record, facts: Facts) -> io::Result<()> {
        let Facts { index, side, points, date, opening, accuracy, game, review, .. } = facts;
        let opens = self.games.len() < OPENED_GAMES;
        self.games.push(ListedGame {
            index,
            side,
            opponent: known(&game, if side == Side::White { "Black" } else { "White" }),
            rating: game.ratings()[!side as usize],
            points,
            date: date.map(|date| date.to_string()),
            opening,
            accuracy: accuracy[0],
            url: game.url(),
            opens,
        });
        if !opens || self.only_lists {
            return Ok(());
        }
        let named = game.pgn().and_then(|pgn| pgn.analyst());
        let credit = review.map(|_| named.unwrap_or(("The file's evaluations", "")));
        let options = ViewOptions { analyst: Analyst::new(credit), puzzles: false, stored: None };
        let view = game.view(record, options)?;
        write_packed(&format!("game-{index}"), &view, &mut self.blocks)
    }

    pub fn write(&self, report: &Report, mut output: &mut dyn Write) -> io::Result<()> {
        let Frame { start, end } = Frame::of_player()?;
        output.write_all(start.as_bytes())?;
        write_json("report", &serde_json::to_string(report)?, &mut output)?;
        write_json("games", &serde_json::to_string(&self.games)?, &mut output)?;
        output.write_all(&self.blocks)?;
        output.write_all(end.as_bytes())
    }
}
