//! Receives a request's body, in bounded memory however many clients are slow to send theirs.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use axum::body::{Body, BodyDataStream, Bytes};
use axum::extract::{FromRequest, Request};
use axum::http::header;
use futures_util::StreamExt;
use plygrid_api::convert::InvalidField;
use tokio::sync::{Semaphore, SemaphorePermit};
use tonic::Status;

use super::Refusal;

/// The bytes that all bodies may have in memory while they come. The rest waits on disk.
static MEMORY: Semaphore = Semaphore::const_new(32 << 20);
/// The threads that may work on those files.
static DISK: Semaphore = Semaphore::const_new(4);
/// So much of any body stays in memory regardless, which spares small requests the disk.
const FREE_BYTES: usize = 4 << 10;

/// A file that is the request's body.
pub(super) struct Upload {
    body: BodyDataStream,
    unread: Bytes,
}

impl<S: Sync> FromRequest<S> for Upload {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self, Refusal> {
        let kind = request.headers().get(header::CONTENT_TYPE);
        if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
            let advice = "expected the file itself, not a form: curl --data-binary @FILE";
            return Err(InvalidField::new("body", advice).into());
        }
        Ok(Self::new(request.into_body()))
    }
}

impl Upload {
    pub fn new(body: Body) -> Self {
        Self { body: body.into_data_stream(), unread: Bytes::new() }
    }

    /// The length that the request gives, or 0.
    pub fn announced(&self) -> u64 {
        http_body::Body::size_hint(&self.body).lower()
    }

    /// The next `count` bytes, or fewer at the end.
    pub async fn read(&mut self, count: usize) -> Result<Received, Status> {
        let mut received = Received::default();
        loop {
            let bytes = self.unread.split_to(self.unread.len().min(count - received.length));
            received.push(bytes).await?;
            if received.length == count {
                return Ok(received);
            }
            // Even an empty slice would keep the connection's whole buffer alive during the wait.
            self.unread = Bytes::new();
            let Some(more) = self.body.next().await else { return Ok(received) };
            self.unread = more.map_err(|cause| match cause.into_inner().downcast::<Status>() {
                Ok(status) => *status,
                Err(cause) => InvalidField::new("body", cause).into(),
            })?;
        }
    }

    /// `advice` ends the refusal of more than `most` bytes.
    pub async fn whole(mut self, most: usize, advice: &str) -> Result<Received, Status> {
        // A client that waits for leave to send is spared the upload.
        if self.announced() <= most as u64 {
            let received = self.read(most + 1).await?;
            if received.length <= most {
                return Ok(received);
            }
        }
        let (count, unit) = if most >= 1 << 20 { (most >> 20, "MiB") } else { (most >> 10, "KiB") };
        Err(Status::out_of_range(format!("body: it is over {count} {unit}{advice}")))
    }
}

/// Some of a body: its start in memory, and any rest in a file without a name.
#[derive(Default)]
pub(super) struct Received {
    length: usize,
    start: Vec<u8>,
    memory: Option<SemaphorePermit<'static>>,
    rest: Option<File>,
}

impl Received {
    async fn push(&mut self, bytes: Bytes) -> Result<(), Status> {
        self.length += bytes.len();
        if self.rest.is_none() && (self.length <= FREE_BYTES || self.reserve(bytes.len())) {
            self.start.extend_from_slice(&bytes);
            return Ok(());
        }
        let file = self.rest.take();
        let write = move || {
            let mut file = file.map_or_else(tempfile::tempfile, Ok)?;
            file.write_all(&bytes).map(|()| file)
        };
        self.rest = Some(on_disk(write).await?);
        Ok(())
    }

    fn reserve(&mut self, bytes: usize) -> bool {
        let Ok(more) = MEMORY.try_acquire_many(bytes as u32) else { return false };
        match &mut self.memory {
            Some(held) => held.merge(more),
            None => self.memory = Some(more),
        }
        true
    }

    /// The caller bounds how many bodies it has in memory from here on.
    pub async fn load(self) -> Result<Vec<u8>, Status> {
        let mut bytes = self.start;
        let Some(mut file) = self.rest else { return Ok(bytes) };
        bytes.reserve_exact(self.length - bytes.len());
        on_disk(move || file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes))
            .await
    }
}

async fn on_disk<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<T, Status> {
    let _turn = DISK.acquire().await;
    tokio::task::spawn_blocking(work).await.map_err(io::Error::from).flatten().map_err(|cause| {
        let cause = format!("many uploads are under way, and the temporary folder fails: {cause}");
        Status::resource_exhausted(cause)
    })
}
