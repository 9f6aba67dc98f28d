//! The store in a SQLite file, worked by a thread of its own.

mod admin;
mod database;
mod file;

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};

pub(crate) use self::admin::FileAdmin;
use self::database::Database;
use crate::key::Address;
use crate::store::{Bytes, Error, Swap, Swapped};

const QUEUE: usize = 64;

/// Covers a full queue and a slow disk's sync; only a hung file system takes longer.
const CALL_TIMEOUT: Duration = Duration::from_secs(10);

enum Call {
    Read(Vec<Address>, oneshot::Sender<Vec<Bytes>>),
    Swap(Vec<Swap>, oneshot::Sender<Swapped>),
}

#[derive(Debug)]
pub(crate) struct FileStore {
    calls: mpsc::Sender<Call>,
    /// Why the thread stopped, which it does at its first failure.
    failure: Arc<OnceLock<String>>,
}

impl FileStore {
    /// Starts the thread. If it cannot open the file, the first call says why.
    pub fn open(path: &Path, max_bytes: u64) -> Result<Self, Error> {
        // A bare name could be one of SQLite's own, such as `:memory:`.
        let path = std::path::absolute(path)?;
        let (calls, mut queue) = mpsc::channel(QUEUE);
        let store = Self { calls, failure: Arc::default() };
        let failure = Arc::clone(&store.failure);
        thread::Builder::new().name("cache".into()).spawn(move || {
            if let Err(error) = serve(&path, max_bytes, &mut queue) {
                failure.get_or_init(|| file::empty_if_damaged(&path, error).to_string());
            }
        })?;
        Ok(store)
    }

    pub async fn read(&self, addresses: Vec<Address>) -> Result<Vec<Bytes>, Error> {
        self.call(|reply| Call::Read(addresses, reply)).await
    }

    pub async fn swap(&self, swaps: Vec<Swap>) -> Result<Swapped, Error> {
        self.call(|reply| Call::Swap(swaps, reply)).await
    }

    async fn call<T>(&self, call: impl FnOnce(oneshot::Sender<T>) -> Call) -> Result<T, Error> {
        let (reply, answer) = oneshot::channel();
        let exchange = async {
            self.calls.send(call(reply)).await.ok()?;
            if let Ok(answer) = answer.await {
                return Some(answer);
            }
            // The cause is known once the thread has ended.
            self.calls.closed().await;
            None
        };
        let answer = tokio::time::timeout(CALL_TIMEOUT, exchange).await.ok().flatten();
        answer.ok_or_else(|| self.failure.get().cloned().map_or(Error::Silent, Error::Closed))
    }
}

fn serve(path: &Path, max_bytes: u64, queue: &mut mpsc::Receiver<Call>) -> Result<(), Error> {
    let mut database = Database::new(file::open(path)?, max_bytes)?;
    while let Some(call) = queue.blocking_recv() {
        // A caller that has gone away needs no reply.
        match call {
            Call::Read(addresses, reply) => drop(reply.send(database.read(&addresses)?)),
            Call::Swap(swaps, reply) => drop(reply.send(database.swap(&swaps)?)),
        }
    }
    Ok(())
}
