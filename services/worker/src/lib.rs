//! The plygrid worker: slots that run engines for a coordinator.
//!
//! A worker dials in, says what it offers, and does what it is told until the stream ends; then it
//! dials again. Its engines keep running in between.

mod engines;
mod health;
mod session;
mod slot;
mod suspension;
mod task;

pub use session::{Capacity, Worker, WorkerError};
