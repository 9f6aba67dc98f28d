//! Answers about a chess position from the cache alone, whichever engine's entry it has.

use plygrid_chess::Root;
use plygrid_model::{Capabilities, Capability, EngineId, Evaluation};

use super::cache::count_look_up;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::stored;

/// The evaluation by the best engine that has one, or by the engine of that `name`. It has fewer
/// `lines` rather than none.
pub(crate) async fn look_up(
    context: &Context,
    root: &Root,
    lines: usize,
    name: Option<&str>,
) -> Result<Evaluation> {
    let known = context.engines.known();
    let offered = known.iter().filter(|engine| {
        engine.capabilities.has(Capability::ChessSearch)
            && name.is_none_or(|name| engine.name.eq_ignore_ascii_case(name))
    });
    let mut asked: Vec<_> = offered.map(|engine| engine.id.clone()).collect();
    let mut found = first_entry(context, &asked, root, lines).await;
    if found.is_none() {
        let mut others = Vec::from_iter(context.engines.in_cache().await);
        // What an engine on offer has replaced does not answer for it.
        others.retain(|id| {
            name.is_none_or(|name| id.is_called(name))
                && !known.iter().any(|engine| id.is_called(&engine.title))
        });
        EngineId::keep_newest(&mut others);
        // Default settings make the shortest identity.
        others.sort_by_cached_key(|id| {
            let preference = Capabilities::expected_of(&id.usual_name()).preference;
            (preference, id.without_fingerprint().as_str().len())
        });
        found = first_entry(context, &others, root, lines).await;
        asked.extend(others);
    }
    count_look_up(context, found.is_some());
    let why_not = match context.cache.is_up() {
        None => "the cache is off",
        Some(false) => "the cache cannot be reached",
        _ if asked.is_empty() => "no worker has offered such an engine, and the cache has none",
        _ => "the cache has no evaluation of this position",
    };
    found.ok_or_else(|| Error::new(ErrorKind::NotFound, why_not))
}

/// That of the first of `engines` that has one.
async fn first_entry(
    context: &Context,
    engines: &[EngineId],
    root: &Root,
    lines: usize,
) -> Option<Evaluation> {
    let asked: Vec<_> = engines.iter().map(|engine| (engine, root)).collect();
    let held = stored::look_up(&context.cache, &asked).await;
    let choices =
        held.iter().flat_map(|held| (1..=lines).rev().filter_map(|lines| held.best(lines)));
    choices.map(|entry| &entry.evaluation).find(|evaluation| root.admits(evaluation)).cloned()
}
