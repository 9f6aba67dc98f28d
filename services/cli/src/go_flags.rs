//! Flags that say which Go position is meant.

use std::path::Path;

use plygrid_go::{Komi, Position, Rules, Setup};

use crate::exit::usage;
use crate::flags::first_typed;

/// With a handicap, White gets only enough to rule out a draw.
const HANDICAP_KOMI: f64 = 0.5;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Go")]
pub struct GoFlags {
    /// Start from an empty board of this size, 5 to 19 [default: 19]
    #[arg(long, env = "PLYGRID_SIZE", value_name = "N")]
    size: Option<u32>,
    /// Black's handicap stones on an empty board
    #[arg(long, env = "PLYGRID_HANDICAP", value_name = "N")]
    handicap: Option<u32>,
    /// [default: the file's, else 7.5 under Chinese rules, 6.5 under Japanese and 0.5 with a handicap]
    #[arg(long, env = "PLYGRID_KOMI", value_name = "POINTS", allow_negative_numbers = true)]
    komi: Option<Komi>,
    /// chinese or japanese [default: the file's, else chinese]
    #[arg(long, env = "PLYGRID_RULES")]
    rules: Option<Rules>,
}

impl GoFlags {
    /// The first of these flags that the user typed.
    pub fn given(&self) -> Option<&'static str> {
        first_typed([
            ("--size", self.size.is_some()),
            ("--handicap", self.handicap.is_some()),
            ("--komi", self.komi.is_some()),
            ("--rules", self.rules.is_some()),
        ])
    }

    pub fn position(&self, file: Option<&Path>) -> anyhow::Result<Position> {
        if let Some(file) = file {
            return Err(usage(format_args!(
                "{}: a Go position is given by --size and --moves",
                file.display()
            )));
        }
        let mut setup = Setup::new(self.size.unwrap_or(19), self.rules.unwrap_or(Rules::Chinese));
        if let Some(count) = self.handicap.filter(|&count| count > 0) {
            setup = Setup { komi: Komi::from_points(HANDICAP_KOMI)?, ..setup }
                .with_fixed_handicap(count)
                .map_err(usage)?;
        }
        setup.komi = self.komi.unwrap_or(setup.komi);
        Position::new(setup).map_err(usage)
    }
}
