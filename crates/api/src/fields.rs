//! Positions and limits as flat fields, which is how HTTP takes them and what protobuf's become.

use std::num::NonZero;
use std::time::Duration;

use plygrid_chess::{Mainline, MainlineError, read_position};
use plygrid_games::Position;
use plygrid_go::{Colour, Komi, Move, Rules, Setup};
use plygrid_model::{GameKind, Limit, Nodes};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;
use utoipa::openapi::{Object, OneOf, Schema, Type};

use crate::convert::InvalidField;
use crate::{InvalidOption, PositionOptions, PositionQuery};

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = ChessPosition)]
pub struct ChessFields {
    /// A FEN, an EPD line, a tag or an address with a FEN. By default, the start.
    fen: String,
    /// In UCI, or as PGN has them.
    moves: Vec<String>,
    /// Write castling as king takes rook.
    chess960: bool,
}

impl ChessFields {
    pub fn game(&self) -> Result<Mainline, InvalidField> {
        chess_game(&self.fen, self.chess960, &self.moves)
    }
}

pub(crate) fn chess_game(
    fen: &str,
    chess960: bool,
    moves: &[String],
) -> Result<Mainline, InvalidField> {
    let start = read_position(fen, chess960).map_err(|cause| InvalidField::new("fen", cause))?;
    Mainline::parse(start, moves).map_err(|error| match error {
        MainlineError::Move { index, cause } => illegal_move(index, cause),
        MainlineError::TooLong => {
            InvalidField::new("moves", format_args!("over {} plies", Mainline::MAX_PLIES))
        }
    })
}

/// A position of a game whose text form is all that it needs, such as tic-tac-toe.
pub(crate) fn grid_game(
    game: GameKind,
    grid: &str,
    moves: &[String],
) -> Result<Position, InvalidField> {
    let start = Position::decode(game, grid).map_err(|cause| InvalidField::new("grid", cause))?;
    start.after(moves).map_err(|(index, cause)| illegal_move(index, cause))
}

fn illegal_move(index: usize, cause: impl std::fmt::Display) -> InvalidField {
    InvalidField::new(format!("moves[{index}]"), cause)
}

// Not the model's `Side`, whose refusal of another word would name White first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum GoSide {
    Black,
    White,
}

impl From<GoSide> for Colour {
    fn from(side: GoSide) -> Self {
        if side == GoSide::White { Self::White } else { Self::Black }
    }
}

#[derive(Debug, Default, PartialEq, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = GoPosition)]
pub struct GoFields {
    /// By default 19.
    #[schema(value_type = Option<u32>, minimum = 5, maximum = 19)]
    pub(crate) size: Option<NonZero<u32>>,
    /// By default 6.5 under Japanese rules, 7 under New Zealand's, and else 7.5.
    #[schema(multiple_of = 0.5)]
    pub(crate) komi: Option<f64>,
    #[schema(schema_with = rules_schema)]
    pub(crate) rules: String,
    /// Stones before the first move: Q16.
    pub(crate) black: Vec<String>,
    pub(crate) white: Vec<String>,
    /// How many of `black` were a handicap. Without `black` and `first`, so many stones are placed,
    /// White begins and komi defaults to 0.5.
    #[schema(maximum = 361)]
    pub(crate) handicap: u32,
    /// Who has the first move; by default black.
    #[schema(inline)]
    pub(crate) first: Option<GoSide>,
    /// `Q16` or `pass`; or `B Q16`, out of turn too. `AB Q16`, `AW Q16` and `AE Q16` set or remove
    /// a stone.
    pub(crate) moves: Vec<String>,
    /// Who is to move, if not the side that comes next.
    #[schema(inline)]
    pub(crate) turn: Option<GoSide>,
}

impl GoFields {
    pub fn position(&self) -> Result<plygrid_go::Position, InvalidField> {
        self.position_after(&self.moves)
    }

    /// With `moves` in place of its own.
    pub(crate) fn position_after(
        &self,
        moves: &[String],
    ) -> Result<plygrid_go::Position, InvalidField> {
        let in_go = |error: InvalidField| error.within("go");
        let start = plygrid_go::Position::new(self.setup().map_err(in_go)?);
        let mut position = start.map_err(|cause| InvalidField::new("go", cause))?;
        position.replay_steps(moves).map_err(|(index, cause)| in_go(illegal_move(index, cause)))?;
        if let Some(turn) = self.turn {
            position.set_turn(turn.into());
        }
        Ok(position)
    }

    fn setup(&self) -> Result<Setup, InvalidField> {
        let at = |field| move |cause| InvalidField::new(field, cause);
        let size = self.size.map_or(Setup::USUAL_SIZE, NonZero::get);
        let rules = match self.rules.as_str() {
            "" => Rules::Chinese,
            name => name.parse().map_err(at("rules"))?,
        };
        // Whoever names stones or the first player has said how the game begins.
        let mut setup = if self.handicap > 0 && self.first.is_none() && self.black.is_empty() {
            Setup::handicap_game(size, rules, self.handicap).map_err(at("handicap"))?
        } else {
            let first = self.first.map_or(Colour::Black, Colour::from);
            Setup { handicap: self.handicap, first, ..Setup::new(size, rules) }
        };
        if let Some(points) = self.komi {
            setup.komi = Komi::from_points(points).map_err(at("komi"))?;
        }
        for (colour, field, names) in
            [(Colour::Black, "black", &self.black), (Colour::White, "white", &self.white)]
        {
            for name in names {
                let Some(Move::Play(point)) = Move::from_name(name) else {
                    return Err(InvalidField::new(field, format!("{name:.40} is not a point")));
                };
                setup.stones.push((colour, point));
            }
        }
        Ok(setup)
    }
}

/// An empty name is taken as none.
pub(crate) fn rules_schema() -> Object {
    let names = Object::builder().schema_type(Type::String);
    names
        .enum_values(Some(Rules::ALL.map(Rules::name).into_iter().chain([""])))
        .description(Some("By default chinese."))
        .build()
}

/// A limit whose numbers are yet to be checked.
#[derive(Clone, Copy, Debug, Default)]
pub struct LimitFields {
    pub nodes: Option<u64>,
    pub depth: Option<u32>,
    /// In milliseconds.
    pub movetime: Option<u32>,
    pub playouts: Option<u64>,
}

impl LimitFields {
    pub fn check(self) -> Result<Limit, InvalidField> {
        self.check_with_time_as("movetime")
    }

    pub(crate) fn check_with_time_as(self, time_field: &str) -> Result<Limit, InvalidField> {
        let movetime = self.movetime.map(u64::from);
        for (field, value, max) in [
            ("nodes", self.nodes, Limit::MAX_NODES),
            ("depth", self.depth.map(u64::from), u64::from(Limit::MAX_DEPTH)),
            (time_field, movetime, Limit::MAX_MOVETIME_MS),
            ("playouts", self.playouts, Limit::MAX_PLAYOUTS),
        ] {
            if let Some(value) = value.filter(|value| !(1..=max).contains(value)) {
                return Err(InvalidField::new(field, format_args!("{value} is not in 1 to {max}")));
            }
        }
        Ok(Limit {
            nodes: self.nodes.map(Nodes),
            depth: self.depth,
            movetime: movetime.map(Duration::from_millis),
            playouts: self.playouts,
        })
    }
}

/// Reads `multipv`.
pub(crate) fn read_lines<'de, D: Deserializer<'de>>(input: D) -> Result<usize, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a number from 1, or \"all\"")]
    enum Lines {
        Count(NonZero<u32>),
        Word(Word),
    }

    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Word {
        All,
    }

    Ok(Option::deserialize(input)?.map_or(0, |lines| match lines {
        Lines::Count(count) => count.get() as usize,
        Lines::Word(Word::All) => PositionQuery::ALL_LINES,
    }))
}

pub(crate) fn lines_schema() -> Schema {
    let count =
        Object::builder().schema_type(Type::Integer).minimum(Some(1)).maximum(Some(u32::MAX));
    let all = Object::builder().schema_type(Type::String).enum_values(Some(["all"]));
    let description = "How many of the best moves to score.";
    Schema::OneOf(OneOf::builder().item(count).item(all).description(Some(description)).build())
}

/// Takes the position and the limit from the options' own fields.
impl TryFrom<PositionOptions> for PositionQuery {
    type Error = InvalidField;

    fn try_from(options: PositionOptions) -> Result<Self, InvalidField> {
        let PositionOptions { nodes, depth, movetime, playouts, .. } = options;
        let position = options.position()?;
        let limit = LimitFields { nodes, depth, movetime, playouts }.check()?;
        options.resolve(position, limit).map_err(InvalidOption::in_fields)
    }
}

impl PositionOptions {
    fn position(&self) -> Result<Position, InvalidField> {
        let go = GoFields {
            size: self.size,
            komi: self.komi,
            rules: self.rules.clone(),
            black: self.black.clone(),
            white: self.white.clone(),
            handicap: self.handicap,
            first: self.first,
            moves: Vec::new(),
            turn: self.turn,
        };
        let fields = [
            (GameKind::Chess, !self.fen.is_empty() || self.chess960, "fen and chess960 are"),
            (GameKind::Go, go != GoFields::default(), "size, komi, rules, stones and turns are"),
            (GameKind::TicTacToe, !self.grid.is_empty(), "grid is"),
        ];
        let mut given = fields.into_iter().filter(|&(_, is_given, _)| is_given);
        let game = self.game.or_else(|| given.next().map(|(game, ..)| game)).unwrap_or_default();
        if let Some((other, _, fields)) = given.find(|&(other, ..)| other != game) {
            return Err(InvalidField::new("game", format!("{fields} for {}", other.title())));
        }
        match game {
            GameKind::Chess => chess_game(&self.fen, self.chess960, &self.moves).map(Into::into),
            GameKind::Go => go.position_after(&self.moves).map(Into::into),
            _ => grid_game(game, &self.grid, &self.moves),
        }
    }
}
