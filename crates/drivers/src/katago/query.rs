//! Writes a position and its search as a query, under our reading of the rules.

use plygrid_go::{Colour, Move, Position, Rules};
use plygrid_model::MoveText;
use serde_json::{Value, json};

use super::config;
use crate::EngineError;

const MAX_KOMI: f64 = 150.0;
/// The moves of a line, after its first.
const LINE_LENGTH: u32 = 15;

/// Asks for `playouts` after the moves in `only`, or after any if that is empty.
pub fn search(position: &Position, only: &[MoveText], playouts: u64) -> Result<Value, EngineError> {
    let (start, moves) = told_from(position);
    let komi = komi(&start);
    if komi.abs() > MAX_KOMI {
        return Err(EngineError::Query(format!("KataGo takes no komi beyond {MAX_KOMI}")));
    }
    let board = start.board();
    let stones =
        board.points().filter_map(|point| Some(pair(board.stone(point)?, Move::Play(point))));
    Ok(json!({
        "boardXSize": position.setup().size,
        "boardYSize": position.setup().size,
        "rules": rules(position.setup().rules),
        "komi": komi,
        "initialStones": stones.collect::<Value>(),
        "initialPlayer": start.turn().letter(),
        "moves": moves.iter().map(|&(colour, m)| pair(colour, m)).collect::<Value>(),
        "allowMoves": [{
            "player": position.turn().letter(),
            "moves": allowed(position, only),
            "untilDepth": 1,
        }],
        // The first visit evaluates the root itself, and belongs to no move.
        "maxVisits": playouts + 1,
        "analysisPVLen": LINE_LENGTH,
        // A report each second shows that it lives.
        "reportDuringSearchEvery": 1,
        "overrideSettings": config::for_query(!only.is_empty()),
    }))
}

/// The position from which KataGo can follow the game, and the moves from there. It always gives
/// the turn to whoever did not move last.
fn told_from(position: &Position) -> (Position, &[(Colour, Move)]) {
    let moves = position.moves();
    let is_out_of_turn = moves.last().is_some_and(|&(colour, _)| colour == position.turn());
    let start = if is_out_of_turn { moves.len() } else { 0 };
    (position.after_moves(start), &moves[start..])
}

/// With the points that a board does not show: those for a handicap, or the prisoners.
fn komi(start: &Position) -> f64 {
    let setup = start.setup();
    let prisoners = |colour| f64::from(start.prisoners(colour));
    setup.komi.points()
        + match setup.rules {
            Rules::Chinese => f64::from(setup.handicap),
            Rules::Japanese => prisoners(Colour::White) - prisoners(Colour::Black),
        }
}

fn rules(rules: Rules) -> Value {
    let (ko, scoring, tax) = match rules {
        Rules::Chinese => ("POSITIONAL", "AREA", "NONE"),
        Rules::Japanese => ("SIMPLE", "TERRITORY", "SEKI"),
    };
    json!({
        "ko": ko,
        "scoring": scoring,
        "tax": tax,
        "suicide": false,
        "hasButton": false,
        "whiteHandicapBonus": "0",
        "friendlyPassOk": scoring == "AREA",
    })
}

/// We name the legal moves, so that no playout goes to one that repeats what it was not told.
fn allowed(position: &Position, only: &[MoveText]) -> Vec<String> {
    let all = position.board().points().map(Move::Play).chain([Move::Pass]).map(Move::text);
    all.filter(|m| only.is_empty() || only.contains(m))
        .filter(|m| position.parse_move(m.as_str()).is_ok())
        .map(|m| m.to_string())
        .collect()
}

fn pair(colour: Colour, m: Move) -> Value {
    json!([colour.letter(), m.to_string()])
}
