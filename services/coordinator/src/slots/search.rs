//! A position search's claim to the slots of all coordinators.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use tokio::sync::{mpsc, watch};

use super::borrowed_search::{BorrowedClaim, News};
use super::placement::{Candidate, divide};
use super::{Lender, Slots};
use crate::error::Result;
use crate::scheduler::{Claim, LeaseEvent, LeaseId, Offer, Origin, Plan};

/// Each scheduler numbers its own leases, so the search knows them with the number of their share
/// above these bits.
const LEASE_BITS: u32 = 44;
const OWN: u64 = 0;
const NEWS: usize = 1024;

/// What the search has of one lender.
#[derive(Debug)]
struct Share {
    lender: Lender,
    /// `None` for the coordinator's own scheduler.
    borrowed: Option<BorrowedClaim>,
    held: BTreeSet<LeaseId>,
    /// What the lender has yet to be told. Its `wanted` always holds.
    plan: Plan,
    has_news: bool,
    /// Whether a lease has failed since the search's last plan.
    has_failed: bool,
    /// Whether one ever has. All of the lender's workers may be broken.
    is_suspect: bool,
    /// Its part of what all searches ask of the lender.
    counted: usize,
}

impl Share {
    fn new(lender: Lender, borrowed: Option<BorrowedClaim>) -> Self {
        let (held, plan) = Default::default();
        Self {
            lender,
            borrowed,
            held,
            plan,
            has_news: false,
            has_failed: false,
            is_suspect: false,
            counted: 0,
        }
    }
}

/// Dropping it frees its slots.
#[derive(Debug)]
pub(crate) struct ClusterClaim {
    slots: Slots,
    origin: Origin,
    own: Claim,
    offers: watch::Receiver<Vec<Offer>>,
    shares: BTreeMap<u64, Share>,
    last_number: u64,
    wanted: usize,
    /// Whether `wanted` has to be divided among the lenders again.
    is_stale: bool,
    news: (mpsc::Sender<News>, mpsc::Receiver<News>),
}

impl ClusterClaim {
    pub(super) fn new(slots: Slots, own: Claim, origin: Origin) -> Self {
        Self {
            offers: slots.offers(),
            slots,
            origin,
            own,
            shares: BTreeMap::from([(OWN, Share::new(Lender::Own, None))]),
            last_number: OWN,
            wanted: 0,
            is_stale: false,
            news: mpsc::channel(NEWS),
        }
    }

    pub async fn follow(&mut self, Plan { run, release, distrust, wanted }: Plan) -> Result<()> {
        self.is_stale |= mem::replace(&mut self.wanted, wanted) != wanted || !distrust.is_empty();
        for (lease, work) in run {
            self.amend(lease, |share, lease| share.plan.run.push((lease, work)));
        }
        for lease in release {
            self.amend(lease, |share, lease| {
                share.held.remove(&lease);
                share.plan.release.push(lease);
            });
        }
        for lease in distrust {
            self.amend(lease, |share, lease| {
                share.held.remove(&lease);
                share.plan.distrust.push(lease);
            });
        }
        // After a failure, a scheduler lends no other slot until it is asked again.
        for share in self.shares.values_mut().filter(|share| share.has_failed) {
            (share.has_failed, share.has_news) = (false, true);
        }
        self.tell_lenders().await
    }

    /// Waits for events, and returns all that have come. It is safe to cancel.
    pub async fn events(&mut self) -> Result<Vec<(LeaseId, LeaseEvent)>> {
        let mut events = Vec::new();
        while events.is_empty() {
            self.tell_lenders().await?;
            let mut news = Vec::new();
            tokio::select! {
                own = self.own.events() => news.extend(own?.into_iter().map(|event| (OWN, Some(event)))),
                _ = self.news.1.recv_many(&mut news, NEWS) => {}
                Ok(()) = self.offers.changed() => self.is_stale = true,
            }
            for (number, event) in news {
                self.record(number, event, &mut events);
            }
        }
        Ok(events)
    }

    /// A lease whose lender is lost needs no more orders.
    fn amend(&mut self, lease: LeaseId, change: impl FnOnce(&mut Share, LeaseId)) {
        if let Some(share) = self.shares.get_mut(&(lease.0 >> LEASE_BITS)) {
            share.has_news = true;
            change(share, LeaseId(lease.0 & ((1 << LEASE_BITS) - 1)));
        }
    }

    fn record(
        &mut self,
        number: u64,
        event: Option<(LeaseId, LeaseEvent)>,
        events: &mut Vec<(LeaseId, LeaseEvent)>,
    ) {
        let known_as = |lease: LeaseId| LeaseId(number << LEASE_BITS | lease.0);
        let Some((lease, event)) = event else {
            let Some(lost) = self.shares.remove(&number) else { return };
            self.stop_asking(&lost);
            self.is_stale = true;
            return events.extend(lost.held.into_iter().map(|it| (known_as(it), LeaseEvent::Lost)));
        };
        let has_lenders = self.last_number != OWN;
        let Some(share) = self.shares.get_mut(&number) else { return };
        match event {
            // It crossed a plan that asks another lender instead, and a width must not be passed.
            LeaseEvent::Granted if has_lenders && share.held.len() >= share.plan.wanted => {
                share.has_news = true;
                return share.plan.release.push(lease);
            }
            LeaseEvent::Granted => _ = share.held.insert(lease),
            LeaseEvent::Lost => self.is_stale |= share.held.remove(&lease) && has_lenders,
            LeaseEvent::Failed(_) => {
                share.held.remove(&lease);
                (share.has_failed, share.is_suspect, self.is_stale) = (true, true, true);
            }
            LeaseEvent::Progress(_) | LeaseEvent::Suspended | LeaseEvent::Finished(_) => {}
        }
        events.push((known_as(lease), event));
    }

    /// It is safe to cancel: a plan is taken only once there is room for it.
    async fn tell_lenders(&mut self) -> Result<()> {
        if mem::take(&mut self.is_stale) {
            self.divide();
        }
        for share in self.shares.values_mut().filter(|share| share.has_news) {
            let mut take = || {
                share.has_news = false;
                let wanted = share.plan.wanted;
                mem::replace(&mut share.plan, Plan { wanted, ..Plan::default() })
            };
            match &share.borrowed {
                Some(claim) => claim.follow(take()),
                None => self.own.follow(take).await?,
            }
        }
        Ok(())
    }

    fn divide(&mut self) {
        self.offers.mark_unchanged();
        let mut peers = self.slots.peers.borrow().clone();
        // One that is leaving soon takes no new calls.
        let is_lending = |id| self.shares.values().any(|share| share.lender == Lender::Peer(id));
        peers.retain(|peer| !peer.presence.is_leaving || is_lending(peer.id));
        let lenders = Vec::from_iter(
            [Lender::Own].into_iter().chain(peers.iter().map(|peer| Lender::Peer(peer.id))),
        );
        let numbers = Vec::from_iter(lenders.iter().map(|&lender| {
            self.shares.iter().find(|(_, share)| share.lender == lender).map(|(&number, _)| number)
        }));
        let mut asked = self.slots.asked();
        let (mut candidates, mut held) = (Vec::new(), Vec::new());
        for (&lender, number) in lenders.iter().zip(&numbers) {
            let share = number.map(|number| &self.shares[&number]);
            let slots = self.slots.slots_of(lender, &self.origin.engine);
            let load = asked.get(&lender).copied().unwrap_or(0) - share.map_or(0, |it| it.counted);
            candidates.push(Candidate { slots, load });
            held.push(share.map_or(0, |share| share.held.len()));
        }
        let is_suspect =
            |index: usize| numbers[index].is_some_and(|it| self.shares[&it].is_suspect);
        if (0..lenders.len()).any(|index| candidates[index].slots > 0 && !is_suspect(index)) {
            for index in (0..lenders.len()).filter(|&index| is_suspect(index)) {
                candidates[index].slots = held[index];
            }
        }
        for (index, wanted) in divide(self.wanted, &candidates, &held).into_iter().enumerate() {
            let (lender, Candidate { slots, load }) = (lenders[index], candidates[index]);
            let number = match numbers[index] {
                Some(number) => number,
                None if wanted == 0 => continue,
                None => {
                    self.last_number += 1;
                    let (peer, news) = (&peers[index - 1], self.news.0.clone());
                    let claim = BorrowedClaim::open(peer, &self.origin, self.last_number, news);
                    self.shares.insert(self.last_number, Share::new(lender, Some(claim)));
                    self.last_number
                }
            };
            self.shares.entry(number).and_modify(|share| {
                share.has_news |= mem::replace(&mut share.plan.wanted, wanted) != wanted;
                share.counted = wanted.min(slots);
                asked.insert(lender, load + share.counted);
            });
        }
    }

    fn stop_asking(&self, share: &Share) {
        let mut asked = self.slots.asked();
        asked.entry(share.lender).and_modify(|count| *count -= share.counted);
        asked.retain(|_, count| *count > 0);
    }
}

impl Drop for ClusterClaim {
    fn drop(&mut self) {
        self.shares.values().for_each(|share| self.stop_asking(share));
    }
}
