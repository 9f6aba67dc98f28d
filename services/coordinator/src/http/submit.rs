//! `POST /api/jobs`: `CreateJob` and every `UploadChunk` in one request.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use plygrid_api::convert::InvalidField;
use plygrid_api::v1::job_service_server::JobService;
use plygrid_api::{MAX_CHUNK_BYTES, v1};
use ring::digest::{Context, SHA256};
use tokio::sync::{Semaphore, SemaphorePermit};
use tonic::Status;

use super::Reply;
use super::extract::Parameters;
use super::jobs::shown;
use super::upload::Upload;
use super::work::{Work, refuse};
use crate::Coordinator;
use crate::access::Caller;
use crate::jobs::JobApi;
use crate::jobs::unpacking::JOB_INPUT;

/// Chunks that are in memory on their way to the storage. None of them waits for a client.
static STORING: Semaphore = Semaphore::const_new(4);

type Turn = Option<SemaphorePermit<'static>>;

pub(super) async fn submit(
    State(coordinator): State<Coordinator>,
    caller: Caller,
    Parameters(work): Parameters<Work>,
    mut upload: Upload,
) -> Reply {
    refuse("table", work.table.as_ref()).and(refuse("progress", work.progress))?;
    // In a spec, no format stands for the default.
    if work.format.as_deref() == Some("") {
        return Err(InvalidField::new("format", "expected pgn, sgf, jsonl, csv or parquet").into());
    }
    let (key, api) = (work.key.clone().unwrap_or_default(), JobApi(coordinator));
    api.check_room(&caller, &key, upload.announced())?;
    let (head, turn) = next_chunk(&mut upload).await?;
    let (spec, head) = work.spec(head, JOB_INPUT).await?;
    let spec = v1::JobSpec {
        format: work.format.unwrap_or_default(),
        input_digest: format!("{:08x}", crc32c::crc32c(&head.bytes)),
        ..spec
    };
    let first = v1::Chunk { file: spec.name.clone(), data: head.bytes, ..Default::default() };
    // A task of its own outlives a client that leaves, and can end the job that it left behind.
    let storing = tokio::spawn(async move {
        let is_resumable = !key.is_empty();
        let request = caller.request(v1::CreateJobRequest { key, spec: Some(spec) });
        let id = api.create_job(request).await?.into_inner().job.unwrap_or_default().id;
        let sender = Sender { api, caller, id, is_resumable };
        let stored = sender.send(first, turn, upload).await;
        let Sender { api, caller, id, .. } = sender;
        if let (Err(status), false) = (&stored, is_resumable) {
            api.abandon(&caller, &id, status.message()).await?;
        }
        stored?;
        api.get_job(caller.request(v1::GetJobRequest { id })).await
    });
    let job = storing.await.map_err(|panic| Status::internal(panic.to_string()))??;
    Ok((StatusCode::CREATED, shown(job.into_inner().job)).into_response())
}

async fn next_chunk(upload: &mut Upload) -> Result<(Vec<u8>, Turn), Status> {
    let received = upload.read(MAX_CHUNK_BYTES).await?;
    let turn = STORING.acquire().await.ok();
    Ok((received.load().await?, turn))
}

struct Sender {
    api: JobApi,
    caller: Caller,
    id: String,
    is_resumable: bool,
}

impl Sender {
    /// Cuts a file the same way every time, so that a second upload finds its chunks there.
    async fn send(
        &self,
        mut chunk: v1::Chunk,
        mut turn: Turn,
        mut rest: Upload,
    ) -> Result<(), Status> {
        let Self { api, caller, id, is_resumable } = self;
        let mut digest = Context::new(&SHA256);
        for number in 0.. {
            digest.update(&chunk.data);
            let last = chunk.data.len() < MAX_CHUNK_BYTES;
            let whole = Some(v1::Chunk { last, ..chunk });
            let request = v1::UploadChunkRequest { id: id.clone(), number, chunk: whole };
            api.upload_chunk(caller.request(request)).await?;
            drop(turn);
            if last {
                break;
            }
            let data;
            (data, turn) = api.receiving(caller, id, *is_resumable, next_chunk(&mut rest)).await?;
            chunk = v1::Chunk { data, ..Default::default() };
        }
        api.check_digest(caller, id, digest.finish().as_ref()).await
    }
}
