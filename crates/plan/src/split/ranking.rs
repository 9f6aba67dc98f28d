//! Finds several lines: a shallow search of all moves gives the first answer, then each of the
//! leading moves is searched alone and the rest, if any, together.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use plygrid_model::{Evaluation, Limit, Line, Nodes, Share};

use super::ladder::{Climb, EARLY_PART, PREVIEW_DEPTH, Rung};
use super::standings::Standings;
use super::{SlotKey, SplitSpec, Strategy};

/// What the search of all moves together is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Lead {
    /// A first answer.
    Preview,
    /// The whole answer, as a plain engine gives it, unless slots that come later are faster.
    Plain,
    /// The whole answer, because no split would be faster.
    Alone,
}

#[derive(Debug)]
enum Task {
    Lead,
    Group { moves: Vec<usize>, rung: Rung },
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    climb: Climb,
    is_running: bool,
    /// The slot that searched it last, and may still have it in its hash.
    slot: Option<SlotKey>,
}

#[derive(Debug)]
pub struct Ranking {
    lines: usize,
    /// How many of the leading moves are searched alone.
    alone: usize,
    limit: Limit,
    lead: Lead,
    lead_has_ended: bool,
    lead_nodes: Nodes,
    standings: Standings,
    entries: Vec<Entry>,
    tasks: BTreeMap<SlotKey, Task>,
    /// The most slots that have worked at once.
    most_slots: usize,
}

impl Ranking {
    pub fn new(spec: SplitSpec) -> Self {
        let SplitSpec { moves, lines, limit, slots, width, searchmoves, multipv, .. } = spec;
        let lead = match (multipv && lines < moves.len(), searchmoves) {
            (true, false) => Lead::Alone,
            (true, true) if slots.min(width) <= 1 => Lead::Plain,
            _ => Lead::Preview,
        };
        Self {
            lines,
            // Without `searchmoves`, the driver would search the rest one by one anyway.
            alone: if searchmoves { lines } else { moves.len() },
            limit,
            lead,
            lead_has_ended: false,
            lead_nodes: Nodes(0),
            entries: vec![Entry::default(); moves.len()],
            standings: Standings::new(moves),
            tasks: BTreeMap::new(),
            most_slots: 1,
        }
    }

    fn all(&self) -> Vec<usize> {
        (0..self.entries.len()).collect()
    }

    fn ranks_all(&self) -> bool {
        self.lines == self.entries.len()
    }

    fn lead_is_waiting(&self) -> bool {
        !self.lead_has_ended && !self.tasks.values().any(|task| matches!(task, Task::Lead))
    }

    /// The nodes for a move's group. A slot's limit is shared among the groups that it must take.
    fn budget(&self) -> Option<Nodes> {
        let groups = (self.alone + 1).min(self.entries.len());
        let turns = if self.ranks_all() { 1 } else { groups.div_ceil(self.most_slots) };
        self.limit.nodes.map(|nodes| Nodes(nodes.0 / turns as u64))
    }

    fn needs_search(&self, m: usize) -> bool {
        let Entry { climb, is_running, .. } = self.entries[m];
        // A move that ended behind another must be searched again if that one became a leader.
        let is_open = || {
            self.standings.is_doubtful(m, self.lines)
                && self.limit.nodes.is_none()
                && self.standings.depth(m) <= climb.depth
        };
        !is_running && (!climb.has_ended || is_open())
    }

    /// The groups of moves that could be searched now.
    fn groups(&self) -> Vec<Vec<usize>> {
        let mut rest = self.all();
        rest.retain(|&m| self.needs_search(m));
        let leaders = match self.standings.leaders(self.alone) {
            _ if self.lead == Lead::Alone => return Vec::new(),
            _ if self.alone == self.entries.len() => {
                return rest.iter().map(|&m| vec![m]).collect();
            }
            Some(leaders) => leaders,
            None => return Vec::new(),
        };
        let mut groups: Vec<_> =
            rest.extract_if(.., |m| leaders.contains(m)).map(|m| vec![m]).collect();
        // While some of the rest are being searched, the others wait to join them.
        let is_rest = |task: &Task| matches!(task, Task::Group { moves, .. } if moves.len() > 1);
        if !rest.is_empty() && !self.tasks.values().any(is_rest) {
            groups.push(rest);
        }
        groups
    }

    /// A group has come as far as its most backward move, at the cost of its dearest.
    fn climb(&self, group: &[usize]) -> Climb {
        let climbs = || group.iter().map(|&m| self.entries[m].climb);
        let lowest = climbs().min_by_key(|climb| climb.height).unwrap_or_default();
        Climb { spent: climbs().map(|climb| climb.spent).max().unwrap_or_default(), ..lowest }
    }

    fn lead_limit(&self, limit: Limit) -> Limit {
        if self.lead != Lead::Preview {
            return limit;
        }
        let sharers = if self.ranks_all() { self.entries.len() as u64 } else { 1 };
        let part = |nodes: Nodes| Nodes((nodes.0.saturating_mul(sharers) / EARLY_PART / 2).max(1));
        let depth = limit.depth.map_or(PREVIEW_DEPTH, |depth| depth.min(PREVIEW_DEPTH));
        Limit { depth: Some(depth), nodes: limit.nodes.map(part), ..limit }
    }
}

impl Strategy for Ranking {
    fn waiting(&self) -> usize {
        usize::from(self.lead_is_waiting()) + self.groups().len()
    }

    fn start(&mut self, slot: SlotKey, limit: Limit, _: Duration) -> Option<Share> {
        self.most_slots = self.most_slots.max(self.tasks.len() + 1);
        if self.lead_is_waiting() {
            self.tasks.insert(slot, Task::Lead);
            let (only, limit) = (self.standings.moves.clone(), self.lead_limit(limit));
            return Some(Share { only, lines: self.lines, limit, fresh: false });
        }
        let limit = Limit { nodes: self.budget(), ..limit };
        // The shallowest first. Before the last rung a slot keeps to the moves in its hash; in the
        // last the longest go first, so that all slots end together.
        let moves = self.groups().into_iter().min_by_key(|group| {
            let climb = self.climb(group);
            let is_last = climb.next(limit).is_last;
            let is_foreign = self.entries[group[0]].slot != Some(slot);
            let keeps_hash = !is_last || limit.nodes.is_some();
            let height = if is_last { u32::MAX } else { climb.height };
            (height, keeps_hash && is_foreign, Reverse(climb.spent))
        })?;
        let rung = self.climb(&moves).next(limit);
        for &m in &moves {
            (self.entries[m].is_running, self.entries[m].slot) = (true, Some(slot));
        }
        let only = moves.iter().map(|&m| self.standings.moves[m]).collect();
        self.tasks.insert(slot, Task::Group { moves, rung });
        Some(Share { only, lines: 1, limit: rung.limit, fresh: false })
    }

    fn progress(&mut self, slot: SlotKey, found: &Evaluation) {
        match self.tasks.get(&slot) {
            Some(Task::Group { moves, .. }) => self.standings.record(moves, found),
            Some(Task::Lead) => {
                self.lead_nodes = self.lead_nodes.max(found.nodes);
                self.standings.record(&self.all(), found);
            }
            None => {}
        }
    }

    fn finish(&mut self, slot: SlotKey, found: &Evaluation) {
        match self.tasks.get(&slot) {
            Some(Task::Group { moves, rung }) => {
                moves.iter().for_each(|&m| self.entries[m].climb.finish(*rung, found));
            }
            Some(Task::Lead) => self.lead_has_ended = true,
            None => {}
        }
        self.abandon(slot);
    }

    fn abandon(&mut self, slot: SlotKey) {
        if let Some(Task::Group { moves, .. }) = self.tasks.remove(&slot) {
            moves.iter().for_each(|&m| self.entries[m].is_running = false);
        }
    }

    fn lines(&self, published: u32) -> Option<(u32, Vec<Line>)> {
        let lines = self.standings.lines(self.lines, |m| self.entries[m].climb.has_ended);
        lines.filter(|&(depth, _)| depth >= published)
    }

    fn nodes_each(&self) -> Nodes {
        let least = self.entries.iter().map(|entry| entry.climb.spent).min().unwrap_or_default();
        if self.ranks_all() { least } else { least.max(self.lead_nodes) }
    }

    fn is_over(&self) -> bool {
        let is_settled = |m: usize| !self.entries[m].is_running && !self.needs_search(m);
        (self.lead_has_ended && self.lead != Lead::Preview)
            || (self.standings.leaders(self.lines).is_some()
                && (0..self.entries.len()).all(is_settled))
    }
}
