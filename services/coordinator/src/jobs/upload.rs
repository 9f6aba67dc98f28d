//! Takes in a job's chunks, and notices when they have stopped coming.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::time::Duration;

use plygrid_api::convert::InvalidField;
use plygrid_api::v1::JobState;
use plygrid_api::{MAX_CHUNK_BYTES, v1};
use prost::Message;
use tokio::time::sleep;
use tonic::Status;

use super::files::{self, numbered};
use super::job::{Job, since};
use super::unpacking::{JOB_INPUT, inspect};
use super::{Trouble, chunks, ending};
use crate::access::Caller;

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
    pub async fn read(job: &Job, present: &BTreeMap<String, i64>) -> Result<Self, Trouble> {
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

pub(super) fn is_silent(job: &Job) -> bool {
    let upload = *job.upload.borrow();
    !upload.is_whole && since(upload.heard) > job.coordinator.limits.silence
}

/// Cancels a job whose upload will not be finished.
pub(super) async fn give_up_if_lost(job: &Job, created: i64) -> Result<(), Trouble> {
    let upload = *job.upload.borrow();
    let reason = if upload.is_only_attempt && is_silent(job) {
        "its upload broke off, and has no key by which to go on"
    } else if since(upload.heard) > RESUMABLE_FOR || since(created) > job.jobs.settings.keep {
        "its upload was never finished"
    } else {
        return Ok(());
    };
    ending::end(job, JobState::Cancelled, reason).await
}

/// Tells every coordinator that a request is still sending the job's input, however slowly.
pub(super) async fn vouch(job: &Job, is_resumable: bool) -> Infallible {
    let mark = if is_resumable { files::SENDING } else { files::SENDING_ONCE };
    loop {
        // The next chunk comes to any fault of the storage, and reports it.
        let _ = job.files.replace(mark, Vec::new()).await;
        sleep(job.coordinator.limits.silence / 4).await;
    }
}

pub(super) async fn accept(
    job: &Job,
    caller: &Caller,
    number: u64,
    chunk: v1::Chunk,
) -> Result<(), Status> {
    let id = &job.id;
    // A client that missed the answer to its last chunk sends it again, and a job with a limit
    // on its games can be done before the rest arrives.
    match (ending::of(job).await?, job.files.has(files::UPLOADED).await?) {
        (Some(end), _) if end.state() == JobState::Cancelled => {
            return Err(Status::failed_precondition(format!("job {id} is cancelled")));
        }
        (Some(end), false) if end.state() == JobState::Failed => {
            let reason = end.reason;
            return Err(Status::failed_precondition(format!("job {id} has failed: {reason}")));
        }
        (None, false) => {}
        _ => return Ok(()),
    }
    if !job.spec.message.stored_files.is_empty() {
        return Err(Status::failed_precondition(format!("job {id} has its input in the storage")));
    }
    match number.checked_sub(1) {
        None if chunk.file.is_empty() => return Err(InvalidField::missing("chunk.file").into()),
        Some(before) if !job.files.has(&numbered(files::CHUNKS, before)).await? => {
            let cause = format_args!("chunk {before} is missing");
            return Err(InvalidField::new("number", cause).into());
        }
        _ => {}
    }
    check_content(job, number, &chunk).await?;
    let name = numbered(files::CHUNKS, number);
    let is_held = job.files.has(&name).await?;
    if !is_held {
        job.jobs.check_room(caller, chunk.data.len() as u64)?;
    }
    if is_held || !job.files.create(&name, chunk.encode_to_vec()).await? {
        let held: v1::Chunk = job.files.expect(&name).await?;
        if chunks::unpacked(&held).ok() != chunks::unpacked(&chunk).ok() || held.last != chunk.last
        {
            return Err(Status::already_exists(format!("job {id} has another input")));
        }
    }
    if chunk.last {
        job.files.create(files::UPLOADED, Vec::new()).await?;
    }
    job.changed.send_replace(());
    Ok(())
}

/// The first chunk can be unpacked by itself, so that its sender hears of an excess at once.
async fn check_content(job: &Job, number: u64, chunk: &v1::Chunk) -> Result<(), Status> {
    let data = chunks::unpacked(chunk).ok().filter(|data| data.len() <= MAX_CHUNK_BYTES);
    let data = data.ok_or_else(|| {
        InvalidField::new("chunk.data", "it is over 4 MiB, or not the zstd that it claims")
    })?;
    if number == 0
        && let Err(excess) = inspect(&chunk.file, data, JOB_INPUT).await?
    {
        let reason = format!("{}: {excess}", chunk.file);
        // Another input under the same key is not this job's fault.
        if !job.files.has(&numbered(files::CHUNKS, 0)).await? {
            ending::end(job, JobState::Failed, &reason).await?;
        }
        return Err(Status::out_of_range(reason));
    }
    Ok(())
}
