//! Turns at what is scarce, such as the memory and the threads that clients' files take.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::error::Result;

#[derive(Debug)]
pub(crate) struct UploadLimits {
    /// The bytes that bodies may have in memory while they come. The rest waits on disk.
    pub memory: Arc<Semaphore>,
    /// For the threads that work on those temporary files.
    pub disk: Turns,
    /// For chunks in memory on their way to a job's storage. None of them waits for a client.
    pub storing: Turns,
    /// For measuring packed files, each of which can fill an unpacker's window.
    pub inspecting: Turns,
    /// For reading the games of files that unpack to much, for the same reason, and of databases.
    pub reading: Turns,
}

impl Default for UploadLimits {
    fn default() -> Self {
        Self {
            memory: Arc::new(Semaphore::new(32 << 20)),
            disk: Turns::new(4),
            storing: Turns::new(4),
            inspecting: Turns::new(2),
            reading: Turns::new(2),
        }
    }
}

/// Lets only so many do something at once.
#[derive(Clone, Debug)]
pub(crate) struct Turns(Arc<Semaphore>);

/// Lasts until it is dropped.
pub(crate) type Turn = OwnedSemaphorePermit;

impl Turns {
    pub fn new(count: usize) -> Self {
        Self(Arc::new(Semaphore::new(count)))
    }

    pub async fn take(&self) -> Turn {
        Arc::clone(&self.0).acquire_owned().await.expect("the semaphore is never closed")
    }

    /// Does `work` on a thread in its turn, which lasts as long as the work even if nobody waits.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let turn = self.take().await;
        let working = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work()
        });
        Ok(working.await?)
    }

    pub fn try_take(&self) -> Option<Turn> {
        Arc::clone(&self.0).try_acquire_owned().ok()
    }
}
