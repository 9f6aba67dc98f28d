//! How many calls one token has open, and how often they come.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use tokio::time::sleep;

use super::caller::{Caller, Caps};
use super::cluster_usage::{ClusterPermit, ClusterUsage, Excess};
use super::limits::{CallPermit, MINUTE, OpenCalls, exhausted};
use crate::error::{Error, Result};
use crate::redis_link::RedisLink;

/// How long a call that is over its token's cap waits for another to be cancelled. A client that
/// cancels one call and makes the next may be heard in the other order.
const CANCEL_TIME: Duration = Duration::from_millis(50);

/// What one token is using. The coordinator's own count comes first, and holds without Redis too.
#[derive(Debug, Default)]
pub(super) struct Usage {
    open: OpenCalls,
    /// When the calls so far would have ended at the allowed pace. It may be a minute ahead.
    paid_until: Mutex<Option<Instant>>,
    cluster: OnceLock<ClusterUsage>,
}

/// A place among a token's open calls, given up on drop.
#[derive(Debug)]
pub(super) struct TokenPermit {
    _here: CallPermit,
    _in_cluster: Option<ClusterPermit>,
}

impl Usage {
    pub async fn enter(&self, caller: &Caller, redis: Option<&RedisLink>) -> Result<TokenPermit> {
        let caps = caller.caps;
        if self.open.count() >= most_open(caps) {
            sleep(CANCEL_TIME).await;
        }
        let refuse = |excess| refusal(caller, excess);
        let _here = self.enter_here(caps, Instant::now()).map_err(refuse)?;
        let is_capped = caps.concurrent_requests.or(caps.requests_per_minute).is_some();
        let Some(redis) = redis.filter(|_| is_capped) else {
            return Ok(TokenPermit { _here, _in_cluster: None });
        };
        let start = || ClusterUsage::start(redis.clone(), caller.name.clone());
        let cluster = self.cluster.get_or_init(start);
        let mut entered = cluster.enter(caps).await;
        if matches!(entered, Err(Excess::OpenCalls)) {
            sleep(CANCEL_TIME).await;
            entered = cluster.enter(caps).await;
        }
        let permit = entered.inspect_err(|_| self.refund(caps)).map_err(refuse)?;
        Ok(TokenPermit { _here, _in_cluster: Some(permit) })
    }

    fn enter_here(&self, caps: Caps, now: Instant) -> Result<CallPermit, Excess> {
        let permit = self.open.enter(most_open(caps)).ok_or(Excess::OpenCalls)?;
        if let Some(rate) = caps.requests_per_minute {
            let mut paid_until = self.paid_until();
            let after = paid_until.map_or(now, |until| until.max(now)) + MINUTE / rate.get();
            if after > now + MINUTE {
                return Err(Excess::Rate(after - (now + MINUTE)));
            }
            *paid_until = Some(after);
        }
        Ok(permit)
    }

    /// Without this, a client that has waited as long as it was told could be refused here.
    fn refund(&self, caps: Caps) {
        if let Some(rate) = caps.requests_per_minute {
            let mut paid_until = self.paid_until();
            *paid_until = paid_until.and_then(|until| until.checked_sub(MINUTE / rate.get()));
        }
    }

    fn paid_until(&self) -> MutexGuard<'_, Option<Instant>> {
        self.paid_until.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn most_open(caps: Caps) -> u32 {
    caps.concurrent_requests.map_or(u32::MAX, u32::from)
}

fn refusal(Caller { name, caps, .. }: &Caller, excess: Excess) -> Error {
    let (what, cap, wait) = match excess {
        Excess::OpenCalls => ("open requests", caps.concurrent_requests, Duration::ZERO),
        Excess::Rate(wait) => ("requests a minute", caps.requests_per_minute, wait),
    };
    let cap = cap.map_or(0, u32::from);
    exhausted(format!("the token {name} is at its cap on {what}, {cap}"), wait)
}

#[cfg(test)]
mod tests {
    use std::num::NonZero;

    use super::*;

    #[test]
    fn a_minutes_requests_may_come_at_once_and_then_at_the_pace() {
        let (usage, start) = (Usage::default(), Instant::now());
        let caps = Caps { requests_per_minute: NonZero::new(6), ..Caps::default() };
        let admitted = |seconds| {
            let now = start + Duration::from_secs(seconds);
            (0..20).filter(|_| usage.enter_here(caps, now).is_ok()).count()
        };
        assert_eq!([0, 9, 10, 35, 1000].map(admitted), [6, 0, 1, 2, 6]);
    }
}
