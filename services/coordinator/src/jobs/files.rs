//! A job's files. All that cannot be made again are written once, and the first writer wins.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::Storage;
use super::encoding::Stored;
use crate::error::{Error, Result};

/// The job's [`JobSpec`](super::JobSpec). The job exists for as long as this does.
pub(super) const SPEC: &str = "spec";
/// The engine that it is pinned to.
pub(super) const ENGINE: &str = "engine";
/// Its size, once all input is in parts.
pub(super) const SIZE: &str = "size";
/// The state and the reason with which it is to end.
pub(super) const ENDING: &str = "ending";
/// Its last status.
pub(super) const ENDED: &str = "ended";
/// How far a tree or a search has come. It is replaced as they go on.
pub(super) const HEADWAY: &str = "headway";
/// The tree that a job has copied from another, as packed JSON.
pub(super) const SEED: &str = "seed";
/// The SHA-256 of an input that came in one request.
pub(super) const DIGEST: &str = "digest";
/// Empty files that say so by being there.
pub(super) const UPLOADED: &str = "uploaded";
pub(super) const PAUSED: &str = "paused";
/// Empty files whose time says when a request, with a key or without, was last sending the input.
pub(super) const SENDING: &str = "sending";
pub(super) const SENDING_ONCE: &str = "sending-once";

/// Folders of numbered files: uploaded chunks; parts before and after analysis; and the totals of
/// each part whose result and output are whole.
pub(super) const CHUNKS: &str = "chunks";
pub(super) const INPUT: &str = "input";
pub(super) const RESULTS: &str = "results";
pub(super) const DONE: &str = "done";
/// A numbered folder of [`segments`](super::segments) for each part that is under way.
pub(super) const SEGMENTS: &str = "pieces";
/// The results in the format that the user asked for.
pub(super) const OUTPUT: &str = "output";

pub(super) fn numbered(folder: &str, number: u64) -> String {
    format!("{folder}/part-{number:06}")
}

pub(super) fn number(name: &str) -> Option<u64> {
    name.strip_prefix("part-")?.parse().ok()
}

#[derive(Debug)]
pub(super) struct Files {
    pub storage: Storage,
    /// What was last measured, and has been written here since.
    bytes: AtomicU64,
    measured: Mutex<Option<Instant>>,
}

impl Files {
    pub fn new(storage: Storage) -> Self {
        Self { storage, bytes: AtomicU64::new(0), measured: Mutex::default() }
    }

    /// Says whether this call wrote the file.
    pub async fn create(&self, name: &str, bytes: Vec<u8>) -> Result<bool> {
        self.check_present().await?;
        let size = bytes.len() as u64;
        let is_new = self.storage.create(name, bytes).await?;
        // Segments only stand in for a result, which is counted when it comes.
        if is_new && !name.starts_with(SEGMENTS) {
            self.bytes.fetch_add(size, Ordering::Relaxed);
        }
        Ok(is_new)
    }

    pub async fn replace(&self, name: &str, bytes: Vec<u8>) -> Result<()> {
        self.check_present().await?;
        Ok(self.storage.replace(name, bytes).await?)
    }

    /// A folder whose disk is gone looks empty, and would be made again on the wrong disk.
    async fn check_present(&self) -> Result<()> {
        self.has(SPEC).await?.then_some(()).ok_or_else(|| self.lost(SPEC))
    }

    pub async fn has(&self, name: &str) -> Result<bool> {
        Ok(self.storage.size(name).await?.is_some())
    }

    /// About how much room the job takes.
    pub fn bytes(&self) -> u64 {
        self.bytes.load(Ordering::Relaxed)
    }

    pub async fn measure(&self) -> Result<()> {
        self.bytes.store(self.storage.sizes("").await?.values().sum(), Ordering::Relaxed);
        Ok(())
    }

    /// Finds what other coordinators have written, unless a call is doing so or has within `age`.
    pub async fn measure_after(&self, age: Duration) -> Result<()> {
        let Ok(mut measured) = self.measured.try_lock() else { return Ok(()) };
        if measured.is_none_or(|time| time.elapsed() >= age) {
            self.measure().await?;
            *measured = Some(Instant::now());
        }
        Ok(())
    }

    pub async fn read<T: Stored>(&self, name: &str) -> Result<Option<T>> {
        let decode = |bytes: Vec<u8>| T::decode(&bytes).map_err(|cause| self.damaged(name, cause));
        self.storage.read(name).await?.map(decode).transpose()
    }

    /// A file that has to be there.
    pub async fn require<T: Stored>(&self, name: &str) -> Result<T> {
        self.read(name).await?.ok_or_else(|| self.lost(name))
    }

    pub async fn require_bytes(&self, name: &str) -> Result<Vec<u8>> {
        self.storage.read(name).await?.ok_or_else(|| self.lost(name))
    }

    pub async fn numbers(&self, folder: &str) -> Result<BTreeSet<u64>> {
        let files = self.storage.list(folder).await?.files;
        Ok(files.keys().filter_map(|name| number(name)).collect())
    }

    pub fn lost(&self, name: &str) -> Error {
        Error::internal(format_args!("the storage has lost {}/{name}", self.storage))
    }

    pub fn damaged(&self, name: &str, cause: impl std::fmt::Display) -> Error {
        Error::internal(format_args!("{}/{name} is damaged: {cause}", self.storage))
    }
}
