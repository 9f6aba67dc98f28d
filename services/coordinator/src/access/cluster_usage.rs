//! Counts one token's calls in Redis, so that its caps hold over all coordinators together.
//!
//! A coordinator writes its whole count of open calls each time, and not a change. Whatever Redis
//! has missed or lost is therefore right again a second later, and a dead coordinator's count lapses.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use redis::Script;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep, timeout};

use super::caller::Caps;
use crate::error::Result;
use crate::redis_link::RedisLink;
use crate::scheduler::Owner;

static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("cluster_usage.lua")));

/// How long a call waits for Redis before it is let in without.
const PATIENCE: Duration = Duration::from_millis(500);
const RENEW_EVERY: Duration = Duration::from_secs(1);
/// How long the calls of a silent coordinator go on counting.
const LAPSE: Duration = Duration::from_secs(5);
/// Calls beyond so many that wait for Redis are counted by their coordinator alone.
const MAX_WAITING: usize = 4096;

/// The cap that a call would exceed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Excess {
    OpenCalls,
    /// With the time until there is room for one more.
    Rate(Duration),
}

/// A call counts until this is dropped.
pub(super) type ClusterPermit = oneshot::Sender<()>;

#[derive(Debug)]
struct NewCall {
    caps: Caps,
    reply: oneshot::Sender<Result<(), Excess>>,
    ended: oneshot::Receiver<()>,
}

/// A handle on the task that counts for one token, which ends with it.
#[derive(Debug)]
pub(super) struct ClusterUsage {
    calls: mpsc::Sender<NewCall>,
    is_prompt: Arc<AtomicBool>,
}

impl ClusterUsage {
    /// Redis learns the token's `name`, and never its secret.
    pub fn start(redis: RedisLink, name: Owner) -> Self {
        let (calls, inbox) = mpsc::channel(MAX_WAITING);
        let is_prompt = Arc::new(AtomicBool::new(true));
        let counter = Counter {
            redis,
            name,
            instance: fastrand::u64(..),
            caps: Caps::default(),
            open: FuturesUnordered::new(),
            is_prompt: Arc::clone(&is_prompt),
            has_failed: false,
        };
        tokio::spawn(counter.run(inbox));
        Self { calls, is_prompt }
    }

    /// Refuses only on Redis's word. While Redis is slow or away, calls do not wait for it.
    pub async fn enter(&self, caps: Caps) -> Result<ClusterPermit, Excess> {
        let ((permit, ended), (reply, answer)) = (oneshot::channel(), oneshot::channel());
        let is_asked = self.calls.try_send(NewCall { caps, reply, ended }).is_ok();
        if is_asked && self.is_prompt.load(Ordering::Relaxed) {
            match timeout(PATIENCE, answer).await {
                Ok(answer) => answer.unwrap_or(Ok(()))?,
                Err(_) => self.is_prompt.store(false, Ordering::Relaxed),
            }
        }
        Ok(permit)
    }
}

struct Counter {
    redis: RedisLink,
    name: Owner,
    instance: u64,
    /// Those of the latest call.
    caps: Caps,
    open: FuturesUnordered<oneshot::Receiver<()>>,
    is_prompt: Arc<AtomicBool>,
    has_failed: bool,
}

impl Counter {
    /// All that happens during one round trip shares the next.
    async fn run(mut self, mut inbox: mpsc::Receiver<NewCall>) {
        loop {
            let mut calls = Vec::new();
            let must_renew = !self.open.is_empty() || !self.is_prompt.load(Ordering::Relaxed);
            tokio::select! {
                count = inbox.recv_many(&mut calls, MAX_WAITING) => {
                    if count == 0 {
                        return;
                    }
                }
                Some(_) = self.open.next() => {}
                () = sleep(RENEW_EVERY), if must_renew => {}
            }
            while let Some(Some(_)) = self.open.next().now_or_never() {}
            self.settle(calls).await;
            if self.has_failed {
                sleep(PATIENCE / 5).await;
            }
        }
    }

    async fn settle(&mut self, calls: Vec<NewCall>) {
        self.caps = calls.last().map_or(self.caps, |call| call.caps);
        let asked = Instant::now();
        let counted = self.count(calls.len()).await;
        self.is_prompt.store(counted.is_ok() && asked.elapsed() < PATIENCE, Ordering::Relaxed);
        if let (Err(error), false) = (&counted, self.has_failed) {
            tracing::warn!("counting the calls of the token {} alone: {error}", self.name);
        }
        self.has_failed = counted.is_err();
        let (admitted, excess) = counted.unwrap_or((calls.len(), Excess::OpenCalls));
        for (index, NewCall { reply, ended, .. }) in calls.into_iter().enumerate() {
            let is_admitted = index < admitted;
            // A call that has not waited for its refusal is open all the same.
            let has_gone_on = reply.send(if is_admitted { Ok(()) } else { Err(excess) }).is_err();
            if (is_admitted || has_gone_on) && self.caps.concurrent_requests.is_some() {
                self.open.push(ended);
            }
        }
    }

    /// How many of the `wanted` calls fit, and why no more do.
    async fn count(&self, wanted: usize) -> Result<(usize, Excess)> {
        let caps = [self.caps.concurrent_requests, self.caps.requests_per_minute];
        let mut call = SCRIPT.prepare_invoke();
        call.key(&["open", "paid"].map(|key| format!("plygrid:caps:1:{key}:{}", self.name))[..]);
        call.arg((self.instance, self.open.len(), wanted));
        call.arg(&caps.map(|cap| cap.map_or(0, NonZero::get))[..]).arg(LAPSE.as_micros() as u64);
        let counting = |mut connection| async move { call.invoke_async(&mut connection).await };
        Ok(match self.redis.with(counting).await? {
            (admitted, 0) => (admitted, Excess::OpenCalls),
            (admitted, wait) => (admitted, Excess::Rate(Duration::from_micros(wait))),
        })
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;
    use plygrid_testkit::RedisServer;

    use super::*;

    fn coordinator(redis: &RedisServer) -> ClusterUsage {
        ClusterUsage::start(RedisLink::new(redis.url().parse().unwrap()), "site".into())
    }

    #[tokio::test]
    async fn calls_that_come_at_once_to_two_coordinators_get_exactly_what_the_caps_allow() {
        for (open, rate, admitted) in [(7, 0, 7), (0, 3, 3), (5, 2, 2), (2, 5, 2)] {
            let redis = RedisServer::start();
            let (concurrent_requests, requests_per_minute) =
                (NonZero::new(open), NonZero::new(rate));
            let caps = Caps { concurrent_requests, requests_per_minute, ..Caps::default() };
            let both = [coordinator(&redis), coordinator(&redis)];
            let calls = join_all((0..40).map(|call| both[call % 2].enter(caps))).await;
            assert_eq!(calls.iter().flatten().count(), admitted as usize);
            for excess in calls.iter().filter_map(|call| call.as_ref().err()) {
                match excess {
                    Excess::OpenCalls => assert_eq!(admitted, open),
                    Excess::Rate(wait) => assert!(admitted == rate && wait.as_secs() <= 30),
                }
            }
        }
    }
}
