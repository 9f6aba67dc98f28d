//! Chess moves and positions, spelt out for a viewer that knows no rules.

use plygrid_chess::{GameEnd, Mainline, Ply, resolve, side_to_move, to_fen};
use plygrid_model::{MoveText, Side};
use serde::Serialize;
use shakmaty::{Chess, Position};
use utoipa::ToSchema;
use utoipa::openapi::schema::SchemaType;
use utoipa::openapi::{Object, Type};

#[derive(Debug, Serialize, ToSchema)]
pub struct Diagram {
    fen: String,
    /// The square of a king that is in check.
    check: Option<String>,
}

impl Diagram {
    pub fn of(position: &Chess) -> Self {
        let king = position.board().king_of(position.turn()).filter(|_| position.is_check());
        Self { fen: to_fen(position), check: king.map(|square| square.to_string()) }
    }
}

/// A chess move, and the position after it.
#[derive(Debug, Serialize, ToSchema)]
pub struct Step {
    /// As a score sheet counts.
    pub number: u32,
    pub side: Side,
    pub san: String,
    /// `0000` is a pass.
    #[schema(value_type = String)]
    uci: MoveText,
    #[serde(flatten)]
    after: Diagram,
}

impl Step {
    /// Plays a ply that is legal in `position`.
    pub fn play(position: &mut Chess, ply: Ply) -> Self {
        let (number, side) = (position.fullmoves().get(), side_to_move(position));
        let (san, uci) = (ply.san(position), ply.uci(position.castles().mode()));
        ply.play(position);
        Self { number, side, san, uci, after: Diagram::of(position) }
    }

    /// An engine's `line` from `position`, for as long as it is legal.
    pub fn along(position: &Chess, line: &[MoveText]) -> impl Iterator<Item = Self> {
        let mut position = position.clone();
        line.iter().map_while(move |&text| {
            let m = resolve(&position, text).ok()?;
            Some(Self::play(&mut position, Ply::Move(m)))
        })
    }
}

pub(crate) fn san(position: &Chess, line: &[MoveText]) -> Vec<String> {
    Step::along(position, line).map(|step| step.san).collect()
}

/// A game so far, and how it can go on.
#[derive(Debug, Serialize, ToSchema)]
pub struct Board {
    start: Diagram,
    /// As it was asked for, or as the castling rights need.
    chess960: bool,
    played: Vec<Step>,
    turn: Side,
    #[schema(inline)]
    ending: Option<Ending>,
    #[schema(schema_with = draw_schema)]
    draw: Option<&'static str>,
    /// Castling is `e1g1`, or king takes rook in Chess960.
    legal: Vec<Step>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Checkmate,
    Stalemate,
}

fn draw_schema() -> Object {
    let draws = [GameEnd::DeadPosition, GameEnd::FiftyMoves, GameEnd::Repetition];
    Object::builder()
        .schema_type(SchemaType::from_iter([Type::String, Type::Null]))
        .enum_values(Some(draws.map(|draw| Some(draw.name())).into_iter().chain([None])))
        .description(Some("The rule by which the game is drawn here, although moves are left."))
        .build()
}

impl Board {
    pub fn of(game: &Mainline) -> Self {
        let mut position = game.start().clone();
        let played = game.plies().iter().map(|&ply| Step::play(&mut position, ply)).collect();
        let legal = position.legal_moves();
        let ending = if position.is_check() { Ending::Checkmate } else { Ending::Stalemate };
        Self {
            start: Diagram::of(game.start()),
            chess960: game.mode().is_chess960(),
            played,
            turn: side_to_move(&position),
            ending: legal.is_empty().then_some(ending),
            draw: GameEnd::of(&game.end()).filter(|_| !legal.is_empty()).map(GameEnd::name),
            legal: legal.iter().map(|&m| Step::play(&mut position.clone(), Ply::Move(m))).collect(),
        }
    }
}
