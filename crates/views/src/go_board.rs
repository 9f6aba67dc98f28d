//! Go moves and positions, spelt out for a viewer that knows no rules.

use plygrid_go::{Colour, Move, Position, Rules, Setup};
use plygrid_model::Side;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa::openapi::Object;

use crate::schema::one_of;

/// How a game began, with the fields of a `GoPosition`.
#[derive(Debug, Serialize, ToSchema)]
pub struct GoSetup {
    #[schema(minimum = 5, maximum = 19)]
    size: u32,
    #[schema(multiple_of = 0.5)]
    komi: f64,
    #[schema(schema_with = rules_schema)]
    rules: &'static str,
    black: Vec<String>,
    white: Vec<String>,
    handicap: u32,
    first: Side,
}

fn rules_schema() -> Object {
    one_of(Rules::ALL.map(Rules::name))
}

#[derive(Debug, Serialize, ToSchema)]
pub struct GoStep {
    pub side: Side,
    /// `Q16` or `pass`.
    #[serde(rename = "move")]
    pub played: String,
    /// The stones that leave the board.
    captured: Vec<String>,
}

impl GoSetup {
    pub fn of(setup: &Setup) -> Self {
        let [black, white] = Colour::BOTH.map(|colour| {
            let own = setup.stones.iter().filter(|stone| stone.0 == colour);
            own.map(|(_, point)| point.to_string()).collect()
        });
        Self {
            size: setup.size,
            komi: setup.komi.points(),
            rules: setup.rules.name(),
            black,
            white,
            handicap: setup.handicap,
            first: side(setup.first),
        }
    }
}

impl GoStep {
    /// `None` if the move is illegal.
    pub fn play(position: &mut Position, colour: Colour, m: Move) -> Option<Self> {
        let before = position.board().clone();
        position.replay(colour, m).ok()?;
        // A suicide takes the stone that was played, too.
        let was_held = |point| !before.is_empty(point) || m == Move::Play(point);
        let is_taken = |&point: &_| was_held(point) && position.board().is_empty(point);
        let captured = before.points().filter(is_taken).map(|point| point.to_string()).collect();
        Some(Self { side: side(colour), played: m.to_string(), captured })
    }

    /// An engine's `line`, which `first` begins, for as long as it is legal.
    pub fn along(position: &Position, first: Colour, line: &[Move]) -> Vec<Self> {
        let mut position = position.clone();
        let turns = [first, !first].into_iter().cycle();
        turns.zip(line).map_while(|(colour, &m)| Self::play(&mut position, colour, m)).collect()
    }
}

/// A game of Go so far, and how it can go on.
#[derive(Debug, Serialize, ToSchema)]
pub struct GoBoard {
    /// With any handicap stones placed.
    setup: GoSetup,
    /// The moves, without the stones that were set or removed between them.
    played: Vec<GoStep>,
    turn: Side,
    /// After two passes in a row. The players may still go on.
    #[schema(inline)]
    ending: Option<Ending>,
    /// From the top left, and then the pass.
    legal: Vec<GoStep>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Passes,
}

impl GoBoard {
    pub fn of(game: &Position) -> Self {
        let mut position = game.after_moves(0);
        let replay = |&(colour, m): &(Colour, Move)| {
            let step = GoStep::play(&mut position, colour, m)?;
            position.follow_edits(game).ok().map(|()| step)
        };
        let turn = game.turn();
        let moves = game.board().points().map(Move::Play).chain([Move::Pass]);
        let legal = moves.filter(|&m| game.check(turn, m).is_ok());
        Self {
            setup: GoSetup::of(game.setup()),
            played: game.moves().iter().map_while(replay).collect(),
            turn: side(turn),
            ending: (game.passes() >= 2).then_some(Ending::Passes),
            legal: legal.filter_map(|m| GoStep::play(&mut game.clone(), turn, m)).collect(),
        }
    }
}

pub fn side(colour: Colour) -> Side {
    if colour == Colour::Black { Side::Black } else { Side::White }
}
