//! Lets one coordinator at a time create a job for a token, or several could pass its cap together.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use crate::error::{Error, ErrorKind, Result};
use crate::redis_link::RedisLink;

/// How long a coordinator that has died keeps the lock.
const LAPSE: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_millis(500);
const TRY_EVERY: Duration = Duration::from_millis(20);
const RELEASE: &str =
    "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end";

/// Lasts until it is dropped.
pub(super) struct CreationLock {
    redis: RedisLink,
    key: String,
    holder: u64,
}

impl CreationLock {
    /// `None` if Redis fails or is slow. A job is then accepted without the lock.
    pub async fn take(redis: &RedisLink, owner: &str) -> Result<Option<Self>> {
        let (key, holder) = (format!("plygrid:caps:1:creating:{owner}"), fastrand::u64(..));
        let mut set = redis::cmd("SET");
        let set = &*set.arg((&key, holder, "NX", "EX", LAPSE.as_secs()));
        let deadline = Instant::now() + 2 * LAPSE;
        while Instant::now() < deadline {
            let setting = |mut connection| async move { set.query_async(&mut connection).await };
            match timeout(PATIENCE, redis.with::<bool, _>(setting)).await {
                Ok(Ok(true)) => return Ok(Some(Self { redis: redis.clone(), key, holder })),
                Ok(Ok(false)) => sleep(TRY_EVERY).await,
                Ok(Err(_)) | Err(_) => return Ok(None),
            }
        }
        let busy = Error::new(ErrorKind::Exhausted, "this token is submitting many jobs at once");
        Err(Error { retry_seconds: Some(1), ..busy })
    }
}

impl Drop for CreationLock {
    fn drop(&mut self) {
        let (redis, mut release) = (self.redis.clone(), redis::cmd("EVAL"));
        release.arg((RELEASE, 1, &self.key, self.holder));
        tokio::spawn(async move {
            // If this fails, the lock lapses.
            let _ = redis.with(|mut it| async move { release.exec_async(&mut it).await }).await;
        });
    }
}
