//! The slots of the whole cluster: this coordinator's own, and those that its peers lend.
//!
//! Each coordinator's scheduler shares out the slots of its own workers, and treats a peer's request
//! as it would a local one. What is left to do here is to divide a request among the schedulers, as
//! [`placement`] decides, and to have another one do what a lost peer was given.

mod batch;
mod borrowed_batch;
mod borrowed_search;
mod placement;
mod search;

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use plygrid_model::EngineId;
use tokio::sync::watch;

pub(crate) use self::batch::{Borrowing, ClusterQueue};
pub(crate) use self::placement::games_in_flight;
pub(crate) use self::search::ClusterClaim;
use crate::access::GameBudget;
use crate::error::Result;
use crate::peers::{BatchLoad, Peer, Peers, Presence};
use crate::pools::Pools;
use crate::scheduler::{Offer, Origin, Pace, Scheduler, slots_for};

/// A coordinator whose scheduler gives slots to a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Lender {
    Own,
    Peer(u64),
}

/// A cheap, cloneable handle.
#[derive(Clone, Debug)]
pub(crate) struct Slots {
    scheduler: Scheduler,
    own_offers: watch::Receiver<Vec<Offer>>,
    peers: watch::Receiver<Vec<Peer>>,
    /// Marked as changed whenever any lender's offers have, even if their sums have not.
    offers: watch::Receiver<Vec<Offer>>,
    /// For each engine, what this coordinator's batches have placed on its own workers.
    own_tasks: Arc<Mutex<BTreeMap<EngineId, Arc<AtomicUsize>>>>,
    /// The slots that this coordinator's searches ask of each lender.
    asked: Arc<Mutex<HashMap<Lender, usize>>>,
}

impl Slots {
    pub fn start(scheduler: Scheduler, peers: &Peers, pools: Pools) -> Self {
        let (publish, offers) = watch::channel(Vec::new());
        let (own_offers, peers) = (scheduler.offers(), peers.others());
        tokio::spawn(follow_offers(own_offers.clone(), peers.clone(), pools, publish));
        let (own_tasks, asked) = Default::default();
        Self { scheduler, own_offers, peers, offers, own_tasks, asked }
    }

    /// The engines that any coordinator's workers offer, as they change.
    pub fn offers(&self) -> watch::Receiver<Vec<Offer>> {
        self.offers.clone()
    }

    /// Opens a queue of batch work.
    pub async fn open_batch(
        &self,
        origin: Origin,
        pace: Pace,
        borrowing: Borrowing,
    ) -> Result<ClusterQueue> {
        let own = self.scheduler.open_batch(origin.clone(), pace).await?;
        Ok(ClusterQueue::new(self.clone(), own, origin, pace, borrowing))
    }

    /// Opens a position search's claim to slots.
    pub async fn open_search(&self, origin: Origin) -> Result<ClusterClaim> {
        let own = self.scheduler.open_search(origin.clone()).await?;
        Ok(ClusterClaim::new(self.clone(), own, origin))
    }

    /// What this coordinator tells its peers.
    pub fn presence(&self, games: &GameBudget, is_leaving: bool) -> Presence {
        let load = |(engine, tasks): (&EngineId, &Arc<AtomicUsize>)| {
            let own_tasks = tasks.load(Ordering::Relaxed);
            (engine.clone(), BatchLoad { own_tasks, games: games.under_way(engine) })
        };
        Presence {
            slots: self.scheduler.slots(),
            offers: self.own_offers.borrow().clone(),
            loads: lock(&self.own_tasks).iter().map(load).collect(),
            is_leaving,
        }
    }

    /// The count that all batches of `engine` share.
    fn own_tasks(&self, engine: &EngineId) -> Arc<AtomicUsize> {
        let mut counts = lock(&self.own_tasks);
        counts.retain(|_, count| Arc::strong_count(count) > 1);
        Arc::clone(counts.entry(engine.clone()).or_default())
    }

    fn own_slots(&self, engine: &EngineId) -> usize {
        slots_for(&self.own_offers.borrow(), engine)
    }

    fn slots_of(&self, lender: Lender, engine: &EngineId) -> usize {
        let Lender::Peer(id) = lender else { return self.own_slots(engine) };
        let peers = self.peers.borrow();
        let peer = peers.iter().find(|peer| peer.id == id);
        peer.map_or(0, |peer| slots_for(&peer.presence.offers, engine))
    }

    fn asked(&self) -> MutexGuard<'_, HashMap<Lender, usize>> {
        lock(&self.asked)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

async fn follow_offers(
    mut own: watch::Receiver<Vec<Offer>>,
    mut peers: watch::Receiver<Vec<Peer>>,
    pools: Pools,
    publish: watch::Sender<Vec<Offer>>,
) {
    let mut last = Vec::new();
    loop {
        let mut each = vec![(Lender::Own, own.borrow_and_update().clone())];
        let lent = |peer: &Peer| (Lender::Peer(peer.id), peer.presence.offers.clone());
        each.extend(peers.borrow_and_update().iter().map(lent));
        if each != last {
            let all = add_up(each.iter().flat_map(|(_, offers)| offers));
            pools.learn(&all);
            publish.send_replace(all);
            last = each;
        }
        tokio::select! {
            Ok(()) = own.changed() => {}
            Ok(()) = peers.changed() => {}
            () = publish.closed() => return,
        }
    }
}

/// One offer for each engine, in the order of one scheduler's.
fn add_up<'a>(offers: impl Iterator<Item = &'a Offer>) -> Vec<Offer> {
    let mut sums = BTreeMap::new();
    for Offer { engine, slots } in offers {
        let none = || Offer { engine: engine.clone(), slots: 0 };
        sums.entry((&engine.name, &engine.id)).or_insert_with(none).slots += slots;
    }
    sums.into_values().collect()
}
