//! Cuts a job's input into parts as it arrives.
//!
//! After an interruption it starts again from the first byte, and comes to the same parts.

use std::io;
use std::mem;
use std::ops::ControlFlow;
use std::sync::Arc;

use plygrid_api::v1;
use plygrid_api::v1::JobState;
use plygrid_input::ReadError;
use plygrid_output::WriteError;
use plygrid_records::part::PartWriter;
use prost::Message;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use super::chunks::{self, Joined, Stalled};
use super::job::{Hand, Job};
use super::unpacking::JOB_INPUT;
use super::{Trouble, ending, files, upload};

/// A part is closed early once its games have this much text.
const FULL_PART_BYTES: usize = 8 << 20;
const EARLY_READERS: usize = 2;
const READERS_OF_A_SIZE: usize = 2;
/// The bounds between the sizes of input that queue apart.
const SIZES: [u64; 4] = [1 << 20, 16 << 20, 256 << 20, 4 << 30];

/// The threads that may read input. Each holds some chunks, a part and an unpacker's window.
#[derive(Debug)]
pub(super) struct Readers {
    /// For uploads that are under way. Nobody queues for these, so a slow sender holds up no one.
    early: Arc<Semaphore>,
    /// A whole input waits only for others of about its own size.
    by_size: [Arc<Semaphore>; SIZES.len() + 1],
}

impl Default for Readers {
    fn default() -> Self {
        let by_size = std::array::from_fn(|_| Arc::new(Semaphore::new(READERS_OF_A_SIZE)));
        Self { early: Arc::new(Semaphore::new(EARLY_READERS)), by_size }
    }
}

impl Readers {
    /// Waits until the input is whole, or has `chunks` chunks while an early reader is free.
    async fn admit(&self, job: &Job, chunks: u64) -> Result<OwnedSemaphorePermit, Trouble> {
        let mut upload = job.upload.subscribe();
        loop {
            let seen = *upload.borrow_and_update();
            if seen.is_whole {
                let size = chunks::size(job).await?;
                let queue = &self.by_size[SIZES.partition_point(|&bound| bound < size)];
                return Arc::clone(queue).acquire_owned().await.map_err(Trouble::other);
            }
            if seen.chunks >= chunks
                && !upload::is_silent(job)
                && let Ok(place) = Arc::clone(&self.early).try_acquire_owned()
            {
                return Ok(place);
            }
            upload.changed().await.map_err(Trouble::other)?;
        }
    }
}

pub(super) async fn run(job: &Arc<Job>) -> Result<(), Trouble> {
    let mut wanted = 1;
    while !job.files.has(files::SIZE).await? {
        let place = job.jobs.readers.admit(job, wanted).await?;
        match Box::pin(read(job, place)).await? {
            // Waiting for twice as much keeps all attempts together within thrice the work of one.
            Some(Stalled(chunks)) => wanted = 2 * chunks,
            None => break,
        }
    }
    Ok(())
}

async fn read(job: &Arc<Job>, place: OwnedSemaphorePermit) -> Result<Option<Stalled>, Trouble> {
    let (chunks, from_storage) = mpsc::channel(1);
    let (to_storage, mut parts) = mpsc::channel(1);
    let theirs = Arc::clone(job);
    let cutting = tokio::task::spawn_blocking(move || {
        let _place = place;
        cut(&theirs, &Joined::new(from_storage), &to_storage)
    });
    let storing = async {
        let (stored, mut number) = (job.files.numbers(files::INPUT).await?, 0);
        while let Some(part) = parts.recv().await {
            if !stored.contains(&number) {
                job.files.create(&files::numbered(files::INPUT, number), part).await?;
                job.changed.send_replace(());
            }
            number += 1;
            let mut memory = job.memory();
            memory.troubles.remove(&Hand::Ingest);
            memory.parts_cut = memory.parts_cut.max(number);
        }
        Ok(number)
    };
    let (stalled, parts) = tokio::try_join!(chunks::feed(job, chunks), storing)?;
    match cutting.await.map_err(Trouble::other)? {
        Ok(games) => {
            job.files.create(files::SIZE, v1::JobSize { parts, games }.encode_to_vec()).await?;
            job.changed.send_replace(());
        }
        Err(excess) if matches!(excess.downcast_ref(), Some(ReadError::Excess { .. })) => {
            ending::end(job, JobState::Failed, &excess.to_string()).await?;
        }
        Err(_) if stalled.is_some() => return Ok(stalled),
        Err(cause) => return Err(Trouble::other(cause)),
    }
    Ok(None)
}

/// Returns the number of games.
fn cut(job: &Job, input: &Joined, parts: &mpsc::Sender<Vec<u8>>) -> Result<u64, axum::BoxError> {
    let send = |part: PartWriter| parts.blocking_send(part.finish()?).map_err(io::Error::other);
    let (mut part, mut part_games, mut part_bytes) = (PartWriter::default(), 0, 0);
    let (mut games, mut written) = (0, Ok(()));
    let is_wanted = &|| !parts.is_closed();
    job.spec.selection.read_within(JOB_INPUT, is_wanted, input.files(), |record, game| {
        (games, part_games, part_bytes) =
            (games + 1, part_games + 1, part_bytes + record.text.len());
        written = part.push(job.spec.to_stored(&record, game));
        if written.is_ok()
            && (part_games == job.spec.games_in_a_part || part_bytes >= FULL_PART_BYTES)
        {
            (written, part_games, part_bytes) = (send(mem::take(&mut part)), 0, 0);
        }
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    written.and_then(|()| if part_games > 0 { send(part) } else { Ok(()) }).map_err(WriteError)?;
    Ok(games)
}
