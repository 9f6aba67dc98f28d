//! Files in a folder or on S3, which are written whole.

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, fs, io};

use backon::{ExponentialBuilder, Retryable};
use futures_util::{StreamExt, TryStreamExt};
use object_store::aws::AmazonS3Builder;
use object_store::limit::LimitStore;
use object_store::local::LocalFileSystem;
use object_store::path::{Path, PathPart};
use object_store::{Error, ObjectStore, PutMode, PutPayload, RetryConfig};

use crate::access::Turns;

#[derive(Debug, thiserror::Error)]
#[error("the storage failed: {0}")]
pub struct StorageError(io::Error);

impl<E: Into<io::Error>> From<E> for StorageError {
    fn from(cause: E) -> Self {
        Self(cause.into())
    }
}

impl From<StorageError> for crate::error::Error {
    fn from(error: StorageError) -> Self {
        Self::internal(error)
    }
}

/// Each call to a disk takes a thread, and a thousand jobs may call at once.
const DISK_CALLS: usize = 8;
/// The pauses before a write is tried again that S3 has found in conflict with another.
const AFTER_CONFLICT: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(50)).with_max_times(5);

/// What is directly in a folder.
#[derive(Debug, Default)]
pub(super) struct Listing {
    /// Each with when it was written, in seconds since 1970.
    pub files: BTreeMap<String, i64>,
    pub folders: Vec<String>,
}

/// A cheap, cloneable handle on a folder of the storage. Names within it may have `/` in them.
#[derive(Clone, Debug)]
pub struct Storage {
    store: Arc<dyn ObjectStore>,
    /// The same store, if it is on a disk, with the turns to write there.
    local: Option<(Arc<LocalFileSystem>, Turns)>,
    folder: Path,
    location: String,
}

impl Storage {
    /// `location` is a folder, which is made, or `s3://BUCKET/PREFIX`, which the `AWS_*` variables
    /// configure.
    pub fn open(location: &str) -> Result<Self, StorageError> {
        if let Some(rest) = location.strip_prefix("s3://") {
            let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
            // Jobs retry for ever, and their status should say so soon.
            let retry = RetryConfig {
                max_retries: 2,
                retry_timeout: Duration::from_secs(10),
                ..Default::default()
            };
            let store = AmazonS3Builder::from_env().with_bucket_name(bucket).with_retry(retry);
            let store = Arc::new(store.build()?);
            let location = location.trim_end_matches('/').to_owned();
            return Ok(Self { store, local: None, folder: prefix.into(), location });
        }
        if location.contains("://") {
            return Err(io::Error::other("expected a folder or s3://BUCKET/PREFIX").into());
        }
        fs::create_dir_all(location)?;
        let local =
            Arc::new(LocalFileSystem::new_with_prefix(location)?.with_automatic_cleanup(true));
        let location = std::path::absolute(location)?.display().to_string();
        let store =
            Arc::new(LimitStore::new(Arc::clone(&local) as Arc<dyn ObjectStore>, DISK_CALLS));
        let local = Some((local, Turns::new(DISK_CALLS)));
        Ok(Self { store, local, folder: Path::default(), location })
    }

    /// Random bytes that the first coordinator to use the storage has left in it. Two paths may lead
    /// to one volume, and one path to two, so the location would not tell.
    pub(crate) async fn identity(&self) -> Result<Vec<u8>, StorageError> {
        const FILE: &str = "jobs/identity";
        loop {
            if let Some(identity) = self.read(FILE).await? {
                return Ok(identity);
            }
            let random = ring::rand::generate::<[u8; 32]>(&ring::rand::SystemRandom::new());
            let random =
                random.map_err(|_| io::Error::other("the system has no random numbers"))?;
            self.create(FILE, random.expose().to_vec()).await?;
        }
    }

    pub(super) fn within(&self, name: &str) -> Self {
        Self {
            folder: self.path(name),
            location: format!("{}/{name}", self.location),
            ..self.clone()
        }
    }

    /// A component of `name` that is no plain name is escaped, so that none can lead out of the folder.
    fn path(&self, name: &str) -> Path {
        let components = name.split('/').filter(|component| !component.is_empty());
        components.fold(self.folder.clone(), |path, component| {
            path.child(PathPart::parse(component).unwrap_or_else(|_| component.into()))
        })
    }

    /// Writes a file durably, unless it exists. Says whether it did: the first writer wins.
    pub(super) async fn create(&self, name: &str, bytes: Vec<u8>) -> Result<bool, StorageError> {
        let path = self.path(name);
        if let Some((local, writers)) = &self.local {
            let file = local.path_to_filesystem(&path)?;
            let _turn = writers.take().await;
            return Ok(tokio::task::spawn_blocking(move || create_on_disk(&file, &bytes)).await??);
        }
        // S3 answers 409 while another write is under way, which may yet fail. `object_store` reports
        // that as it does a file that exists.
        let payload = PutPayload::from(bytes);
        let put = || async {
            match self.store.put_opts(&path, payload.clone(), PutMode::Create.into()).await {
                Err(conflict @ Error::AlreadyExists { .. }) => match self.store.head(&path).await {
                    Err(Error::NotFound { .. }) => Err(conflict),
                    held => held.map(|_| false),
                },
                written => written.map(|_| true),
            }
        };
        let is_conflict = |error: &Error| matches!(error, Error::AlreadyExists { .. });
        match put.retry(AFTER_CONFLICT).when(is_conflict).await {
            Err(error) if is_conflict(&error) => {
                Err(io::Error::other(format!("writes to {self}/{name} keep meeting another"))
                    .into())
            }
            written => Ok(written?),
        }
    }

    /// Writes a file that can be made again, in place of any that is there.
    pub(super) async fn replace(&self, name: &str, bytes: Vec<u8>) -> Result<(), StorageError> {
        Ok(self.store.put(&self.path(name), bytes.into()).await.map(drop)?)
    }

    pub(super) async fn read(&self, name: &str) -> Result<Option<Vec<u8>>, StorageError> {
        let Some(file) = found(self.store.get(&self.path(name)).await)? else { return Ok(None) };
        Ok(Some(file.bytes().await?.into()))
    }

    pub(super) async fn read_range(
        &self,
        name: &str,
        range: Range<u64>,
    ) -> Result<Vec<u8>, StorageError> {
        Ok(self.store.get_range(&self.path(name), range).await?.into())
    }

    pub(super) async fn size(&self, name: &str) -> Result<Option<u64>, StorageError> {
        Ok(found(self.store.head(&self.path(name)).await)?.map(|meta| meta.size))
    }

    pub(super) async fn list(&self, folder: &str) -> Result<Listing, StorageError> {
        let listed = self.store.list_with_delimiter(Some(&self.path(folder))).await?;
        let name = |path: &Path| path.filename().unwrap_or_default().to_owned();
        let files = listed
            .objects
            .iter()
            .map(|file| (name(&file.location), file.last_modified.timestamp()));
        Ok(Listing {
            files: files.collect(),
            folders: listed.common_prefixes.iter().map(name).collect(),
        })
    }

    /// The size of every file in and below `folder`, by its path from there.
    pub(super) async fn sizes(&self, folder: &str) -> Result<BTreeMap<String, u64>, StorageError> {
        let folder = self.path(folder);
        let within = |path: &Path| path.as_ref()[folder.as_ref().len()..].trim_matches('/').into();
        let files = self.store.list(Some(&folder));
        Ok(files.map_ok(|file| (within(&file.location), file.size)).try_collect().await?)
    }

    pub(super) async fn delete(&self, name: &str) -> Result<(), StorageError> {
        found(self.store.delete(&self.path(name)).await).map(drop)
    }

    /// Deletes every file in and below `folder`.
    pub(super) async fn clear(&self, folder: &str) -> Result<(), StorageError> {
        let files = self.store.list(Some(&self.path(folder))).map_ok(|file| file.location);
        let files: Vec<_> = files.collect().await;
        let mut deleted = self.store.delete_stream(futures_util::stream::iter(files).boxed());
        while let Some(result) = deleted.next().await {
            found(result)?;
        }
        Ok(())
    }
}

impl fmt::Display for Storage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.location)
    }
}

/// `object_store` gives a file its name without waiting for the disk, so that a power cut can leave
/// an empty one. Its listings pass over names that end in `#` and digits, as the draft's does.
fn create_on_disk(file: &std::path::Path, bytes: &[u8]) -> io::Result<bool> {
    let (folder, mut draft) = (file.with_file_name(""), file.as_os_str().to_owned());
    draft.push(format!("#{}", fastrand::u64(..)));
    let create = || fs::create_dir_all(&folder).and_then(|()| fs::File::create_new(&draft));
    // Deleting a folder's last file removes the folder, which can happen between these two steps.
    let linked = create().or_else(|_| create()).and_then(|mut new| {
        new.write_all(bytes)?;
        new.sync_all()?;
        fs::hard_link(&draft, file)
    });
    let _ = fs::remove_file(&draft);
    match linked {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
        linked => linked?,
    }
    // Not every system can open a folder, and those that cannot have no need to.
    fs::File::open(folder).map_or(Ok(()), |folder| folder.sync_all()).map(|()| true)
}

fn found<T>(result: Result<T, Error>) -> Result<Option<T>, StorageError> {
    match result {
        Err(Error::NotFound { .. }) => Ok(None),
        other => Ok(Some(other?)),
    }
}

#[cfg(test)]
mod tests;
