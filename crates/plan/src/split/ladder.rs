//! The rungs by which a move's search climbs to its limit, so that all moves deepen together even
//! when there are fewer slots than moves.

use plygrid_model::{Evaluation, Limit, Nodes};

/// The depth of the search of all moves that gives the first answer.
pub const PREVIEW_DEPTH: u32 = 4;
/// Plies between rungs when the search may be stopped after any of them.
const SHORT_STRIDE: u32 = 2;
/// Plies between rungs when only the last one counts, and the others should cost little.
const LONG_STRIDE: u32 = 5;
/// The rungs before the last may use one in this many of the nodes.
pub const EARLY_PART: u64 = 8;

/// One search on the way to a limit.
#[derive(Clone, Copy, Debug)]
pub struct Rung {
    pub limit: Limit,
    pub is_last: bool,
}

/// How far a move has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Climb {
    /// The depth asked of its last finished rung.
    pub height: u32,
    /// The depth that the engine gave for that rung.
    pub depth: u32,
    pub spent: Nodes,
    pub has_ended: bool,
}

impl Climb {
    /// The next rung towards `limit`, whose nodes are for all rungs together.
    pub fn next(self, limit: Limit) -> Rung {
        let top = limit.depth.unwrap_or(Limit::MAX_DEPTH);
        let may_stop = limit.movetime.is_some() || limit.is_none();
        let stride = if may_stop { SHORT_STRIDE } else { LONG_STRIDE };
        // Counted down from the top, so that the last and dearest rung is a whole one.
        let depth = top - top.saturating_sub(self.height.max(PREVIEW_DEPTH) + 1) / stride * stride;
        let left =
            |part: u64| limit.nodes.map(|all| Nodes((all.0 / part).saturating_sub(self.spent.0)));
        if depth < top && left(EARLY_PART) != Some(Nodes(0)) {
            let limit = Limit { depth: Some(depth), nodes: left(EARLY_PART), ..limit };
            return Rung { limit, is_last: false };
        }
        let nodes = left(1).map(|left| left.max(Nodes(1)));
        Rung { limit: Limit { nodes, ..limit }, is_last: true }
    }

    pub fn finish(&mut self, rung: Rung, found: &Evaluation) {
        let asked = rung.limit.depth.unwrap_or(Limit::MAX_DEPTH);
        let on_nodes = rung.limit.nodes.is_some_and(|nodes| found.nodes >= nodes);
        // An engine that twice stops short at the same depth has nothing more to say.
        let has_stalled = !on_nodes && found.depth < asked && found.depth == self.depth;
        self.has_ended |= rung.is_last || has_stalled || found.depth >= Limit::MAX_DEPTH;
        self.height = self.height.max(asked);
        self.depth = found.depth;
        self.spent += found.nodes;
    }
}
