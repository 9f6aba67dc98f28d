//! Lichess's cloud evaluation, and what its dump of evaluations has in common with that.

use plygrid_chess::{Root, move_text, side_to_move, to_fen};
use plygrid_model::{Evaluation, Line, Nodes, Score, Side, WhiteScore};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Debug, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CloudEval {
    fen: String,
    knodes: u64,
    depth: u32,
    #[schema(inline)]
    pvs: Vec<Variation>,
}

/// It has one of `cp` and `mate`.
#[derive(Debug, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Variation {
    moves: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    cp: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    mate: Option<i32>,
}

impl CloudEval {
    pub fn new(root: &Root, evaluation: &Evaluation, lines: usize) -> Self {
        let variation = |found: &Line| {
            let (eval, moves) = line(root, found);
            let (cp, mate) = match eval.seen_by(Side::White) {
                Score::Cp(cp) => (Some(cp), None),
                Score::Mate(count) => (None, Some(i32::from(count))),
                Score::Mated(count) => (None, Some(-i32::from(count))),
            };
            Variation { moves, cp, mate }
        };
        Self {
            fen: to_fen(root.position()),
            knodes: knodes(evaluation.nodes),
            depth: evaluation.depth,
            pvs: evaluation.lines.iter().take(lines).map(variation).collect(),
        }
    }
}

/// White's score, and the moves with castling as king takes rook.
pub fn line(root: &Root, line: &Line) -> (WhiteScore, String) {
    let moves: Vec<_> =
        root.legal_prefix(&line.pv).into_iter().map(|m| move_text(m).to_string()).collect();
    (line.score.of(side_to_move(root.position())), moves.join(" "))
}

/// Rounded up, so that no search counts as none.
pub fn knodes(nodes: Nodes) -> u64 {
    nodes.0.div_ceil(1000)
}
