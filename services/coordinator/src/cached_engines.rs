//! The chess engines that have entries in the cache, which no worker need have offered.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use plygrid_cache::{Cache, Content, Held};
use plygrid_model::EngineId;
use tokio::sync::watch;

/// A walk meets records in no order, so by then it has met every engine that has more than a few.
const PATIENCE: Duration = Duration::from_secs(2);

/// What a walk has found, which is whole once its sender is gone.
type Found = watch::Receiver<BTreeSet<EngineId>>;

/// Walks through the cache once, when it is first asked.
#[derive(Clone, Debug, Default)]
pub(crate) struct CachedEngines(Arc<Mutex<Option<(Found, tokio::time::Instant)>>>);

impl CachedEngines {
    pub async fn get(&self, cache: &Cache) -> BTreeSet<EngineId> {
        if cache.is_up() != Some(true) {
            return BTreeSet::new();
        }
        let start = || (self.walk(cache.clone()), tokio::time::Instant::now() + PATIENCE);
        let (mut found, deadline) =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(start).clone();
        _ = tokio::time::timeout_at(deadline, found.wait_for(|_| false)).await.is_ok();
        found.borrow().clone()
    }

    fn walk(&self, cache: Cache) -> Found {
        let ((finding, found), state) = (watch::channel(BTreeSet::new()), Arc::clone(&self.0));
        let note = move |held: Option<Held>| {
            if let Some(Held {
                engine,
                content: Content::Searches { .. } | Content::SearchesV1 { .. },
                ..
            }) = held
            {
                finding.send_if_modified(|engines| engines.insert(engine));
            }
        };
        tokio::spawn(async move {
            if let Err(error) = async { cache.keeper().await?.visit(note).await }.await {
                tracing::warn!("{error}");
                state.lock().unwrap_or_else(PoisonError::into_inner).take();
            }
        });
        found
    }
}
