//! What a job's tree starts from: a position, another job's tree, or an upload.

use std::io::{self, Read};
use std::sync::Arc;

use plygrid_api::{TreeOrigin, TreeQuery};
use plygrid_model::Limit;
use plygrid_tree::{Seed, TreeFormat};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

use crate::access::{Caller, Room};
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::chunks::{self, ChunkReader};
use crate::jobs::{Job, Jobs, files};

/// Checks a request to grow another job's tree, and returns the limit that its searches get.
pub(in crate::jobs) async fn check_source(
    jobs: &Arc<Jobs>,
    caller: &Caller,
    id: &str,
    query: &TreeQuery,
) -> Result<Limit> {
    let options = query.options.clone();
    let check = move |tree: &mut plygrid_tree::Exploration| {
        tree.read().aim(&options)?;
        Ok(if options.limit.is_none() { tree.settings().limit() } else { options.limit })
    };
    let source = jobs.get(caller, id).await.map_err(|error| error.in_field("from"))?;
    source.with_tree(check).await?.map_err(|error: plygrid_tree::InvalidSetting| error.into())
}

/// Waits until the job has all that its tree starts from.
pub(super) async fn gather(job: &Arc<Job>, query: &TreeQuery) -> Result<()> {
    match &query.origin {
        TreeOrigin::Job(id) if !job.files.has(files::SEED).await? => {
            let source = job.jobs.find(id).await?;
            let source = source.ok_or_else(|| Error::invalid("from", "that job has expired"))?;
            job.files.create(files::SEED, source.packed_tree(TreeFormat::Json).await?).await?;
        }
        TreeOrigin::Upload => {
            job.upload
                .subscribe()
                .wait_for(|upload| upload.is_whole)
                .await
                .map_err(Error::internal)?;
        }
        TreeOrigin::Job(_) | TreeOrigin::Position(_) => {}
    }
    Ok(())
}

/// The seed of a job that has gathered it.
pub(super) async fn load(job: &Job, room: &Arc<Room>) -> Result<Seed> {
    let room = Arc::clone(room);
    match &job.tree_query()?.origin {
        TreeOrigin::Position(game) => Ok(Seed::new((**game).clone())),
        TreeOrigin::Job(_) => {
            let packed = job.files.require_bytes(files::SEED).await?;
            let unpack =
                move || parse(zstd::Decoder::new(&packed[..]).map_err(Error::internal)?, &room);
            spawn_blocking(unpack).await?
        }
        TreeOrigin::Upload => {
            // A job that has ended no longer follows its upload.
            job.upload.send_modify(|upload| upload.is_whole = true);
            let (sender, chunks) = mpsc::channel(1);
            let reading = spawn_blocking(move || {
                let chunks = ChunkReader::new(chunks);
                let (_, file) = chunks
                    .files()
                    .next()
                    .ok_or_else(|| Error::invalid("from", "it is empty"))?
                    .map_err(Error::internal)?;
                parse(file, &room)
            });
            chunks::feed(job, sender).await?;
            reading.await?
        }
    }
}

fn parse(json: impl Read, room: &Room) -> Result<Seed> {
    let mut input = Metered { input: json, room, bytes: 0, refusal: None };
    let parsed = Seed::from_json(&mut input);
    match input.refusal {
        Some(refusal) => Err(refusal),
        None => parsed.map_err(|cause| Error::new(ErrorKind::Invalid, cause).in_field("from")),
    }
}

/// Takes room for what it reads: the positions of a file, and then those of the tree in their place.
struct Metered<'a, R> {
    input: R,
    room: &'a Room,
    bytes: u64,
    refusal: Option<Error>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.bytes += count as u64;
        self.refusal = self.room.resize(self.bytes * 3 / 2).err();
        self.refusal.as_ref().map_or(Ok(count), |_| Err(io::ErrorKind::OutOfMemory.into()))
    }
}
