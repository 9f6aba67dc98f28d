//! The plygrid coordinator: API, scheduler and cache.
//!
//! Clients' requests become tasks, the [`scheduler`] moves tasks to the slots of workers that have
//! dialled in, and results pass through the cache on their way back. Nothing that matters is kept
//! in memory alone, so a coordinator can be replaced at any time.

mod analysis_service;
mod batch;
mod engines;
mod jobs;
mod position;
mod scheduler;
mod server;
mod worker_service;

pub use jobs::JobSettings;
pub use server::{Coordinator, ServeError};
