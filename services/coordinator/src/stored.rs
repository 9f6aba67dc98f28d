//! Where the cache has what was found about a chess position.

use plygrid_cache::{Cache, Entries, Key};
use plygrid_chess::Root;
use plygrid_model::EngineId;

pub(crate) fn key(engine: &EngineId, root: &Root) -> Key {
    Key::chess(engine, &root.cache_key())
}

fn key_v1(engine: &EngineId, root: &Root) -> Key {
    Key::chess_v1(&engine.without_fingerprint(), &root.cache_key_v1(engine.uses_tablebases()))
}

/// The entries of both versions for each engine and position, in one round trip.
pub(crate) async fn look_up(cache: &Cache, asked: &[(&EngineId, &Root)]) -> Vec<Entries> {
    let keys = asked.iter().flat_map(|&(engine, root)| [key(engine, root), key_v1(engine, root)]);
    let mut held = cache.lookup(&Vec::from_iter(keys)).await.into_iter();
    std::iter::from_fn(|| Some(held.next()?.with_v1(held.next()?))).collect()
}
