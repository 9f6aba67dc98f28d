//! End-to-end tests: the real binary, real engines and real Redis, in separate processes.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod access;
mod analyse;
mod cache;
mod cache_export;
mod cache_upkeep;
mod cluster;
mod cluster_caps;
mod completions;
mod database;
mod deep_search;
mod explore;
mod faults;
mod files;
mod flawed_games;
mod go_records;
mod go_review;
mod grpc;
mod gtp;
mod handover;
#[path = "../harness/mod.rs"]
mod harness;
mod http;
mod inputs;
mod jobs;
mod monte_carlo;
mod network;
mod peer_faults;
mod peers;
mod play;
mod pools;
mod position;
mod released;
mod released_jobs;
mod report;
mod resume;
mod score;
mod tables;
mod tictactoe;
mod tls;
mod uci;
mod verdicts;
mod watching;
