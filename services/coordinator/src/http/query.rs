//! Positions and questions as HTTP takes them: flat, and with the names of the command's flags.

use std::num::NonZero;

use plygrid_api::convert::InvalidField;
use plygrid_api::v1::analyse_position_request::Position;
use plygrid_api::{PositionQuery, v1};
use plygrid_go::{Rules, Setup};
use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ChessPosition {
    fen: String,
    moves: Vec<String>,
    chess960: bool,
}

impl From<ChessPosition> for v1::Chess {
    fn from(ChessPosition { fen, moves, chess960 }: ChessPosition) -> Self {
        Self { fen, moves, chess960 }
    }
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct GoPosition {
    size: Option<NonZero<u32>>,
    komi: Option<f64>,
    rules: String,
    black: Vec<String>,
    white: Vec<String>,
    handicap: u32,
    first: Option<Side>,
    moves: Vec<String>,
    turn: Option<Side>,
}

impl TryFrom<GoPosition> for v1::Go {
    type Error = InvalidField;

    fn try_from(position: GoPosition) -> Result<Self, InvalidField> {
        let GoPosition { size, komi, rules, black, white, handicap, first, moves, turn } = position;
        let (size, white_first) = (size.map_or(0, NonZero::get), first == Some(Side::White));
        let turn = turn.map_or("", |side| if side == Side::White { "W" } else { "B" }).to_owned();
        let go = Self { size, komi, rules, black, white, handicap, white_first, moves, turn };
        // Whoever names stones or the first player has said how the game begins.
        if handicap == 0 || first.is_some() || !go.black.is_empty() {
            return Ok(go);
        }
        let size = if size == 0 { Setup::USUAL_SIZE } else { size };
        let setup = Setup::handicap_game(size, Rules::Chinese, handicap)
            .map_err(|cause| InvalidField::new("handicap", cause))?;
        let black = setup.stones.iter().map(|(_, point)| point.to_string()).collect();
        Ok(Self { black, white_first: true, komi: komi.or(Some(setup.komi.points())), ..go })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Side {
    Black,
    White,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Game {
    Chess,
    Go,
    Tictactoe,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Method {
    Search,
    Playouts,
    Mcts,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected a number from 1, or \"all\"")]
enum Lines {
    Count(NonZero<u32>),
    Word(All),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum All {
    All,
}

/// The positions' fields are spelt out again, since serde lets unknown ones pass once it flattens.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Query {
    game: Option<Game>,
    fen: String,
    chess960: bool,
    size: Option<NonZero<u32>>,
    komi: Option<f64>,
    rules: String,
    black: Vec<String>,
    white: Vec<String>,
    handicap: u32,
    first: Option<Side>,
    turn: Option<Side>,
    grid: String,
    moves: Vec<String>,
    method: Option<Method>,
    multipv: Option<Lines>,
    only: Vec<String>,
    nodes: Option<u64>,
    depth: Option<u32>,
    movetime: Option<u32>,
    playouts: Option<u64>,
    pub infinite: bool,
    engine: String,
    width: Option<NonZero<u32>>,
    cache: Option<bool>,
    seed: u64,
    uniform: bool,
    no_pruning: bool,
}

impl TryFrom<Query> for v1::AnalysePositionRequest {
    type Error = InvalidField;

    fn try_from(query: Query) -> Result<Self, InvalidField> {
        let Query { game, fen, chess960, grid, moves, .. } = query;
        let Query { size, komi, rules, black, white, handicap, first, turn, .. } = query;
        let go = GoPosition {
            size,
            komi,
            rules,
            black,
            white,
            handicap,
            first,
            turn,
            moves: Vec::new(),
        };
        let fields = [
            (Game::Chess, !fen.is_empty() || chess960, "fen and chess960 are for chess"),
            (
                Game::Go,
                go != GoPosition::default(),
                "size, komi, rules, stones and turns are for Go",
            ),
            (Game::Tictactoe, !grid.is_empty(), "grid is for tic-tac-toe"),
        ];
        let mut given = fields.into_iter().filter(|&(_, is_given, _)| is_given);
        let game = game.or_else(|| given.next().map(|(game, ..)| game)).unwrap_or(Game::Chess);
        if let Some((.., cause)) = given.find(|&(other, ..)| other != game) {
            return Err(InvalidField::new("game", cause));
        }
        let method = query.method.map_or(v1::Method::Unspecified, |method| match method {
            Method::Search => v1::Method::Search,
            Method::Playouts => v1::Method::Playouts,
            Method::Mcts => v1::Method::Mcts,
        });
        let Query { nodes, depth, movetime: movetime_ms, playouts, .. } = query;
        Ok(Self {
            position: Some(match game {
                Game::Chess => Position::Chess(v1::Chess { fen, moves, chess960 }),
                Game::Go => Position::Go(GoPosition { moves, ..go }.try_into()?),
                Game::Tictactoe => Position::Tictactoe(v1::TicTacToe { grid, moves }),
            }),
            limit: Some(v1::Limit { nodes, depth, movetime_ms, playouts }),
            infinite: query.infinite,
            multipv: query.multipv.map_or(0, |lines| match lines {
                Lines::Count(count) => count.get(),
                Lines::Word(All::All) => PositionQuery::ALL_LINES as u32,
            }),
            only: query.only,
            engine: query.engine,
            width: query.width.map_or(0, NonZero::get),
            no_cache: query.cache == Some(false),
            method: method.into(),
            seed: query.seed,
            uniform: query.uniform,
            no_pruning: query.no_pruning,
        })
    }
}
