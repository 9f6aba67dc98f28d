//! Replays the lines of a review in JSON, and checks what its reasons claim of them.

use plygrid_chess::parse_fen;
use serde_json::Value;
use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Color, Move, Position, Role};

/// A line's moves, and the position after the last.
pub fn replay(fen: &Value, line: &Value) -> (Vec<Move>, Chess) {
    let mut position = parse_fen(fen.as_str().unwrap(), CastlingMode::Standard).unwrap();
    let play = |text: &Value| {
        let uci: UciMove = text.as_str().unwrap().parse().unwrap();
        let m = uci.to_move(&position).unwrap();
        position.play_unchecked(m);
        m
    };
    (line.as_array().unwrap().iter().map(play).collect(), position)
}

fn lead(position: &Chess, side: Color) -> i32 {
    let value = |role| [1, 3, 3, 5, 9, 0][role as usize - 1];
    let men = position.board().iter().map(|(_, man)| man);
    men.map(|man| if man.color == side { value(man.role) } else { -value(man.role) }).sum()
}

/// Panics unless the lines of the move `reviewed` bear out its reason. Returns whether it has one.
pub fn check_reason(reviewed: &Value) -> bool {
    let Some(text) = reviewed["reason"]["text"].as_str() else { return false };
    let (fen, line) = match text.starts_with("Misses") {
        true => (&reviewed["fen_before"], &reviewed["pv"]),
        false => (&reviewed["fen"], &reviewed["reason"]["refutation"]),
    };
    let (moves, end) = replay(fen, line);
    let (_, start) = replay(fen, &Value::Array(Vec::new()));
    let mut positions = vec![start.clone()];
    for &m in &moves {
        positions.push(positions[positions.len() - 1].clone().play(m).unwrap());
    }
    let quotes_the_line = || {
        let quoted = text.split_once(": ").map_or(text, |(_, quoted)| quoted).split([' ', ',']);
        let quoted: Vec<SanPlus> = quoted.filter_map(|word| word.parse().ok()).collect();
        let actual = positions.iter().zip(&moves).map(|(at, &m)| SanPlus::from_move(at.clone(), m));
        !quoted.is_empty() && actual.take(quoted.len()).eq(quoted)
    };
    let own = || moves.iter().step_by(2);
    let size = |field: &str| reviewed[field]["cp"].as_i64().map_or(1000, i64::abs);

    let holds = if text.contains("stalemate") {
        end.is_stalemate()
    } else if text.contains("mate") {
        let length = text.split_once("mate in ").map(|(_, rest)| rest.split(':').next().unwrap());
        end.is_checkmate()
            && end.turn() != start.turn()
            && length.is_none_or(|length| length == own().count().to_string())
    } else if text.contains("perpetual") {
        let checked: Vec<_> = positions.iter().skip(1).step_by(2).collect();
        let repeats = |at: &&Chess| positions.iter().filter(|other| other == at).count() > 1;
        checked.iter().any(|at| at.is_check()) && positions.iter().any(|at| repeats(&at))
    } else if text.contains("ending") {
        let pieces = start.board().occupied() & !start.board().pawns() & !start.board().kings();
        let is_as_said =
            |word, field| if text.contains(word) { size(field) <= 30 } else { size(field) >= 250 };
        pieces.count() <= 6
            && is_as_said("a drawn", "eval_before")
            && is_as_said("be drawn", "eval")
    } else if text.contains("promote") {
        own().any(|m| m.is_promotion())
    } else {
        let given = text.split([':']).next().unwrap().split(" for ").next().unwrap();
        let names = ["pawn", "knight", "bishop", "rook", "queen", "exchange"];
        let roles = [Role::Pawn, Role::Knight, Role::Bishop, Role::Rook, Role::Queen, Role::Rook];
        let named: Vec<_> =
            names.iter().zip(roles).filter(|(name, _)| given.contains(*name)).collect();
        let gain = |at: &Chess| lead(at, start.turn()) - lead(&start, start.turn());
        !named.is_empty()
            && named.iter().all(|&(_, role)| own().any(|m| m.capture() == Some(role)))
            && (gain(&end) > 0
                || positions.windows(2).any(|pair| pair.iter().all(|at| gain(at) > 0)))
    };
    let has_quote = text.contains(|c: char| c.is_ascii_digit());
    assert!(holds && (!has_quote || quotes_the_line()), "{reviewed}");
    true
}

/// Panics unless the better line of a verdict ends in the mate that it promises. Returns whether it
/// has four plies or ends the game.
pub fn is_whole(reviewed: &Value) -> bool {
    let (moves, end) = replay(&reviewed["fen_before"], &reviewed["pv"]);
    assert!(reviewed["eval_before"]["mate"].is_null() || end.is_checkmate(), "{reviewed}");
    moves.len() >= 4 || end.is_game_over()
}
