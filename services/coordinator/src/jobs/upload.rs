//! Takes in a job's chunks, and notices when they have stopped coming.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::mem;
use std::pin::pin;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use plygrid_api::{JobState, MAX_CHUNK_BYTES};
use ring::digest::{self, SHA256};
use tokio::time::sleep;

use super::encoding::Stored;
use super::ending::{self, Ending};
use super::files::{self, numbered};
use super::status::since;
use super::{Chunk, Job, ReceivedChunk};
use crate::access::Caller;
use crate::batch::unpacking::{JOB_INPUT, inspect};
use crate::error::{Error, ErrorKind, Result};
use plygrid_api::convert::InvalidField;

/// How long a silent upload can still be resumed.
const RESUMABLE_FOR: Duration = Duration::from_secs(24 * 60 * 60);

/// How far a job's upload has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Upload {
    pub chunks: u64,
    pub is_whole: bool,
    /// When its sender was last heard of, in seconds since 1970.
    heard: i64,
    /// It came in a request without a key, which nobody can take up again.
    is_only_attempt: bool,
}

impl Upload {
    /// Reads what the files say of an unfinished upload, given those in the job's own folder.
    pub async fn read(job: &Job, present: &BTreeMap<String, i64>) -> Result<Self> {
        let chunks = job.files.storage.list(files::CHUNKS).await?.files;
        let marks = [files::SPEC, files::SENDING, files::SENDING_ONCE];
        let times = marks.iter().filter_map(|&name| present.get(name)).chain(chunks.values());
        Ok(Self {
            chunks: chunks.len() as u64,
            is_whole: false,
            heard: times.copied().max().unwrap_or(0),
            is_only_attempt: present.contains_key(files::SENDING_ONCE),
        })
    }

    pub fn whole() -> Self {
        Self { is_whole: true, ..Self::default() }
    }

    /// Takes in another look at the files, which may be older. Says whether more has come.
    pub fn advance(&mut self, seen: Self) -> bool {
        let before = (self.chunks, self.is_whole);
        self.chunks = self.chunks.max(seen.chunks);
        self.is_whole |= seen.is_whole;
        self.heard = self.heard.max(seen.heard);
        self.is_only_attempt |= seen.is_only_attempt;
        before != (self.chunks, self.is_whole)
    }
}

impl Job {
    /// Stores a chunk of the input. The same chunk may come again.
    pub async fn accept_chunk(&self, caller: &Caller, number: u64, chunk: Chunk) -> Result<()> {
        let refuse = |predicate: &str| Err(self.refusal(ErrorKind::Precondition, predicate));
        // A client that missed the answer to its last chunk sends it again, and a job with a limit
        // on its games can be done before the rest arrives.
        match (ending::of(self).await?, self.files.has(files::UPLOADED).await?) {
            (Some(Ending { state: JobState::Cancelled, .. }), _) => return refuse("is cancelled"),
            (Some(Ending { state: JobState::Failed, reason }), false) => {
                return refuse(&format!("has failed: {reason}"));
            }
            (None, false) => {}
            _ => return Ok(()),
        }
        if !self.spec.takes_upload() {
            let has_files = !self.spec.stored_files().is_empty();
            return refuse(if has_files { "has its input in the storage" } else { "has no input" });
        }
        match number.checked_sub(1) {
            None if chunk.file.is_empty() => return Err(InvalidField::missing("chunk.file").into()),
            Some(before) if !self.files.has(&numbered(files::CHUNKS, before)).await? => {
                return Err(Error::invalid("number", format_args!("chunk {before} is missing")));
            }
            _ => {}
        }
        self.check_content(number, &chunk).await?;
        let name = numbered(files::CHUNKS, number);
        let is_held = self.files.has(&name).await?;
        if !is_held {
            self.jobs.check_room(caller, chunk.data.len() as u64, number == 0).await?;
        }
        if is_held || !self.files.create(&name, chunk.clone().encode()).await? {
            let held: Chunk = self.files.require(&name).await?;
            if held.unpacked().ok() != chunk.unpacked().ok() || held.last != chunk.last {
                return Err(self.refusal(ErrorKind::AlreadyExists, "has another input"));
            }
        }
        if chunk.last {
            self.files.create(files::UPLOADED, Vec::new()).await?;
        }
        self.wake();
        Ok(())
    }

    /// The first chunk can be unpacked by itself, so that its sender hears of an excess at once.
    async fn check_content(&self, number: u64, chunk: &Chunk) -> Result<()> {
        let data = chunk.unpacked().ok().filter(|data| data.len() <= MAX_CHUNK_BYTES);
        let data = data.ok_or_else(|| {
            Error::invalid("chunk.data", "it is over 4 MiB, or not the zstd that it claims")
        })?;
        if number > 0 || self.spec.tree().is_some() {
            return Ok(());
        }
        let Err(excess) = inspect(self.context(), &chunk.file, data, JOB_INPUT).await? else {
            return Ok(());
        };
        let reason = format!("{}: {excess}", chunk.file);
        // Another input under the same key is not this job's fault.
        if !self.files.has(&numbered(files::CHUNKS, 0)).await? {
            ending::end(self, JobState::Failed, &reason).await?;
        }
        Err(Error::new(ErrorKind::TooLarge, reason))
    }

    /// Stores a file that comes in one request. It is cut the same way every time, so that a second
    /// upload finds its chunks there.
    pub(super) async fn accept_file(
        &self,
        caller: &Caller,
        is_resumable: bool,
        mut slice: ReceivedChunk,
        rest: impl Stream<Item = Result<ReceivedChunk>>,
    ) -> Result<()> {
        let mut rest = pin!(rest);
        let mut file = self.games()?.batch.name.clone();
        let mut digest = digest::Context::new(&SHA256);
        for number in 0.. {
            digest.update(&slice.bytes);
            let last = slice.bytes.len() < MAX_CHUNK_BYTES;
            let chunk = Chunk { file: mem::take(&mut file), data: slice.bytes, zstd: false, last };
            self.accept_chunk(caller, number, chunk).await?;
            drop(slice.turn);
            if last {
                break;
            }
            slice = tokio::select! {
                next = rest.next() => next.ok_or_else(|| Error::invalid("body", "it is cut short"))??,
                never = self.keep_upload_alive(is_resumable) => match never {},
            };
        }
        // An earlier upload must have been the same, though its chunks may be gone.
        let digest = digest.finish();
        self.files.create(files::DIGEST, digest.as_ref().to_vec()).await?;
        if self.files.require_bytes(files::DIGEST).await? != digest.as_ref() {
            return Err(self.refusal(ErrorKind::AlreadyExists, "has another input"));
        }
        Ok(())
    }

    /// Tells every coordinator that a request is still sending the job's input, however slowly.
    async fn keep_upload_alive(&self, is_resumable: bool) -> Infallible {
        let mark = if is_resumable { files::SENDING } else { files::SENDING_ONCE };
        loop {
            // The next chunk comes to any fault of the storage, and reports it.
            let _ = self.files.replace(mark, Vec::new()).await;
            sleep(self.context().limits.silence / 4).await;
        }
    }

    pub(super) fn is_upload_stalled(&self) -> bool {
        let upload = *self.upload.borrow();
        !upload.is_whole && since(upload.heard) > self.context().limits.silence
    }

    /// Cancels the job if its upload will not be finished.
    pub(super) async fn cancel_if_abandoned(&self, created: i64) -> Result<()> {
        let upload = *self.upload.borrow();
        let reason = if upload.is_only_attempt && self.is_upload_stalled() {
            "its upload broke off, and has no key by which to go on"
        } else if since(upload.heard) > RESUMABLE_FOR || since(created) > self.jobs.settings.keep {
            "its upload was never finished"
        } else {
            return Ok(());
        };
        ending::end(self, JobState::Cancelled, reason).await
    }
}
