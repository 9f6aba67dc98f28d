//! What a user asks of a tree, and the settings that come of it once the engine is known.

use std::num::NonZero;
use std::time::Duration;

use plygrid_chess::{Mainline, MainlineError, Ply, Root, parse_move};
use plygrid_model::{EngineId, Limit, Nodes, Side};
use serde::{Deserialize, Serialize};
use shakmaty::Move;
use utoipa::ToSchema;

use crate::tree::{MAX_PLIES, Tree};
use crate::{MAX_POSITIONS, MAX_WIDTH};

/// By default a tree takes at least this many rounds. With fewer, most of it would be chosen before
/// anything is known.
const FEWEST_ROUNDS: u32 = 32;

/// Whether a tree would rather have more moves in each position, or longer lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Wide,
    #[default]
    Balanced,
    Deep,
}

impl Shape {
    pub const ALL: [Self; 3] = [Self::Wide, Self::Balanced, Self::Deep];

    pub fn name(self) -> &'static str {
        match self {
            Self::Wide => "wide",
            Self::Balanced => "balanced",
            Self::Deep => "deep",
        }
    }
}

/// How a tree is to grow. What is left open is as in the earlier tree, if there is one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// In an earlier tree, the line below which to grow it.
    pub line: Vec<String>,
    /// The moves to follow at the root, or at the end of `line`; empty means any.
    pub only: Vec<String>,
    pub shape: Option<Shape>,
    /// The side that keeps to its best move, as in a repertoire.
    pub side: Option<Side>,
    /// For each search.
    pub limit: Limit,
    /// The searches in a round. By default it follows the fleet.
    pub width: Option<NonZero<u32>>,
    /// The size to reach.
    pub positions: Option<NonZero<u32>>,
    pub time: Option<Duration>,
}

/// An option that cannot be taken, by the name that it has as a flag and as a field.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {cause}")]
pub struct InvalidSetting {
    pub name: &'static str,
    pub cause: String,
}

fn invalid(name: &'static str, cause: impl ToString) -> InvalidSetting {
    InvalidSetting { name, cause: cause.to_string() }
}

impl Options {
    /// Checks all that needs no position.
    pub fn check(&self) -> Result<(), InvalidSetting> {
        if self.positions.is_some_and(|size| size.get() > MAX_POSITIONS) {
            return Err(invalid("positions", format_args!("a tree has {MAX_POSITIONS} at most")));
        }
        if self.width.is_some_and(|width| width.get() > MAX_WIDTH) {
            return Err(invalid("width", format_args!("a round has {MAX_WIDTH} searches at most")));
        }
        if self.time.is_some_and(|time| time.is_zero()) {
            return Err(invalid("time", "it must be more than 0"));
        }
        match self.limit.playouts {
            Some(_) => Err(invalid("playouts", "a tree is searched by a chess engine")),
            None => Ok(()),
        }
    }

    pub fn size(&self) -> u32 {
        self.positions.map_or(MAX_POSITIONS, NonZero::get)
    }
}

/// Who is to search.
#[derive(Clone, Debug)]
pub struct Fleet {
    pub title: String,
    pub identity: EngineId,
    /// That it has, or can grow to.
    pub slots: u32,
}

/// All that decides how a tree grows, but for its [`Aim`]. A tree's JSON starts with it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub engine: String,
    pub identity: String,
    pub(crate) limit: StoredLimit,
    pub width: u32,
    pub shape: Shape,
    pub side: Option<Side>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StoredLimit {
    nodes: Option<NonZero<u64>>,
    depth: Option<NonZero<u32>>,
    movetime: Option<NonZero<u32>>,
}

impl Settings {
    /// As a repertoire for `side`, if that is given.
    pub fn with_side(self, side: Option<Side>) -> Self {
        Self { side: side.or(self.side), ..self }
    }

    pub fn limit(&self) -> Limit {
        let StoredLimit { nodes, depth, movetime } = self.limit;
        Limit {
            nodes: nodes.map(|nodes| Nodes(nodes.get().min(Limit::MAX_NODES))),
            depth: depth.map(|depth| depth.get().min(Limit::MAX_DEPTH)),
            movetime: movetime.map(|millis| Duration::from_millis(millis.get().into())),
            playouts: None,
        }
    }
}

impl From<Limit> for StoredLimit {
    fn from(Limit { nodes, depth, movetime, .. }: Limit) -> Self {
        Self {
            nodes: nodes.and_then(|nodes| NonZero::new(nodes.0)),
            depth: depth.and_then(NonZero::new),
            movetime: movetime.and_then(|time| NonZero::new(time.as_millis() as u32)),
        }
    }
}

/// Where in a tree it grows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Aim {
    pub(crate) line: Vec<Move>,
    pub(crate) only: Vec<Move>,
}

/// What an exploration starts from: a position, or an earlier tree.
#[derive(Debug)]
pub struct Seed {
    pub(crate) tree: Tree,
    /// Those of the earlier tree.
    pub(crate) settings: Settings,
}

impl Seed {
    /// The position at the end of a game.
    pub fn new(game: Mainline) -> Self {
        Self { tree: Tree::new(game, Vec::new()), settings: Settings::default() }
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Those with which the earlier tree was grown.
    pub fn earlier(&self) -> &Settings {
        &self.settings
    }

    /// The limit of each search, unless it is left to the engine's default.
    pub fn limit(&self, options: &Options) -> Limit {
        if options.limit.is_none() { self.settings.limit() } else { options.limit }
    }

    pub fn settings(&self, options: &Options, fleet: &Fleet) -> Result<Settings, InvalidSetting> {
        let earlier = &self.settings;
        // Each engine has a scale of its own, so minimax cannot compare their scores.
        if !earlier.identity.is_empty() && earlier.identity != fleet.identity.as_str() {
            let Fleet { identity, .. } = fleet;
            let cause =
                format!("the tree is by {}, and cannot go on with {identity}", earlier.identity);
            return Err(invalid("engine", cause));
        }
        let limit = match self.limit(options) {
            Limit::NONE => Limit::batch_default_for(&fleet.identity),
            limit => limit,
        };
        let searches = 2 * options.size().saturating_sub(self.tree.len());
        let fitting = fleet.slots.min(searches / FEWEST_ROUNDS).clamp(1, MAX_WIDTH);
        Ok(Settings {
            engine: fleet.title.clone(),
            identity: fleet.identity.to_string(),
            limit: limit.into(),
            width: options.width.map_or(fitting, NonZero::get),
            shape: options.shape.unwrap_or(earlier.shape),
            side: options.side.or(earlier.side),
        })
    }
}

impl Tree {
    /// Reads the moves that the options name.
    pub fn aim(&self, options: &Options) -> Result<Aim, InvalidSetting> {
        options.check()?;
        let (line, end) = self.read_line(&options.line).map_err(|it| invalid("moves", it))?;
        if line.len() >= MAX_PLIES as usize {
            return Err(invalid("moves", format_args!("a line has under {MAX_PLIES} plies")));
        }
        let mut passed = line.iter().scan(self.root().clone(), |root, &m| {
            root.play(Ply::Move(m));
            Some(root.result_by_rule())
        });
        if end.settled().is_some() || passed.any(|result| result.is_some()) {
            let name =
                if line.is_empty() && self.start.plies().is_empty() { "fen" } else { "moves" };
            return Err(invalid(name, "the game is over, so there is nothing to explore"));
        }
        let mut only = Vec::new();
        for text in &options.only {
            let m = parse_move(end.position(), text).map_err(|cause| invalid("only", cause))?;
            only.extend(Some(m).filter(|m| !only.contains(m)));
        }
        if self.is_empty() && options.size() as usize <= only.len() {
            return Err(invalid("positions", "the root and the named moves need more"));
        }
        Ok(Aim { line, only })
    }

    /// Reads moves from the root, which may come after those that led to the root. Also returns the
    /// position that they reach.
    pub(crate) fn read_line(&self, texts: &[String]) -> Result<(Vec<Move>, Root), String> {
        let before = self.start.plies();
        let whole = Mainline::parse(self.start.start().clone(), texts).ok();
        let plies = match whole.as_ref().and_then(|game| game.plies().strip_prefix(before)) {
            Some(plies) => plies.to_vec(),
            None => match Mainline::parse(self.root().position().clone(), texts) {
                Ok(game) => game.plies().to_vec(),
                Err(MainlineError::Move { cause, .. }) => return Err(cause.to_string()),
                Err(MainlineError::TooLong) => return Err("the line is too long".to_owned()),
            },
        };
        let mut end = self.root().clone();
        plies.iter().for_each(|&ply| end.play(ply));
        let moves = plies.into_iter().map(Ply::as_move).collect::<Option<_>>();
        Ok((moves.ok_or("a tree has no passes")?, end))
    }
}
