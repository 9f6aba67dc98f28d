//! Finds the engine that a client means among those on offer.

mod cached;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::OptionFuture;
use plygrid_cache::Cache;
use plygrid_chess::Root;
use plygrid_model::{Capabilities, Capability, EngineId, EngineInfo};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use self::cached::CachedEngines;
use crate::error::{Error, ErrorKind, Result};
use crate::pools::{Pools, Wanted};
use crate::scheduler::{Offer, slots_for};

/// How long a request waits for the first worker, which may have been started at the same moment.
const FIRST_WORKER: Duration = Duration::from_secs(5);
/// How long it waits for a pool to come up, which may need a new machine.
pub(crate) const POOL_START: Duration = Duration::from_secs(600);
/// Just before a call's deadline, its client can still be told why it passed.
const DEADLINE_MARGIN: Duration = Duration::from_millis(50);

/// The engines that workers offer, that pools may bring, and that the cache has heard from.
#[derive(Clone, Debug)]
pub(crate) struct Engines {
    offers: watch::Receiver<Vec<Offer>>,
    pools: Pools,
    cached: CachedEngines,
    shutdown: CancellationToken,
}

/// Why there is no engine for a request.
#[derive(Debug)]
pub(crate) struct MissingEngine {
    wanted: Wanted,
    pub message: String,
    /// Whether a pool may bring it.
    pub is_expected: bool,
}

/// A name that a request can give.
#[derive(Debug)]
pub(crate) struct EngineChoice {
    pub name: String,
    /// The name again, until a worker has offered the engine.
    pub title: String,
    pub capabilities: Capabilities,
}

impl Engines {
    pub fn new(
        offers: watch::Receiver<Vec<Offer>>,
        pools: Pools,
        cache: Cache,
        shutdown: CancellationToken,
    ) -> Self {
        Self { offers, pools, cached: CachedEngines::new(cache), shutdown }
    }

    /// The engine to pin a request to, after a wait if it may yet come. The error says what is on
    /// offer instead.
    pub async fn choose(
        &self,
        capability: Capability,
        name: &str,
        identity: Option<&EngineId>,
        deadline: Option<Instant>,
    ) -> Result<EngineInfo> {
        self.check_has(capability, name)?;
        let started = Instant::now();
        let deadline = deadline.and_then(|deadline| deadline.checked_sub(DEADLINE_MARGIN));
        let mut offers = self.offers.clone();
        let mut _demand = None;
        loop {
            let has_no_worker = offers.borrow_and_update().is_empty();
            let MissingEngine { wanted, message, is_expected } =
                match self.find(capability, name, identity) {
                    Ok(engine) => return Ok(engine),
                    Err(missing) => missing,
                };
            let patience = match (is_expected, has_no_worker) {
                (true, _) => POOL_START,
                (false, true) => FIRST_WORKER,
                (false, false) => Duration::ZERO,
            };
            _demand = Some(self.pools.waiting(wanted));
            return Err(tokio::select! {
                Ok(()) = offers.changed() => continue,
                () = sleep_until(started + patience) => Error::new(ErrorKind::Precondition, message),
                Some(()) = OptionFuture::from(deadline.map(sleep_until)) => {
                    Error::new(ErrorKind::TimedOut, format!("the deadline passed: {message}"))
                }
                () = self.shutdown.cancelled() => Error::shutting_down(),
            });
        }
    }

    /// Fails if the engine of this name lacks the `capability`, whichever worker brings it.
    pub fn check_has(&self, capability: Capability, name: &str) -> Result<()> {
        if name == "auto" || self.pools.capabilities(name).has(capability) {
            return Ok(());
        }
        let cause = format!("the engine {name} cannot {}", capability.describe());
        Err(Error::new(ErrorKind::Precondition, cause))
    }

    /// Like [`Self::choose`], without the wait.
    pub fn find(
        &self,
        capability: Capability,
        name: &str,
        identity: Option<&EngineId>,
    ) -> Result<EngineInfo, MissingEngine> {
        let wanted = self.wanted(capability, name, identity);
        let picked = pick(&self.offers.borrow(), capability, &wanted.name, identity);
        picked.map_err(|message| match self.pools.may_bring(&wanted) {
            Some(pool) => {
                let message = format!("no worker of the pool {pool} has come yet");
                MissingEngine { wanted, message, is_expected: true }
            }
            None => MissingEngine { wanted, message, is_expected: false },
        })
    }

    /// What a request means. `auto` must not depend on which pools happen to be up.
    pub fn wanted(
        &self,
        capability: Capability,
        name: &str,
        identity: Option<&EngineId>,
    ) -> Wanted {
        self.pools.resolve(capability, name, identity, &self.offers.borrow())
    }

    /// The newer built-in engine that a job's games go on with, once the `pinned` one is gone.
    pub fn successor(&self, pinned: &EngineId) -> Option<EngineId> {
        if self.offers.borrow().iter().any(|it| it.engine.id.continues(pinned)) {
            return None;
        }
        // After a rollback, a newer engine is known that no worker will bring.
        let is_to_be_had = |engine: &EngineInfo| {
            let found = self.find(Capability::ChessSearch, &engine.name, Some(&engine.id));
            found.err().is_none_or(|missing| missing.is_expected)
        };
        let mut newer = self.known().into_iter().filter(|engine| engine.id.succeeds(pinned));
        newer.find(is_to_be_had).map(|engine| engine.id)
    }

    /// Waits until there is such a [`Self::successor`].
    pub async fn until_succeeded(&self, pinned: &EngineId) {
        let mut offers = self.offers.clone();
        while self.successor(pinned).is_none() {
            if offers.changed().await.is_err() {
                return std::future::pending().await;
            }
        }
    }

    /// The slots that an engine has, or more if its pools can grow.
    pub fn expected_slots(&self, engine: &EngineInfo) -> u32 {
        let wanted = Wanted { name: engine.name.clone(), identity: Some(engine.id.clone()) };
        let now = slots_for(&self.offers.borrow(), &engine.id) as u64;
        now.max(self.pools.capacity(&wanted)).try_into().unwrap_or(u32::MAX)
    }

    /// Every engine that a worker has offered, in the order in which `auto` would take them.
    pub fn known(&self) -> Vec<EngineInfo> {
        let mut engines = self.pools.engines();
        let offers = self.offers.borrow();
        engines.sort_by_key(|engine| {
            let slots = slots_for(&offers, &engine.id);
            (engine.capabilities.preference, Reverse(slots), engine.id.clone())
        });
        engines
    }

    /// Those that workers offer or pools may bring, in the order in which `auto` would take them.
    pub fn options(&self) -> Vec<EngineChoice> {
        let mut names = BTreeSet::from_iter(self.pools.expected_engines());
        names.extend(self.offers.borrow().iter().map(|offer| offer.engine.name.clone()));
        let known = self.known();
        let option = |name: String| {
            let engine = known.iter().find(|engine| engine.name == name);
            let title = engine.map_or(&name, |engine| &engine.title).clone();
            EngineChoice { capabilities: self.pools.capabilities(&name), name, title }
        };
        let mut options: Vec<_> = names.into_iter().map(option).collect();
        options.sort_by_key(|option| option.capabilities.preference);
        options
    }

    /// The chess engines that have entries in the cache, which no worker need have offered.
    pub async fn in_cache(&self) -> BTreeSet<EngineId> {
        self.cached.get().await
    }
}

pub(crate) fn check_can_play(engine: &EngineInfo, root: &Root) -> Result<(), String> {
    if !engine.chess960 && root.castling_mode().is_chess960() {
        return Err(format!("{} cannot play Chess960", engine.title));
    }
    Ok(())
}

/// Among versions of one engine, the one with the most slots wins.
fn pick(
    offers: &[Offer],
    capability: Capability,
    name: &str,
    identity: Option<&EngineId>,
) -> Result<EngineInfo, String> {
    let wanted = |offer: &&Offer| match identity {
        Some(pinned) => offer.engine.id.continues(pinned),
        None if !offer.engine.capabilities.has(capability) => false,
        None => name == "auto" || offer.engine.name.eq_ignore_ascii_case(name),
    };
    let chosen = offers
        .iter()
        .filter(wanted)
        .min_by_key(|offer| (offer.engine.capabilities.preference, Reverse(offer.slots)));
    if let Some(offer) = chosen {
        return Ok(offer.engine.clone());
    }
    if offers.is_empty() {
        return Err("no worker is connected; start one with `plygrid worker --server URL`".into());
    }
    let wanted = match identity.map_or(name, EngineId::as_str) {
        "auto" => format!("an engine that can {}", capability.describe()),
        name => format!("the engine {name:?}"),
    };
    let describe = |Offer { engine, .. }: &Offer| {
        let detail = if identity.is_some() { engine.id.as_str() } else { &engine.title };
        format!("{} ({detail})", engine.name)
    };
    let on_offer: Vec<_> = offers.iter().map(describe).collect();
    Err(format!("no worker offers {wanted}; on offer: {}", on_offer.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::Context;
    use crate::scheduler::WorkerSpec;
    use crate::scheduler::tests::engine;

    fn offers(list: &[(&str, &str, usize)]) -> Vec<Offer> {
        let offer = |&(name, title, slots): &(&str, &str, usize)| Offer {
            engine: EngineInfo { title: title.to_owned(), ..engine(name) },
            slots,
        };
        list.iter().map(offer).collect()
    }

    #[test]
    fn auto_prefers_the_stockfish_with_most_slots() {
        let offers = offers(&[("builtin", "P", 9), ("stockfish", "15", 1), ("stockfish", "17", 2)]);
        assert_eq!(pick(&offers, Capability::ChessSearch, "auto", None).unwrap().title, "17");
        assert_eq!(pick(&offers, Capability::ChessSearch, "builtin", None).unwrap().title, "P");
    }

    #[test]
    fn an_engine_is_chosen_by_what_it_announces_and_not_by_its_name() {
        let mut offers = offers(&[("builtin", "P", 9), ("leela", "L", 1)]);
        offers[1].engine.capabilities = Capabilities { go_search: true, ..Default::default() };
        assert_eq!(pick(&offers, Capability::GoSearch, "auto", None).unwrap().title, "L");
        assert_eq!(pick(&offers, Capability::ChessSearch, "auto", None).unwrap().title, "P");
    }

    #[tokio::test(start_paused = true)]
    async fn a_newer_builtin_engine_takes_over_while_only_its_workers_are_there() {
        let context = Context::start(Cache::off(), CancellationToken::new());
        let [old, new] =
            [4, 5].map(|n| EngineId::new(format!("plygrid 0.1.0; revision {n}; hash 16 MB")));
        let join = async |id: &EngineId| {
            let engines = vec![EngineInfo { id: id.clone(), ..engine("builtin") }];
            let (name, pool) = Default::default();
            let spec =
                WorkerSpec { name, pool, slots: 1, has_spare: false, engines, can_move: false };
            context.scheduler.join(spec).await.unwrap()
        };
        let is_succeeded = async || {
            let waiting = context.engines.until_succeeded(&old);
            tokio::time::timeout(Duration::from_secs(60), waiting).await.is_ok()
        };
        let (old_worker, new_worker) = (join(&old).await, join(&new).await);
        assert!(!is_succeeded().await);
        drop(old_worker);
        assert!(is_succeeded().await);
        assert_eq!(context.engines.successor(&old), Some(new));
        drop(new_worker);
        tokio::time::sleep(Duration::from_secs(1)).await;
        assert_eq!(context.engines.successor(&old), None);
    }

    #[test]
    fn an_unknown_engine_is_answered_with_the_offer() {
        assert_eq!(
            pick(&offers(&[("builtin", "plygrid 1", 1)]), Capability::ChessSearch, "lc0", None)
                .unwrap_err(),
            "no worker offers the engine \"lc0\"; on offer: builtin (plygrid 1)"
        );
    }
}
