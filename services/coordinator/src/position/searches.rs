//! The searches in flight, so that identical requests share one.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;
use tokio_util::task::TaskTracker;
use tonic::Status;

use super::stream::News;

const MAX_SEARCHES: usize = 4096;

/// `T` is all that decides a search's result, and `S` what it publishes.
#[derive(Clone, Debug)]
pub(crate) struct Searches<T, S> {
    running: Arc<Mutex<HashMap<T, watch::Sender<News<S>>>>>,
    tasks: TaskTracker,
}

impl<T, S> Default for Searches<T, S> {
    fn default() -> Self {
        Self { running: Arc::default(), tasks: TaskTracker::new() }
    }
}

impl<T: Clone + Eq + Hash, S: Clone> Searches<T, S> {
    /// The news of the search for `terms`, which is started by `run` unless it is running. It goes
    /// on for as long as anybody listens.
    pub(super) fn join<F: Future<Output = ()> + Send + 'static>(
        &self,
        terms: &T,
        run: impl FnOnce(Entry<T, S>) -> F,
    ) -> Result<watch::Receiver<News<S>>, Status> {
        let mut running = self.lock();
        // A search that has lost its last listener is already ending.
        if let Some(publish) = running.get(terms).filter(|publish| !publish.is_closed()) {
            return Ok(publish.subscribe());
        }
        if running.len() >= MAX_SEARCHES {
            return Err(Status::resource_exhausted(format!("{MAX_SEARCHES} searches are running")));
        }
        let (publish, news) = watch::channel(None);
        running.insert(terms.clone(), publish.clone());
        self.tasks.spawn(run(Entry { searches: self.clone(), terms: terms.clone(), publish }));
        Ok(news)
    }

    /// Waits until every search has ended and stored what it found.
    pub(crate) async fn ended(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<T, watch::Sender<News<S>>>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A search's place among those in flight, which it gives up however it ends.
pub(super) struct Entry<T: Clone + Eq + Hash, S: Clone> {
    searches: Searches<T, S>,
    terms: T,
    pub publish: watch::Sender<News<S>>,
}

impl<T: Clone + Eq + Hash, S: Clone> Entry<T, S> {
    /// Waits until nobody listens, and makes sure that nobody starts to.
    pub async fn abandoned(&self) {
        loop {
            self.publish.closed().await;
            let _no_joining = self.searches.lock();
            if self.publish.is_closed() {
                return;
            }
        }
    }
}

impl<T: Clone + Eq + Hash, S: Clone> Drop for Entry<T, S> {
    fn drop(&mut self) {
        let mut running = self.searches.lock();
        if running.get(&self.terms).is_some_and(|publish| publish.same_channel(&self.publish)) {
            running.remove(&self.terms);
        }
    }
}
