//! The built-in chess engine.

use std::cmp::Reverse;
use std::sync::atomic::AtomicBool;

use plygrid_model::{Evaluation, Limit, Line, Nodes, Score};
use shakmaty::{CastlingMode, Chess, Move, Position};

pub const TITLE: &str = concat!("plygrid ", env!("CARGO_PKG_VERSION"));
/// Changes whenever the same search would give another result.
pub const REVISION: u32 = 0;

/// What to search.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub anchor: &'a Chess,
    /// The legal moves that lead from `anchor` to the root.
    pub moves: &'a [Move],
    pub limit: Limit,
    pub lines: usize,
    /// The root moves to consider; empty for all.
    pub only: &'a [Move],
}

/// A two-ply material search.
#[derive(Debug)]
pub struct Engine;

impl Engine {
    pub fn new(_hash_mb: usize) -> Self {
        Self
    }

    pub fn clear(&mut self) {}

    pub fn search(
        &mut self,
        request: &Request,
        _stop: &AtomicBool,
        report: &mut dyn FnMut(&Evaluation),
    ) -> Option<Evaluation> {
        let mut root = request.anchor.clone();
        request.moves.iter().for_each(|&m| root.play_unchecked(m));
        let mut nodes = 0;
        let mut lines = Vec::new();
        for m in root.legal_moves() {
            if request.only.is_empty() || request.only.contains(&m) {
                let text = m.to_uci(CastlingMode::Chess960).to_string().parse().ok()?;
                lines.push(Line { score: value(&root, m, 1, &mut nodes), pv: vec![text] });
            }
        }
        lines.sort_by_key(|line| Reverse(line.score));
        lines.truncate(request.lines.max(1));
        (!lines.is_empty())
            .then_some(Evaluation { depth: 2, nodes: Nodes(nodes), lines })
            .inspect(|e| report(e))
    }
}

fn value(position: &Chess, m: Move, depth: u32, nodes: &mut u64) -> Score {
    *nodes += 1;
    let mut next = position.clone();
    next.play_unchecked(m);
    let worth = |side| -> i32 {
        let counts = next.board().material_side(side).into_iter();
        counts.zip([100, 300, 300, 500, 900, 0]).map(|(n, cp)| i32::from(n) * cp).sum()
    };
    let score = match depth {
        _ if next.is_checkmate() => Score::Mated(0),
        0 => Score::Cp(worth(next.turn()) - worth(!next.turn())),
        _ => {
            let replies = next.legal_moves().into_iter();
            replies.map(|m| value(&next, m, depth - 1, nodes)).max().unwrap_or(Score::DRAW)
        }
    };
    score.before_move()
}
