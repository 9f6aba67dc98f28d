//! What all calls to a coordinator may use together.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use super::game_budget::GameBudget;
use super::kind::CallKind;
use super::tree_memory::{TREE_MEMORY_MB, TreeMemory};
use super::turns::{Turn, Turns, UploadLimits};
use crate::error::{Error, ErrorKind, Result};
use crate::redis_link::RedisLink;

/// The size of a request of a kind that can come by the thousand. The longest game fits.
pub(crate) const SMALL_REQUEST_BYTES: usize = 256 << 10;

const MAX_CLIENT_CALLS: u32 = 8192;
/// Calls that send games have room of their own, since their clients can keep them waiting.
const MAX_SENDERS: u32 = 16_384;
/// Those among them that have games under way.
const MAX_BATCHES: usize = 256;
const MAX_WORKERS: u32 = 16_384;
/// One for each of their batches and searches that uses slots here.
const MAX_PEER_CALLS: u32 = 65_536;
/// Each holds its games in memory until its client has read them all.
const MAX_RENDERS: usize = 8;
/// Scrapes have room of their own: they matter most under overload.
const MAX_MONITORS: u32 = 1024;

pub(super) const MINUTE: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Default)]
pub(super) struct OpenCalls(Arc<AtomicU32>);

/// A place among the open calls, given up on drop.
#[derive(Debug)]
pub(super) struct CallPermit(OpenCalls);

impl OpenCalls {
    pub fn count(&self) -> u32 {
        self.0.load(Ordering::Relaxed)
    }

    pub fn enter(&self, most: u32) -> Option<CallPermit> {
        let before = self.0.fetch_add(1, Ordering::Relaxed);
        // Even a permit that is refused has been counted, and dropping it undoes that.
        let permit = CallPermit(self.clone());
        (before < most).then_some(permit)
    }
}

impl Drop for CallPermit {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Ordering::Relaxed);
    }
}

/// The calls that are open, apart by kind so that one kind cannot crowd out another.
#[derive(Clone, Debug, Default)]
struct OpenByKind {
    clients: OpenCalls,
    senders: OpenCalls,
    workers: OpenCalls,
    peers: OpenCalls,
    monitors: OpenCalls,
    public: OpenCalls,
    health_streams: OpenCalls,
}

/// Cheap, cloneable handles on all that is limited.
#[derive(Clone, Debug)]
pub(crate) struct Limits {
    /// How long a request's body, or a job's upload, may be silent.
    pub silence: Duration,
    /// Counting a Go position runs playouts here, which must not take the scheduler's cores.
    pub counting: Turns,
    pub uploads: Arc<UploadLimits>,
    /// For having games under way. A batch that has been idle waits for its next.
    pub batches: Turns,
    pub games: GameBudget,
    pub trees: TreeMemory,
    /// Where tokens' calls are counted over all coordinators.
    pub redis: Option<RedisLink>,
    renders: Turns,
    open: OpenByKind,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            silence: MINUTE,
            counting: Turns::new(1),
            uploads: Arc::default(),
            batches: Turns::new(MAX_BATCHES),
            games: GameBudget::default(),
            redis: None,
            trees: TreeMemory::new(TREE_MEMORY_MB),
            renders: Turns::new(MAX_RENDERS),
            open: OpenByKind::default(),
        }
    }
}

impl Limits {
    /// A new batch does not wait for its turn.
    pub fn begin_batch(&self) -> Result<Turn> {
        let full =
            || exhausted(format!("the coordinator has {MAX_BATCHES} batches"), Duration::ZERO);
        self.batches.try_take().ok_or_else(full)
    }

    /// The same for writing the games that a client has brought back.
    pub fn begin_render(&self) -> Result<Turn> {
        let full =
            || exhausted(format!("the coordinator is writing {MAX_RENDERS} files"), Duration::ZERO);
        self.renders.try_take().ok_or_else(full)
    }

    pub(super) fn enter(&self, kind: CallKind) -> Result<CallPermit> {
        let (open, most, what) = match kind {
            CallKind::Worker => (&self.open.workers, MAX_WORKERS, "workers"),
            CallKind::Peer => (&self.open.peers, MAX_PEER_CALLS, "calls from other coordinators"),
            CallKind::Batch | CallKind::JobUpload => {
                (&self.open.senders, MAX_SENDERS, "calls that send games")
            }
            CallKind::Monitoring => (&self.open.monitors, MAX_MONITORS, "watchers"),
            CallKind::Public => (&self.open.public, u32::MAX, "public calls"),
            CallKind::HealthStream => (&self.open.health_streams, MAX_MONITORS, "health streams"),
            CallKind::AnyClient | CallKind::Position | CallKind::Job => {
                (&self.open.clients, MAX_CLIENT_CALLS, "open calls")
            }
        };
        open.enter(most)
            .ok_or_else(|| exhausted(format!("the coordinator has {most} {what}"), Duration::ZERO))
    }
}

/// Both protocols give the wait in whole seconds, and it must never be too short.
pub(super) fn exhausted(cause: String, wait: Duration) -> Error {
    Error { retry_seconds: Some(wait.as_secs() + 1), ..Error::new(ErrorKind::Exhausted, cause) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn full_batches_leave_room_for_positions_and_a_place_comes_free_with_its_call() {
        let limits = Limits::default();
        let mut places: Vec<_> = (0..1000).filter_map(|_| limits.begin_batch().ok()).collect();
        assert_eq!(places.len(), 256);
        assert!(limits.enter(CallKind::Position).is_ok());
        places.pop();
        assert!(limits.begin_batch().is_ok());
    }
}
