//! The plygrid coordinator: API, scheduler and cache.
//!
//! Clients' requests become tasks, the [`scheduler`] moves tasks to the slots of workers that have
//! dialled in, and results pass through the cache on their way back. Nothing that matters is kept
//! in memory alone, so a coordinator can be replaced at any time.

mod access;
mod batch;
mod context;
mod engines;
mod error;
mod grpc;
mod http;
mod jobs;
mod listener;
mod metrics;
mod monitoring;
mod pools;
mod position;
mod reload;
mod scheduler;
mod server;
mod services;
mod shims;
mod stored;

pub use access::Access;
pub use batch::BatchSpec;
pub use http::{HostName, Site, Sites};
pub use jobs::{JobSettings, JobSpec, Storage, StorageError};
pub use listener::Tls;
pub use pools::Pool;
pub use reload::SettingError;
pub use server::{Coordinator, ServeError};
