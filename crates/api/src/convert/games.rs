//! Conversions for positions of Go and tic-tac-toe.

use plygrid_chess::Mainline;
use plygrid_games::Position;
use plygrid_go::{Colour, GoError, Komi, Move, Rules, Setup};
use plygrid_search::Game;
use plygrid_search::tictactoe::Grid;

use super::InvalidField;
use crate::v1;
use crate::v1::analyse_position_request::Position as Sent;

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
        let at = |field: &'static str| move |cause: GoError| InvalidField::new(field, cause);
        let rules = if go.rules.is_empty() {
            Rules::Chinese
        } else {
            go.rules.parse().map_err(at("go.rules"))?
        };
        let mut setup = Setup::new(if go.size == 0 { Setup::USUAL_SIZE } else { go.size }, rules);
        setup.komi = go.komi.map_or(Ok(setup.komi), Komi::from_points).map_err(at("go.komi"))?;
        (setup.handicap, setup.first) =
            (go.handicap, if go.white_first { Colour::White } else { Colour::Black });
        for (colour, field, names) in
            [(Colour::Black, "go.black", &go.black), (Colour::White, "go.white", &go.white)]
        {
            for name in names {
                let Some(Move::Play(point)) = Move::from_name(name) else {
                    return Err(InvalidField::new(
                        field,
                        format_args!("{name:.40} is not a point"),
                    ));
                };
                setup.stones.push((colour, point));
            }
        }
        let mut position = Self::new(setup).map_err(at("go"))?;
        position
            .replay_steps(&go.moves)
            .map_err(|(index, cause)| InvalidField::new(format!("go.moves[{index}]"), cause))?;
        if !go.turn.is_empty() {
            position.set_turn(
                Colour::from_name(&go.turn)
                    .ok_or_else(|| InvalidField::new("go.turn", "expected B or W"))?,
            );
        }
        Ok(position)
    }
}

impl From<&Position> for Sent {
    fn from(position: &Position) -> Self {
        match position {
            Position::Chess(game) => Self::Chess(game.as_ref().into()),
            Position::Go(position) => Self::Go(position.as_ref().into()),
            Position::TicTacToe(grid) => {
                Self::Tictactoe(v1::TicTacToe { grid: grid.to_string(), moves: Vec::new() })
            }
        }
    }
}

impl TryFrom<&Sent> for Position {
    type Error = InvalidField;

    fn try_from(sent: &Sent) -> Result<Self, InvalidField> {
        Ok(match sent {
            Sent::Chess(chess) => Mainline::try_from(chess)?.into(),
            Sent::Go(go) => plygrid_go::Position::try_from(go)?.into(),
            Sent::Tictactoe(v1::TicTacToe { grid, moves }) => {
                let grid = if grid.is_empty() { Ok(Grid::default()) } else { grid.parse() };
                let mut grid = grid.map_err(|cause| InvalidField::new("tictactoe.grid", cause))?;
                for (index, text) in moves.iter().enumerate() {
                    grid.play(grid.parse_move(text).map_err(|cause| {
                        InvalidField::new(format!("tictactoe.moves[{index}]"), cause)
                    })?);
                }
                Self::TicTacToe(grid)
            }
        })
    }
}
