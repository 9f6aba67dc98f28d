//! Cuts a job's input into parts as it arrives.
//!
//! After an interruption it starts again from the first byte, and comes to the same parts.

use std::cell::RefCell;
use std::io::{self, Cursor, Read};
use std::mem;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use plygrid_api::{MAX_CHUNK_BYTES, v1};
use plygrid_batch::part::{PartWriter, Stored};
use plygrid_batch::{BatchError, Fate, Game, Record, Stream, Unreadable};
use prost::Message;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::job::{Hand, Job};
use super::{Trouble, files};

/// A part is closed early once its games have this much text.
const FULL_PART_BYTES: usize = 8 << 20;
const LOOK_FOR_CHUNK_EVERY: Duration = Duration::from_secs(2);

pub(super) async fn run(job: &Arc<Job>) -> Result<(), Trouble> {
    if job.files.read::<v1::JobSize>(files::SIZE).await?.is_some() {
        return Ok(());
    }
    let (chunks, from_storage) = mpsc::channel(1);
    let (to_storage, mut parts) = mpsc::channel(1);
    let theirs = Arc::clone(job);
    let cutting = tokio::task::spawn_blocking(move || cut(&theirs, from_storage, &to_storage));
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
            memory.parts_cut = number;
        }
        Ok(number)
    };
    let ((), parts) = tokio::try_join!(feed(job, chunks), storing)?;
    let games = cutting.await.map_err(Trouble::other)??;
    job.files.create(files::SIZE, v1::JobSize { parts, games }.encode_to_vec()).await?;
    job.changed.send_replace(());
    Ok(())
}

/// Sends the input's chunks, unpacked, until the last or until no more are wanted.
async fn feed(job: &Job, chunks: mpsc::Sender<v1::Chunk>) -> Result<(), Trouble> {
    let sending = async {
        if job.spec.message.stored_files.is_empty() {
            uploaded(job, &chunks).await
        } else {
            stored(job, &chunks).await
        }
    };
    tokio::select! {
        result = sending => result,
        () = chunks.closed() => Ok(()),
    }
}

async fn uploaded(job: &Job, chunks: &mpsc::Sender<v1::Chunk>) -> Result<(), Trouble> {
    let (mut changed, mut number) = (job.changed.subscribe(), 0);
    loop {
        let name = files::numbered(files::CHUNKS, number);
        let Some(mut chunk) = job.files.read::<v1::Chunk>(&name).await? else {
            let _ = timeout(LOOK_FOR_CHUNK_EVERY, changed.changed()).await;
            continue;
        };
        chunk.data = unpacked(&chunk).map_err(|cause| job.files.damaged(&name, cause))?;
        let last = chunk.last;
        if chunks.send(chunk).await.is_err() || last {
            return Ok(());
        }
        number += 1;
    }
}

pub(super) fn unpacked(chunk: &v1::Chunk) -> io::Result<Vec<u8>> {
    if chunk.zstd {
        zstd::bulk::decompress(&chunk.data, MAX_CHUNK_BYTES)
    } else {
        Ok(chunk.data.clone())
    }
}

async fn stored(job: &Job, chunks: &mpsc::Sender<v1::Chunk>) -> Result<(), Trouble> {
    let storage = &job.jobs.settings.storage;
    // A closed channel ends `feed`, so sending need not be checked.
    for file in &job.spec.message.stored_files {
        let size = storage
            .size(file)
            .await?
            .ok_or_else(|| Trouble::other(format!("the storage has lost {file}")))?;
        let _ = chunks.send(v1::Chunk { file: file.clone(), ..Default::default() }).await;
        for start in (0..size).step_by(MAX_CHUNK_BYTES) {
            let data =
                storage.read_range(file, start..size.min(start + MAX_CHUNK_BYTES as u64)).await?;
            let _ = chunks.send(v1::Chunk { data, ..Default::default() }).await;
        }
    }
    let _ = chunks.send(v1::Chunk { last: true, ..Default::default() }).await;
    Ok(())
}

/// Chunks as the files that they are pieces of.
struct Joined {
    chunks: mpsc::Receiver<v1::Chunk>,
    data: Cursor<Vec<u8>>,
    /// The name of the file that `data` starts, until that file is opened.
    next_file: Option<String>,
    last: bool,
}

impl Joined {
    fn next_file(&mut self) -> io::Result<Option<String>> {
        io::copy(self, &mut io::sink())?;
        Ok(self.next_file.take())
    }
}

impl Read for Joined {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.next_file.is_none() {
            let count = self.data.read(buffer)?;
            if count > 0 || self.last || buffer.is_empty() {
                return Ok(count);
            }
            let chunk = self.chunks.blocking_recv().ok_or(io::ErrorKind::ConnectionAborted)?;
            (self.data, self.last) = (Cursor::new(chunk.data), chunk.last);
            self.next_file = Some(chunk.file).filter(|name| !name.is_empty());
        }
        Ok(0)
    }
}

struct OpenFile<'a>(&'a RefCell<Joined>);

impl Read for OpenFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.borrow_mut().read(buffer)
    }
}

/// Returns the number of games.
fn cut(
    job: &Job,
    chunks: mpsc::Receiver<v1::Chunk>,
    parts: &mpsc::Sender<Vec<u8>>,
) -> Result<u64, Trouble> {
    let joined =
        RefCell::new(Joined { chunks, data: Cursor::default(), next_file: None, last: false });
    let streams = std::iter::from_fn(|| joined.borrow_mut().next_file().transpose()).map(|name| {
        let name =
            name.map_err(|source| BatchError::Read { file: "the input".to_owned(), source })?;
        Ok::<Stream<'_>, _>((name, Box::new(OpenFile(&joined))))
    });
    let send = |part: PartWriter| parts.blocking_send(part.finish()?).map_err(io::Error::other);
    let (mut part, mut part_games, mut part_bytes) = (PartWriter::default(), 0, 0);
    let (mut games, mut written) = (0, Ok(()));
    let read = job.spec.selection.read(streams, None, |record, game| {
        (games, part_games, part_bytes) =
            (games + 1, part_games + 1, part_bytes + record.text.len());
        written = part.push(to_stored(job, &record, game));
        if written.is_ok()
            && (part_games == job.spec.games_in_a_part || part_bytes >= FULL_PART_BYTES)
        {
            (written, part_games, part_bytes) = (send(mem::take(&mut part)), 0, 0);
        }
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    read.map_err(Trouble::other)?;
    written
        .and_then(|()| if part_games > 0 { send(part) } else { Ok(()) })
        .map_err(Trouble::other)?;
    Ok(games)
}

fn to_stored(job: &Job, record: &Record, game: Result<Game, Unreadable>) -> Stored {
    match game {
        Err(Unreadable { line, message }) => Stored::new(record, Fate::Rejected { line, message }),
        Ok(game) if job.spec.message.keep_existing_evals && game.has_evals() => {
            Stored::new(record, Fate::Kept(game))
        }
        Ok(game) => Stored::waiting(record, game),
    }
}
