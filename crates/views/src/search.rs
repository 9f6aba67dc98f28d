//! The updates of a chess engine's search.

use plygrid_api::{Ending, PositionQuery, Update};
use plygrid_model::{MoveText, Score, Side, WhiteScore};
use serde::Serialize;

use crate::board::san;

#[derive(Serialize)]
struct UpdateJson<'a> {
    r#final: bool,
    cached: bool,
    depth: u32,
    nodes: u64,
    slots: u32,
    engine: Option<&'a str>,
    /// The position's own evaluation, and so the one before any of the moves.
    eval: Option<WhiteScore>,
    lines: Vec<LineJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ending: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    interrupted: bool,
}

#[derive(Serialize)]
struct LineJson<'a> {
    r#move: MoveText,
    eval: WhiteScore,
    pv: &'a [MoveText],
    san: Vec<String>,
}

/// `last` makes the update final even if the search was cut short.
pub fn json(query: &PositionQuery, update: &Update, last: bool) -> impl Serialize {
    let eval = match update.ending {
        Some(ending) => ending.is_draw().then(|| Score::DRAW.of(Side::White)),
        None => update.lines.first().map(|line| line.eval),
    };
    let root = query.game.end();
    let lines = update.lines.iter().map(|line| LineJson {
        r#move: line.pv[0],
        eval: line.eval,
        pv: &line.pv,
        san: san(root.position(), &line.pv),
    });
    UpdateJson {
        r#final: last,
        cached: update.cached,
        depth: update.depth,
        nodes: update.nodes.0,
        slots: update.slots,
        engine: update.engine.as_deref(),
        eval,
        lines: lines.collect(),
        ending: update.ending.map(Ending::name),
        interrupted: last && !update.is_final,
    }
}
