//! A request about one position: as flat options, as a protobuf message, and as the checked query
//! that both become. A new option is declared in all three forms here.

use std::num::NonZero;

use plygrid_games::{ChessGame, Illegal, Position};
use plygrid_model::{Basis, Capability, GameKind, Limit, Method, MoveText, Policy};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::convert::{self, InvalidField};
use crate::fields::{self, GoSide};
use crate::v1;

/// What to find out about a position.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PositionQuery {
    pub position: Position,
    pub method: Method,
    /// The name of an engine on offer, or `auto`.
    pub engine: String,
    /// Nodes and depth are for each slot, and playouts for all. [`Limit::NONE`] goes on until the
    /// updates are dropped, or minimax has seen the whole tree.
    pub limit: Limit,
    /// How many of the best moves to score. More than there are ranks them all. With 0, a chess
    /// search gives the best move alone, and other methods list every move that they have tried.
    pub lines: usize,
    /// The moves to consider, as the position's `parse_move` gives them; empty means all.
    pub only: Vec<MoveText>,
    /// The most slots to use.
    pub width: Option<NonZero<u32>>,
    pub use_cache: bool,
    /// For playouts and tree search, as is `policy`.
    pub seed: u64,
    pub policy: Policy,
    /// Whether minimax leaves out what cannot change its result.
    pub pruning: bool,
}

impl PositionQuery {
    /// More lines than any position has moves.
    pub const ALL_LINES: usize = 512;

    /// Asks for the best move, by the game's usual method and in the default time.
    pub fn new(position: impl Into<Position>) -> Self {
        let position = position.into();
        let method = position.kind().usual_method();
        Self::with_method(position, method)
    }

    /// Asks for the best move, in the default time.
    pub fn with_method(position: Position, method: Method) -> Self {
        let mut query = Self {
            position,
            method,
            engine: "auto".to_owned(),
            limit: Limit::POSITION_DEFAULT,
            lines: 0,
            only: Vec::new(),
            width: None,
            use_cache: true,
            seed: 0,
            policy: Policy::Guided,
            pruning: true,
        };
        if query.is_minimax() {
            query.limit = Limit::NONE;
        }
        query
    }

    /// The game, if this is a search by a chess engine.
    pub fn chess_search(&self) -> Option<&ChessGame> {
        self.position.chess().filter(|_| self.method == Method::Search)
    }

    pub fn is_minimax(&self) -> bool {
        self.method == Method::Search && self.chess_search().is_none()
    }

    /// What judges the leaves, if this is a tree search.
    pub fn basis(&self) -> Basis {
        if self.capability() == Capability::GoSearch { Basis::Network } else { Basis::Playouts }
    }

    /// What an engine must be able to do for it.
    pub fn capability(&self) -> Capability {
        let game = self.position.kind();
        let is_usual = self.method == game.usual_method() && self.policy == Policy::Guided;
        if is_usual { game.capability() } else { Capability::Builtin }
    }
}

/// A position, and what to find out about it.
// The fields of `ChessFields` and `GoFields` are repeated because serde cannot both flatten them
// and name the one at fault.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = PositionQuery, examples(
    json!({"moves": ["e4", "c5"], "depth": 8, "multipv": 3}),
    json!({"game": "go", "size": 9, "moves": ["E5"], "playouts": 1000}),
    json!({"grid": "x...o...."}),
))]
pub struct PositionOptions {
    /// By default, the one whose fields are given, or chess.
    pub game: Option<GameKind>,
    /// A FEN, an EPD line, a tag or an address with a FEN. By default, the start.
    pub fen: String,
    /// Write castling as king takes rook.
    pub chess960: bool,
    /// `size`, `komi`, `rules`, `black`, `white`, `handicap`, `first` and `turn` are for Go, as in
    /// `GoPosition`.
    #[schema(value_type = Option<u32>, minimum = 5, maximum = 19)]
    pub size: Option<NonZero<u32>>,
    #[schema(multiple_of = 0.5)]
    pub komi: Option<f64>,
    #[schema(schema_with = fields::rules_schema)]
    pub rules: String,
    pub black: Vec<String>,
    pub white: Vec<String>,
    #[schema(maximum = 361)]
    pub handicap: u32,
    #[schema(inline)]
    pub first: Option<GoSide>,
    #[schema(inline)]
    pub turn: Option<GoSide>,
    /// Tic-tac-toe: nine of x, o and ., top row first.
    pub grid: String,
    /// Moves to play first.
    pub moves: Vec<String>,
    /// By default mcts in Go, and else search.
    pub method: Option<Method>,
    #[serde(deserialize_with = "fields::read_lines")]
    #[schema(schema_with = fields::lines_schema)]
    pub multipv: usize,
    /// Consider only these moves.
    pub only: Vec<String>,
    #[schema(minimum = 1, maximum = 1000000000000u64)]
    pub nodes: Option<u64>,
    /// In plies.
    #[schema(minimum = 1, maximum = 100)]
    pub depth: Option<u32>,
    /// In milliseconds.
    #[schema(minimum = 1, maximum = 604800000)]
    pub movetime: Option<u32>,
    #[schema(minimum = 1, maximum = 1000000000)]
    pub playouts: Option<u64>,
    /// Search until the connection is closed.
    pub infinite: bool,
    /// An engine on offer.
    pub engine: String,
    /// The most slots to use.
    #[schema(value_type = Option<u32>, minimum = 1, maximum = 4294967295u32)]
    pub width: Option<NonZero<u32>>,
    /// With false the cache is neither read nor written.
    pub cache: Option<bool>,
    #[schema(maximum = 18446744073709551615u64)]
    pub seed: u64,
    /// Playouts choose among all legal moves alike.
    pub uniform: bool,
    /// Minimax visits the whole tree.
    pub no_pruning: bool,
}

/// Why options make no query. A command words it with its flags, and an API as an [`InvalidField`].
#[derive(Debug)]
pub enum InvalidOption {
    /// `no_pruning` without minimax.
    Pruning(GameKind, Method),
    /// `playouts` or `uniform` for a search, which plays none.
    Playouts(GameKind),
    /// A move in `only`.
    Only { index: usize, cause: Illegal },
    /// A fault that is worded alike everywhere.
    Other(InvalidField),
}

const MINIMAX_LIMIT: &str = "minimax takes a depth, not nodes or playouts";

impl InvalidOption {
    /// The fault, as it is said of the fields of a request.
    pub fn in_fields(self) -> InvalidField {
        match self {
            Self::Pruning(GameKind::Chess, Method::Search) | Self::Playouts(GameKind::Chess) => {
                InvalidField::new("method", "a chess search has no playouts, and always prunes")
            }
            Self::Playouts(game) if game.methods().contains(&Method::Search) => {
                InvalidField::new("limit", MINIMAX_LIMIT)
            }
            Self::Pruning(game, Method::Search) | Self::Playouts(game) => {
                no_such_method(game, Method::Search)
            }
            Self::Pruning(..) => InvalidField::new("no_pruning", "it is for minimax"),
            Self::Only { index, cause } => InvalidField::new(format!("only[{index}]"), cause),
            Self::Other(error) => error,
        }
    }
}

fn no_such_method(game: GameKind, method: Method) -> InvalidField {
    let methods: Vec<_> = game.methods().iter().map(|method| method.name()).collect();
    let (last, others) = methods.split_last().expect("every game has a method");
    let (title, others) = (game.title(), others.join(", "));
    let cause = format!("{title} has {others} and {last}, and no {}", method.name());
    InvalidField::new("method", cause)
}

impl PositionOptions {
    /// The query for a position and a limit, which a command, HTTP and gRPC each read in their own
    /// way. The fields that describe those two play no part here.
    pub fn resolve(self, position: Position, limit: Limit) -> Result<PositionQuery, InvalidOption> {
        let method = self.method.unwrap_or(position.kind().usual_method());
        let mut query = PositionQuery::with_method(position, method);
        self.check(&query, limit)?;
        if self.infinite || !limit.is_none() {
            query.limit = limit;
        }
        for (index, text) in self.only.iter().enumerate() {
            let parsed = query.position.parse_move(text);
            query.only.push(parsed.map_err(|cause| InvalidOption::Only { index, cause })?);
        }
        if !self.engine.is_empty() {
            query.engine = self.engine;
        }
        Ok(PositionQuery {
            lines: self.multipv,
            width: self.width,
            use_cache: self.cache.unwrap_or(true),
            seed: self.seed,
            policy: Policy::new(self.uniform),
            pruning: !self.no_pruning,
            ..query
        })
    }

    /// Whether the game has the query's method, and the method these options and this limit.
    fn check(&self, query: &PositionQuery, limit: Limit) -> Result<(), InvalidOption> {
        let refuse = |field, cause| Err(InvalidOption::Other(InvalidField::new(field, cause)));
        let game = query.position.kind();
        let is_search = query.method == Method::Search;
        let has_method = game.methods().contains(&query.method);
        let is_minimax = query.is_minimax() && has_method;
        if self.no_pruning && !is_minimax {
            return Err(InvalidOption::Pruning(game, query.method));
        }
        if is_search && (limit.playouts.is_some() || (self.uniform && !is_minimax)) {
            return Err(InvalidOption::Playouts(game));
        }
        if !has_method {
            return Err(InvalidOption::Other(no_such_method(game, query.method)));
        }
        if self.infinite && !limit.is_none() {
            return refuse("infinite", "it does not go with a limit");
        }
        if is_minimax && limit.nodes.is_some() {
            return refuse("limit", MINIMAX_LIMIT);
        }
        if !is_search && (limit.nodes.is_some() || limit.depth.is_some()) {
            return refuse(
                "limit",
                "Monte Carlo methods take playouts or a time, not nodes or a depth",
            );
        }
        Ok(())
    }
}

impl From<&PositionQuery> for v1::AnalysePositionRequest {
    fn from(query: &PositionQuery) -> Self {
        Self {
            position: Some((&query.position).into()),
            method: v1::Method::from(query.method).into(),
            engine: query.engine.clone(),
            limit: Some(query.limit.into()),
            infinite: query.limit.is_none(),
            multipv: query.lines.min(PositionQuery::ALL_LINES) as u32,
            only: query.only.iter().map(ToString::to_string).collect(),
            width: query.width.map_or(0, NonZero::get),
            no_cache: !query.use_cache,
            seed: query.seed,
            uniform: query.policy == Policy::Uniform,
            no_pruning: !query.pruning,
        }
    }
}

impl TryFrom<v1::AnalysePositionRequest> for PositionQuery {
    type Error = InvalidField;

    fn try_from(request: v1::AnalysePositionRequest) -> Result<Self, InvalidField> {
        let position = convert::position(request.position)?;
        let options = PositionOptions {
            method: convert::method(request.method)?,
            engine: request.engine,
            infinite: request.infinite,
            multipv: request.multipv as usize,
            only: request.only,
            width: NonZero::new(request.width),
            cache: Some(!request.no_cache),
            seed: request.seed,
            uniform: request.uniform,
            no_pruning: request.no_pruning,
            ..PositionOptions::default()
        };
        let limit = request.limit.unwrap_or_default().try_into()?;
        options.resolve(position, limit).map_err(InvalidOption::in_fields)
    }
}
