//! Writes a position and its search as a query, under our reading of the rules.

use plygrid_go::{Colour, Move, Position, Rules, SinceSetup};
use plygrid_model::MoveText;
use serde_json::{Value, json};

use super::config;
use crate::EngineError;

const MAX_KOMI: f64 = 150.0;
/// The moves of a line, after its first.
const LINE_LENGTH: u32 = 15;

/// Asks for `playouts` after the moves in `only`, or after any if that is empty.
pub fn search(position: &Position, only: &[MoveText], playouts: u64) -> Result<Value, EngineError> {
    let SinceSetup { stones, moves, komi } = position.since_setup();
    if komi.abs() > MAX_KOMI {
        return Err(EngineError::Query(format!("KataGo takes no komi beyond {MAX_KOMI}")));
    }
    Ok(json!({
        "boardXSize": position.setup().size,
        "boardYSize": position.setup().size,
        "rules": rules(position.setup().rules),
        "komi": komi,
        "initialStones": stones.iter().map(|&(colour, at)| pair(colour, Move::Play(at))).collect::<Value>(),
        "initialPlayer": moves.first().map_or(position.turn(), |&(colour, _)| colour).letter(),
        "moves": moves.iter().map(|&(colour, m)| pair(colour, m)).collect::<Value>(),
        "allowMoves": [{
            "player": position.turn().letter(),
            "moves": allowed(position, only),
            "untilDepth": 1,
        }],
        // The first visit evaluates the root itself, and belongs to no move.
        "maxVisits": playouts + 1,
        "includeOwnership": true,
        "analysisPVLen": LINE_LENGTH,
        // A report each second shows that it lives.
        "reportDuringSearchEvery": 1,
        "overrideSettings": config::for_query(!only.is_empty()),
    }))
}

fn rules(rules: Rules) -> Value {
    let (scoring, tax) = if rules.counts_area() { ("AREA", "NONE") } else { ("TERRITORY", "SEKI") };
    json!({
        "ko": if rules.has_superko() { "POSITIONAL" } else { "SIMPLE" },
        "scoring": scoring,
        "tax": tax,
        "suicide": rules.allows_suicide(),
        "hasButton": false,
        // The komi has it.
        "whiteHandicapBonus": "0",
        "friendlyPassOk": rules.counts_area() && rules != Rules::TrompTaylor,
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
