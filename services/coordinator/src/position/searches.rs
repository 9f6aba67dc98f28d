//! The searches in flight, so that identical requests share one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;
use tokio_util::task::TaskTracker;
use tonic::Status;

use super::search;
use super::stream::News;
use super::subject::{Subject, Terms};
use crate::Coordinator;
use crate::scheduler::Origin;

const MAX_SEARCHES: usize = 4096;

#[derive(Clone, Debug, Default)]
pub(crate) struct Searches {
    running: Arc<Mutex<HashMap<Terms, watch::Sender<News>>>>,
    tasks: TaskTracker,
}

impl Searches {
    /// The news of the search for `subject`, which starts now unless it is running. It goes on for
    /// as long as anybody listens.
    pub(super) fn join(
        &self,
        coordinator: &Coordinator,
        subject: &Subject,
        origin: Origin,
    ) -> Result<watch::Receiver<News>, Status> {
        let mut running = self.lock();
        // A search that has lost its last listener is already ending.
        if let Some(publish) = running.get(&subject.terms).filter(|publish| !publish.is_closed()) {
            return Ok(publish.subscribe());
        }
        if running.len() >= MAX_SEARCHES {
            return Err(Status::resource_exhausted(format!("{MAX_SEARCHES} searches are running")));
        }
        let (publish, news) = watch::channel(None);
        running.insert(subject.terms.clone(), publish.clone());
        let entry = Entry { searches: self.clone(), terms: subject.terms.clone(), publish };
        let (coordinator, subject) = (coordinator.clone(), subject.clone());
        self.tasks.spawn(async move { search::run(&coordinator, &subject, origin, &entry).await });
        Ok(news)
    }

    /// Waits until every search has ended and stored what it found.
    pub(crate) async fn ended(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Terms, watch::Sender<News>>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A search's place among those in flight, which it gives up however it ends.
pub(super) struct Entry {
    searches: Searches,
    terms: Terms,
    pub publish: watch::Sender<News>,
}

impl Entry {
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

impl Drop for Entry {
    fn drop(&mut self) {
        let mut running = self.searches.lock();
        if running.get(&self.terms).is_some_and(|publish| publish.same_channel(&self.publish)) {
            running.remove(&self.terms);
        }
    }
}
