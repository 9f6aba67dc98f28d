//! End-to-end tests on public game collections, which `PLYGRID_CORPUS` points to.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod books;
mod database;
mod games;
#[path = "../harness/mod.rs"]
mod harness;
mod katago;
mod pgn;
mod positions;
mod reported;
mod scoring;
mod sgf;
mod verdicts;
