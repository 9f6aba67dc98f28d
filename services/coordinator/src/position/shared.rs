//! The searches that are running, so that identical requests share one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;
use tokio_util::task::TaskTracker;

use super::request::SearchKey;
use super::snapshot::Snapshot;
use crate::error::{Error, ErrorKind, Result};

const MAX_SEARCHES: usize = 4096;

/// The last word of a search: nothing yet, what it has found, or why it failed.
pub(super) type Latest = Option<Result<Snapshot>>;

#[derive(Clone, Debug, Default)]
pub(super) struct SharedSearches {
    running: Arc<Mutex<HashMap<SearchKey, watch::Sender<Latest>>>>,
    tasks: TaskTracker,
}

impl SharedSearches {
    /// The news of the search for `key`, which is started by `run` unless it is running. It goes on
    /// for as long as anybody listens.
    pub fn join<F: Future<Output = ()> + Send + 'static>(
        &self,
        key: SearchKey,
        run: impl FnOnce(SharedSearch) -> F,
    ) -> Result<watch::Receiver<Latest>> {
        let mut running = self.lock();
        // A search that has lost its last listener is already ending.
        if let Some(news) = running.get(&key).filter(|news| !news.is_closed()) {
            return Ok(news.subscribe());
        }
        if running.len() >= MAX_SEARCHES {
            let cause = format!("{MAX_SEARCHES} searches are running");
            return Err(Error::new(ErrorKind::Exhausted, cause));
        }
        let (news, listener) = watch::channel(None);
        running.insert(key.clone(), news.clone());
        drop(running);
        self.tasks.spawn(run(SharedSearch { all: self.clone(), key, news }));
        Ok(listener)
    }

    pub async fn ended(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<SearchKey, watch::Sender<Latest>>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A search's place among those that are running, which it gives up however it ends.
pub(super) struct SharedSearch {
    all: SharedSearches,
    key: SearchKey,
    news: watch::Sender<Latest>,
}

impl SharedSearch {
    pub fn publish(&self, news: Result<Snapshot>) {
        self.news.send_replace(Some(news));
    }

    /// Waits until nobody listens, and makes sure that nobody starts to.
    pub async fn abandoned(&self) {
        loop {
            self.news.closed().await;
            let _no_joining = self.all.lock();
            if self.news.is_closed() {
                return;
            }
        }
    }
}

impl Drop for SharedSearch {
    fn drop(&mut self) {
        let mut running = self.all.lock();
        if running.get(&self.key).is_some_and(|news| news.same_channel(&self.news)) {
            running.remove(&self.key);
        }
    }
}
