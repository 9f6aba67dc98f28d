//! Cuts a job's input into parts as it arrives, on one coordinator at a time.
//!
//! After an interruption it starts again from the first byte, and comes to the same parts.

use std::io;
use std::mem;
use std::sync::Arc;

use plygrid_api::{JobSize, JobState};
use plygrid_input::ReadError;
use plygrid_records::part::PartWriter;
use tokio::sync::mpsc;

use super::chunks::{self, ChunkReader, Stalled};
use super::encoding::Stored;
use super::job::{Job, JobTask};
use super::{GamesSpec, ending, exclusive, files};
use crate::access::{Turn, Turns};
use crate::batch::StoreGamesError;
use crate::batch::unpacking::JOB_INPUT;
use crate::error::{Error, Result};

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
    early: Turns,
    /// A whole input waits only for others of about its own size.
    by_size: [Turns; SIZES.len() + 1],
}

impl Default for Readers {
    fn default() -> Self {
        let by_size = std::array::from_fn(|_| Turns::new(READERS_OF_A_SIZE));
        Self { early: Turns::new(EARLY_READERS), by_size }
    }
}

impl Readers {
    /// Waits until the input is whole, or has `chunks` chunks while an early reader is free.
    async fn admit(&self, job: &Job, chunks: u64) -> Result<Turn> {
        let mut upload = job.upload.subscribe();
        loop {
            let seen = *upload.borrow_and_update();
            if seen.is_whole {
                let size = chunks::size(job).await?;
                return Ok(self.by_size[SIZES.partition_point(|&bound| bound < size)].take().await);
            }
            if seen.chunks >= chunks
                && !job.is_upload_stalled()
                && let Some(turn) = self.early.try_take()
            {
                return Ok(turn);
            }
            upload.changed().await.map_err(Error::internal)?;
        }
    }
}

pub(super) async fn run(job: &Arc<Job>) -> Result<()> {
    let mut wanted = 1;
    while !job.files.has(files::SIZE).await? {
        let turn = job.jobs.readers.admit(job, wanted).await?;
        let reading = Box::pin(read(job, turn));
        let Some(stalled) = exclusive::leased(job, &job.input_queue, reading).await? else {
            job.memory().errors.remove(&JobTask::Main);
            exclusive::pause(job).await;
            // The runners are to look for what the other coordinator has cut.
            job.wake();
            continue;
        };
        let Some(Stalled(chunks)) = stalled? else { break };
        // Waiting for twice as much keeps all attempts together within thrice the work of one.
        wanted = 2 * chunks;
        exclusive::give_up(job, &job.input_queue).await?;
    }
    Ok(())
}

async fn read(job: &Arc<Job>, turn: Turn) -> Result<Option<Stalled>> {
    let (chunks, from_storage) = mpsc::channel(1);
    let (to_storage, mut parts) = mpsc::channel(1);
    let spec = job.games()?.clone();
    let cutting = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        cut(&spec, &ChunkReader::new(from_storage), &to_storage)
    });
    let storing = async {
        let stored = job.files.numbers(files::INPUT).await?;
        let mut number = 0;
        while let Some(part) = parts.recv().await {
            if !stored.contains(&number) {
                job.files.create(&files::numbered(files::INPUT, number), part).await?;
                job.wake();
            }
            number += 1;
            let mut memory = job.memory();
            memory.errors.remove(&JobTask::Main);
            memory.parts_cut = memory.parts_cut.max(number);
        }
        Ok::<_, Error>(number)
    };
    let (stalled, parts) = tokio::try_join!(chunks::feed(job, chunks), storing)?;
    match cutting.await? {
        Ok(games) => {
            job.files.create(files::SIZE, JobSize { parts, games }.encode()).await?;
            job.wake();
        }
        Err(StoreGamesError::Read(excess @ ReadError::Excess { .. })) => {
            ending::end(job, JobState::Failed, &excess.to_string()).await?;
        }
        Err(_) if stalled.is_some() => return Ok(stalled),
        Err(cause) => return Err(Error::internal(cause)),
    }
    Ok(None)
}

/// Returns the number of games.
fn cut(
    spec: &GamesSpec,
    input: &ChunkReader,
    parts: &mpsc::Sender<Vec<u8>>,
) -> Result<u64, StoreGamesError> {
    let send = |part: PartWriter| parts.blocking_send(part.finish()?).map_err(io::Error::other);
    let mut part = PartWriter::default();
    let (mut games, mut part_games, mut part_bytes) = (0, 0, 0);
    let is_wanted = &|| !parts.is_closed();
    spec.batch.read(JOB_INPUT, is_wanted, input.files(), |record, game| {
        games += 1;
        part_games += 1;
        part_bytes += record.text.len();
        part.push(spec.batch.to_stored(&record, game))?;
        if part_games == spec.games_in_a_part || part_bytes >= FULL_PART_BYTES {
            (part_games, part_bytes) = (0, 0);
            send(mem::take(&mut part))?;
        }
        Ok(())
    })?;
    if part_games > 0 {
        send(part)?;
    }
    Ok(games)
}
