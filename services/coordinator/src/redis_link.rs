//! A connection to Redis that is made when it is needed, and made anew after a failure.

use std::sync::Arc;

use plygrid_cache::RedisUrl;
use redis::RedisResult;
use redis::aio::MultiplexedConnection;
use tokio::sync::Mutex;

use crate::error::{Error, Result};

/// A cheap, cloneable handle. Clones share one connection.
#[derive(Clone, Debug)]
pub(crate) struct RedisLink {
    url: RedisUrl,
    connection: Arc<Mutex<Option<MultiplexedConnection>>>,
}

impl RedisLink {
    pub fn new(url: RedisUrl) -> Self {
        Self { url, connection: Arc::default() }
    }

    /// After any failure, a time-out too, the next call connects anew.
    pub async fn with<T, F>(&self, call: impl FnOnce(MultiplexedConnection) -> F) -> Result<T>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let attempt = async {
            let known = self.connection.lock().await.clone();
            let connection = match known {
                Some(connection) => connection,
                None => {
                    let connection = self.url.connect().await?;
                    self.connection.lock().await.insert(connection).clone()
                }
            };
            call(connection).await
        };
        let result = attempt.await;
        if result.is_err() {
            *self.connection.lock().await = None;
        }
        result
            .map_err(|cause| Error::internal(format_args!("Redis at {} failed: {cause}", self.url)))
    }
}
