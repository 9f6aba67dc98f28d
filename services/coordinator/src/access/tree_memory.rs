//! The memory that a coordinator's trees share.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Error, ErrorKind, Result};

/// What a coordinator's trees may take together, unless it is told otherwise. The largest fits.
pub const TREE_MEMORY_MB: u64 = 2048;
/// What a position takes, with its share of the tables, just after those have doubled.
const POSITION_BYTES: u64 = 350;

/// A cheap, cloneable handle on the bytes that trees may still take.
#[derive(Clone, Debug)]
pub(crate) struct TreeMemory {
    free: Arc<AtomicU64>,
    all_mb: u64,
}

impl TreeMemory {
    pub fn new(all_mb: u64) -> Self {
        Self { free: Arc::new(AtomicU64::new(all_mb.saturating_mul(1 << 20))), all_mb }
    }

    /// A share that has nothing yet.
    pub fn room(&self) -> Room {
        Room { memory: self.clone(), bytes: AtomicU64::new(0) }
    }
}

/// One tree's share, which it gives back when it is dropped.
#[derive(Debug)]
pub(crate) struct Room {
    memory: TreeMemory,
    bytes: AtomicU64,
}

impl Room {
    pub fn resize(&self, bytes: u64) -> Result<()> {
        let held = self.bytes.load(Ordering::Relaxed);
        let take = |free: u64| (free + held).checked_sub(bytes);
        if self.memory.free.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).is_err() {
            let all = self.memory.all_mb;
            let cause =
                format!("the coordinator's trees need more than its --tree-memory, {all} MB");
            return Err(Error::new(ErrorKind::Exhausted, cause));
        }
        self.bytes.store(bytes, Ordering::Relaxed);
        Ok(())
    }

    pub fn fit(&self, positions: u32) -> Result<()> {
        self.resize(u64::from(positions) * POSITION_BYTES)
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.memory.free.fetch_add(*self.bytes.get_mut(), Ordering::Relaxed);
    }
}
