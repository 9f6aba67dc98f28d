//! How many calls may be open and how often they may come, for one token and for all.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::caller::Caller;
use super::routes::Need;
use crate::error::{Error, ErrorKind, Result};

const MAX_CLIENT_CALLS: u32 = 8192;
/// Calls that send games have room of their own, since their clients can keep them waiting.
const MAX_SENDERS: u32 = 16_384;
/// Those among them that have games under way.
const MAX_BATCHES: usize = 256;
const MAX_WORKERS: u32 = 16_384;
/// Scrapes have room of their own: they matter most under overload.
const MAX_WATCHERS: u32 = 1024;

const CANCEL_TIME: Duration = Duration::from_millis(50);
const MINUTE: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Default)]
struct OpenCalls(Arc<AtomicU32>);

/// A place among the open calls, given up on drop.
#[derive(Debug)]
pub(super) struct Place(OpenCalls);

impl OpenCalls {
    fn enter(&self, most: u32) -> Option<Place> {
        let (before, place) = (self.0.fetch_add(1, Ordering::Relaxed), Place(self.clone()));
        (before < most).then_some(place)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Ordering::Relaxed);
    }
}

/// The calls that a coordinator has open.
#[derive(Clone, Debug)]
pub(crate) struct Limits {
    /// How long a request's body, or a job's upload, may be silent.
    pub silence: Duration,
    clients: OpenCalls,
    senders: OpenCalls,
    batches: Arc<Semaphore>,
    workers: OpenCalls,
    watchers: OpenCalls,
    probes: OpenCalls,
    strangers: OpenCalls,
}

/// The right to have games under way, given up on drop.
pub(crate) type BatchPlace = OwnedSemaphorePermit;

impl Default for Limits {
    fn default() -> Self {
        let (clients, senders, workers, watchers, probes, strangers) = Default::default();
        let batches = Arc::new(Semaphore::new(MAX_BATCHES));
        Self { silence: MINUTE, clients, senders, batches, workers, watchers, probes, strangers }
    }
}

impl Limits {
    /// A place for a new batch.
    pub fn begin_batch(&self) -> Result<BatchPlace> {
        let full = || format!("the coordinator has {MAX_BATCHES} batches");
        Arc::clone(&self.batches).try_acquire_owned().map_err(|_| exhausted(full(), Duration::ZERO))
    }

    /// A place for a batch that has had nothing to do, which waits its turn.
    pub async fn resume_batch(&self) -> Option<BatchPlace> {
        Arc::clone(&self.batches).acquire_owned().await.ok()
    }

    pub(super) fn enter(&self, need: Need) -> Result<Place> {
        let (open, most, what) = match need {
            Need::Working => (&self.workers, MAX_WORKERS, "workers"),
            Need::Batches | Need::JobUpload => {
                (&self.senders, MAX_SENDERS, "calls that send games")
            }
            Need::Watching => (&self.watchers, MAX_WATCHERS, "watchers"),
            Need::Nothing => (&self.probes, u32::MAX, "probes"),
            Need::Room => (&self.strangers, MAX_WATCHERS, "health streams"),
            Need::AnyClient | Need::Positions | Need::Jobs => {
                (&self.clients, MAX_CLIENT_CALLS, "open calls")
            }
        };
        open.enter(most)
            .ok_or_else(|| exhausted(format!("the coordinator has {most} {what}"), Duration::ZERO))
    }
}

/// What one token is using.
#[derive(Debug, Default)]
pub(super) struct Usage {
    open: OpenCalls,
    /// When the calls so far would have ended at the allowed pace. It may be a minute ahead.
    paid_until: Mutex<Option<Instant>>,
}

impl Usage {
    /// A client that cancels one call and makes the next may be heard in the other order.
    pub async fn let_cancels_arrive(&self, caller: &Caller) {
        let most = caller.caps.concurrent_requests.map_or(u32::MAX, u32::from);
        if self.open.0.load(Ordering::Relaxed) >= most {
            tokio::time::sleep(CANCEL_TIME).await;
        }
    }

    pub fn enter(&self, caller: &Caller, now: Instant) -> Result<Place> {
        let Caller { name, caps, .. } = caller;
        let most = caps.concurrent_requests.map_or(u32::MAX, u32::from);
        let place = self.open.enter(most).ok_or_else(|| {
            exhausted(
                format!("the token {name} is at its cap on open requests, {most}"),
                Duration::ZERO,
            )
        })?;
        if let Some(rate) = caps.requests_per_minute {
            let mut paid_until = self.paid_until.lock().unwrap_or_else(PoisonError::into_inner);
            let after = paid_until.map_or(now, |until| until.max(now)) + MINUTE / rate.get();
            if after > now + MINUTE {
                return Err(exhausted(
                    format!("the token {name} is at its cap on requests a minute, {rate}"),
                    after - (now + MINUTE),
                ));
            }
            *paid_until = Some(after);
        }
        Ok(place)
    }
}

fn exhausted(cause: String, wait: Duration) -> Error {
    Error::new(ErrorKind::Exhausted, cause).retry_after(wait)
}

#[cfg(test)]
mod tests {
    use std::num::NonZero;

    use super::super::caller::Scope;
    use super::*;

    #[test]
    fn a_minutes_requests_may_come_at_once_and_then_at_the_pace() {
        let (usage, mut caller, start) =
            (Usage::default(), Caller::uncapped("a", Scope::All), Instant::now());
        caller.caps.requests_per_minute = NonZero::new(6);
        let admitted = |seconds| {
            (0..20)
                .filter(|_| usage.enter(&caller, start + Duration::from_secs(seconds)).is_ok())
                .count()
        };
        assert_eq!([0, 9, 10, 35, 1000].map(admitted), [6, 0, 1, 2, 6]);
    }

    #[test]
    fn full_batches_leave_room_for_positions_and_a_place_comes_free_with_its_call() {
        let limits = Limits::default();
        let mut places: Vec<_> = (0..1000).filter_map(|_| limits.begin_batch().ok()).collect();
        assert_eq!(places.len(), 256);
        assert!(limits.enter(Need::Positions).is_ok());
        places.pop();
        assert!(limits.begin_batch().is_ok());
    }
}
