//! Which of a job's parts wait, who holds which, and how far the job has come.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;
use std::time::Duration;

use plygrid_api::{BatchTotals, Cost};
use plygrid_cache::RedisUrl;
use plygrid_model::Nodes;
use redis::{AsyncCommands, FromRedisValue, Script, ToRedisArgs};
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use super::FORMAT;
use crate::error::Result;
use crate::redis_link::RedisLink;

static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("queue.lua")));
/// Lua takes only so many arguments at once.
const PARTS_AT_ONCE: usize = 1000;

/// The right to work on a part, for as long as it is renewed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Lease {
    pub part: u64,
    holder: String,
    entry: String,
}

/// A cheap, cloneable handle on the queues in one Redis server.
#[derive(Clone, Debug)]
pub(super) struct Queues(RedisLink);

impl Queues {
    pub fn new(url: RedisUrl) -> Self {
        Self(RedisLink::new(url))
    }

    pub fn of(&self, job: &str) -> Queue {
        let keys = ["stream", "queued", "done", "totals"]
            .map(|key| format!("plygrid:jobs:{FORMAT}:{job}:{key}"));
        Queue { redis: self.0.clone(), keys }
    }
}

/// One job's queue. No key has a TTL, so `volatile-lru` cannot evict it.
#[derive(Clone, Debug)]
pub(super) struct Queue {
    redis: RedisLink,
    keys: [String; 4],
}

impl Queue {
    async fn step<T: FromRedisValue>(&self, name: &str, args: impl ToRedisArgs) -> Result<T> {
        let mut call = SCRIPT.prepare_invoke();
        call.key(&self.keys[..]).arg(name).arg(args);
        self.redis
            .with(|mut connection| async move { call.invoke_async(&mut connection).await })
            .await
    }

    /// Queues those of `parts` that are not queued.
    pub async fn add(&self, parts: &[u64]) -> Result<()> {
        for parts in parts.chunks(PARTS_AT_ONCE) {
            self.step::<()>("add", parts).await?;
        }
        Ok(())
    }

    /// The part that `holder` already has, else one whose lease has not been renewed for `lapse`,
    /// else a new one.
    pub async fn claim(&self, holder: &str, lapse: Duration) -> Result<Option<Lease>> {
        let claimed: Option<(String, u64)> =
            self.step("claim", (holder, lapse.as_millis() as u64)).await?;
        Ok(claimed.map(|(entry, part)| Lease { part, holder: holder.to_owned(), entry }))
    }

    /// Says whether the lease is still its holder's.
    pub async fn renew(&self, lease: &Lease) -> Result<bool> {
        self.step("renew", (&lease.holder, &lease.entry)).await
    }

    /// Renews a lease until it turns out to be somebody else's. Without Redis the work goes on: the
    /// storage takes only the first result anyway.
    pub async fn hold(&self, lease: &Lease, lapse: Duration) {
        let (queue, lease) = (self.clone(), lease.clone());
        // In the holder's task, a long step of its work would cost it the lease at every attempt.
        let renewing = tokio::spawn(async move {
            loop {
                sleep(lapse / 3).await;
                if queue.renew(&lease).await.is_ok_and(|ours| !ours) {
                    return;
                }
            }
        });
        let _ = AbortOnDropHandle::new(renewing).await;
    }

    /// Lets the lease lapse now, if it is still its holder's.
    pub async fn give_up(&self, lease: &Lease) -> Result<()> {
        self.step("give up", (&lease.holder, &lease.entry)).await
    }

    /// Takes a finished part off the queue, if the lease is still its holder's.
    pub async fn release(&self, lease: &Lease) -> Result<bool> {
        self.step("release", (&lease.holder, &lease.entry, lease.part)).await
    }

    /// Adds a finished part's totals to the job's, unless that has been done.
    pub async fn count(&self, part: u64, totals: BatchTotals) -> Result<()> {
        let figures = [
            ("games", totals.games),
            ("rejected", totals.rejected),
            ("positions", totals.cost.positions),
            ("cache_hits", totals.cost.cache_hits),
            ("nodes", totals.cost.nodes.0),
        ];
        self.step("count", (part, &figures[..])).await
    }

    pub async fn counted(&self) -> Result<BTreeSet<u64>> {
        self.redis
            .with(|mut connection| async move { connection.smembers(&self.keys[2]).await })
            .await
    }

    /// The number of counted parts, their totals, and those of `parts` that are not among them.
    pub async fn progress(&self, parts: &[u64]) -> Result<(u64, BatchTotals, Vec<u64>)> {
        let (sums, uncounted): (HashMap<String, u64>, _) = self.step("progress", parts).await?;
        let sum = |name| sums.get(name).copied().unwrap_or(0);
        let nodes = Nodes(sum("nodes"));
        let cost = Cost { positions: sum("positions"), cache_hits: sum("cache_hits"), nodes };
        let totals = BatchTotals { games: sum("games"), rejected: sum("rejected"), cost };
        Ok((sum("parts"), totals, uncounted))
    }

    pub async fn delete(&self) -> Result<()> {
        self.redis.with(|mut connection| async move { connection.del(&self.keys[..]).await }).await
    }
}

#[cfg(test)]
mod tests {
    use plygrid_testkit::{RedisServer, wait_until};

    use super::*;

    const LONG: Duration = Duration::from_secs(600);

    #[tokio::test]
    async fn a_part_has_one_holder_and_a_former_one_is_fenced_off() {
        let redis = RedisServer::start();
        let queue = Queues::new(redis.url().parse().unwrap()).of("job");
        assert_eq!(queue.claim("old", LONG).await.unwrap(), None);
        queue.add(&[7, 7]).await.unwrap();
        let old = queue.claim("old", LONG).await.unwrap().unwrap();
        queue.add(&[7]).await.unwrap();
        assert_eq!(queue.claim("new", LONG).await.unwrap(), None);
        assert_eq!(queue.claim("old", LONG).await.unwrap().as_ref(), Some(&old));

        let new = queue.claim("new", Duration::ZERO).await.unwrap().unwrap();
        assert!(!queue.renew(&old).await.unwrap() && !queue.release(&old).await.unwrap());
        assert!(
            new.part == 7 && queue.renew(&new).await.unwrap() && queue.release(&new).await.unwrap()
        );
        assert_eq!(queue.claim("old", Duration::ZERO).await.unwrap(), None);
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn a_lease_is_renewed_while_its_holder_computes() {
        let redis = RedisServer::start();
        let queue = Queues::new(redis.url().parse().unwrap()).of("job");
        queue.add(&[7]).await.unwrap();
        let lease = queue.claim("busy", LONG).await.unwrap().unwrap();
        let is_renewed = || redis.command("INFO commandstats").contains("cmdstat_xclaim");
        assert!(!is_renewed());
        tokio::select! {
            biased;
            () = queue.hold(&lease, Duration::from_millis(30)) => panic!("the lease is lost"),
            () = async { wait_until("it is renewed", is_renewed) } => {}
        }
    }

    #[tokio::test]
    async fn a_part_counts_once_and_an_emptied_redis_is_just_empty() {
        let mut redis = RedisServer::start();
        let queue = Queues::new(redis.url().parse().unwrap()).of("job");
        for part in [1, 2, 1] {
            queue.count(part, BatchTotals { games: 10, ..Default::default() }).await.unwrap();
        }
        let (parts, totals, uncounted) = queue.progress(&[2, 3]).await.unwrap();
        assert_eq!((parts, totals.games, uncounted), (2, 20, vec![3]));
        redis.restart();
        assert!(queue.counted().await.is_err());
        assert!(queue.counted().await.unwrap().is_empty());
    }
}
