//! Every option of a batch: as it holds, as a query gives it, and as its message has it.

use std::ops::Range;

use plygrid_chess::Mainline;
use plygrid_go::sgf::Overrides;
use plygrid_go::{Komi, Rules};
use plygrid_model::{Basis, Capability, Effort, EngineId, GameKind, Limit, Reuse};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa::openapi::{Object, ObjectBuilder};

use crate::convert::InvalidField;
use crate::{GameReview, LimitFields, PositionQuery, fields, v1};

/// What holds for every game of a batch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BatchSettings {
    /// One of [`GameReview::KINDS`].
    pub game: GameKind,
    /// The name of an engine on offer, or `auto`.
    pub engine: String,
    /// For each position.
    pub limit: Limit,
    /// Whether the user named no limit, so that an engine with slow nodes gets fewer.
    pub is_default_limit: bool,
    pub effort: Effort,
    /// In chess, how many of each position's best lines to report.
    pub multipv: Option<usize>,
    pub use_cache: bool,
    pub reuse: Reuse,
    /// Accept only the engine with this identity.
    pub identity: Option<EngineId>,
    /// The plies to analyse, counted from 0.
    pub plies: Range<usize>,
    /// For games in SGF, the komi and the rules in place of the file's.
    pub overrides: Overrides,
    /// In Go, what the built-in engine searches by. See [`Self::by_playouts`].
    pub basis: Basis,
    /// In chess, whether to find each game's puzzles, which outputs then hold in place of the games.
    pub puzzles: bool,
}

impl Default for BatchSettings {
    fn default() -> Self {
        Self::of(GameKind::default())
    }
}

impl BatchSettings {
    /// The defaults for a kind of game.
    pub fn of(game: GameKind) -> Self {
        Self {
            game,
            engine: "auto".to_owned(),
            limit: if game.takes_playouts() {
                Limit::GO_BATCH_DEFAULT
            } else {
                Limit::BATCH_DEFAULT
            },
            is_default_limit: false,
            effort: if game.takes_playouts() { Effort::Even } else { Effort::Adaptive },
            multipv: None,
            use_cache: true,
            reuse: Reuse::Exact,
            identity: None,
            plies: 0..Mainline::MAX_PLIES,
            overrides: Overrides::default(),
            basis: Basis::Network,
            puzzles: false,
        }
    }

    /// For the searches of a tree. Without a `limit`, each gets the engine's default.
    pub fn for_searches(engine: &str, limit: Limit, use_cache: bool) -> Self {
        Self {
            engine: engine.to_owned(),
            limit: if limit.is_none() { Limit::BATCH_DEFAULT } else { limit },
            is_default_limit: limit.is_none(),
            effort: Effort::Even,
            use_cache,
            ..Self::of(GameKind::Chess)
        }
    }

    /// These settings as release 53f9d60 read them, which had no network. Its checkpoints and jobs
    /// go on as they began.
    pub fn by_playouts(self) -> Self {
        if !self.game.takes_playouts() {
            return self;
        }
        let limit = if self.is_default_limit { Limit::playouts(2000) } else { self.limit };
        Self { basis: Basis::Playouts, limit, ..self }
    }

    /// These settings with the limit that `engine` gets.
    pub fn for_engine(&self, engine: &EngineId) -> Self {
        let is_open = self.is_default_limit && !self.game.takes_playouts();
        let limit = if is_open { Limit::batch_default_for(engine) } else { self.limit };
        Self { limit, is_default_limit: false, ..self.clone() }
    }

    /// The limit of the batch's longest searches, which are those that confirm a puzzle.
    pub fn deepest_limit(&self) -> Limit {
        if self.puzzles { self.limit.times(10) } else { self.limit }
    }

    pub fn capability(&self) -> Capability {
        self.game.capability()
    }

    /// About how many slots a usual game can keep busy: a tree search is a task for each position,
    /// and an engine's search one for each run of positions.
    pub fn tasks_in_a_game(&self) -> u64 {
        if self.game.takes_playouts() { 200 } else { 11 }
    }

    /// How hard each position is searched, as outputs say it.
    pub fn describe_effort(&self) -> String {
        let limit = self.limit;
        let effort = if self.game.takes_playouts() {
            limit.to_string()
        } else {
            self.effort.describe(limit)
        };
        let effort = match self.multipv {
            Some(1) => format!("{effort}, 1 line"),
            Some(lines) => format!("{effort}, {lines} lines"),
            None => effort,
        };
        let effort = match self.puzzles {
            true => format!("{effort}, and {} to confirm a puzzle", self.deepest_limit()),
            false => effort,
        };
        if self.reuses_deeper() { format!("{effort}, or deeper from the cache") } else { effort }
    }

    /// Whether results may depend on what the cache holds.
    pub fn reuses_deeper(&self) -> bool {
        self.use_cache && self.reuse == Reuse::Deeper
    }

    /// The settings that change reviews, each by the name that a user knows it under. Checkpoints
    /// store this list, and go on only with the same values.
    pub fn described(&self) -> Vec<(&'static str, String)> {
        vec![
            ("the limit", self.limit.to_string()),
            ("--effort", format!("{:?}", self.effort).to_lowercase()),
            ("--reuse", if self.reuses_deeper() { "deeper" } else { "exact" }.to_owned()),
            ("--multipv", self.multipv.map_or("unset".to_owned(), |lines| lines.to_string())),
            ("--plies", format!("{}-{}", self.plies.start + 1, self.plies.end)),
            ("puzzles", if self.puzzles { "wanted" } else { "unset" }.to_owned()),
        ]
    }
}

/// A batch's options before they are checked. What is left out has its game's default.
#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default)]
pub struct BatchOptions {
    /// An engine on offer.
    #[param(default = "auto")]
    pub engine: Option<String>,
    /// In chess, for each position; 100,000 without any limit.
    #[param(minimum = 1, maximum = 1000000000000_u64)]
    pub nodes: Option<u64>,
    /// In plies.
    #[param(minimum = 1, maximum = 100)]
    pub depth: Option<u32>,
    /// In milliseconds.
    #[param(minimum = 1, maximum = 604800000)]
    pub movetime: Option<u32>,
    /// In Go, for each position; by default 90.
    #[param(minimum = 1, maximum = 1000000000)]
    pub playouts: Option<u64>,
    /// In Go it is always even.
    #[param(inline, default = "adaptive")]
    pub effort: Option<Effort>,
    /// In chess, report so many of the best lines of each position. They share its limit.
    #[param(minimum = 1, maximum = 512)]
    pub multipv: Option<u32>,
    /// With `exact` the cache changes no result. With `deeper`, any better search in it answers.
    #[param(inline, default = "exact")]
    pub reuse: Option<Reuse>,
    /// Read and write the cache.
    #[param(default = true)]
    pub cache: Option<bool>,
    /// In Go, in place of each game's own.
    #[param(multiple_of = 0.5, minimum = -400, maximum = 400)]
    pub komi: Option<f64>,
    #[param(schema_with = rules_schema)]
    pub rules: Option<String>,
    /// In chess, give the games' puzzles in their place, as csv, pgn or jsonl.
    #[param(default = false)]
    pub puzzles: Option<bool>,
}

fn rules_schema() -> Object {
    ObjectBuilder::from(fields::rules_schema())
        .description(Some("In Go, in place of each game's own."))
        .build()
}

impl BatchOptions {
    pub fn resolve(self, game: GameKind) -> Result<BatchSettings, InvalidField> {
        let Self { nodes, depth, movetime, playouts, .. } = self;
        let game = reviewed_game(game.name())?;
        self.resolve_with(game, LimitFields { nodes, depth, movetime, playouts }.check()?)
    }

    /// The same with a `limit` that has been checked, in place of its four fields.
    pub fn resolve_with(self, game: GameKind, limit: Limit) -> Result<BatchSettings, InvalidField> {
        if game.takes_playouts() && !(Limit { playouts: None, ..limit }).is_none() {
            let cause = format!("{} is limited by playouts alone", game.title());
            return Err(InvalidField::new("limit", cause));
        }
        if !game.takes_playouts() && limit.playouts.is_some() {
            let cause =
                format!("they are for games of {}", GameReview::titles(GameKind::takes_playouts));
            return Err(InvalidField::new("playouts", cause).within("limit"));
        }
        let komi = self.komi.map(Komi::from_points).transpose();
        let rules = self.rules.filter(|name| !name.is_empty()).map(|name| name.parse());
        let overrides = Overrides {
            komi: komi.map_err(|cause| InvalidField::new("komi", cause))?,
            rules: rules.transpose().map_err(|cause| InvalidField::new("rules", cause))?,
        };
        if !game.has_points() && overrides != Overrides::default() {
            let field = if overrides.komi.is_some() { "komi" } else { "rules" };
            let cause = format!("it is for games of {}", GameReview::titles(GameKind::has_points));
            return Err(InvalidField::new(field, cause));
        }
        let puzzles = self.puzzles.unwrap_or(false);
        if puzzles && game != GameKind::Chess {
            return Err(InvalidField::new("puzzles", "they are for games of chess"));
        }
        let multipv = self.multipv.map(|lines| check_multipv(game, lines)).transpose()?;
        let default = BatchSettings::of(game);
        Ok(BatchSettings {
            engine: self.engine.filter(|name| !name.is_empty()).unwrap_or(default.engine),
            limit: if limit.is_none() { default.limit } else { limit },
            is_default_limit: limit.is_none(),
            effort: self.effort.filter(|&effort| effort == Effort::Even).unwrap_or(default.effort),
            use_cache: self.cache.unwrap_or(default.use_cache),
            reuse: self.reuse.unwrap_or(default.reuse),
            multipv,
            overrides,
            puzzles,
            ..default
        })
    }
}

fn check_multipv(game: GameKind, lines: u32) -> Result<usize, InvalidField> {
    let (lines, most) = (lines as usize, PositionQuery::ALL_LINES);
    let cause = if game.takes_playouts() {
        format!("it is for games of {}", GameReview::titles(|game| !game.takes_playouts()))
    } else if !(1..=most).contains(&lines) {
        format!("expected a number from 1 to {most}")
    } else {
        return Ok(lines);
    };
    Err(InvalidField::new("multipv", cause))
}

fn reviewed_game(name: &str) -> Result<GameKind, InvalidField> {
    GameReview::KINDS.into_iter().find(|game| game.name() == name).ok_or_else(|| {
        let names = GameReview::KINDS.map(GameKind::name).join(" or ");
        InvalidField::new("game", format_args!("expected {names}"))
    })
}

impl From<&BatchSettings> for v1::BatchSettings {
    fn from(settings: &BatchSettings) -> Self {
        // The default game goes unnamed, so that the specs of stored jobs stay equal to new ones.
        let game = if settings.game == GameKind::default() { "" } else { settings.game.name() };
        // No game has later plies. A range that begins past them all must not become empty.
        let first_ply = settings.plies.start.min(Mainline::MAX_PLIES) + 1;
        let last_ply = settings.plies.end.min(Mainline::MAX_PLIES.max(first_ply));
        Self {
            game: game.to_owned(),
            engine: settings.engine.clone(),
            limit: (!settings.is_default_limit).then(|| settings.limit.into()),
            even_effort: settings.effort == Effort::Even,
            multipv: settings.multipv.map(|lines| u32::try_from(lines).unwrap_or(u32::MAX)),
            by_playouts: settings
                .game
                .takes_playouts()
                .then_some(settings.basis == Basis::Playouts),
            puzzles: settings.puzzles,
            no_cache: !settings.use_cache,
            reuse_deeper: settings.reuse == Reuse::Deeper,
            komi: settings.overrides.komi.map(Komi::points),
            rules: settings.overrides.rules.map(Rules::name).unwrap_or_default().to_owned(),
            first_ply: first_ply as u32,
            last_ply: last_ply as u32,
            engine_identity: settings
                .identity
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default(),
        }
    }
}

impl TryFrom<v1::BatchSettings> for BatchSettings {
    type Error = InvalidField;

    fn try_from(message: v1::BatchSettings) -> Result<Self, InvalidField> {
        decode(message).map_err(|error| error.within("settings"))
    }
}

fn decode(message: v1::BatchSettings) -> Result<BatchSettings, InvalidField> {
    let game =
        if message.game.is_empty() { GameKind::default() } else { reviewed_game(&message.game)? };
    let options = BatchOptions {
        engine: Some(message.engine),
        effort: message.even_effort.then_some(Effort::Even),
        reuse: message.reuse_deeper.then_some(Reuse::Deeper),
        multipv: message.multipv,
        cache: Some(!message.no_cache),
        komi: message.komi,
        rules: Some(message.rules),
        puzzles: Some(message.puzzles),
        ..BatchOptions::default()
    };
    let settings = options.resolve_with(game, message.limit.unwrap_or_default().try_into()?)?;
    let end = if message.last_ply == 0 { settings.plies.end } else { message.last_ply as usize };
    let plies = message.first_ply.saturating_sub(1) as usize..end;
    if plies.is_empty() {
        return Err(InvalidField::new("first_ply", "it comes after last_ply"));
    }
    let identity = Some(message.engine_identity).filter(|id| !id.is_empty()).map(EngineId::new);
    let settings = BatchSettings { plies, identity, ..settings };
    Ok(if message.by_playouts == Some(true) { settings.by_playouts() } else { settings })
}
