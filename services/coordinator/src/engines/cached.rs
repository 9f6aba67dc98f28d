//! The chess engines that have entries in the cache, which no worker need have offered.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use plygrid_cache::{Cache, Content, ListedRecord};
use plygrid_model::EngineId;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

/// A walk meets records in no order, so by then it has met every engine that has more than a few.
const PATIENCE: Duration = Duration::from_secs(2);
/// Other processes may add engines to the cache, so a walk's result is good for only so long.
const FRESH: Duration = Duration::from_secs(600);

#[derive(Clone, Debug)]
struct Walk {
    began: Instant,
    /// It is whole once its sender is gone.
    found: watch::Receiver<BTreeSet<EngineId>>,
}

/// Walks through the cache when it is asked and has not done so lately.
#[derive(Clone, Debug)]
pub(super) struct CachedEngines {
    cache: Cache,
    last_walk: Arc<Mutex<Option<Walk>>>,
}

impl CachedEngines {
    pub fn new(cache: Cache) -> Self {
        Self { cache, last_walk: Arc::default() }
    }

    pub async fn get(&self) -> BTreeSet<EngineId> {
        if self.cache.is_up() != Some(true) {
            return BTreeSet::new();
        }
        let Walk { began, mut found } = {
            let mut last = self.last_walk.lock().unwrap_or_else(PoisonError::into_inner);
            last.take_if(|walk| walk.began.elapsed() > FRESH);
            last.get_or_insert_with(|| Walk::start(self.cache.clone())).clone()
        };
        let ended = async { while found.changed().await.is_ok() {} };
        _ = timeout_at(began + PATIENCE, ended).await;
        found.borrow().clone()
    }
}

impl Walk {
    fn start(cache: Cache) -> Self {
        let (finding, found) = watch::channel(BTreeSet::new());
        let note = move |record: Option<ListedRecord>| {
            if let Some(ListedRecord { engine, content, .. }) = record
                && matches!(content, Content::Searches { .. } | Content::SearchesV1 { .. })
            {
                finding.send_if_modified(|engines| engines.insert(engine));
            }
        };
        tokio::spawn(async move {
            if let Err(error) = async { cache.admin().await?.visit(note).await }.await {
                tracing::warn!("{error}");
            }
        });
        Self { began: Instant::now(), found }
    }
}
