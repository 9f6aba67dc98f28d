//! Where jobs are kept: their files in an object store, and their queue in Redis.
//!
//! The [`Storage`] is the truth. The [`Queue`] only says who works on which part, and can be
//! rebuilt from the storage at any time.

mod queue;
mod storage;

pub use queue::{Lease, Progress, Queue, QueueError, Queues};
pub use storage::{Listing, Storage, StorageError};

/// The version of all that jobs store, which is part of every path and key.
pub const FORMAT: u32 = 1;
