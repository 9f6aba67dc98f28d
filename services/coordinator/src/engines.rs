//! Finds the engine that a client means among those on offer.

use std::cmp::Reverse;
use std::time::Duration;

use futures_util::future::OptionFuture;
use plygrid_chess::Root;
use plygrid_model::{EngineId, EngineInfo, Skill};
use tokio::time::{Instant, sleep_until};
use tonic::Status;

use crate::Coordinator;
use crate::pools::Wanted;
use crate::scheduler::{Offer, slots_for};
use crate::server::shutting_down;

/// How long a request waits for the first worker, which may have been started at the same moment.
const FIRST_WORKER: Duration = Duration::from_secs(5);
/// How long it waits for a pool to come up, which may need a new machine.
pub(crate) const POOL_START: Duration = Duration::from_secs(600);
/// Just before a call's deadline, its client can still be told why it passed.
const LAST_WORD: Duration = Duration::from_millis(50);

/// The engine to pin a request to, or a status that says what is on offer instead.
pub(crate) async fn choose(
    coordinator: &Coordinator,
    skill: Skill,
    name: &str,
    identity: Option<&EngineId>,
    deadline: Option<Instant>,
) -> Result<EngineInfo, Status> {
    if name != "auto" && !skill.is_held_by(&name.to_ascii_lowercase()) {
        return Err(Status::failed_precondition(format!(
            "the engine {name} cannot {}",
            skill.describe()
        )));
    }
    let (mut offers, started, mut _demand) = (coordinator.scheduler.offers(), Instant::now(), None);
    loop {
        let is_deserted = offers.borrow_and_update().is_empty();
        let Absence { wanted, message, is_expected } =
            match find(coordinator, skill, name, identity) {
                Ok(engine) => return Ok(engine),
                Err(absence) => absence,
            };
        let patience = match (is_expected, is_deserted) {
            (true, _) => POOL_START,
            (false, true) => FIRST_WORKER,
            (false, false) => Duration::ZERO,
        };
        _demand = Some(coordinator.pools.waiting(wanted));
        let deadline = deadline.and_then(|deadline| deadline.checked_sub(LAST_WORD));
        tokio::select! {
            Ok(()) = offers.changed() => {}
            () = sleep_until(started + patience) => return Err(Status::failed_precondition(message)),
            Some(()) = OptionFuture::from(deadline.map(sleep_until)) => {
                return Err(Status::deadline_exceeded(format!("the deadline passed: {message}")));
            }
            () = coordinator.shutdown.cancelled() => return Err(shutting_down()),
        }
    }
}

/// Why there is no engine for a request.
#[derive(Debug)]
pub(crate) struct Absence {
    wanted: Wanted,
    pub message: String,
    /// Whether a pool may bring it.
    pub is_expected: bool,
}

pub(crate) fn find(
    coordinator: &Coordinator,
    skill: Skill,
    name: &str,
    identity: Option<&EngineId>,
) -> Result<EngineInfo, Absence> {
    let offers = coordinator.scheduler.offers();
    let offers = offers.borrow();
    let wanted = coordinator.pools.resolve(skill, name, identity, &offers);
    pick(&offers, skill, &wanted.name, identity).map_err(|message| {
        let hope = coordinator.pools.hope(&wanted);
        let is_expected = hope.is_some();
        let message =
            hope.map_or(message, |pool| format!("no worker of the pool {pool} has come yet"));
        Absence { wanted, message, is_expected }
    })
}

/// Every engine that a worker has offered, in the order in which `auto` would take them.
pub(crate) fn known(coordinator: &Coordinator) -> Vec<EngineInfo> {
    let (mut engines, offers) = (coordinator.pools.engines(), coordinator.scheduler.offers());
    let offers = offers.borrow();
    engines.sort_by_key(|engine| {
        (preference(&engine.name), Reverse(slots_for(&offers, &engine.id)), engine.id.clone())
    });
    engines
}

/// The names that a request can give, each with its engine's title where that is known.
pub(crate) fn on_offer(coordinator: &Coordinator) -> Vec<(String, String)> {
    let mut names = coordinator.pools.expected_engines();
    names.extend(
        coordinator.scheduler.offers().borrow().iter().map(|offer| offer.engine.name.clone()),
    );
    names.sort_by_key(|name| (preference(name), name.clone()));
    names.dedup();
    let known = known(coordinator);
    let title = |name: &String| {
        known
            .iter()
            .find(|engine| engine.name == *name)
            .map_or(name, |engine| &engine.title)
            .clone()
    };
    names.iter().map(|name| (name.clone(), title(name))).collect()
}

pub(crate) fn check_can_play(engine: &EngineInfo, root: &Root) -> Result<(), String> {
    if !engine.chess960 && root.castling_mode().is_chess960() {
        return Err(format!("{} cannot play Chess960", engine.title));
    }
    Ok(())
}

/// `auto` prefers Stockfish, then any other engine that an operator took the trouble to install.
pub(crate) fn preference(name: &str) -> impl Ord + use<> {
    (!name.starts_with("stockfish"), name == "builtin")
}

/// Among versions of one engine, the one with the most slots wins.
fn pick(
    offers: &[Offer],
    skill: Skill,
    name: &str,
    identity: Option<&EngineId>,
) -> Result<EngineInfo, String> {
    let wanted = |offer: &&Offer| match identity {
        Some(pinned) => offer.engine.id.continues(pinned),
        None if name == "auto" => skill.is_held_by(&offer.engine.name),
        None => offer.engine.name.eq_ignore_ascii_case(name),
    };
    let chosen = offers
        .iter()
        .filter(wanted)
        .min_by_key(|offer| (preference(&offer.engine.name), Reverse(offer.slots)));
    if let Some(offer) = chosen {
        return Ok(offer.engine.clone());
    }
    if offers.is_empty() {
        return Err("no worker is connected; start one with `plygrid worker --server URL`".into());
    }
    let wanted = match identity.map_or(name, EngineId::as_str) {
        "auto" => format!("an engine that can {}", skill.describe()),
        name => format!("the engine {name:?}"),
    };
    let describe = |Offer { engine, .. }: &Offer| {
        format!(
            "{} ({})",
            engine.name,
            identity.map_or(engine.title.as_str(), |_| engine.id.as_str())
        )
    };
    let on_offer: Vec<_> = offers.iter().map(describe).collect();
    Err(format!("no worker offers {wanted}; on offer: {}", on_offer.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::tests::engine;

    fn offers(list: &[(&str, &str, usize)]) -> Vec<Offer> {
        let offer = |&(name, title, slots): &(&str, &str, usize)| Offer {
            engine: EngineInfo { name: name.to_owned(), ..engine(title) },
            slots,
        };
        list.iter().map(offer).collect()
    }

    #[test]
    fn auto_prefers_the_stockfish_with_most_slots() {
        let offers = offers(&[("builtin", "P", 9), ("stockfish", "15", 1), ("stockfish", "17", 2)]);
        assert_eq!(pick(&offers, Skill::ChessSearch, "auto", None).unwrap().title, "17");
        assert_eq!(pick(&offers, Skill::ChessSearch, "builtin", None).unwrap().title, "P");
    }

    #[test]
    fn an_unknown_engine_is_answered_with_the_offer() {
        assert_eq!(
            pick(&offers(&[("builtin", "plygrid 1", 1)]), Skill::ChessSearch, "lc0", None)
                .unwrap_err(),
            "no worker offers the engine \"lc0\"; on offer: builtin (plygrid 1)"
        );
    }
}
