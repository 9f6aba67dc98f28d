//! A job's input as chunks from the storage, and those as files for a thread to read.

use std::cell::RefCell;
use std::io::{self, Cursor, Read};

use plygrid_api::MAX_CHUNK_BYTES;
use plygrid_input::{ReadError, Stream};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::{Job, files};
use crate::error::{Error, Result};

/// Some bytes of a job's input, cut anywhere.
#[derive(Clone, Debug, Default)]
pub(crate) struct Chunk {
    /// If not empty, the chunk starts a new file with this name.
    pub file: String,
    pub data: Vec<u8>,
    /// Whether `data` is packed.
    pub zstd: bool,
    pub last: bool,
}

impl Chunk {
    pub(super) fn unpacked(&self) -> io::Result<Vec<u8>> {
        if self.zstd {
            zstd::bulk::decompress(&self.data, MAX_CHUNK_BYTES)
        } else {
            Ok(self.data.clone())
        }
    }
}

/// An upload has stalled after this many chunks.
pub(super) struct Stalled(pub u64);

/// Sends the input's chunks, unpacked, until the last or until no more are wanted.
pub(super) async fn feed(job: &Job, chunks: mpsc::Sender<Chunk>) -> Result<Option<Stalled>> {
    let sending = async {
        if job.spec.takes_upload() {
            uploaded(job, &chunks).await
        } else {
            stored(job, &chunks).await.map(|()| None)
        }
    };
    tokio::select! {
        result = sending => result,
        () = chunks.closed() => Ok(None),
    }
}

async fn uploaded(job: &Job, chunks: &mpsc::Sender<Chunk>) -> Result<Option<Stalled>> {
    let mut upload = job.upload.subscribe();
    let mut number = 0;
    loop {
        let arrival = upload.wait_for(|upload| upload.is_whole || upload.chunks > number);
        if timeout(job.context().limits.silence, arrival).await.is_err() {
            return Ok(Some(Stalled(number)));
        }
        let name = files::numbered(files::CHUNKS, number);
        let mut chunk: Chunk = job.files.require(&name).await?;
        chunk.data = chunk.unpacked().map_err(|cause| job.files.damaged(&name, cause))?;
        let last = chunk.last;
        if chunks.send(chunk).await.is_err() || last {
            return Ok(None);
        }
        number += 1;
    }
}

async fn stored(job: &Job, chunks: &mpsc::Sender<Chunk>) -> Result<()> {
    let storage = &job.jobs.settings.storage;
    // A closed channel ends `feed`, so sending need not be checked.
    for file in job.spec.stored_files() {
        let size = stored_size(job, file).await?;
        let _ = chunks.send(Chunk { file: file.clone(), ..Default::default() }).await;
        for start in (0..size).step_by(MAX_CHUNK_BYTES) {
            let data =
                storage.read_range(file, start..size.min(start + MAX_CHUNK_BYTES as u64)).await?;
            let _ = chunks.send(Chunk { data, ..Default::default() }).await;
        }
    }
    let _ = chunks.send(Chunk { last: true, ..Default::default() }).await;
    Ok(())
}

async fn stored_size(job: &Job, file: &str) -> Result<u64> {
    let size = job.jobs.settings.storage.size(file).await?;
    size.ok_or_else(|| Error::internal(format!("the storage has lost {file}")))
}

/// The bytes of an input that is whole.
pub(super) async fn size(job: &Job) -> Result<u64> {
    let mut size = job.files.storage.sizes(files::CHUNKS).await?.values().sum();
    for file in job.spec.stored_files() {
        size += stored_size(job, file).await?;
    }
    Ok(size)
}

/// Joins chunks into the files that they were cut from.
pub(super) struct ChunkReader(RefCell<State>);

struct State {
    chunks: mpsc::Receiver<Chunk>,
    data: Cursor<Vec<u8>>,
    /// The name of the file that `data` starts, until that file is opened.
    next_file: Option<String>,
    last: bool,
}

impl ChunkReader {
    pub fn new(chunks: mpsc::Receiver<Chunk>) -> Self {
        Self(RefCell::new(State { chunks, data: Cursor::default(), next_file: None, last: false }))
    }

    pub fn files(&self) -> impl Iterator<Item = Result<Stream<'_>, ReadError>> {
        std::iter::from_fn(move || {
            let mut file = self;
            if let Err(source) = io::copy(&mut file, &mut io::sink()) {
                return Some(Err(ReadError::Read { file: "the input".to_owned(), source }));
            }
            Some(Ok((self.0.borrow_mut().next_file.take()?, Box::new(file) as _)))
        })
    }
}

/// Reads the file that is open.
impl Read for &ChunkReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let state = &mut *self.0.borrow_mut();
        while state.next_file.is_none() {
            let count = state.data.read(buffer)?;
            if count > 0 || state.last || buffer.is_empty() {
                return Ok(count);
            }
            let chunk = state.chunks.blocking_recv().ok_or(io::ErrorKind::ConnectionAborted)?;
            (state.data, state.last) = (Cursor::new(chunk.data), chunk.last);
            state.next_file = Some(chunk.file).filter(|name| !name.is_empty());
        }
        Ok(0)
    }
}
