//! The steps by which a move's search reaches its limit, so that all moves deepen together even
//! when there are fewer slots than moves.

use plygrid_model::{Evaluation, Limit, Nodes};

/// The depth of the search of all moves that gives the first answer.
pub const PROBE_DEPTH: u32 = 4;
/// Plies between steps when the search may be stopped after any of them.
const SHORT_STEP: u32 = 2;
/// Plies between steps when only the last one counts, and the others should cost little.
const LONG_STEP: u32 = 5;
/// The steps before the last may use one in this many of the nodes.
pub const EARLY_PART: u64 = 8;

/// One search on the way to a limit.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub limit: Limit,
    pub is_last: bool,
}

/// How far a move has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Climb {
    /// The depth asked of its last finished step.
    pub height: u32,
    /// The depth that the engine gave for that step.
    pub depth: u32,
    pub spent: Nodes,
    pub has_ended: bool,
}

impl Climb {
    /// The next step towards `limit`, whose nodes are for all steps together.
    pub fn next(self, limit: Limit) -> Step {
        let top = limit.depth.unwrap_or(Limit::MAX_DEPTH);
        let may_stop = limit.movetime.is_some() || limit.is_none();
        let stride = if may_stop { SHORT_STEP } else { LONG_STEP };
        // Counted down from the top, so that the last and dearest step is a whole one.
        let depth = top - top.saturating_sub(self.height.max(PROBE_DEPTH) + 1) / stride * stride;
        let left =
            |part: u64| limit.nodes.map(|all| Nodes((all.0 / part).saturating_sub(self.spent.0)));
        if depth < top && left(EARLY_PART) != Some(Nodes(0)) {
            let limit = Limit { depth: Some(depth), nodes: left(EARLY_PART), ..limit };
            return Step { limit, is_last: false };
        }
        let nodes = left(1).map(|left| left.max(Nodes(1)));
        Step { limit: Limit { nodes, ..limit }, is_last: true }
    }

    pub fn finish(&mut self, step: Step, found: &Evaluation) {
        let asked = step.limit.depth.unwrap_or(Limit::MAX_DEPTH);
        let on_nodes = step.limit.nodes.is_some_and(|nodes| found.nodes >= nodes);
        // An engine that twice stops short at the same depth has nothing more to say.
        let has_stalled = !on_nodes && found.depth < asked && found.depth == self.depth;
        self.has_ended |= step.is_last || has_stalled || found.depth >= Limit::MAX_DEPTH;
        self.height = self.height.max(asked);
        self.depth = found.depth;
        self.spent += found.nodes;
    }
}
