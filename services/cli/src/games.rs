//! Flags of the commands that take games: which to read, and what to do with them.

use std::num::NonZero;
use std::ops::Range;
use std::path::PathBuf;
use std::thread;

use anyhow::Context;
use clap::{ValueEnum, value_parser};
use plygrid_api::BatchSettings;
use plygrid_chess::Mainline;
use plygrid_go::sgf::Overrides;
use plygrid_go::{Komi, Rules};
use plygrid_input::{Encoding, Filter, Input, Selection, Source, kind_of};
use plygrid_model::{Effort, GameKind, Limit, Reuse};
use plygrid_records::{Date, ExistingEvals};
use tokio::sync::oneshot;

use crate::exit::usage;
use crate::flags::{LimitFlags, first_typed};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    /// PGN or SGF files, or lists or tables of FEN or EPD, also in gzip, zstd, bzip2 or zip; folders; - for standard input
    #[arg(required = true, value_name = "FILE", help_heading = None)]
    pub files: Vec<PathBuf>,
    /// The code page of text that is not Unicode, such as windows-1251 [default: a guess]
    #[arg(long, env = "PLYGRID_ENCODING", value_name = "NAME")]
    encoding: Option<Encoding>,
    /// In Go, the komi in place of each game's own
    #[arg(long, env = "PLYGRID_KOMI", value_name = "POINTS", allow_negative_numbers = true)]
    komi: Option<Komi>,
    /// In Go, the rules in place of each game's own: chinese, japanese, aga, new-zealand, tromp-taylor or ing
    #[arg(long, env = "PLYGRID_RULES")]
    rules: Option<Rules>,
    /// Stop after this many games of the input
    #[arg(long, env = "PLYGRID_GAMES", value_name = "N", value_parser = value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// Only games in which a player's name has all these words, in any order; may be repeated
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
        let overrides = Overrides { komi: self.komi, rules: self.rules };
        Selection { encoding, max_games: games, filter, overrides, ..Selection::default() }
    }

    /// In chess these flags are an error if typed, and idle in variables.
    pub fn overrides(&self, game: GameKind) -> anyhow::Result<Overrides> {
        if game == GameKind::Go {
            return Ok(self.selection().overrides);
        }
        match first_typed([("--komi", self.komi.is_some()), ("--rules", self.rules.is_some())]) {
            Some(flag) => Err(usage(format_args!("{flag} is for Go"))),
            None => Ok(Overrides::default()),
        }
    }

    pub fn resolve(&self) -> anyhow::Result<Input> {
        Ok(Input { sources: Source::find(&self.files)?, selection: self.selection() })
    }
}

#[derive(Debug, clap::Args)]
#[command(mut_arg("nodes", |arg| arg.help("Nodes for each position [default: 100000; 400 for Lc0]")))]
#[command(mut_arg("playouts", |arg| arg.help("In Go, playouts for each position [default: 2000]")))]
pub struct WorkFlags {
    #[command(flatten)]
    limit: LimitFlags,
    /// adaptive spends nodes where they matter and uses hindsight; even is the engine's raw word
    #[arg(long, env = "PLYGRID_EFFORT", default_value = "adaptive")]
    effort: EffortFlag,
    /// exact: the cache changes no result; deeper: any better search in it answers
    #[arg(long, env = "PLYGRID_REUSE", default_value = "exact")]
    reuse: ReuseFlag,
    /// Analyse only these plies of each game, counted from 1: 21-80, 21- or -80
    #[arg(long, env = "PLYGRID_PLIES", value_name = "FROM-TO", value_parser = plies, allow_hyphen_values = true)]
    plies: Option<Range<usize>>,
    /// What to do with games that already have [%eval], or win rates in SGF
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

#[derive(Clone, Copy, Debug, ValueEnum)]
enum ReuseFlag {
    Exact,
    Deeper,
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
    /// The flags for the limit that the user typed, for chess and for Go.
    fn limits_typed(&self) -> (Option<&'static str>, Option<&'static str>) {
        let Limit { nodes, depth, movetime, playouts } = self.limit.limit().unwrap_or_default();
        let chess = [
            ("--nodes", nodes.is_some()),
            ("--depth", depth.is_some()),
            ("--movetime", movetime.is_some()),
        ];
        (first_typed(chess), first_typed([("--playouts", playouts.is_some())]))
    }

    /// The kind of game that the flags speak for, if they do.
    pub fn implied_kind(&self) -> Option<GameKind> {
        match self.limits_typed() {
            (Some(_), None) => Some(GameKind::Chess),
            (None, Some(_)) => Some(GameKind::Go),
            _ => None,
        }
    }

    /// The kind of the first game in `sources`. A pipe may stay silent for long, and so is not
    /// waited for if the flags tell.
    pub async fn find_kind(&self, sources: &mut Vec<Source>) -> anyhow::Result<GameKind> {
        let implied = self.implied_kind();
        let is_seen = |source: &&Source| implied.is_none() || source.size().is_some();
        let seen = sources.iter().take_while(is_seen).count();
        let (mut theirs, (sender, result)) = (std::mem::take(sources), oneshot::channel());
        // Nothing may have to wait for this thread: a read from a terminal may never return.
        thread::spawn(move || _ = sender.send((kind_of(&mut theirs[..seen]), theirs)));
        let found;
        (found, *sources) = result.await.context("the reader crashed")?;
        Ok(found?.or(implied).unwrap_or_default())
    }

    /// All but the engine. Limits for the other game are an error if typed, and idle in variables.
    pub fn settings(&self, game: GameKind, use_cache: bool) -> anyhow::Result<BatchSettings> {
        let (mut settings, given) =
            (BatchSettings::of(game), self.limit.limit().unwrap_or_default());
        let limit = match (game, self.limits_typed()) {
            (GameKind::Go, (Some(flag), _)) => {
                return Err(usage(format_args!(
                    "{flag} is for chess; games of Go take --playouts"
                )));
            }
            (GameKind::Go, _) => Limit { playouts: given.playouts, ..Limit::NONE },
            (_, (_, Some(flag))) => {
                return Err(usage(format_args!(
                    "{flag} is for Go; games of chess take --nodes, --depth or --movetime"
                )));
            }
            _ => Limit { playouts: None, ..given },
        };
        settings.limit = if limit.is_none() { settings.limit } else { limit };
        settings.is_default_limit = limit.is_none();
        settings.plies = self.plies.clone().unwrap_or(settings.plies);
        settings.effort = match self.effort {
            EffortFlag::Adaptive => settings.effort,
            EffortFlag::Even => Effort::Even,
        };
        settings.reuse = match self.reuse {
            ReuseFlag::Exact => Reuse::Exact,
            ReuseFlag::Deeper => Reuse::Deeper,
        };
        settings.use_cache = use_cache;
        Ok(settings)
    }

    pub fn existing_evals(&self) -> ExistingEvals {
        match self.existing_evals {
            ExistingEvalsFlag::Replace => ExistingEvals::Replace,
            ExistingEvalsFlag::Keep => ExistingEvals::Keep,
        }
    }
}
