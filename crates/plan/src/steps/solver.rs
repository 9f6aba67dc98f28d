//! Minimax with each root move as a step of its own, so that every move gets its exact value.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use plygrid_model::{EncodedPosition, Found, MoveText, Nodes, SearchStep, Solution, Value, Work};

use crate::{Planner, SlotKey};

#[derive(Debug)]
pub struct Solver {
    position: EncodedPosition,
    depth: u32,
    pruning: bool,
    waiting: Vec<MoveText>,
    running: BTreeMap<SlotKey, MoveText>,
    solved: Vec<Solution>,
}

impl Solver {
    pub fn new(position: EncodedPosition, moves: Vec<MoveText>, depth: u32, pruning: bool) -> Self {
        Self {
            position,
            depth,
            pruning,
            waiting: moves,
            running: BTreeMap::new(),
            solved: Vec::new(),
        }
    }
}

impl Planner for Solver {
    fn wanted(&self) -> usize {
        self.waiting.len() + self.running.len()
    }

    fn next_task(&mut self, slot: SlotKey, _: usize, _: Duration) -> Option<Work> {
        let first = self.waiting.pop()?;
        self.running.insert(slot, first);
        let step = SearchStep::Solve { first, depth: self.depth, pruning: self.pruning };
        Some(Work::Step(self.position.clone(), step))
    }

    fn finish(&mut self, slot: SlotKey, found: Found, _: Duration) -> bool {
        let Found::Solutions(found) = found else { return false };
        let fits = matches!(&found[..], [one] if self.running.get(&slot) == Some(&one.pv[0]));
        if fits {
            self.running.remove(&slot);
            self.solved.extend(found);
            self.solved.sort_by_key(|solution| {
                let length = if solution.value == Value::Win { solution.pv.len() } else { 0 };
                (Reverse(solution.value), length, solution.pv[0])
            });
        }
        fits
    }

    fn lose(&mut self, slot: SlotKey) {
        self.waiting.extend(self.running.remove(&slot));
    }

    fn is_done(&self) -> bool {
        self.wanted() == 0
    }

    /// The value of some of the moves is not the position's, so there is none before the end.
    fn answer(&self) -> Option<Found> {
        self.is_done().then(|| Found::Solutions(self.solved.clone()))
    }

    /// Solving again is as quick as looking up.
    fn worth_keeping(&self) -> Vec<Found> {
        Vec::new()
    }

    /// Its nodes are too cheap to count beside an engine's.
    fn spent(&self) -> Nodes {
        Nodes(0)
    }
}
