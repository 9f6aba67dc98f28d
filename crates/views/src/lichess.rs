//! What Lichess's cloud evaluation and its dump of evaluations have in common.

use plygrid_chess::{Root, move_text, side_to_move};
use plygrid_model::{Line, Nodes, WhiteScore};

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
