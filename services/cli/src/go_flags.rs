//! Flags that say which Go position is meant.

use std::path::Path;

use anyhow::{Context, anyhow, bail};
use plygrid_go::{Komi, Position, Rules, Setup, sgf};
use plygrid_input::{Source, read_text};
use plygrid_model::GameKind;

use crate::exit::{refuse, usage};
use crate::flags::first_typed;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Go")]
pub struct GoFlags {
    /// The position after this many moves of the file's first game, counting both sides' [default: all]
    #[arg(long = "move", env = "PLYGRID_MOVE", value_name = "N", help_heading = None)]
    pub move_number: Option<usize>,
    /// Start from an empty board of this size, 5 to 19 [default: 19]
    #[arg(long, env = "PLYGRID_SIZE", value_name = "N")]
    size: Option<u32>,
    /// Black's handicap stones on an empty board
    #[arg(long, env = "PLYGRID_HANDICAP", value_name = "N")]
    handicap: Option<u32>,
    /// [default: the file's, else the rules' usual one, and 0.5 with a handicap]
    #[arg(long, env = "PLYGRID_KOMI", value_name = "POINTS", allow_negative_numbers = true)]
    komi: Option<Komi>,
    /// chinese, japanese, aga, new-zealand, tromp-taylor or ing [default: chinese, or the file's, which is japanese unless it says otherwise]
    #[arg(long, env = "PLYGRID_RULES")]
    rules: Option<Rules>,
}

impl GoFlags {
    /// The first flag that the user typed and that only Go has.
    pub fn given(&self) -> Option<&'static str> {
        first_typed([
            ("--size", self.size.is_some()),
            ("--handicap", self.handicap.is_some()),
            ("--komi", self.komi.is_some()),
            ("--rules", self.rules.is_some()),
        ])
    }

    /// From the first game of `file`, which may be `-`.
    pub fn in_file(&self, file: &Path) -> anyhow::Result<Position> {
        let is_stdin = file.as_os_str() == "-";
        self.recorded(&if is_stdin { Source::Stdin } else { Source::File(file.into()) })
    }

    pub fn empty_board(&self) -> anyhow::Result<Position> {
        let size = self.size.unwrap_or(Setup::USUAL_SIZE);
        let rules = self.rules.unwrap_or(Rules::Chinese);
        let mut setup = match self.handicap {
            None | Some(0) => Setup::new(size, rules),
            Some(count) => Setup::handicap_game(size, rules, count).map_err(usage)?,
        };
        setup.komi = self.komi.unwrap_or(setup.komi);
        Position::new(setup).map_err(usage)
    }

    /// From the first game of `source`.
    pub fn recorded(&self, source: &Source) -> anyhow::Result<Position> {
        let unfit = [("--size", self.size.is_some()), ("--handicap", self.handicap.is_some())];
        refuse(first_typed(unfit), "is for an empty board, not for a file")?;
        let name = source.path().display();
        let unreadable = || format!("cannot read {name}");
        let text =
            read_text(&name.to_string(), source.open()?, GameKind::Go).with_context(unreadable)?;
        let raw = sgf::Reader::streaming(text).next().transpose().with_context(unreadable)?;
        let game = (raw.with_context(|| format!("{name} holds no SGF game"))?)
            .parse_with(sgf::Overrides { komi: self.komi, rules: self.rules })
            .map_err(|error| anyhow!("{name}:{}: {error}", error.line))?;
        for warning in game.warnings() {
            tracing::warn!("{name}:{}: {warning}", warning.line);
        }
        let length = game.position().moves().len();
        match (self.move_number, game.fault()) {
            (Some(count), _) if count <= length => Ok(game.position().after_moves(count)),
            // What comes before a fault must not pass for the whole game.
            (_, Some(fault)) => {
                bail!("{name}:{}: {fault}; --move {length} gives the position before", fault.line)
            }
            (Some(count), None) => {
                Err(usage(format_args!("--move {count}: {name} has {length} moves")))
            }
            (None, None) => Ok(game.position().clone()),
        }
    }
}
