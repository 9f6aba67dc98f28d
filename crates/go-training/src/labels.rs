//! Games with labelled positions, as they are kept on disk. They hold moves and not the network's
//! inputs, so that the inputs can change without new labels.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use plygrid_go::{Colour, Komi, Move, Position, Setup};
use serde::{Deserialize, Serialize};

/// What the teacher says of a position, for the side to move. Points go row by row from the top.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Label {
    pub win: f32,
    pub lead: f32,
    /// The fourth root of each point's share and then of the pass's, in 255ths.
    policy: Vec<u8>,
    /// In 127ths.
    ownership: Vec<i8>,
}

impl Label {
    pub fn new(win: f32, lead: f32, policy: &[f32], ownership: &[f32]) -> Self {
        let policy = policy.iter().map(|share| (255.0 * share.sqrt().sqrt()).round() as u8);
        let ownership = ownership.iter().map(|owner| (127.0 * owner).round() as i8);
        Self { win, lead, policy: policy.collect(), ownership: ownership.collect() }
    }

    /// The share of the point with this index. The pass follows the last point.
    pub fn policy(&self, index: usize) -> f32 {
        (f32::from(self.policy[index]) / 255.0).powi(4)
    }

    pub fn ownership(&self, index: usize) -> f32 {
        f32::from(self.ownership[index]) / 127.0
    }
}

#[derive(Debug, Deserialize, Serialize)]
pub struct LabelledGame {
    size: u32,
    komi: f64,
    rules: String,
    handicap: u32,
    /// Black's set-up stones, and White's.
    stones: [Vec<String>; 2],
    white_begins: bool,
    steps: Vec<String>,
    /// Each with the number of moves before its position, in their order.
    pub labels: Vec<(usize, Label)>,
}

impl LabelledGame {
    pub fn new(game: &Position, labels: Vec<(usize, Label)>) -> Self {
        let setup = game.setup();
        let stones = Colour::BOTH.map(|colour| {
            let own = setup.stones.iter().filter(|stone| stone.0 == colour);
            own.map(|stone| stone.1.to_string()).collect()
        });
        Self {
            size: setup.size,
            komi: setup.komi.points(),
            rules: setup.rules.name().to_owned(),
            handicap: setup.handicap,
            stones,
            white_begins: setup.first == Colour::White,
            steps: game.steps(),
            labels,
        }
    }

    /// Gives each labelled position to `take`.
    pub fn replay(self, mut take: impl FnMut(&Position, Label)) -> Result<()> {
        let mut stones = Vec::new();
        for (colour, names) in Colour::BOTH.into_iter().zip(&self.stones) {
            stones.extend(
                names.iter().filter_map(|name| Some((colour, Move::from_name(name)?.point()?))),
            );
        }
        let mut position = Position::new(Setup {
            size: self.size,
            komi: Komi::from_points(self.komi)?,
            rules: self.rules.parse()?,
            stones,
            handicap: self.handicap,
            first: Colour::BOTH[usize::from(self.white_begins)],
        })?;
        for (ply, label) in self.labels {
            let steps = &self.steps[position.moves().len()..ply];
            position.replay_steps(steps).map_err(|(_, cause)| anyhow!(cause))?;
            take(&position, label);
        }
        Ok(())
    }
}

pub fn read(file: &Path) -> Result<Vec<LabelledGame>> {
    let games = fs::read(file).map_err(anyhow::Error::from);
    (games.and_then(|bytes| Ok(postcard::from_bytes(&bytes)?)))
        .with_context(|| format!("cannot read {}", file.display()))
}

/// Writes `file` whole or not at all.
pub fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    let staged = file.with_added_extension("partial");
    let written = fs::write(&staged, bytes).and_then(|()| fs::rename(&staged, file));
    written.with_context(|| format!("cannot write {}", file.display()))
}
