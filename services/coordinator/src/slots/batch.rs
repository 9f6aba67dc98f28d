//! A batch's way to the slots of all coordinators.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use plygrid_model::{EngineId, Work};
use tokio::sync::watch;
use tokio::time::sleep;

use super::borrowed_batch::BorrowedBatch;
use super::placement::{Candidate, least_loaded};
use super::{Lender, Slots};
use crate::error::Result;
use crate::peers::Peer;
use crate::scheduler::{BatchQueue, Meter, Origin, Outcome, Pace, TaskMeter, slots_for};

/// How long work stays with a coordinator that has lost its last slot. Tasks on workers that are
/// being handed over can end meanwhile.
const STRANDED_FOR: Duration = Duration::from_secs(1);
/// A task there that has begun stays for as long as it ends a search this often.
const STALLED_AFTER: Duration = Duration::from_secs(2);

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
    slots: Slots,
    origin: Origin,
    pace: Pace,
    borrowing: Borrowing,
    own: BatchQueue,
    own_load: AtomicUsize,
    borrowed: Mutex<HashMap<u64, Arc<BorrowedBatch>>>,
    /// Names the lenders whose work has to move.
    stranded: watch::Receiver<Vec<Lender>>,
}

impl ClusterQueue {
    pub(super) fn new(
        slots: Slots,
        own: BatchQueue,
        origin: Origin,
        pace: Pace,
        borrowing: Borrowing,
    ) -> Self {
        // One task for the batch follows the fleet, so that a worker's coming wakes no ticket.
        let (announce, stranded) = watch::channel(Vec::new());
        tokio::spawn(find_stranded(slots.clone(), origin.engine.clone(), announce));
        let (own_load, borrowed) = Default::default();
        Self { slots, origin, pace, borrowing, own, own_load, borrowed, stranded }
    }

    /// Has `work` done, wherever that takes. It fails only if engines keep failing on it.
    pub async fn run(&self, work: Work, meter: Option<Meter>) -> Result<Outcome> {
        let (meter, work) = (TaskMeter::new(meter, &work), Arc::new(work));
        let mut stranded = self.stranded.clone();
        loop {
            stranded.mark_unchanged();
            let borrowed = self.place();
            let lender = borrowed.as_ref().map_or(Lender::Own, |&(id, _)| Lender::Peer(id));
            let running = async {
                match borrowed {
                    None => self.run_here(&work, &meter).await.map(Some),
                    Some((_, borrowed)) => Ok(Box::pin(borrowed.run(&work, &meter)).await),
                }
            };
            let is_stranded = async {
                while stranded.changed().await.is_ok() {
                    if stranded.borrow().contains(&lender) {
                        stalled(&meter).await;
                        return true;
                    }
                }
                false
            };
            tokio::select! {
                biased;
                outcome = running => if let Some(outcome) = outcome? {
                    return Ok(outcome);
                },
                true = is_stranded => {}
            }
        }
    }

    async fn run_here(&self, work: &Arc<Work>, meter: &TaskMeter) -> Result<Outcome> {
        let _counted = [&self.own_load, &*self.slots.own_tasks].map(Counted::new);
        self.own.run(Arc::clone(work), meter.clone()).await
    }

    /// The peer that is to have the next task, unless this coordinator is.
    fn place(&self) -> Option<(u64, Arc<BorrowedBatch>)> {
        let engine = &self.origin.engine;
        let peers = self.slots.peers.borrow();
        if peers.is_empty() {
            return None;
        }
        let mut borrowed = self.borrowed.lock().unwrap_or_else(PoisonError::into_inner);
        borrowed.retain(|_, batch| !batch.is_broken());
        let own =
            Candidate { slots: self.slots.own_slots(engine), load: self.own_load.load(Relaxed) };
        let spares_busy = self.borrowing == Borrowing::Idle && own.slots > 0;
        let candidate = |Peer { id, presence, .. }: &Peer| {
            let taken = if spares_busy { presence.own_tasks } else { 0 };
            let slots = slots_for(&presence.offers, engine).saturating_sub(taken);
            Candidate { slots, load: borrowed.get(id).map_or(0, |batch| batch.load()) }
        };
        let index = least_loaded(std::iter::once(own).chain(peers.iter().map(candidate)))?;
        let peer = &peers[index.checked_sub(1)?];
        let open = || BorrowedBatch::open(peer, &self.origin, self.pace);
        Some((peer.id, Arc::clone(borrowed.entry(peer.id).or_insert_with(open))))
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

/// Announces the lenders without a slot, a moment after each change of the fleet, as long as another
/// lender has one. It ends with its batch.
async fn find_stranded(slots: Slots, engine: EngineId, announce: watch::Sender<Vec<Lender>>) {
    let mut offers = slots.offers();
    let follow = async {
        while offers.changed().await.is_ok() {
            sleep(STRANDED_FOR).await;
            let peers =
                Vec::from_iter(slots.peers.borrow().iter().map(|peer| Lender::Peer(peer.id)));
            let (without, with): (Vec<_>, Vec<_>) = std::iter::once(Lender::Own)
                .chain(peers)
                .partition(|&lender| slots.slots_of(lender, &engine) == 0);
            if !with.is_empty() && !without.is_empty() {
                announce.send_replace(without);
            }
        }
    };
    tokio::select! {
        () = follow => {}
        () = announce.closed() => {}
    }
}

/// Adds one to a count until it is dropped.
struct Counted<'a>(&'a AtomicUsize);

impl<'a> Counted<'a> {
    fn new(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, Relaxed);
        Self(count)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}
