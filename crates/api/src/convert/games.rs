//! Conversions for each game's positions, methods and endings.

use std::num::NonZero;

use plygrid_chess::{Mainline, to_fen};
use plygrid_games::Position;
use plygrid_go::{Colour, Setup};
use plygrid_model::{Ending, GameKind, Method};

use super::InvalidField;
use crate::fields::{GoFields, GoSide, chess_game, grid_game};
use crate::v1;
use crate::v1::analyse_position_request::Position as Sent;

impl From<&Mainline> for v1::Chess {
    fn from(game: &Mainline) -> Self {
        Self {
            fen: to_fen(game.start()),
            moves: game.plies().iter().map(|ply| ply.uci(game.mode()).to_string()).collect(),
            chess960: game.mode().is_chess960(),
        }
    }
}

impl TryFrom<&v1::Chess> for Mainline {
    type Error = InvalidField;

    fn try_from(chess: &v1::Chess) -> Result<Self, InvalidField> {
        chess_game(&chess.fen, chess.chess960, &chess.moves).map_err(|error| error.within("chess"))
    }
}

impl From<&plygrid_go::Position> for v1::Go {
    fn from(position: &plygrid_go::Position) -> Self {
        let Setup { size, komi, rules, stones, handicap, first } = position.setup();
        let [black, white] = Colour::BOTH.map(|colour| {
            stones
                .iter()
                .filter(|stone| stone.0 == colour)
                .map(|stone| stone.1.to_string())
                .collect()
        });
        Self {
            size: *size,
            komi: Some(komi.points()),
            rules: rules.name().to_owned(),
            black,
            white,
            handicap: *handicap,
            white_first: *first == Colour::White,
            moves: position.steps(),
            turn: position.turn().letter().to_owned(),
        }
    }
}

impl TryFrom<&v1::Go> for plygrid_go::Position {
    type Error = InvalidField;

    fn try_from(go: &v1::Go) -> Result<Self, InvalidField> {
        let fields = GoFields {
            size: NonZero::new(go.size),
            komi: go.komi,
            rules: go.rules.clone(),
            black: go.black.clone(),
            white: go.white.clone(),
            handicap: go.handicap,
            first: Some(if go.white_first { GoSide::White } else { GoSide::Black }),
            ..GoFields::default()
        };
        let mut position = fields.position_after(&go.moves)?;
        if !go.turn.is_empty() {
            let unknown = || InvalidField::new("turn", "expected B or W").within("go");
            position.set_turn(Colour::from_name(&go.turn).ok_or_else(unknown)?);
        }
        Ok(position)
    }
}

impl From<&Position> for Sent {
    fn from(position: &Position) -> Self {
        match position {
            Position::Chess(game) => Self::Chess(game.mainline().into()),
            Position::Go(position) => Self::Go(position.as_ref().into()),
            Position::TicTacToe(grid) => {
                Self::Tictactoe(v1::TicTacToe { grid: grid.to_string(), moves: Vec::new() })
            }
        }
    }
}

/// A request without a position is about the start of chess.
pub(crate) fn position(sent: Option<Sent>) -> Result<Position, InvalidField> {
    match sent.unwrap_or_else(|| Sent::Chess(v1::Chess::default())) {
        Sent::Chess(chess) => Mainline::try_from(&chess).map(Into::into),
        Sent::Go(go) => plygrid_go::Position::try_from(&go).map(Into::into),
        Sent::Tictactoe(v1::TicTacToe { grid, moves }) => {
            grid_game(GameKind::TicTacToe, &grid, &moves).map_err(|error| error.within("tictactoe"))
        }
    }
}

impl From<Method> for v1::Method {
    fn from(method: Method) -> Self {
        match method {
            Method::Search => Self::Search,
            Method::Playouts => Self::Playouts,
            Method::Mcts => Self::Mcts,
            Method::Rave => Self::Rave,
        }
    }
}

pub(crate) fn method(sent: i32) -> Result<Option<Method>, InvalidField> {
    Ok(match v1::Method::try_from(sent).map_err(|cause| InvalidField::new("method", cause))? {
        v1::Method::Unspecified => None,
        v1::Method::Search => Some(Method::Search),
        v1::Method::Playouts => Some(Method::Playouts),
        v1::Method::Mcts => Some(Method::Mcts),
        v1::Method::Rave => Some(Method::Rave),
    })
}

impl From<Ending> for v1::Ending {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Checkmate => Self::Checkmate,
            Ending::Stalemate => Self::Stalemate,
            Ending::ThreeInARow => Self::ThreeInARow,
            Ending::FullGrid => Self::FullGrid,
        }
    }
}

pub(super) fn ending(sent: v1::Ending) -> Option<Ending> {
    Ending::ALL.into_iter().find(|&ending| sent == ending.into())
}
