//! A search tree in each slot. After every step, a slot tells what it has found at its top nodes,
//! and before the next it hears the sum of the others'.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use plygrid_model::{
    Branch, Candidate, Code, Counts, Found, Growth, MoveText, Nodes, SearchStep, Statistics, Work,
};

use super::{Sampling, StepSize};
use crate::{Planner, SlotKey};

/// Every tree's top passes through the coordinator ten times a second.
const MOST_TREES: u64 = 64;
const SHARED_BRANCHES: usize = 24;
/// Each of several trees is merged about this often in a search that has a limit.
const ROUNDS: u64 = 24;
const SHORTEST_STEP: u64 = 16;

/// For each node, by its path, the counts of its moves.
type Top = BTreeMap<Vec<Code>, BTreeMap<Code, Counts>>;

/// What a tree last said. It goes on counting when its slot is lost.
#[derive(Debug, Default)]
struct Report {
    candidates: Vec<Candidate>,
    top: Top,
}

#[derive(Debug)]
pub struct Trees {
    sampling: Sampling,
    only: Vec<MoveText>,
    /// Whether the engine can hear of other trees. If not, more than one is no use.
    can_merge: bool,
    reports: BTreeMap<SlotKey, Report>,
    sum: Top,
    /// The playouts that each slot at work owes.
    running: BTreeMap<SlotKey, u64>,
    /// Those that have been played or are owed.
    allotted: u64,
    pace: StepSize,
    spent: Nodes,
}

impl Trees {
    /// Looks for the best of the moves in `only`, or of all if that is empty.
    pub fn new(sampling: Sampling, only: Vec<MoveText>, can_merge: bool) -> Self {
        Self {
            sampling,
            only,
            can_merge,
            reports: BTreeMap::new(),
            sum: Top::new(),
            running: BTreeMap::new(),
            allotted: 0,
            pace: StepSize(SHORTEST_STEP),
            spent: Nodes(0),
        }
    }

    /// The sum of the others' counts at the nodes that all have visited most.
    fn heard_by(&self, slot: SlotKey) -> Vec<Branch> {
        let mut nodes: Vec<_> = self.sum.iter().collect();
        nodes.sort_by_cached_key(|(_, moves)| {
            Reverse(moves.values().map(|counts| i64::from(counts.visits)).sum::<i64>())
        });
        nodes.truncate(SHARED_BRANCHES);
        nodes.sort_by_key(|(path, _)| path.len());
        let branch = |(path, moves): (&Vec<Code>, &BTreeMap<Code, Counts>)| {
            let own = self.reports.get(&slot).and_then(|report| report.top.get(path));
            let others = |(&code, &all): (&Code, &Counts)| {
                (code, all - own.and_then(|own| own.get(&code)).copied().unwrap_or_default())
            };
            Branch { path: path.clone(), moves: moves.iter().map(others).collect() }
        };
        nodes.into_iter().map(branch).collect()
    }
}

impl Planner for Trees {
    fn wanted(&self) -> usize {
        let trees = if self.can_merge {
            (self.sampling.total / (4 * SHORTEST_STEP)).clamp(1, MOST_TREES)
        } else {
            1
        };
        if self.is_done() { 0 } else { trees as usize }
    }

    fn next_task(&mut self, slot: SlotKey, slots: usize, _: Duration) -> Option<Work> {
        let Sampling { seed, policy, total, .. } = self.sampling;
        let is_alone = slots == 1 && self.reports.keys().all(|&other| other == slot);
        let round = if is_alone { u64::MAX } else { total / (ROUNDS * slots as u64) };
        // KataGo starts every step afresh, so its steps double.
        let wanted = if self.can_merge { round.min(self.pace.0) } else { self.allotted };
        let playouts = wanted.max(SHORTEST_STEP).min(total - self.allotted);
        if playouts == 0 {
            return None;
        }
        self.running.insert(slot, playouts);
        self.allotted += playouts;
        self.spent += Nodes(playouts);
        let fresh = (!self.reports.contains_key(&slot))
            .then(|| seed.wrapping_add((self.reports.len() as u64) << 48));
        self.reports.entry(slot).or_default();
        let (heard, branches) = if is_alone || !self.can_merge {
            (Vec::new(), 0)
        } else {
            (self.heard_by(slot), SHARED_BRANCHES)
        };
        let growth = Growth { fresh, policy, playouts, only: self.only.clone(), heard, branches };
        Some(Work::Step(self.sampling.position.clone(), SearchStep::Grow(growth)))
    }

    fn finish(&mut self, slot: SlotKey, found: Found, took: Duration) -> bool {
        let (Found::Statistics(found), Some(&playouts), Some(report)) =
            (found, self.running.get(&slot), self.reports.get_mut(&slot))
        else {
            return false;
        };
        let is_allowed =
            |candidate: &Candidate| self.only.is_empty() || self.only.contains(&candidate.pv[0]);
        if found.candidates.is_empty() || !found.candidates.iter().all(is_allowed) {
            return false;
        }
        self.running.remove(&slot);
        self.pace.note(playouts, took);
        report.candidates = found.candidates;
        for Branch { path, moves } in found.branches {
            let (all, own) =
                (self.sum.entry(path.clone()).or_default(), report.top.entry(path).or_default());
            for (code, counts) in moves {
                let (sum, before) = (all.entry(code).or_default(), own.insert(code, counts));
                *sum = *sum - before.unwrap_or_default() + counts;
            }
        }
        true
    }

    fn lose(&mut self, slot: SlotKey) {
        self.allotted -= self.running.remove(&slot).unwrap_or(0);
    }

    fn is_done(&self) -> bool {
        self.allotted == self.sampling.total && self.running.is_empty()
    }

    fn worth_keeping(&self) -> Vec<Found> {
        Vec::from_iter(self.answer())
    }

    fn spent(&self) -> Nodes {
        self.spent
    }

    /// The most visited move is the best. Each has the line of the tree that knows it best.
    fn answer(&self) -> Option<Found> {
        let mut merged: BTreeMap<MoveText, (u64, Candidate)> = BTreeMap::new();
        for Candidate { pv, tally } in self.reports.values().flat_map(|report| &report.candidates) {
            let (most, sum) = merged
                .entry(pv[0])
                .or_insert((0, Candidate { pv: Vec::new(), tally: Default::default() }));
            sum.tally += *tally;
            if tally.playouts >= *most {
                (*most, sum.pv) = (tally.playouts, pv.clone());
            }
        }
        let mut candidates: Vec<_> = merged.into_values().map(|(_, candidate)| candidate).collect();
        candidates.sort_by(Candidate::by_merit);
        (!candidates.is_empty())
            .then(|| Found::Statistics(Statistics { candidates, branches: Vec::new() }))
    }
}
