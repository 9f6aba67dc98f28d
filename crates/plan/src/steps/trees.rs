//! A search tree in each slot. After every step, a slot tells what it has found at its top nodes,
//! and before the next it hears the sum of the others'.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use plygrid_model::{
    Basis, Branch, Candidate, Code, Found, Growth, MoveText, Nodes, Ownership, Place, SearchStep,
    Statistics, Sums, Work,
};

use super::{Sampling, StepSize};
use crate::{Planner, SlotKey};

/// Every tree's top passes through the coordinator ten times a second.
const MOST_TREES: u64 = 64;
/// Each tree has at least so many playouts of a search that has a limit.
const SMALLEST_TREE: u64 = 64;
const FIRST_STEP: u64 = 16;

/// How the trees of one search hear of each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merging {
    /// They cannot, so more than one is no use.
    Never,
    Trees(Basis),
}

impl Merging {
    /// A node has hundreds of moves with counts if playouts give them, and else a dozen.
    fn branches(self) -> usize {
        match self {
            Self::Never => 0,
            Self::Trees(Basis::Playouts) => 24,
            Self::Trees(Basis::Network) => 128,
        }
    }

    /// The playouts of the next step on one of so many `slots`, where `pace` would fill its time.
    fn step(self, slots: u64, allotted: u64, total: u64, pace: u64) -> u64 {
        match self {
            // KataGo starts every step afresh, so its steps double.
            Self::Never => allotted.max(FIRST_STEP),
            _ if slots == 1 => pace.max(FIRST_STEP),
            // The trees are merged about 24 times in a search that has a limit.
            Self::Trees(Basis::Playouts) => pace.min(total / (24 * slots)).max(FIRST_STEP),
            // They choose a round's leaves blind, so that it must be a small part of the tree.
            Self::Trees(Basis::Network) => pace.min(allotted / (8 * slots)).max(1),
        }
    }
}

/// For each node, by its path, the counts of its moves.
type Top = BTreeMap<Vec<Code>, BTreeMap<Code, Sums>>;

/// What a tree last said. It goes on counting when its slot is lost.
#[derive(Debug, Default)]
struct Report {
    candidates: Vec<Candidate>,
    ownership: Ownership,
    top: Top,
}

/// What a slot at work is doing.
#[derive(Clone, Copy, Debug)]
struct Step {
    playouts: u64,
    place: Place,
}

#[derive(Debug)]
pub struct Trees {
    sampling: Sampling,
    only: Vec<MoveText>,
    merging: Merging,
    reports: BTreeMap<SlotKey, Report>,
    sum: Top,
    running: BTreeMap<SlotKey, Step>,
    /// Those that have been played or are owed.
    allotted: u64,
    pace: StepSize,
    spent: Nodes,
}

impl Trees {
    /// Looks for the best of the moves in `only`, or of all if that is empty.
    pub fn new(sampling: Sampling, only: Vec<MoveText>, merging: Merging) -> Self {
        Self {
            sampling,
            only,
            merging,
            reports: BTreeMap::new(),
            sum: Top::new(),
            running: BTreeMap::new(),
            allotted: 0,
            pace: StepSize(FIRST_STEP),
            spent: Nodes(0),
        }
    }

    /// The first place among so many `slots` that no slot at work has.
    fn free_place(&self, slots: usize) -> Place {
        let is_free = |&index: &u32| self.running.values().all(|step| step.place.index != index);
        let taken = self.running.len() as u32;
        let index = (0..taken).find(is_free).unwrap_or(taken);
        Place { index, of: (slots as u32).max(taken + 1) }
    }

    /// The mean over all trees' playouts.
    fn ownership(&self) -> Ownership {
        let (mut sums, mut all) = (Vec::new(), 0.0);
        for report in self.reports.values().filter(|report| !report.ownership.is_empty()) {
            let weight: f64 = report.candidates.iter().map(|it| it.tally.playouts as f64).sum();
            sums.resize(report.ownership.shares().len(), 0.0);
            sums.iter_mut()
                .zip(report.ownership.shares())
                .for_each(|(sum, own)| *sum += weight * own);
            all += weight;
        }
        Ownership::new(sums.into_iter().map(|sum| sum / all))
    }

    /// The sum of the others' counts at the nodes that all have visited most.
    fn heard_by(&self, slot: SlotKey) -> Vec<Branch> {
        let mut nodes: Vec<_> = self.sum.iter().collect();
        nodes.sort_by_cached_key(|(_, moves)| {
            Reverse(moves.values().map(|sums| sums.visits()).sum::<i64>())
        });
        nodes.truncate(self.merging.branches());
        nodes.sort_by_key(|(path, _)| path.len());
        let branch = |(path, moves): (&Vec<Code>, &BTreeMap<Code, Sums>)| {
            let own = self.reports.get(&slot).and_then(|report| report.top.get(path));
            let others = |(&code, &all): (&Code, &Sums)| {
                (code, all - own.and_then(|own| own.get(&code)).copied().unwrap_or_default())
            };
            Branch { path: path.clone(), moves: moves.iter().map(others).collect() }
        };
        nodes.into_iter().map(branch).collect()
    }
}

impl Planner for Trees {
    fn wanted(&self) -> usize {
        let trees = match self.merging {
            Merging::Never => 1,
            Merging::Trees(_) => (self.sampling.total / SMALLEST_TREE).clamp(1, MOST_TREES),
        };
        if self.is_done() { 0 } else { trees as usize }
    }

    fn next_task(&mut self, slot: SlotKey, slots: usize, _: Duration) -> Option<Work> {
        let Sampling { seed, policy, total, .. } = self.sampling;
        let is_alone = slots == 1 && self.reports.keys().all(|&other| other == slot);
        let sharers = if is_alone { 1 } else { slots.max(2) as u64 };
        let wanted = self.merging.step(sharers, self.allotted, total, self.pace.0);
        let playouts = wanted.min(total - self.allotted);
        if playouts == 0 {
            return None;
        }
        let place = self.free_place(slots);
        self.running.insert(slot, Step { playouts, place });
        self.allotted += playouts;
        self.spent += Nodes(playouts);
        let fresh = (!self.reports.contains_key(&slot))
            .then(|| seed.wrapping_add((self.reports.len() as u64) << 48));
        self.reports.entry(slot).or_default();
        let basis = if let Merging::Trees(basis) = self.merging { basis } else { Basis::Network };
        let only = self.only.clone();
        let mut growth = Growth { fresh, policy, only, ..Growth::alone(seed, basis, playouts) };
        if !is_alone {
            (growth.heard, growth.branches) = (self.heard_by(slot), self.merging.branches());
            growth.place = place;
        }
        Some(Work::Step(self.sampling.position.clone(), SearchStep::Grow(growth)))
    }

    fn finish(&mut self, slot: SlotKey, found: Found, took: Duration) -> bool {
        let (Found::Statistics(found), Some(&Step { playouts, .. }), Some(report)) =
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
        (report.candidates, report.ownership) = (found.candidates, found.ownership);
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
        self.allotted -= self.running.remove(&slot).map_or(0, |step| step.playouts);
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
        (!candidates.is_empty()).then(|| {
            Found::Statistics(Statistics {
                ownership: self.ownership(),
                ..Statistics::new(candidates)
            })
        })
    }
}
