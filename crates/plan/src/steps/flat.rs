//! Flat playouts in rounds. A round is allotted from the finished rounds alone, and a playout is
//! known by its move and number, so the counts do not depend on who plays what, or when.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::Duration;

use plygrid_model::{Candidate, Found, MoveText, Nodes, SearchStep, Statistics, Tally, Work};

use super::{Sampling, StepSize};
use crate::{Planner, SlotKey};

/// For each move.
const FIRST_ROUND: u64 = 16;
/// A move is in contention while its interval of this many standard errors reaches the leaders'.
const DOUBT: f64 = 2.6;

/// A move's place among the moves, and the numbers of some of its playouts.
type Batch = (usize, Range<u64>);

#[derive(Debug)]
pub struct Flat {
    sampling: Sampling,
    moves: Vec<MoveText>,
    tallies: Vec<Tally>,
    lines: usize,
    /// What is left of the round.
    waiting: VecDeque<Batch>,
    running: BTreeMap<SlotKey, Vec<Batch>>,
    /// What it had found at the last two of its [`Self::stops`]: it may have ended in mid-round.
    settled: VecDeque<Statistics>,
    pace: StepSize,
    spent: Nodes,
}

fn size(batches: impl IntoIterator<Item = impl std::borrow::Borrow<Batch>>) -> u64 {
    batches.into_iter().map(|batch| batch.borrow().1.end - batch.borrow().1.start).sum()
}

impl Flat {
    /// Looks for the best `lines` of `moves`.
    pub fn new(sampling: Sampling, moves: Vec<MoveText>, lines: usize) -> Self {
        let mut flat = Self {
            sampling,
            tallies: vec![Tally::default(); moves.len()],
            lines: lines.clamp(1, moves.len()),
            moves,
            waiting: VecDeque::new(),
            running: BTreeMap::new(),
            settled: VecDeque::new(),
            pace: StepSize(1),
            spent: Nodes(0),
        };
        flat.allot();
        flat
    }

    /// The totals from which it can go on, or at which it ends, in rising order.
    pub fn stops(&self) -> Vec<u64> {
        let total = self.sampling.total;
        self.round_ends().take_while(|&end| end < total).chain([total]).collect()
    }

    /// Each round adds a quarter.
    fn round_ends(&self) -> impl Iterator<Item = u64> + use<> {
        let first = FIRST_ROUND * self.moves.len() as u64;
        std::iter::successors(Some(first), move |&end| end.checked_add(first.max(end / 4)))
    }

    /// Goes on from what the same request had found at one of the [`Self::stops`].
    pub fn resume(&mut self, found: &Statistics) {
        let tally = |m: &MoveText| {
            found
                .candidates
                .iter()
                .find(|candidate| candidate.pv[0] == *m)
                .map(|candidate| candidate.tally)
        };
        self.tallies = self.moves.iter().map(|m| tally(m).unwrap_or_default()).collect();
        self.waiting.clear();
        self.allot();
    }

    fn allot(&mut self) {
        let done: u64 = self.tallies.iter().map(|tally| tally.playouts).sum();
        let end =
            self.round_ends().find(|&end| end > done).unwrap_or(u64::MAX).min(self.sampling.total);
        let (round, contenders) = (end.saturating_sub(done), self.contenders());
        let (each, extra) = (round / contenders.len() as u64, round % contenders.len() as u64);
        let batches = contenders.into_iter().zip(0..).map(|(index, place)| {
            let first = self.tallies[index].playouts;
            (index, first..first + each + u64::from(place < extra))
        });
        self.waiting.extend(batches.filter(|batch| !batch.1.is_empty()));
    }

    /// The moves that may yet be among the best; the runner-up always is.
    fn contenders(&self) -> Vec<usize> {
        let bounds: Vec<_> =
            self.tallies.iter().map(|tally| tally.bounds(tally.value(), DOUBT)).collect();
        let highest = |bound: fn(&(f64, f64)) -> f64, place: usize| {
            let mut sorted: Vec<_> = bounds.iter().map(bound).collect();
            sorted.sort_by(|one, other| other.total_cmp(one));
            sorted[place.min(sorted.len() - 1)]
        };
        let bar =
            highest(|bounds| bounds.0, self.lines - 1).min(highest(|bounds| bounds.1, self.lines));
        (0..bounds.len()).filter(|&index| bounds[index].1 >= bar).collect()
    }

    fn statistics(&self, tallies: &[Tally]) -> Statistics {
        let tried = self.moves.iter().zip(tallies).filter(|(_, tally)| tally.playouts > 0);
        let mut candidates: Vec<_> =
            tried.map(|(&m, &tally)| Candidate { pv: vec![m], tally }).collect();
        let rank = |Candidate { tally, .. }: &Candidate| (tally.value(), tally.mean_lead());
        candidates
            .sort_by(|one, other| rank(other).partial_cmp(&rank(one)).expect("tallies are finite"));
        Statistics::new(candidates)
    }
}

impl Planner for Flat {
    /// Enough for the round to take about one step's time, and for a start at least eight.
    fn wanted(&self) -> usize {
        let round = size(&self.waiting) + size(self.running.values().flatten());
        round.min((round / self.pace.0).max(8)) as usize
    }

    fn next_task(&mut self, slot: SlotKey, slots: usize, _: Duration) -> Option<Work> {
        // Steps shrink as the round runs out, so that all slots end it together.
        let mut room = size(&self.waiting).div_ceil(slots as u64).min(self.pace.0);
        let mut taken = Vec::new();
        while let Some((index, numbers)) = self.waiting.pop_front_if(|_| room > 0) {
            let cut = numbers.end.min(numbers.start + room);
            room -= cut - numbers.start;
            taken.push((index, numbers.start..cut));
            self.waiting.extend((cut < numbers.end).then_some((index, cut..numbers.end)));
        }
        let batches: Vec<_> =
            taken.iter().map(|(index, numbers)| (self.moves[*index], numbers.clone())).collect();
        if taken.is_empty() {
            return None;
        }
        self.spent += Nodes(size(&taken));
        self.running.insert(slot, taken);
        let Sampling { ref position, seed, policy, .. } = self.sampling;
        Some(Work::Step(position.clone(), SearchStep::Playouts { seed, policy, batches }))
    }

    fn finish(&mut self, slot: SlotKey, found: Found, took: Duration) -> bool {
        let (Found::Statistics(Statistics { candidates, .. }), Some(batches)) =
            (found, self.running.get(&slot))
        else {
            return false;
        };
        let fits = |(batch, found): (&Batch, &Candidate)| {
            found.pv == [self.moves[batch.0]] && found.tally.playouts == size([batch])
        };
        if batches.len() != candidates.len() || !batches.iter().zip(&candidates).all(fits) {
            return false;
        }
        self.pace.note(size(batches), took);
        batches
            .iter()
            .zip(candidates)
            .for_each(|(batch, found)| self.tallies[batch.0] += found.tally);
        self.running.remove(&slot);
        if self.is_done() {
            self.settled.truncate(1);
            self.settled.push_front(self.statistics(&self.tallies));
            self.allot();
        }
        true
    }

    fn lose(&mut self, slot: SlotKey) {
        self.waiting.extend(self.running.remove(&slot).into_iter().flatten());
    }

    fn is_done(&self) -> bool {
        self.waiting.is_empty() && self.running.is_empty()
    }

    fn worth_keeping(&self) -> Vec<Found> {
        self.settled.iter().cloned().map(Found::Statistics).collect()
    }

    fn spent(&self) -> Nodes {
        self.spent
    }

    fn answer(&self) -> Option<Found> {
        Some(self.statistics(&self.tallies))
            .filter(|found| found.playouts() > 0)
            .map(Found::Statistics)
    }
}
