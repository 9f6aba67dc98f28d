//! Splits one search over slots and merges what they report.
//!
//! The best move is found by a `vote`, and several lines by a `ranking`. This module keeps what the
//! two have in common: who is doing what, the clock, and the answer so far.

mod ballot;
mod ladder;
mod ranking;
mod standings;
mod vote;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use plygrid_model::{Evaluation, Limit, Line, MoveText, Nodes, Share};

use self::ranking::Ranking;
use self::vote::Vote;

/// The time for a task that starts after the deadline, which is enough to find some answer.
const LAST_MOMENT: Duration = Duration::from_millis(1);

/// What is asked, and what there is to answer it with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    /// The candidates. Never empty.
    pub moves: Vec<MoveText>,
    /// From 1 to the number of `moves`, which ranks them all.
    pub lines: usize,
    /// Nodes are for each slot, or for each move when all are ranked; time is the whole request's.
    pub limit: Limit,
    /// How many slots the fleet has now. The search may get fewer, or later more.
    pub slots: usize,
    /// The most slots to use.
    pub width: usize,
    /// Whether the engine itself restricts a search to some moves.
    pub searchmoves: bool,
    /// Whether the engine itself finds several lines.
    pub multipv: bool,
}

/// Names a slot, which keeps its hash until [`Split::lose`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SlotKey(pub u64);

/// One way to split a search.
trait Strategy: std::fmt::Debug + Send + Sync {
    /// How many tasks could start now.
    fn waiting(&self) -> usize;
    /// Starts one of them. `limit` is the question's, with the time that is left.
    fn start(&mut self, slot: SlotKey, limit: Limit, elapsed: Duration) -> Option<Share>;
    fn progress(&mut self, slot: SlotKey, found: &Evaluation);
    /// Ends a task, whose last result has been passed to [`Self::progress`].
    fn finish(&mut self, slot: SlotKey, found: &Evaluation);
    fn abandon(&mut self, slot: SlotKey);
    /// The best lines and their depth, which is `published` or more.
    fn lines(&self, published: u32) -> Option<(u32, Vec<Line>)>;
    fn nodes_each(&self) -> Nodes;
    /// Whether there is nothing left to wait for.
    fn is_over(&self) -> bool;
}

/// The plan and the state of one search. It is a function of the events that it is told of.
#[derive(Debug)]
pub struct Split {
    strategy: Box<dyn Strategy>,
    limit: Limit,
    width: usize,
    /// The slots whose hash holds nothing but this search.
    warm: BTreeSet<SlotKey>,
    /// The nodes that each running task has reported.
    busy: BTreeMap<SlotKey, Nodes>,
    /// The nodes of the tasks that have ended.
    spent: Nodes,
    out_of_time: bool,
    best: Option<(u32, Vec<Line>)>,
}

impl Split {
    pub fn new(question: Question) -> Self {
        let (limit, width) = (question.limit, question.width.max(1));
        let strategy: Box<dyn Strategy> = if question.lines == 1 {
            Box::new(Vote::new(question))
        } else {
            Box::new(Ranking::new(question))
        };
        Self {
            strategy,
            limit,
            width,
            warm: BTreeSet::new(),
            busy: BTreeMap::new(),
            spent: Nodes(0),
            out_of_time: false,
            best: None,
        }
    }

    /// How many slots the search could use now, busy ones included. It is 0 once more search cannot
    /// help, and whatever still runs can then be cancelled even if the search is not done.
    pub fn wanted(&self) -> usize {
        if self.is_over() { 0 } else { (self.busy.len() + self.strategy.waiting()).min(self.width) }
    }

    /// A task for an idle slot, `elapsed` after the search began. There is one whenever
    /// [`Self::wanted`] exceeds the busy slots.
    pub fn next_task(&mut self, slot: SlotKey, elapsed: Duration) -> Option<Share> {
        if self.wanted() <= self.busy.len() || self.busy.contains_key(&slot) {
            return None;
        }
        let left = self.limit.movetime.map(|time| time.saturating_sub(elapsed));
        self.out_of_time |= left.is_some_and(|left| left < LAST_MOMENT);
        let limit = Limit { movetime: left.map(|left| left.max(LAST_MOMENT)), ..self.limit };
        let share = self.strategy.start(slot, limit, elapsed)?;
        self.busy.insert(slot, Nodes(0));
        Some(Share { fresh: self.warm.insert(slot), ..share })
    }

    /// Takes a result on the way, which must have as many lines as its share, of its moves.
    pub fn progress(&mut self, slot: SlotKey, found: &Evaluation) {
        if self.record(slot, found) {
            self.publish();
        }
    }

    /// Takes a task's last result. The slot is then idle.
    pub fn finish(&mut self, slot: SlotKey, found: Evaluation) {
        if self.record(slot, &found) {
            self.strategy.finish(slot, &found);
            self.spent += self.busy.remove(&slot).unwrap_or_default();
            self.publish();
        }
    }

    /// Forgets a slot, idle or busy. What it has reported still counts.
    pub fn lose(&mut self, slot: SlotKey) {
        self.warm.remove(&slot);
        if let Some(nodes) = self.busy.remove(&slot) {
            self.spent += nodes;
            self.strategy.abandon(slot);
            self.publish();
        }
    }

    /// The best so far, with the nodes of all slots. Its depth never falls, and every line that is
    /// not proven has been searched at least that deep.
    pub fn answer(&self) -> Option<Evaluation> {
        let (depth, lines) = self.best.clone()?;
        Some(Evaluation { depth, nodes: self.spent + self.busy.values().copied().sum(), lines })
    }

    /// The node limit, in the question's own sense, that the answer is worth at least.
    pub fn nodes_each(&self) -> Nodes {
        self.strategy.nodes_each()
    }

    /// Whether the answer is final. A search with no limit never is.
    pub fn is_done(&self) -> bool {
        !self.limit.is_none() && self.is_over()
    }

    fn is_over(&self) -> bool {
        self.best.is_some() && (self.out_of_time || self.strategy.is_over())
    }

    /// Returns whether the slot has a task.
    fn record(&mut self, slot: SlotKey, found: &Evaluation) -> bool {
        let Some(nodes) = self.busy.get_mut(&slot) else { return false };
        *nodes = found.nodes.max(*nodes);
        self.strategy.progress(slot, found);
        true
    }

    fn publish(&mut self) {
        let published = self.best.as_ref().map_or(0, |best| best.0);
        if let Some(best) = self.strategy.lines(published) {
            self.best = Some(best);
        }
    }
}
