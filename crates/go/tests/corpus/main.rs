//! Tests on public games and boards.

#![allow(clippy::unwrap_used)]

mod scoring;
