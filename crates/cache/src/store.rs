//! The one interface of both stores: read records, and swap them atomically.

use std::path::Path;
use std::time::Duration;

use plygrid_model::Nodes;
use tokio::time::Instant;

use crate::RedisUrl;
use crate::key::Address;
use crate::redis::RedisStore;
use crate::sqlite::FileStore;

/// How long a server or another run's lock is waited for before it counts as an outage.
pub(crate) const PATIENCE: Duration = Duration::from_secs(2);

/// How long opening spends on shrinking an oversized store. Later writes do the rest.
const SHRINK_TIME: Duration = Duration::from_secs(1);

/// A record's bytes; empty where there is none.
pub(crate) type Bytes = Vec<u8>;

/// Replaces a record, provided that it is still the expected one.
#[derive(Debug)]
pub(crate) struct Swap {
    pub address: Address,
    pub expected: Bytes,
    pub record: Bytes,
    /// What the record cost to search; at least 1.
    pub nodes: Nodes,
}

#[derive(Debug)]
pub(crate) struct Swapped {
    /// For each swap, `None` if it was made, or else the record that was found instead.
    pub conflicts: Vec<Option<Bytes>>,
    /// Whether settling and evicting are finished.
    pub tidy: bool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{0}")]
    Redis(#[from] redis::RedisError),
    #[error("{0}")]
    Sqlite(#[from] rusqlite::Error),
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("it does not answer")]
    Silent,
    #[error("it is Redis {0}, and Redis 7 or Valkey is needed")]
    OldServer(String),
    #[error("it is not a plygrid cache, so it is left as it is")]
    ForeignFile,
    #[error("it has format {0}, which this plygrid does not know, so it is left as it is")]
    OtherFormat(u32),
    #[error("it was damaged, and has been emptied")]
    Emptied,
    #[error("there is none")]
    Absent,
    #[error("it is damaged ({0}); delete it to start afresh")]
    Damaged(String),
    /// The failure that closed a file, as told to every call that was waiting for it.
    #[error("{0}")]
    Closed(String),
}

#[derive(Debug)]
pub(crate) enum Store {
    File(FileStore),
    Redis(RedisStore),
}

impl Store {
    pub async fn file(path: &Path, max_bytes: u64) -> Result<Self, Error> {
        Self::File(FileStore::open(path, max_bytes)?).prepared().await
    }

    pub async fn redis(url: &RedisUrl, max_bytes: u64) -> Result<Self, Error> {
        Self::Redis(RedisStore::connect(url, max_bytes).await?).prepared().await
    }

    /// Proves that the store can be written to, and applies a bound that was lowered.
    async fn prepared(self) -> Result<Self, Error> {
        let deadline = Instant::now() + SHRINK_TIME;
        while !self.swap(Vec::new()).await?.tidy && Instant::now() < deadline {}
        Ok(self)
    }

    pub async fn read(&self, addresses: Vec<Address>) -> Result<Vec<Bytes>, Error> {
        match self {
            Self::File(file) => file.read(addresses).await,
            Self::Redis(redis) => redis.read(&addresses).await,
        }
    }

    /// Makes the swaps, and then evicts down to the bound.
    pub async fn swap(&self, swaps: Vec<Swap>) -> Result<Swapped, Error> {
        match self {
            Self::File(file) => file.swap(swaps).await,
            Self::Redis(redis) => redis.swap(&swaps).await,
        }
    }
}
