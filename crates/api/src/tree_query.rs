//! A request for a tree: as flat fields, as a protobuf message, and as the query that both become.

use std::num::NonZero;
use std::time::Duration;

use plygrid_chess::Mainline;
use plygrid_model::Side;
use plygrid_tree::{InvalidSetting, Options, Seed, Shape};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::convert::InvalidField;
use crate::fields::chess_game;
use crate::v1::tree_spec::Origin;
use crate::{LimitFields, v1};

/// What tree to grow.
#[derive(Clone, Debug)]
pub struct TreeQuery {
    pub origin: TreeOrigin,
    pub options: Options,
    /// The name of an engine on offer, or `auto`.
    pub engine: String,
    pub use_cache: bool,
}

#[derive(Clone, Debug)]
pub enum TreeOrigin {
    /// The position at the end of a game.
    Position(Box<Mainline>),
    /// The tree of the job with this id.
    Job(String),
    /// A tree whose JSON is uploaded as the job's input.
    Upload,
}

impl From<InvalidSetting> for InvalidField {
    fn from(InvalidSetting { name, cause }: InvalidSetting) -> Self {
        Self::new(name, cause)
    }
}

impl TreeQuery {
    /// Checks all that can be known without an earlier tree.
    fn new(
        origin: TreeOrigin,
        options: Options,
        engine: String,
        use_cache: bool,
    ) -> Result<Self, InvalidField> {
        match &origin {
            TreeOrigin::Position(_) if !options.line.is_empty() => {
                return Err(InvalidField::new("line", "it is for an earlier tree"));
            }
            TreeOrigin::Position(game) => drop(Seed::new((**game).clone()).tree().aim(&options)?),
            TreeOrigin::Job(_) | TreeOrigin::Upload => options.check()?,
        }
        let engine = if engine.is_empty() { "auto".to_owned() } else { engine };
        Ok(Self { origin, options, engine, use_cache })
    }
}

/// A position, and how to explore it.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = TreeQuery, examples(json!({"moves": ["e4", "c5"], "nodes": 1000, "positions": 20})))]
pub struct TreeFields {
    /// Starting again with the same key gives the same job.
    pub key: String,
    /// A FEN, an EPD line, a tag or an address with a FEN. By default, the start.
    fen: String,
    /// Write castling as king takes rook.
    chess960: bool,
    /// In place of a position, the id of a job whose tree is copied and grown.
    from: String,
    /// Moves to play first. With `from`, the line below which the tree grows.
    moves: Vec<String>,
    /// Follow these first moves and no others.
    only: Vec<String>,
    #[schema(inline)]
    shape: Option<Shape>,
    /// This side keeps to one move, as in a repertoire.
    #[schema(inline)]
    side: Option<Side>,
    /// For each search; by default 100,000.
    #[schema(minimum = 1, maximum = 1000000000000u64)]
    nodes: Option<u64>,
    #[schema(minimum = 1, maximum = 100)]
    depth: Option<u32>,
    /// For each search, in milliseconds.
    #[schema(minimum = 1, maximum = 604800000)]
    movetime: Option<u32>,
    /// The size to reach. With neither this nor `time`, the tree grows until it is cancelled.
    #[schema(value_type = Option<u32>, minimum = 1, maximum = 5000000)]
    positions: Option<NonZero<u32>>,
    /// How long the tree is to grow: `90s`, `8h`.
    time: Option<String>,
    /// The searches in a round. By default it follows the fleet.
    #[schema(value_type = Option<u32>, minimum = 1, maximum = 4096)]
    width: Option<NonZero<u32>>,
    /// An engine on offer.
    engine: String,
    /// With false the cache is neither read nor written.
    cache: Option<bool>,
}

/// Reads a time that is more than 0, and has its unit.
pub fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let time = humantime::parse_duration(text).ok().filter(|time| time.as_millis() > 0);
    time.ok_or("expected a time with its unit, such as 30s, 12h or 7d")
}

impl TryFrom<TreeFields> for TreeQuery {
    type Error = InvalidField;

    fn try_from(fields: TreeFields) -> Result<Self, InvalidField> {
        let TreeFields { fen, chess960, from, moves, only, shape, side, positions, width, .. } =
            fields;
        let (origin, line) = match (from.is_empty(), fen.is_empty() && !chess960) {
            (true, _) => {
                (TreeOrigin::Position(chess_game(&fen, chess960, &moves)?.into()), Vec::new())
            }
            (false, true) => (TreeOrigin::Job(from), moves),
            (false, false) => return Err(InvalidField::new("from", "a tree has its own position")),
        };
        let TreeFields { nodes, depth, movetime, .. } = fields;
        let limit = LimitFields { nodes, depth, movetime, playouts: None }.check()?;
        let time = fields.time.as_deref().map(parse_time).transpose();
        let time = time.map_err(|cause| InvalidField::new("time", cause))?;
        let options = Options { line, only, shape, side, limit, width, positions, time };
        Self::new(origin, options, fields.engine, fields.cache.unwrap_or(true))
    }
}

impl From<&TreeQuery> for v1::TreeSpec {
    fn from(TreeQuery { origin, options, engine, use_cache }: &TreeQuery) -> Self {
        let Options { line, only, shape, side, limit, width, positions, time } = options.clone();
        Self {
            origin: Some(match origin {
                TreeOrigin::Position(game) => Origin::Chess((&**game).into()),
                TreeOrigin::Job(id) => Origin::FromJob(id.clone()),
                TreeOrigin::Upload => Origin::FromUpload(true),
            }),
            line,
            only,
            shape: shape.map_or("", Shape::name).to_owned(),
            side: side.map_or("", Side::name).to_owned(),
            limit: Some(limit.into()),
            positions: positions.map_or(0, NonZero::get),
            time_ms: time.map_or(0, |time| u64::try_from(time.as_millis()).unwrap_or(u64::MAX)),
            width: width.map_or(0, NonZero::get),
            engine: engine.clone(),
            no_cache: !use_cache,
        }
    }
}

impl TryFrom<v1::TreeSpec> for TreeQuery {
    type Error = InvalidField;

    fn try_from(spec: v1::TreeSpec) -> Result<Self, InvalidField> {
        let position = |chess| Mainline::try_from(&chess).map(|it| TreeOrigin::Position(it.into()));
        let origin = match spec.origin {
            Some(Origin::Chess(chess)) => position(chess)?,
            Some(Origin::FromJob(id)) => TreeOrigin::Job(id),
            Some(Origin::FromUpload(true)) => TreeOrigin::Upload,
            Some(Origin::FromUpload(false)) | None => position(v1::Chess::default())?,
        };
        let options = Options {
            line: spec.line,
            only: spec.only,
            shape: named("shape", &spec.shape, Shape::ALL, Shape::name)?,
            side: named("side", &spec.side, [Side::White, Side::Black], Side::name)?,
            limit: spec.limit.unwrap_or_default().try_into()?,
            width: NonZero::new(spec.width),
            positions: NonZero::new(spec.positions),
            time: (spec.time_ms > 0).then(|| Duration::from_millis(spec.time_ms)),
        };
        Self::new(origin, options, spec.engine, !spec.no_cache)
    }
}

/// The one of `all` that `text` names, unless that is empty.
fn named<T: Copy, const N: usize>(
    field: &str,
    text: &str,
    all: [T; N],
    name: fn(T) -> &'static str,
) -> Result<Option<T>, InvalidField> {
    match all.into_iter().find(|&value| name(value) == text) {
        None if !text.is_empty() => {
            Err(InvalidField::new(field, format!("expected {}", all.map(name).join(" or "))))
        }
        found => Ok(found),
    }
}
