//! A batch's way to the slots of all coordinators.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use plygrid_model::Work;
use tokio::sync::oneshot;
use tokio::time::sleep;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::borrowed_batch::BorrowedBatch;
use super::placement::{Candidate, least_loaded, share_of_games, surplus};
use super::{Lender, Slots, lock};
use crate::error::Result;
use crate::peers::Peer;
use crate::scheduler::{BatchQueue, Meter, Origin, Outcome, Pace, TaskMeter, slots_for};

/// How often work that waits at one coordinator is moved to the idle slots of another.
const BALANCE_EVERY: Duration = Duration::from_secs(1);
/// A task that has begun stays for as long as it ends a search this often.
const STALLED_AFTER: Duration = Duration::from_secs(2);
/// A scheduler tries a task on its own workers only, and all of those may be broken.
const MOST_LENDERS_TRIED: usize = 3;

/// Which of its peers' slots a batch uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Borrowing {
    /// All of them, as if their workers were this coordinator's.
    All,
    /// Only those that their own batches leave idle. Each coordinator takes its own parts of a job,
    /// and to pass their tasks around as well would only double the work.
    Idle,
}

/// Dropping it cancels its tasks.
#[derive(Debug)]
pub(crate) struct ClusterQueue {
    own: BatchQueue,
    placer: Arc<Placer>,
    _balancing: DropGuard,
}

impl ClusterQueue {
    pub(super) fn new(
        slots: Slots,
        own: BatchQueue,
        origin: Origin,
        pace: Pace,
        borrowing: Borrowing,
    ) -> Self {
        let (own_tasks, placed) = (slots.own_tasks(&origin.engine), Mutex::default());
        let placer = Arc::new(Placer { slots, origin, pace, borrowing, own_tasks, placed });
        let closed = CancellationToken::new();
        tokio::spawn(closed.clone().run_until_cancelled_owned(Arc::clone(&placer).keep_balanced()));
        Self { own, placer, _balancing: closed.drop_guard() }
    }

    /// How many games all of this coordinator's batches with the engine may have under way, if the
    /// cluster has so many `slots` for it.
    pub fn most_games(&self, slots: usize) -> usize {
        let Placer { slots: cluster, origin: Origin { engine, .. }, .. } = &*self.placer;
        let games = |peer: &Peer| peer.presence.load(engine).games;
        let games = Vec::from_iter(cluster.peers.borrow().iter().map(games));
        share_of_games(cluster.own_slots(engine), slots, &games)
    }

    /// Has `work` done, wherever that takes. It fails only if engines keep failing on it.
    pub async fn run(&self, work: Arc<Work>, meter: Option<Meter>) -> Result<Outcome> {
        let meter = TaskMeter::new(meter, &work);
        let mut failed_at = Vec::new();
        loop {
            let (place, borrowed, moved) = self.placer.place(&failed_at);
            let running = async {
                match borrowed {
                    None => self.own.run(Arc::clone(&work), meter.clone()).await.map(Some),
                    Some(borrowed) => Ok(Box::pin(borrowed.run(&work, &meter)).await),
                }
            };
            let moving = async {
                let _ = moved.await;
                Box::pin(stalled(&meter)).await;
            };
            let outcome = tokio::select! {
                biased;
                outcome = running => outcome?,
                () = moving => None,
            };
            let Some(outcome) = outcome else { continue };
            if outcome.is_err() {
                failed_at.push(place.lender);
            }
            if outcome.is_ok() || !self.placer.is_worth_trying_elsewhere(&failed_at) {
                return Ok(outcome);
            }
        }
    }
}

/// Waits while a task advances, as it does on a retiring worker, whose slots are not on offer.
async fn stalled(meter: &TaskMeter) {
    let mut searched = 0;
    while meter.searched() > searched {
        searched = meter.searched();
        sleep(STALLED_AFTER).await;
    }
}

/// Knows where each of a batch's tasks is.
#[derive(Debug)]
struct Placer {
    slots: Slots,
    origin: Origin,
    pace: Pace,
    borrowing: Borrowing,
    own_tasks: Arc<AtomicUsize>,
    placed: Mutex<Placed>,
}

#[derive(Debug, Default)]
struct Placed {
    /// Oldest first. To drop a task's sender tells it to move.
    tasks: HashMap<Lender, BTreeMap<u64, oneshot::Sender<()>>>,
    last_number: u64,
    borrowed: HashMap<u64, Arc<BorrowedBatch>>,
}

/// A task's place at a lender, until it is dropped.
struct Place<'a> {
    placer: &'a Placer,
    lender: Lender,
    number: u64,
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.placer
            .placed()
            .tasks
            .entry(self.lender)
            .and_modify(|all| _ = all.remove(&self.number));
        self.placer.own_tasks.fetch_sub(usize::from(self.lender == Lender::Own), Relaxed);
    }
}

impl Placer {
    /// Chooses a task's lender. A task for which none has a slot waits at home, as demand.
    fn place(
        &self,
        avoid: &[Lender],
    ) -> (Place<'_>, Option<Arc<BorrowedBatch>>, oneshot::Receiver<()>) {
        let peers = self.slots.peers.borrow();
        let mut placed = self.placed();
        let chosen =
            (!peers.is_empty()).then(|| least_loaded(self.candidates(&peers, &placed, avoid)));
        let peer = chosen.flatten().and_then(|index| peers.get(index.checked_sub(1)?));
        let borrowed = peer.map(|peer| {
            placed.borrowed.retain(|_, batch| !batch.is_broken());
            let open = || BorrowedBatch::open(peer, &self.origin, self.pace);
            Arc::clone(placed.borrowed.entry(peer.id).or_insert_with(open))
        });
        let lender = peer.map_or(Lender::Own, |peer| Lender::Peer(peer.id));
        placed.last_number += 1;
        let (number, (stay, moved)) = (placed.last_number, oneshot::channel());
        placed.tasks.entry(lender).or_default().insert(number, stay);
        self.own_tasks.fetch_add(usize::from(lender == Lender::Own), Relaxed);
        (Place { placer: self, lender, number }, borrowed, moved)
    }

    /// This coordinator and then its peers, with the slots that the batch may use at each.
    fn candidates(&self, peers: &[Peer], placed: &Placed, avoid: &[Lender]) -> Vec<Candidate> {
        let engine = &self.origin.engine;
        let candidate = |lender, slots| Candidate {
            slots: if avoid.contains(&lender) { 0 } else { slots },
            load: placed.tasks.get(&lender).map_or(0, BTreeMap::len),
        };
        let own = candidate(Lender::Own, self.slots.own_slots(engine));
        // A task that has failed here is worth a place in a busy peer's queue.
        let spares_busy = self.borrowing == Borrowing::Idle && own.slots > 0 && avoid.is_empty();
        let lent = peers.iter().map(|Peer { id, presence, .. }| {
            let taken = if spares_busy { presence.load(engine).own_tasks } else { 0 };
            let slots = slots_for(&presence.offers, engine).saturating_sub(taken);
            // One that is leaving soon takes no new calls.
            let is_reachable =
                !presence.is_leaving || placed.borrowed.get(id).is_some_and(|it| !it.is_broken());
            candidate(Lender::Peer(*id), if is_reachable { slots } else { 0 })
        });
        std::iter::once(own).chain(lent).collect()
    }

    fn is_worth_trying_elsewhere(&self, failed_at: &[Lender]) -> bool {
        let peers = self.slots.peers.borrow();
        let candidates = self.candidates(&peers, &self.placed(), failed_at);
        failed_at.len() < MOST_LENDERS_TRIED && least_loaded(candidates).is_some()
    }

    async fn keep_balanced(self: Arc<Self>) {
        let mut peers = self.slots.peers.clone();
        while peers.wait_for(|peers| !peers.is_empty()).await.is_ok() {
            sleep(BALANCE_EVERY).await;
            self.balance();
        }
    }

    /// Moves the newest tasks, as they are the least likely to have begun.
    fn balance(&self) {
        let peers = self.slots.peers.borrow();
        let mut placed = self.placed();
        let engine = &self.origin.engine;
        let lent = |peer: &Peer| (Lender::Peer(peer.id), slots_for(&peer.presence.offers, engine));
        let own = (Lender::Own, self.slots.own_slots(engine));
        let (lenders, slots): (Vec<_>, Vec<_>) =
            std::iter::once(own).chain(peers.iter().map(lent)).unzip();
        let moves = surplus(&self.candidates(&peers, &placed, &[]), &slots);
        placed.tasks.retain(|lender, tasks| lenders.contains(lender) || !tasks.is_empty());
        for (lender, count) in lenders.into_iter().zip(moves) {
            let tasks = placed.tasks.entry(lender).or_default();
            (0..count).for_each(|_| _ = tasks.pop_last());
        }
    }

    fn placed(&self) -> MutexGuard<'_, Placed> {
        lock(&self.placed)
    }
}
