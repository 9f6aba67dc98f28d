//! Receives a request's body, in bounded memory however many clients are slow to send theirs.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::sync::Arc;

use axum::body::{BodyDataStream, Bytes};
use axum::extract::{FromRequest, Request};
use axum::http::header;
use futures_util::StreamExt;
use tokio::sync::OwnedSemaphorePermit;
use utoipa::ToSchema;

use super::body_error;
use crate::access::UploadLimits;
use crate::error::{Error, ErrorKind, Result};
use crate::services::Services;

/// So much of any body stays in memory regardless, which spares small requests the disk.
const FREE_BYTES: usize = 4 << 10;

/// PGN, SGF, or a list or table of FEN or EPD; also in gzip, zstd, bzip2 or zip.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary, example = "1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0")]
#[expect(dead_code, reason = "it only describes the body")]
pub(super) struct FileBody(Vec<u8>);

/// A file that is the request's body.
pub(super) struct Upload {
    body: BodyDataStream,
    unread: Bytes,
    /// The length that the request gives, or 0.
    pub announced: u64,
    pub limits: Arc<UploadLimits>,
}

impl FromRequest<Services> for Upload {
    type Rejection = Error;

    async fn from_request(request: Request, services: &Services) -> Result<Self> {
        let kind = request.headers().get(header::CONTENT_TYPE);
        if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
            let advice = "expected the file itself, not a form: curl --data-binary @FILE";
            return Err(Error::invalid("body", advice));
        }
        Ok(Self::new(request, services))
    }
}

impl Upload {
    pub fn new(request: Request, services: &Services) -> Self {
        let length = request.headers().get(header::CONTENT_LENGTH);
        Self {
            announced: length.and_then(|length| length.to_str().ok()?.parse().ok()).unwrap_or(0),
            body: request.into_body().into_data_stream(),
            unread: Bytes::new(),
            limits: Arc::clone(&services.context.limits.uploads),
        }
    }

    /// The next `count` bytes, or fewer at the end.
    pub async fn read(&mut self, count: usize) -> Result<Received> {
        let mut received = Received {
            limits: Arc::clone(&self.limits),
            length: 0,
            start: Vec::new(),
            memory: None,
            rest: None,
        };
        loop {
            let bytes = self.unread.split_to(self.unread.len().min(count - received.length));
            received.push(bytes).await?;
            if received.length == count {
                return Ok(received);
            }
            // Even an empty slice would keep the connection's whole buffer alive during the wait.
            self.unread = Bytes::new();
            let Some(more) = self.body.next().await else { return Ok(received) };
            self.unread = more.map_err(body_error)?;
        }
    }

    /// `advice` ends the refusal of more than `most` bytes.
    pub async fn whole(mut self, most: usize, advice: &str) -> Result<Received> {
        // A client that waits for leave to send is spared the upload.
        if self.announced <= most as u64 {
            let received = self.read(most + 1).await?;
            if received.length <= most {
                return Ok(received);
            }
        }
        let (count, unit) = if most >= 1 << 20 { (most >> 20, "MiB") } else { (most >> 10, "KiB") };
        let cause = format!("it is over {count} {unit}{advice}");
        Err(Error::new(ErrorKind::TooLarge, cause).in_field("body"))
    }
}

/// Some of a body: its start in memory, and any rest in a file without a name.
pub(super) struct Received {
    limits: Arc<UploadLimits>,
    length: usize,
    start: Vec<u8>,
    memory: Option<OwnedSemaphorePermit>,
    rest: Option<File>,
}

impl Received {
    async fn push(&mut self, bytes: Bytes) -> Result<()> {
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
        self.rest = Some(on_disk(&self.limits, write).await?);
        Ok(())
    }

    fn reserve(&mut self, bytes: usize) -> bool {
        let memory = Arc::clone(&self.limits.memory);
        let Ok(more) = memory.try_acquire_many_owned(bytes as u32) else { return false };
        match &mut self.memory {
            Some(held) => held.merge(more),
            None => self.memory = Some(more),
        }
        true
    }

    /// The caller bounds how many bodies it has in memory from here on.
    pub async fn load(self) -> Result<Vec<u8>> {
        let mut bytes = self.start;
        let Some(mut file) = self.rest else { return Ok(bytes) };
        bytes.reserve_exact(self.length - bytes.len());
        let read = move || file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes);
        on_disk(&self.limits, read).await
    }
}

async fn on_disk<T: Send + 'static>(
    limits: &UploadLimits,
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<T> {
    let _turn = limits.disk.take().await;
    tokio::task::spawn_blocking(work).await.map_err(io::Error::from).flatten().map_err(|cause| {
        let cause = format!("many uploads are under way, and the temporary folder fails: {cause}");
        Error::new(ErrorKind::Exhausted, cause)
    })
}
