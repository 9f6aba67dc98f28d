//! Decides which pool some work falls to, with no I/O and no clock.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use plygrid_api::WorkerStatus;
use plygrid_model::{Capabilities, EngineId, EngineInfo};

use super::{Pool, SlotDemand, Wanted};
use crate::scheduler::WorkerSpec;

/// For so long, an empty pool is taken to have the engines of its last worker. Then it is worth
/// starting one to look: an operator may have changed it.
const REMEMBERED: Duration = Duration::from_secs(30 * 60);

#[derive(Debug)]
struct Record {
    pool: Pool,
    /// Of its newest worker, and so of those to come.
    identities: Vec<EngineId>,
    workers: usize,
    last_left: Option<Instant>,
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    records: Vec<Record>,
    pub engines: HashMap<EngineId, EngineInfo>,
    /// How many requests wait for their first worker.
    pub waiting: BTreeMap<Wanted, u64>,
}

impl Ledger {
    pub fn expect(&mut self, pools: Vec<Pool>) {
        let record = |pool| Record { pool, identities: Vec::new(), workers: 0, last_left: None };
        self.records = pools.into_iter().map(record).collect();
    }

    pub fn expected_engines(&self) -> impl Iterator<Item = &str> {
        self.records.iter().map(|record| record.pool.engine.as_str())
    }

    /// All that the engines of this name can do, so that one odd worker takes nothing away.
    pub fn capabilities(&self, name: &str) -> Capabilities {
        let named = self.engines.values().filter(|engine| engine.name.eq_ignore_ascii_case(name));
        let announced = named.map(|engine| engine.capabilities).reduce(Capabilities::union);
        announced.unwrap_or_else(|| Capabilities::expected_of(name))
    }

    pub fn join(&mut self, spec: &WorkerSpec) {
        for engine in &spec.engines {
            self.engines.insert(engine.id.clone(), engine.clone());
        }
        if let Some(record) = self.record(&spec.pool) {
            record.identities = spec.engines.iter().map(|engine| engine.id.clone()).collect();
            record.workers += 1;
            let expected = &record.pool.engine;
            if !spec.engines.iter().any(|engine| engine.name.eq_ignore_ascii_case(expected)) {
                tracing::warn!(
                    worker = spec.name,
                    "pool {} should have the engine {expected}, and its worker does not",
                    spec.pool
                );
            }
        }
    }

    pub fn leave(&mut self, pool: &str, now: Instant) {
        if let Some(record) = self.record(pool) {
            record.workers -= 1;
            record.last_left = Some(now);
        }
    }

    /// Learns the engines of the pools whose `workers` are all with other coordinators, so that each
    /// coordinator comes to the same demand.
    pub fn see(&mut self, workers: &[WorkerStatus], now: Instant) {
        for record in self.records.iter_mut().filter(|record| record.workers == 0) {
            let is_theirs =
                |worker: &&WorkerStatus| worker.pool.as_ref() == Some(&record.pool.name);
            let Some(newest) = workers.iter().rfind(is_theirs) else { continue };
            let identities = Vec::from_iter(newest.engines.iter().map(|engine| engine.id.clone()));
            if identities.iter().all(|id| self.engines.contains_key(id)) {
                (record.identities, record.last_left) = (identities, Some(now));
            }
        }
    }

    fn record(&mut self, pool: &str) -> Option<&mut Record> {
        self.records.iter_mut().find(|record| record.pool.name == pool)
    }

    /// The pools whose next worker may have the engine, with their places in the operator's order.
    pub fn suitable(&self, wanted: &Wanted, now: Instant) -> impl Iterator<Item = (usize, &Pool)> {
        let has_name = |id: &EngineId| self.engines[id].name.eq_ignore_ascii_case(&wanted.name);
        let suits = move |record: &Record| {
            let is_known =
                record.workers > 0 || record.last_left.is_some_and(|left| now - left < REMEMBERED);
            match &wanted.identity {
                _ if !is_known => record.pool.engine.eq_ignore_ascii_case(&wanted.name),
                Some(pinned) => record.identities.iter().any(|id| id.continues(pinned)),
                None => record.identities.iter().any(has_name),
            }
        };
        let records = self.records.iter().enumerate();
        records
            .filter(move |(_, record)| suits(record))
            .map(|(index, record)| (index, &record.pool))
    }

    /// Fills the suitable pools in their order. The last takes whatever is left.
    pub fn demand(&self, work: Vec<SlotDemand>, now: Instant) -> Vec<(Pool, u64)> {
        let mut demand = vec![0_u64; self.records.len()];
        for SlotDemand { engine, mut slots } in work {
            let mut pools = self.suitable(&engine, now).peekable();
            while let Some((index, pool)) = pools.next() {
                let room =
                    pools.peek().map_or(slots, |_| pool.max_slots.saturating_sub(demand[index]));
                let share = slots.min(room);
                demand[index] += share;
                slots -= share;
            }
        }
        self.records.iter().map(|record| record.pool.clone()).zip(demand).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::tests::engine;

    fn ledger(pools: &str) -> Ledger {
        let mut ledger = Ledger::default();
        ledger.expect(pools.split(' ').map(|pool| pool.parse().unwrap()).collect());
        ledger
    }

    fn demand(ledger: &Ledger, identity: Option<&str>, slots: u64, now: Instant) -> Vec<u64> {
        let wanted = Wanted { name: "fish".to_owned(), identity: identity.map(EngineId::new) };
        ledger
            .demand(vec![SlotDemand { engine: wanted, slots }], now)
            .into_iter()
            .map(|pool| pool.1)
            .collect()
    }

    #[test]
    fn pools_with_the_engine_fill_in_their_order() {
        let ledger = ledger("own=fish:8 other=leela spot=Fish:100");
        assert_eq!(demand(&ledger, None, 5, Instant::now()), [5, 0, 0]);
        assert_eq!(demand(&ledger, None, 500, Instant::now()), [8, 0, 492]);
    }

    #[test]
    fn an_engine_that_borrows_a_name_takes_no_capability_from_it() {
        let mut ledger = Ledger::default();
        let uci = Capabilities { chess_search: true, ..Capabilities::default() };
        for (id, capabilities) in [("real", Capabilities::ALL), ("copy", uci)] {
            let engines =
                vec![EngineInfo { name: "builtin".to_owned(), capabilities, ..engine(id) }];
            let (name, pool) = Default::default();
            ledger.join(&WorkerSpec {
                name,
                pool,
                slots: 1,
                has_spare: false,
                engines,
                can_move: true,
            });
        }
        assert!(ledger.capabilities("builtin").go_search);
    }

    #[test]
    fn work_pinned_to_an_engine_that_a_pool_has_given_up_does_not_scale_it() {
        let (mut ledger, now) = (ledger("main=fish"), Instant::now());
        assert_eq!(demand(&ledger, Some("old"), 9, now), [9]);
        let engines = vec![EngineInfo { name: "fish".to_owned(), ..engine("new") }];
        ledger.join(&WorkerSpec {
            name: String::new(),
            pool: "main".to_owned(),
            slots: 1,
            has_spare: false,
            engines,
            can_move: true,
        });
        assert_eq!(demand(&ledger, Some("old"), 9, now), [0]);
        ledger.leave("main", now);
        assert_eq!(
            [Some("old"), Some("new"), None].map(|id| demand(&ledger, id, 9, now)[0]),
            [0, 9, 9]
        );
        assert_eq!(demand(&ledger, Some("old"), 9, now + REMEMBERED), [9]);
    }
}
