//! Scores the root moves that end the game, which a shallow search can overlook.

use std::sync::atomic::AtomicBool;

use plygrid_chess::move_text;
use plygrid_model::{Evaluation, Line, Score};
use shakmaty::Move;

use super::keep_best;
use crate::{Driver, EngineError, Query};

/// Some engines add a little noise or contempt to a draw that they have seen.
const SEEN_DRAW: Score = Score::Cp(50);

/// `query.only` lists every candidate.
pub fn search(
    engine: &mut dyn Driver,
    query: &Query,
    stop: &AtomicBool,
    report: &mut dyn FnMut(&Evaluation),
) -> Result<Evaluation, EngineError> {
    let endings: Vec<_> = query.only.iter().filter_map(|&m| ending(query, m)).collect();
    if endings.is_empty() {
        return engine.search(query, stop, report);
    }
    let ends = |m| endings.iter().find(|ending| ending.root_move() == m);
    let correct = |found: &Evaluation| {
        let known = |line| ends(Line::root_move(line)).unwrap_or(line).clone();
        let mut lines: Vec<_> = found.lines.iter().map(known).collect();
        let unlisted: Vec<_> = endings.iter().filter(|e| !lines.contains(e)).cloned().collect();
        lines.extend(unlisted);
        keep_best(&mut lines, query.lines);
        Evaluation { lines, ..*found }
    };
    let found = engine.search(query, stop, &mut |found| report(&correct(found)))?;

    // A draw that the engine took for an advantage may have pushed a real one out of the lines.
    let is_mistaken = |line: &Line| {
        line.score > SEEN_DRAW && ends(line.root_move()).is_some_and(|e| e.score == Score::DRAW)
    };
    let others =
        Vec::from_iter(query.only.iter().copied().filter(|&m| ends(move_text(m)).is_none()));
    if others.is_empty() || query.lines == query.only.len() || !found.lines.iter().any(is_mistaken)
    {
        return Ok(correct(&found));
    }
    Ok(correct(&match engine.search(&Query { only: &others, ..*query }, stop, &mut |_| {}) {
        Err(EngineError::Stopped) => found,
        again => again.map(|again| Evaluation { nodes: found.nodes + again.nodes, ..again })?,
    }))
}

fn ending(query: &Query, m: Move) -> Option<Line> {
    Some(Line::new(query.root.result_after(m)?.before_move(), vec![move_text(m)]))
}
