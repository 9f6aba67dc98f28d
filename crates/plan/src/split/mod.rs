//! Splits one search over slots and merges what they report.
//!
//! The best move is found by a `vote`, all moves by a `ranking`, and a few lines by either. This
//! module keeps what the two have in common: who is doing what, the clock, and the answer so far.

mod ballot;
mod groups;
mod ladder;
mod ranking;
mod standings;
mod vote;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use plygrid_model::{ChessPosition, Evaluation, Found, Limit, Line, MoveText, Nodes, Share, Work};

use self::ranking::Ranking;
use self::vote::Vote;
use crate::{Planner, SlotKey, TaskLength};

/// The time for a task that starts after the deadline, which is enough to find some answer.
const LAST_MOMENT: Duration = Duration::from_millis(1);

/// From so many slots for each line on, a vote finds better lines than a ranking.
const VOTERS_FOR_A_LINE: usize = 4;

/// What is asked, and what there is to answer it with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SplitSpec {
    pub position: ChessPosition,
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

impl SplitSpec {
    /// A ranking reaches a depth sooner, but has no use for many more slots than lines.
    fn is_for_a_vote(&self) -> bool {
        let can_vote = self.searchmoves && self.multipv && self.lines < self.moves.len();
        let has_voters = self.slots.min(self.width) >= VOTERS_FOR_A_LINE * self.lines;
        self.lines == 1 || (can_vote && has_voters && self.limit.depth.is_none())
    }
}

/// One way to split a search.
trait Strategy: std::fmt::Debug + Send + Sync {
    /// How many tasks could start now.
    fn waiting(&self) -> usize;
    /// Starts one of them. `limit` is the request's, with the time that is left.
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

/// A running task.
#[derive(Debug)]
struct Busy {
    share: Share,
    /// The most that it has reported.
    nodes: Nodes,
}

/// The planner of a chess engine's search.
#[derive(Debug)]
pub struct Split {
    strategy: Box<dyn Strategy>,
    position: ChessPosition,
    limit: Limit,
    width: usize,
    /// The slots whose hash holds nothing but this search.
    warm: BTreeSet<SlotKey>,
    busy: BTreeMap<SlotKey, Busy>,
    /// The nodes of the tasks that have ended.
    ended: Nodes,
    out_of_time: bool,
    best: Option<(u32, Vec<Line>)>,
}

impl Split {
    pub fn new(spec: SplitSpec) -> Self {
        Self {
            position: spec.position.clone(),
            limit: spec.limit,
            width: spec.width.max(1),
            strategy: if spec.is_for_a_vote() {
                Box::new(Vote::new(spec))
            } else {
                Box::new(Ranking::new(spec))
            },
            warm: BTreeSet::new(),
            busy: BTreeMap::new(),
            ended: Nodes(0),
            out_of_time: false,
            best: None,
        }
    }

    /// The best so far, with the nodes of all slots. Its depth never falls, and every line that is
    /// not proven has been searched at least that deep.
    pub fn evaluation(&self) -> Option<Evaluation> {
        let (depth, lines) = self.best.clone()?;
        Some(Evaluation { depth, nodes: self.spent(), lines })
    }

    /// The node limit, in the sense of [`SplitSpec::limit`], that the answer is worth at least.
    pub fn nodes_each(&self) -> Nodes {
        self.strategy.nodes_each()
    }

    fn is_over(&self) -> bool {
        self.best.is_some() && (self.out_of_time || self.strategy.is_over())
    }

    /// Takes `found` if it has as many lines as the slot's share, of that share's moves.
    fn record(&mut self, slot: SlotKey, found: &Evaluation) -> bool {
        let Some(Busy { share, nodes }) = self.busy.get_mut(&slot) else { return false };
        let fits = found.lines.len() == share.lines
            && found.lines.iter().all(|line| share.only.contains(&line.root_move()));
        if fits {
            *nodes = found.nodes.max(*nodes);
            self.strategy.progress(slot, found);
        }
        fits
    }

    fn end_task(&mut self, slot: SlotKey) {
        self.ended += self.busy.remove(&slot).map_or(Nodes(0), |busy| busy.nodes);
        self.update_best();
    }

    fn update_best(&mut self) {
        if let Some(best) = self.strategy.lines(self.depth()) {
            self.best = Some(best);
        }
    }
}

impl Planner for Split {
    fn wanted(&self) -> usize {
        if self.is_over() { 0 } else { (self.busy.len() + self.strategy.waiting()).min(self.width) }
    }

    /// There is one whenever [`Self::wanted`] exceeds the busy slots.
    fn next_task(&mut self, slot: SlotKey, _: usize, elapsed: Duration) -> Option<Work> {
        if self.wanted() <= self.busy.len() || self.busy.contains_key(&slot) {
            return None;
        }
        let left = self.limit.movetime.map(|time| time.saturating_sub(elapsed));
        self.out_of_time |= left.is_some_and(|left| left < LAST_MOMENT);
        let limit = Limit { movetime: left.map(|left| left.max(LAST_MOMENT)), ..self.limit };
        let mut share = self.strategy.start(slot, limit, elapsed)?;
        // A new slot's hash is somebody else's, with their draws in it.
        share.fresh = self.warm.insert(slot);
        self.busy.insert(slot, Busy { share: share.clone(), nodes: Nodes(0) });
        Some(Work::Share(self.position.clone(), share))
    }

    fn progress(&mut self, slot: SlotKey, found: &Evaluation) {
        if self.record(slot, found) {
            self.update_best();
        }
    }

    fn finish(&mut self, slot: SlotKey, found: Found, _: Duration) -> bool {
        let Found::Evaluations(all) = found else { return false };
        let [found] = &all[..] else { return false };
        let fits = self.record(slot, found);
        if fits {
            self.strategy.finish(slot, found);
            self.end_task(slot);
        }
        fits
    }

    fn lose(&mut self, slot: SlotKey) {
        self.warm.remove(&slot);
        if self.busy.contains_key(&slot) {
            self.strategy.abandon(slot);
            self.end_task(slot);
        }
    }

    /// A search with no limit never is.
    fn is_done(&self) -> bool {
        !self.limit.is_none() && self.is_over()
    }

    fn answer(&self) -> Option<Found> {
        Some(Found::Evaluations(vec![self.evaluation()?]))
    }

    fn depth(&self) -> u32 {
        self.best.as_ref().map_or(0, |best| best.0)
    }

    /// The cache compares entries by the nodes of one slot.
    fn worth_keeping(&self) -> Vec<Found> {
        let kept = self.evaluation().map(|found| Evaluation { nodes: self.nodes_each(), ..found });
        Vec::from_iter(kept.map(|kept| Found::Evaluations(vec![kept])))
    }

    fn spent(&self) -> Nodes {
        self.ended + self.busy.values().map(|busy| busy.nodes).sum()
    }

    fn task_length(&self) -> TaskLength {
        TaskLength::Long
    }
}
