//! Finds the engine that a client means among those on offer.

use std::cmp::Reverse;
use std::time::Duration;

use plygrid_chess::Root;
use plygrid_model::{EngineId, EngineInfo};
use tonic::Status;

use crate::scheduler::{Offer, Scheduler};

/// How long a request waits for the first worker, which may have been started at the same moment.
const FIRST_WORKER: Duration = Duration::from_secs(5);

/// The engine to pin a request to, or a status that says what is on offer instead.
pub(crate) async fn choose(
    scheduler: &Scheduler,
    name: &str,
    identity: Option<&EngineId>,
) -> Result<EngineInfo, Status> {
    let mut offers = scheduler.offers();
    // Without a worker the list stays empty, and `pick` says so.
    let _ = tokio::time::timeout(FIRST_WORKER, offers.wait_for(|list| !list.is_empty())).await;
    pick(&offers.borrow(), name, identity).map_err(Status::failed_precondition)
}

pub(crate) fn check_can_play(engine: &EngineInfo, root: &Root) -> Result<(), String> {
    if !engine.chess960 && root.castling_mode().is_chess960() {
        return Err(format!("{} cannot play Chess960", engine.title));
    }
    Ok(())
}

/// `auto` prefers Stockfish, then any other engine that an operator took the trouble to install.
/// Among versions of one engine, the one with the most slots wins.
pub(crate) fn pick(
    offers: &[Offer],
    name: &str,
    identity: Option<&EngineId>,
) -> Result<EngineInfo, String> {
    let wanted = |offer: &&Offer| match identity {
        Some(identity) => offer.engine.id == *identity,
        None => name == "auto" || offer.engine.name.eq_ignore_ascii_case(name),
    };
    let chosen = offers.iter().filter(wanted).min_by_key(|offer| {
        let name = &offer.engine.name;
        (!name.starts_with("stockfish"), name == "builtin", Reverse(offer.slots))
    });
    if let Some(offer) = chosen {
        return Ok(offer.engine.clone());
    }
    if offers.is_empty() {
        return Err("no worker is connected; start one with `plygrid worker --server URL`".into());
    }
    let name = identity.map_or(name, EngineId::as_str);
    let describe = |offer: &Offer| format!("{} ({})", offer.engine.name, offer.engine.title);
    let on_offer: Vec<_> = offers.iter().map(describe).collect();
    Err(format!("no worker offers the engine {name:?}; on offer: {}", on_offer.join(", ")))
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
        assert_eq!(pick(&offers, "auto", None).unwrap().title, "17");
        assert_eq!(pick(&offers, "builtin", None).unwrap().title, "P");
    }

    #[test]
    fn an_unknown_engine_is_answered_with_the_offer() {
        assert_eq!(
            pick(&offers(&[("builtin", "plygrid 1", 1)]), "lc0", None).unwrap_err(),
            "no worker offers the engine \"lc0\"; on offer: builtin (plygrid 1)"
        );
    }
}
