//! A run's totals, for people and for scripts.

use std::fmt;
use std::time::Duration;

use console::Alignment;
use indicatif::{FormattedDuration, HumanCount};
use plygrid_output::{Players, Totals};
use plygrid_records::{Choices, Notation};
use serde::Serialize;

use crate::terminal::counted;

const PLAYERS_SHOWN: usize = 10;
const NAME_WIDTH: usize = 22;

#[derive(Debug, Serialize)]
pub struct Summary {
    games: u64,
    rejected: u64,
    partial: u64,
    kept: u64,
    positions: u64,
    cache_hits: u64,
    nodes: u64,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    puzzles: Option<u64>,
}

impl Summary {
    pub fn new(totals: &Totals, elapsed: Duration, of_puzzles: bool) -> Self {
        Self {
            puzzles: of_puzzles.then_some(totals.puzzles),
            games: totals.analysed,
            rejected: totals.rejected,
            partial: totals.partial,
            kept: totals.kept,
            positions: totals.cost.positions,
            cache_hits: totals.cost.cache_hits,
            nodes: totals.cost.nodes.0,
            seconds: elapsed.as_millis() as f64 / 1000.0,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(puzzles) = self.puzzles {
            writeln!(f, "Found {}", counted(puzzles, "puzzle"))?;
            if self.games > 0 && self.positions <= self.games {
                writeln!(f, "The input has only positions. Puzzles are made from games in PGN")?;
            }
        }
        write!(f, "Analysed {} in ", counted(self.games, "game"))?;
        if self.seconds < 60.0 {
            write!(f, "{:.1} s", self.seconds)?;
        } else {
            write!(f, "{}", FormattedDuration(Duration::from_secs_f64(self.seconds)))?;
        }
        write!(
            f,
            ": {} positions, {} from the cache, {} nodes",
            HumanCount(self.positions),
            HumanCount(self.cache_hits),
            HumanCount(self.nodes),
        )?;
        for (count, what) in [(self.kept, "kept as they were"), (self.rejected, "rejected")] {
            if count > 0 {
                write!(f, "; {} {what}", HumanCount(count))?;
            }
        }
        match self.partial {
            0 => Ok(()),
            1 => write!(f, ", of which 1 was analysed up to its fault"),
            games => write!(f, ", of which {} were analysed up to their faults", HumanCount(games)),
        }
    }
}

/// The most frequent players, with their inaccuracies, mistakes and blunders in each phase.
pub fn players_table(players: &Players) -> String {
    let (top, exact) = players.most_frequent(PLAYERS_SHOWN);
    if top.is_empty() {
        return String::new();
    }
    // A share has its column only if somebody has that share.
    type Share = fn(Choices) -> Option<f64>;
    let mut shares: Vec<(&str, Share)> =
        vec![("First", Choices::first_share), ("Top 3", Choices::top_three_share)];
    shares.retain(|(_, share)| top.iter().any(|(_, figures)| share(figures.choices).is_some()));
    let row = |name: &str, cells: [&str; 6], shares: Vec<String>| {
        let [games, accuracy, loss, opening, middlegame, endgame] = cells;
        let name = name.replace(char::is_control, " ");
        let name = console::pad_str(&name, NAME_WIDTH, Alignment::Left, Some("…"));
        let shares: String = shares.iter().map(|share| format!(" {share:>5}")).collect();
        format!(
            "{name} {games:>6} {accuracy:>8} {loss:>4} {opening:>11} {middlegame:>11} {endgame:>11}{shares}\n"
        )
    };
    let (loss, decimals) = Notation::of(players.game).mean_loss;
    let titles = ["Games", "Accuracy", loss, "Opening", "Middlegame", "Endgame"];
    let mut table =
        row("Player", titles, shares.iter().map(|(title, _)| (*title).into()).collect());
    for (name, figures) in top {
        let [opening, middlegame, endgame] =
            figures.errors.map(|[slight, bad, worst]| format!("{slight}/{bad}/{worst}"));
        let accuracy = format!("{:.1}", figures.mean_accuracy());
        let loss = format!("{:.decimals$}", figures.mean_loss());
        let percent = |(_, share): &(&str, Share)| {
            share(figures.choices).map_or("-".into(), |share| format!("{:.0}%", 100.0 * share))
        };
        table += &row(
            name,
            [&figures.games.to_string(), &accuracy, &loss, &opening, &middlegame, &endgame],
            shares.iter().map(percent).collect(),
        );
    }
    let first =
        if shares.is_empty() { "" } else { " First is the share of the engine's first choices." };
    let doubt =
        if exact { "" } else { " Among so many players, some early games are not counted." };
    table + &format!("Errors are inaccuracies/mistakes/blunders.{first}{doubt}\n")
}
