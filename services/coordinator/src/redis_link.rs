//! A connection to Redis's primary that is made when it is needed, and made anew after a failure.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use plygrid_cache::RedisUrl;
use redis::RedisResult;
use redis::aio::MultiplexedConnection;
use tokio::sync::OnceCell;

use crate::error::{Error, Result};

/// Calls that come together share one attempt to connect, and its failure too.
type Attempt = Arc<OnceCell<RedisResult<MultiplexedConnection>>>;

/// A cheap, cloneable handle. Clones share one connection.
#[derive(Clone, Debug)]
pub(crate) struct RedisLink {
    url: Arc<RedisUrl>,
    attempt: Arc<Mutex<Attempt>>,
}

impl RedisLink {
    pub fn new(url: RedisUrl) -> Self {
        Self { url: Arc::new(url), attempt: Arc::default() }
    }

    /// After any failure, such as a time-out or `READONLY`, the next call looks for the primary anew.
    pub async fn with<T, F>(&self, call: impl FnOnce(MultiplexedConnection) -> F) -> Result<T>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let attempt = Arc::clone(&self.attempt());
        // Boxed, since every task of every job would otherwise carry room for connecting.
        let result = match attempt.get_or_init(|| Box::pin(self.url.connect_to_primary())).await {
            Ok(connection) => call(connection.clone()).await,
            Err(cause) => Err(cause.clone()),
        };
        result.map_err(|cause| {
            let mut current = self.attempt();
            // A late failure of a connection that was given up says nothing about the present one.
            if Arc::ptr_eq(&current, &attempt) {
                *current = Attempt::default();
            }
            Error::internal(format_args!("Redis at {} failed: {cause}", self.url))
        })
    }

    fn attempt(&self) -> MutexGuard<'_, Attempt> {
        self.attempt.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
