//! Whether this coordinator is handing over to its peers, and what it still has to finish.

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

/// The hand-over waits for as long as one of these lives, within its grace.
pub(crate) type Unfinished = TaskTrackerToken;

/// A cheap, cloneable handle.
#[derive(Clone, Debug, Default)]
pub(crate) struct Leaving {
    begun: CancellationToken,
    /// Cancelled when the listener is to close, and connections are told to go away.
    pub closed: CancellationToken,
    unfinished: TaskTracker,
}

impl Leaving {
    pub fn begin(&self) {
        self.begun.cancel();
        self.unfinished.close();
    }

    pub fn has_begun(&self) -> bool {
        self.begun.is_cancelled()
    }

    pub async fn begun(&self) {
        self.begun.cancelled().await;
    }

    /// For a client's call, a worker's stream or a job's lease.
    pub fn unfinished(&self) -> Unfinished {
        self.unfinished.token()
    }

    /// Waits until the hand-over has begun and nothing is unfinished.
    pub async fn finished(&self) {
        self.unfinished.wait().await;
    }
}
