//! Reads and writes SGF.
//!
//! A [`Reader`] cuts text into single games, however broken their neighbours. Parsing one gives a
//! [`Game`]: the whole tree, kept to be written back, and the main line, up to its first fault, as a
//! [`Position`]. Whoever decodes a file first finds each game's bytes with [`sections`].

mod annotate;
mod brackets;
mod clocks;
mod commentary;
mod dialect;
mod extent;
mod mainline;
mod parser;
mod reader;
mod record;
mod recorded;
mod sections;
mod stretch;
mod terms;
mod tree;
mod window;

use std::fmt;

pub use plygrid_model::Flaw;

pub use self::commentary::{Commentary, Variation};
pub use self::reader::{RawGame, Reader, recognise};
pub use self::sections::{Section, sections};
use self::tree::Tree;
use crate::{Komi, Position, Rules};

/// The properties that describe a game as a whole.
const INFORMATION: [&str; 24] = [
    "AN", "BR", "BT", "CP", "DT", "EV", "GC", "GN", "HA", "KM", "ON", "OT", "PB", "PC", "PW", "RE",
    "RO", "RU", "SO", "SZ", "TM", "US", "WR", "WT",
];

/// What the user says in place of the file, which then need not make sense on that point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overrides {
    pub komi: Option<Komi>,
    pub rules: Option<Rules>,
}

/// It displays as SGF in UTF-8.
#[derive(Clone, Debug)]
pub struct Game {
    tree: Tree,
    position: Box<Position>,
    fault: Option<Flaw>,
    warnings: Vec<Flaw>,
    overrides: Overrides,
    /// How many of the tree's first moves only place the handicap.
    handicap_moves: usize,
    /// Whether the file alone does not tell which komi, rules and handicap were used.
    has_other_terms: bool,
}

impl Game {
    /// The setup and the main line, as far as it can be played.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Why the main line ends early. The rest of it stays in the tree.
    pub fn fault(&self) -> Option<&Flaw> {
        self.fault.as_ref()
    }

    /// What was assumed or passed over, in the file's order.
    pub fn warnings(&self) -> &[Flaw] {
        &self.warnings
    }

    /// What it was parsed with.
    pub fn overrides(&self) -> Overrides {
        self.overrides
    }

    /// A property's text, from the first node of the main line that has it.
    pub fn tag(&self, name: &str) -> Option<String> {
        self.tree.find(name).map(|property| property.text())
    }

    /// The players, the date, the result and the like, in the file's order.
    pub fn tags(&self) -> Vec<(&'static str, String)> {
        let mut tags = Vec::new();
        for property in self.tree.main_line().flat_map(|id| &self.tree.nodes[id].properties) {
            if let Some(name) = INFORMATION.into_iter().find(|name| *name == property.name)
                && tags.iter().all(|(earlier, _)| *earlier != name)
            {
                tags.push((name, property.text()));
            }
        }
        tags
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tree.fmt(f)
    }
}

/// The first game of a file.
pub fn read_first(text: &str) -> Result<Game, Flaw> {
    match Reader::new(text).next() {
        Some(Ok(raw)) => raw.parse(),
        Some(Err(error)) => Err(Flaw::new(1, error)),
        None => Err(Flaw::new(1, "there is no SGF game, which would begin with \"(;\"")),
    }
}

/// Enough of a value to know it by, on one line.
fn excerpt(text: &str) -> String {
    text.chars().take(24).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
