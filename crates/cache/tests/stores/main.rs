//! The cache against real stores: one suite for both, and the faults that only one can have.

mod both;
mod file;
mod fixture;
mod log;
mod server;
