//! Flags of the commands that take games: which to read, and what to do with them.

use std::num::NonZero;
use std::ops::Range;
use std::path::PathBuf;

use clap::{ValueEnum, value_parser};
use plygrid_api::BatchSettings;
use plygrid_batch::{Date, ExistingEvals, Filter, Input, Selection, Source};
use plygrid_chess::Mainline;
use plygrid_chess::pgn::Encoding;
use plygrid_model::Effort;

use crate::flags::LimitFlags;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    /// PGN files or lists of FEN or EPD, also in gzip, zstd, bzip2 or zip; folders; - for standard input
    #[arg(required = true, value_name = "FILE", help_heading = None)]
    pub files: Vec<PathBuf>,
    /// The code page of text that is not Unicode, such as windows-1251 [default: a guess]
    #[arg(long, env = "PLYGRID_ENCODING", value_name = "NAME")]
    encoding: Option<Encoding>,
    /// Stop after this many games of the input
    #[arg(long, env = "PLYGRID_GAMES", value_name = "N", value_parser = value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// Only games in which a player's name contains this; may be repeated
    #[arg(long, env = "PLYGRID_PLAYER", value_name = "NAME")]
    player: Vec<String>,
    /// Only games in which both players are rated at least this
    #[arg(long, env = "PLYGRID_MIN_RATING", value_name = "ELO")]
    min_rating: Option<u32>,
    /// Only games in which both players are rated at most this
    #[arg(long, env = "PLYGRID_MAX_RATING", value_name = "ELO")]
    max_rating: Option<u32>,
    /// Only games from this year, month or day on: 2021-06
    #[arg(long, env = "PLYGRID_SINCE", value_name = "DATE")]
    since: Option<Date>,
    /// Only games up to and including this year, month or day
    #[arg(long, env = "PLYGRID_UNTIL", value_name = "DATE")]
    until: Option<Date>,
}

impl InputFlags {
    pub fn selection(&self) -> Selection {
        let &Self { encoding, games, min_rating, max_rating, since, until, .. } = self;
        let filter = Filter { players: self.player.clone(), min_rating, max_rating, since, until };
        Selection { encoding, max_games: games, filter }
    }

    pub fn resolve(&self) -> anyhow::Result<Input> {
        Ok(Input { sources: Source::find(&self.files)?, selection: self.selection() })
    }
}

#[derive(Debug, clap::Args)]
#[command(mut_arg("nodes", |arg| arg.help("Nodes for each position [default: 100000]")))]
pub struct WorkFlags {
    #[command(flatten)]
    limit: LimitFlags,
    /// adaptive spends nodes where they matter and uses hindsight; even is the engine's raw word
    #[arg(long, env = "PLYGRID_EFFORT", default_value = "adaptive")]
    effort: EffortFlag,
    /// Analyse only these plies of each game, counted from 1: 21-80, 21- or -80
    #[arg(long, env = "PLYGRID_PLIES", value_name = "FROM-TO", value_parser = plies, allow_hyphen_values = true)]
    plies: Option<Range<usize>>,
    /// What to do with games that already have [%eval]
    #[arg(long, env = "PLYGRID_EXISTING_EVALS", default_value = "replace", value_name = "ACTION")]
    existing_evals: ExistingEvalsFlag,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum ExistingEvalsFlag {
    Replace,
    Keep,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum EffortFlag {
    Adaptive,
    Even,
}

fn plies(text: &str) -> Result<Range<usize>, &'static str> {
    let ply = |text: &str, default| {
        if text.is_empty() { Some(default) } else { text.parse().ok().map(NonZero::get) }
    };
    let range = text
        .split_once('-')
        .and_then(|(from, to)| Some(ply(from, 1)? - 1..ply(to, Mainline::MAX_PLIES)?));
    range
        .filter(|range| !range.is_empty())
        .ok_or("expected FROM-TO, counted from 1, with FROM no later than TO")
}

impl WorkFlags {
    pub fn settings(&self, engine: &str, use_cache: bool) -> BatchSettings {
        let mut settings = BatchSettings::default();
        engine.clone_into(&mut settings.engine);
        settings.limit = self.limit.limit().unwrap_or(settings.limit);
        settings.plies = self.plies.clone().unwrap_or(settings.plies);
        settings.effort = match self.effort {
            EffortFlag::Adaptive => Effort::Adaptive,
            EffortFlag::Even => Effort::Even,
        };
        settings.use_cache = use_cache;
        settings
    }

    pub fn existing_evals(&self) -> ExistingEvals {
        match self.existing_evals {
            ExistingEvalsFlag::Replace => ExistingEvals::Replace,
            ExistingEvalsFlag::Keep => ExistingEvals::Keep,
        }
    }
}
