//! Adds up the figures of several coordinators.

use crate::peers::Figures;

/// The release, and whether the cache can be reached, stay those of `sum`.
pub(super) fn add(sum: &mut Figures, Figures { status, waiting }: Figures) {
    sum.waiting.extend(waiting);
    sum.status.workers.extend(status.workers);
    for more in status.engines {
        match sum.status.engines.iter_mut().find(|known| known.engine.id == more.engine.id) {
            Some(known) => {
                known.slots += more.slots;
                known.running_tasks += more.running_tasks;
                known.waiting_tasks += more.waiting_tasks;
            }
            None => sum.status.engines.push(more),
        }
    }
    if let Some((known, more)) = sum.status.cache.as_mut().zip(status.cache) {
        known.hits += more.hits;
        known.misses += more.misses;
    }
}

#[cfg(test)]
mod tests {
    use plygrid_api::{CacheStatus, ClusterStatus, EngineStatus};

    use super::*;
    use crate::scheduler::tests::engine;

    fn figures(engines: &[(&str, u64)], up: bool) -> Figures {
        let load = |&(name, slots): &(&str, u64)| EngineStatus {
            engine: (&engine(name)).into(),
            slots,
            running_tasks: 1,
            waiting_tasks: 10,
        };
        let status = ClusterStatus {
            engines: engines.iter().map(load).collect(),
            cache: Some(CacheStatus { hits: 1, misses: 2, up }),
            ..ClusterStatus::default()
        };
        Figures { status, waiting: Vec::new() }
    }

    #[test]
    fn an_engine_that_several_coordinators_have_is_listed_once() {
        let mut sum = figures(&[("a", 2)], true);
        add(&mut sum, figures(&[("b", 4), ("a", 3)], false));
        let loads = sum.status.engines.iter().map(|load| {
            (load.engine.name.as_str(), load.slots, load.running_tasks, load.waiting_tasks)
        });
        assert_eq!(Vec::from_iter(loads), [("a", 5, 2, 20), ("b", 4, 1, 10)]);
        assert!(matches!(sum.status.cache, Some(CacheStatus { hits: 2, misses: 4, up: true })));
    }
}
