//! Pools of workers that an autoscaler can bring up, and the demand on each.

mod ledger;

use std::str::FromStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use plygrid_api::{ClusterStatus, PoolStatus};
use plygrid_model::{Capabilities, Capability, EngineId, EngineInfo};

use self::ledger::Ledger;
use crate::scheduler::{Offer, WorkerSpec};

/// A pool that the coordinator is told to expect: `NAME=ENGINE` or `NAME=ENGINE:MAX_SLOTS`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pool {
    pub name: String,
    engine: String,
    max_slots: u64,
}

impl FromStr for Pool {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str =
            "expected NAME=ENGINE or NAME=ENGINE:MAX_SLOTS, with an engine's name and not its path";
        let (name, rest) = text.split_once('=').ok_or(EXPECTED)?;
        let (engine, max_slots) = match rest.split_once(':') {
            Some((engine, slots)) => (engine, slots.parse().map_err(|_| EXPECTED)?),
            None => (rest, u64::MAX),
        };
        if [name, engine].iter().any(|word| word.is_empty() || word.contains('/'))
            || engine == "auto"
        {
            return Err(EXPECTED);
        }
        Ok(Self { name: name.to_owned(), engine: engine.to_ascii_lowercase(), max_slots })
    }
}

/// The engine that some work needs: any of that name, or one identity.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Wanted {
    pub name: String,
    pub identity: Option<EngineId>,
}

/// Slots that some work could use.
#[derive(Clone, Debug)]
pub(crate) struct SlotDemand {
    pub engine: Wanted,
    pub slots: u64,
}

/// A cheap, cloneable handle.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pools(Arc<Mutex<Ledger>>);

impl Pools {
    pub fn expect(&self, pools: Vec<Pool>) {
        self.lock().expect(pools);
    }

    /// An engine that a worker has offered at some time.
    pub fn engine(&self, id: &EngineId) -> Option<EngineInfo> {
        self.lock().engines.get(id).cloned()
    }

    /// Takes note of engines that the workers of other coordinators may have offered.
    pub fn learn(&self, offers: &[Offer]) {
        let engines = offers.iter().map(|offer| (offer.engine.id.clone(), offer.engine.clone()));
        self.lock().engines.extend(engines);
    }

    pub fn engines(&self) -> Vec<EngineInfo> {
        self.lock().engines.values().cloned().collect()
    }

    pub fn expected_engines(&self) -> Vec<String> {
        self.lock().expected_engines().map(str::to_owned).collect()
    }

    /// What the engine of this name can do, whether or not a worker with it is up.
    pub fn capabilities(&self, name: &str) -> Capabilities {
        self.lock().capabilities(name)
    }

    /// What a request means. `auto` must not depend on which pools happen to be up.
    pub fn resolve(
        &self,
        capability: Capability,
        name: &str,
        identity: Option<&EngineId>,
        offers: &[Offer],
    ) -> Wanted {
        let ledger = self.lock();
        let name = match identity {
            Some(id) => ledger.engines.get(id).map_or(name, |engine| &engine.name),
            None if name == "auto" && ledger.expected_engines().next().is_some() => {
                let offered = offers.iter().map(|offer| offer.engine.name.as_str());
                ledger
                    .expected_engines()
                    .chain(offered)
                    .filter(|name| ledger.capabilities(name).has(capability))
                    .min_by_key(|name| ledger.capabilities(name).preference)
                    .unwrap_or(name)
            }
            None => name,
        };
        Wanted { name: name.to_owned(), identity: identity.cloned() }
    }

    /// A pool that may yet bring a worker with the engine.
    pub fn may_bring(&self, wanted: &Wanted) -> Option<String> {
        self.lock().suitable(wanted, Instant::now()).next().map(|(_, pool)| pool.name.clone())
    }

    /// The slots that the pools with the engine can grow to.
    pub fn capacity(&self, wanted: &Wanted) -> u64 {
        /// For a pool whose bound only its autoscaler knows.
        const GUESS: u64 = 64;
        let most = |pool: &Pool| if pool.max_slots == u64::MAX { GUESS } else { pool.max_slots };
        let ledger = self.lock();
        let pools = ledger.suitable(wanted, Instant::now());
        pools.fold(0, |sum, (_, pool)| most(pool).saturating_add(sum))
    }

    /// Counts a worker as its pool's until the guard is dropped.
    pub fn worker(&self, spec: &WorkerSpec) -> impl Drop + use<> {
        self.lock().join(spec);
        let pool = spec.pool.clone();
        Undo(self.clone(), move |ledger: &mut Ledger| ledger.leave(&pool, Instant::now()))
    }

    /// Counts a request that has no worker yet as demand, until the guard is dropped.
    pub fn waiting(&self, wanted: Wanted) -> impl Drop + use<> {
        *self.lock().waiting.entry(wanted.clone()).or_default() += 1;
        Undo(self.clone(), move |ledger: &mut Ledger| {
            ledger.waiting.entry(wanted.clone()).and_modify(|count| *count -= 1);
            ledger.waiting.retain(|_, count| *count > 0);
        })
    }

    /// The requests that have no worker yet.
    pub fn waiting_requests(&self) -> Vec<SlotDemand> {
        let demand =
            |(engine, &slots): (&Wanted, &u64)| SlotDemand { engine: engine.clone(), slots };
        self.lock().waiting.iter().map(demand).collect()
    }

    /// `demand` is what work could use beyond the tasks that the `cluster`'s engines have.
    pub fn status(&self, cluster: &ClusterStatus, mut demand: Vec<SlotDemand>) -> Vec<PoolStatus> {
        let mut ledger = self.lock();
        ledger.see(&cluster.workers, Instant::now());
        demand.extend(cluster.engines.iter().map(|load| SlotDemand {
            engine: Wanted {
                name: load.engine.name.clone(),
                identity: Some(load.engine.id.clone()),
            },
            slots: load.running_tasks + load.waiting_tasks,
        }));
        let status = |(pool, demand_slots): (Pool, u64)| {
            let workers = cluster.workers.iter();
            let workers = workers.filter(|worker| worker.pool.as_ref() == Some(&pool.name));
            let slots = workers.map(|worker| u64::from(worker.slots)).sum();
            PoolStatus { name: pool.name, engine: pool.engine, slots, demand_slots }
        };
        ledger.demand(demand, Instant::now()).into_iter().map(status).collect()
    }

    fn lock(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Undo<F: Fn(&mut Ledger)>(Pools, F);

impl<F: Fn(&mut Ledger)> Drop for Undo<F> {
    fn drop(&mut self) {
        self.1(&mut self.0.lock());
    }
}
