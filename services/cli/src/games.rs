//! Flags of the commands that take games: which to read, and what to do with them.

use std::num::NonZero;
use std::ops::Range;
use std::path::PathBuf;
use std::thread;

use anyhow::Context;
use clap::value_parser;
use plygrid_api::{BatchOptions, BatchSettings, GameReview, PositionQuery};
use plygrid_chess::Mainline;
use plygrid_go::sgf::Overrides;
use plygrid_go::{Komi, Rules};
use plygrid_input::{Encoding, Input, Selection, Source, kind_of};
use plygrid_model::{Effort, GameKind, Limit, Reuse};
use plygrid_records::ExistingEvals;
use tokio::sync::oneshot;

use crate::exit::{refuse, usage};
use crate::filter_flags::FilterFlags;
use crate::flags::{LimitFlags, first_typed, one_of};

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
    #[command(flatten)]
    filter: FilterFlags,
}

/// The threads that may help to read games where nothing else needs the cores.
pub fn other_cores() -> usize {
    thread::available_parallelism().map_or(0, |cores| cores.get() - 1)
}

impl InputFlags {
    pub fn selection(&self) -> anyhow::Result<Selection> {
        let (encoding, max_games, filter) = (self.encoding, self.games, self.filter.filter()?);
        Ok(Selection { encoding, max_games, filter, ..Selection::default() })
    }

    /// In a game without komi, these flags are an error if typed, and idle in variables.
    pub fn overrides(&self, game: GameKind) -> anyhow::Result<Overrides> {
        if game.has_points() {
            return Ok(Overrides { komi: self.komi, rules: self.rules });
        }
        let flags = [("--komi", self.komi.is_some()), ("--rules", self.rules.is_some())];
        refuse(first_typed(flags), format!("is for {}", GameReview::titles(GameKind::has_points)))?;
        Ok(Overrides::default())
    }

    pub fn resolve(&self) -> anyhow::Result<Input> {
        Ok(Input::new(Source::find(&self.files)?, self.selection()?))
    }

    /// On all cores, and of the kind of game that the input begins with.
    pub fn of_any_game(&self) -> anyhow::Result<Input> {
        let Input { mut sources, selection, .. } = self.resolve()?;
        let game = kind_of(&mut sources)?;
        let overrides = self.overrides(game.unwrap_or_default())?;
        Ok(Input::new(sources, Selection { game, overrides, threads: other_cores(), ..selection }))
    }

    /// On all cores, and of chess in PGN or in any format that `analyse` writes.
    pub fn of_analyses(&self) -> anyhow::Result<Input> {
        let selection = Selection {
            game: Some(GameKind::Chess),
            overrides: self.overrides(GameKind::Chess)?,
            takes_analyses: true,
            threads: other_cores(),
            ..self.selection()?
        };
        let mut sources = Source::find_analyses(&self.files)?;
        let game = kind_of(&mut sources)?.unwrap_or_default();
        anyhow::ensure!(
            game == GameKind::Chess,
            "these are games of {}, and this command is for chess",
            game.title()
        );
        Ok(Input::new(sources, selection))
    }
}

#[derive(Debug, clap::Args)]
#[command(mut_arg("nodes", |arg| arg.help("Nodes for each position [default: 100000; 400 for Lc0]")))]
#[command(mut_arg("playouts", |arg| arg.help("In Go, visits of the tree search for each position [default: 90]")))]
pub struct WorkFlags {
    #[command(flatten)]
    limit: LimitFlags,
    /// adaptive spends nodes where verdicts hang on them, and uses hindsight; even is the engine's raw word
    #[arg(long, env = "PLYGRID_EFFORT", default_value = "adaptive")]
    #[arg(value_parser = one_of::<Effort>(["adaptive", "even"]))]
    effort: Effort,
    /// In chess, report so many of the best lines of each position, and the rank of the move played
    #[arg(long, env = "PLYGRID_MULTIPV", value_name = "N|all", value_parser = lines)]
    multipv: Option<u32>,
    /// exact: the cache changes no result; deeper: any better search in it answers
    #[arg(long, env = "PLYGRID_REUSE", default_value = "exact")]
    #[arg(value_parser = one_of::<Reuse>(["exact", "deeper"]))]
    reuse: Reuse,
    /// Analyse only these plies of each game, counted from 1: 21-80, 21- or -80
    #[arg(long, env = "PLYGRID_PLIES", value_name = "FROM-TO", value_parser = plies, allow_hyphen_values = true)]
    plies: Option<Range<usize>>,
    /// What to do with games that already have [%eval], or win rates in SGF
    #[arg(long, env = "PLYGRID_EXISTING_EVALS", default_value = "replace", value_name = "ACTION")]
    #[arg(value_parser = one_of::<ExistingEvals>(["replace", "keep"]))]
    pub existing_evals: ExistingEvals,
}

fn lines(text: &str) -> Result<u32, String> {
    let most = PositionQuery::ALL_LINES as u32;
    let lines = if text.eq_ignore_ascii_case("all") { Some(most) } else { text.parse().ok() };
    let lines = lines.filter(|lines| (1..=most).contains(lines));
    lines.ok_or_else(|| format!("expected a number from 1 to {most}, or all"))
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
    /// The limit that the user typed for an engine's search, and the one for playouts.
    fn limits_typed(&self) -> (Option<&'static str>, Option<&'static str>) {
        let Limit { nodes, depth, movetime, playouts } = self.limit.limit();
        let search = [
            ("--nodes", nodes.is_some()),
            ("--depth", depth.is_some()),
            ("--movetime", movetime.is_some()),
        ];
        (first_typed(search), first_typed([("--playouts", playouts.is_some())]))
    }

    /// The kind of game that the flags speak for, if they do.
    pub fn implied_kind(&self) -> Option<GameKind> {
        let (search, playouts) = self.limits_typed();
        let fits = |game: &GameKind| game.takes_playouts() == playouts.is_some();
        GameReview::KINDS.into_iter().find(fits).filter(|_| search.xor(playouts).is_some())
    }

    /// The kind of the first game in `sources`. A pipe may stay silent for long, and so is not
    /// waited for if the flags tell.
    pub async fn find_kind(&self, sources: &mut Vec<Source>) -> anyhow::Result<GameKind> {
        let implied = self.implied_kind();
        let is_seen = |source: &&Source| implied.is_none() || source.size().is_some();
        let seen = sources.iter().take_while(is_seen).count();
        let mut theirs = std::mem::take(sources);
        let (sender, result) = oneshot::channel();
        // Nothing may have to wait for this thread: a read from a terminal may never return.
        thread::spawn(move || _ = sender.send((kind_of(&mut theirs[..seen]), theirs)));
        let found;
        (found, *sources) = result.await.context("the reader crashed")?;
        Ok(found?.or(implied).unwrap_or_default())
    }

    /// All but the engine. Limits for the other game are an error if typed, and idle in variables.
    pub fn settings(
        &self,
        game: GameKind,
        use_cache: bool,
        puzzles: bool,
    ) -> anyhow::Result<BatchSettings> {
        let given = self.limit.limit();
        let (search, playouts) = self.limits_typed();
        let (limit, unfit, own_flags) = if game.takes_playouts() {
            (Limit { playouts: given.playouts, ..Limit::NONE }, search, "--playouts")
        } else {
            (Limit { playouts: None, ..given }, playouts, "--nodes, --depth or --movetime")
        };
        let others = GameReview::titles(|other| other.takes_playouts() != game.takes_playouts());
        refuse(unfit, format_args!("is for {others}; games of {} take {own_flags}", game.title()))?;
        let unfit = first_typed([("--multipv", game.takes_playouts() && self.multipv.is_some())]);
        refuse(unfit, format_args!("is for {others}"))?;
        let options = BatchOptions {
            multipv: self.multipv.filter(|_| !game.takes_playouts()),
            effort: Some(self.effort),
            reuse: Some(self.reuse),
            cache: Some(use_cache),
            puzzles: Some(puzzles),
            ..BatchOptions::default()
        };
        let mut settings = options.resolve_with(game, limit).map_err(usage)?;
        settings.plies = self.plies.clone().unwrap_or(settings.plies);
        Ok(settings)
    }
}
