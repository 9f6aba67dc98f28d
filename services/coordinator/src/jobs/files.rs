//! A job's files. Each is written once, and the first writer wins.

use std::collections::BTreeSet;

use plygrid_api::v1;
use plygrid_jobs::Storage;
use prost::Message;

use super::Trouble;

/// The job's [`v1::JobSpec`]. The job exists for as long as this does.
pub(super) const SPEC: &str = "spec";
/// The [`v1::Engine`] that it is pinned to.
pub(super) const ENGINE: &str = "engine";
/// Its [`v1::JobSize`], once all input is in parts.
pub(super) const SIZE: &str = "size";
/// Its last status, a [`v1::Job`].
pub(super) const ENDED: &str = "ended";
/// The SHA-256 of an input that came in one request.
pub(super) const DIGEST: &str = "digest";
/// Empty files that say so by being there.
pub(super) const UPLOADED: &str = "uploaded";
pub(super) const PAUSED: &str = "paused";

/// Folders of numbered files: uploaded [`v1::Chunk`]s; parts before and after analysis; and the
/// [`v1::BatchTotals`] of each part whose result and output are whole.
pub(super) const CHUNKS: &str = "chunks";
pub(super) const INPUT: &str = "input";
pub(super) const RESULTS: &str = "results";
pub(super) const DONE: &str = "done";
/// The results in the format that the user asked for.
pub(super) const OUTPUT: &str = "output";

pub(super) fn numbered(folder: &str, number: u64) -> String {
    format!("{folder}/part-{number:06}")
}

#[derive(Debug)]
pub(super) struct Files {
    pub storage: Storage,
}

impl Files {
    pub fn new(storage: Storage) -> Self {
        Self { storage }
    }

    pub async fn begin(&self, spec: &v1::JobSpec) -> Result<(), Trouble> {
        Ok(self.storage.create(SPEC, spec.encode_to_vec()).await.map(drop)?)
    }

    /// Says whether this call wrote the file.
    pub async fn create(&self, name: &str, bytes: Vec<u8>) -> Result<bool, Trouble> {
        // A folder whose disk is gone looks empty, and would be made again on the wrong disk.
        self.storage.size(SPEC).await?.ok_or_else(|| self.gone(SPEC))?;
        Ok(self.storage.create(name, bytes).await?)
    }

    pub async fn read<M: Message + Default>(&self, name: &str) -> Result<Option<M>, Trouble> {
        let decode =
            |bytes: Vec<u8>| M::decode(bytes.as_slice()).map_err(|cause| self.damaged(name, cause));
        self.storage.read(name).await?.map(decode).transpose()
    }

    /// A file that has to be there.
    pub async fn expect<M: Message + Default>(&self, name: &str) -> Result<M, Trouble> {
        self.read(name).await?.ok_or_else(|| self.gone(name))
    }

    pub async fn numbers(&self, folder: &str) -> Result<BTreeSet<u64>, Trouble> {
        let files = self.storage.list(folder).await?.files;
        Ok(files.keys().filter_map(|name| name.strip_prefix("part-")?.parse().ok()).collect())
    }

    pub fn gone(&self, name: &str) -> Trouble {
        Trouble::other(format!("the storage has lost {}/{name}", self.storage))
    }

    pub fn damaged(&self, name: &str, cause: impl std::fmt::Display) -> Trouble {
        Trouble::other(format!("{}/{name} is damaged: {cause}", self.storage))
    }
}
