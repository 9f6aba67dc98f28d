//! The client's end of `JobService`. Every call can be repeated, so each outlasts a restart.

use std::time::{Duration, Instant};

use backon::Retryable;
use plygrid_tree::TreeFormat;
use tonic::{Code, Response, Status, Streaming};

use crate::convert::InvalidField;
use crate::{BACKOFF, Client, ClientError, RETRY_AFTER, v1};

/// How long a call is repeated while the coordinator is away, or asks the client to slow down.
const PATIENCE: Duration = Duration::from_secs(60);

impl Client {
    /// Stores a job, or finds the one that has this `key`.
    pub async fn create_job(&self, key: &str, spec: &v1::JobSpec) -> Result<v1::Job, ClientError> {
        let request = || v1::CreateJobRequest { key: key.to_owned(), spec: Some(spec.clone()) };
        job(self.repeat(|| async { self.jobs.clone().create_job(request()).await }).await?.job)
    }

    pub async fn upload_chunk(
        &self,
        id: &str,
        number: u64,
        chunk: v1::Chunk,
    ) -> Result<(), ClientError> {
        let request = v1::UploadChunkRequest { id: id.to_owned(), number, chunk: Some(chunk) };
        let call = || async { self.jobs.clone().upload_chunk(request.clone()).await };
        self.repeat(call).await.map(drop)
    }

    pub async fn job(&self, id: &str) -> Result<v1::Job, ClientError> {
        let request = || v1::GetJobRequest { id: id.to_owned() };
        job(self.repeat(|| async { self.jobs.clone().get_job(request()).await }).await?.job)
    }

    pub async fn jobs(&self) -> Result<Vec<v1::Job>, ClientError> {
        let call = || async { self.jobs.clone().list_jobs(v1::ListJobsRequest {}).await };
        Ok(self.repeat(call).await?.jobs)
    }

    pub async fn cancel_job(&self, id: &str) -> Result<v1::Job, ClientError> {
        let request = || v1::CancelJobRequest { id: id.to_owned() };
        job(self.repeat(|| async { self.jobs.clone().cancel_job(request()).await }).await?.job)
    }

    pub async fn pause_job(&self, id: &str) -> Result<v1::Job, ClientError> {
        let request = || v1::PauseJobRequest { id: id.to_owned() };
        job(self.repeat(|| async { self.jobs.clone().pause_job(request()).await }).await?.job)
    }

    pub async fn resume_job(&self, id: &str) -> Result<v1::Job, ClientError> {
        let request = || v1::ResumeJobRequest { id: id.to_owned() };
        job(self.repeat(|| async { self.jobs.clone().resume_job(request()).await }).await?.job)
    }

    /// A whole part, or `None` if it is not finished.
    pub async fn fetch_part(
        &self,
        request: v1::FetchPartRequest,
    ) -> Result<Option<Vec<u8>>, ClientError> {
        let fetch = || async {
            let pieces = self.jobs.clone().fetch_part(request.clone()).await?;
            joined(pieces, |piece| piece.data).await
        };
        match self.repeat(fetch).await {
            Err(ClientError::Refused { code: Code::NotFound, .. }) => Ok(None),
            fetched => fetched.map(Some),
        }
    }

    /// The position that `moves` lead to in a job's tree, and those up to `plies` below it.
    pub async fn read_tree(
        &self,
        id: &str,
        moves: &[String],
        plies: u32,
    ) -> Result<Vec<v1::TreePosition>, ClientError> {
        let request = || v1::ReadTreeRequest { id: id.to_owned(), moves: moves.to_vec(), plies };
        Ok(self.repeat(|| async { self.jobs.clone().read_tree(request()).await }).await?.positions)
    }

    /// All of a job's tree, as far as it has come.
    pub async fn fetch_tree(&self, id: &str, format: TreeFormat) -> Result<Vec<u8>, ClientError> {
        let request = v1::FetchTreeRequest { id: id.to_owned(), format: format.name().to_owned() };
        let fetch = || async {
            let pieces = self.jobs.clone().fetch_tree(request.clone()).await?;
            joined(pieces, |piece| piece.data).await
        };
        self.repeat(fetch).await
    }

    async fn repeat<T, F>(&self, call: impl FnMut() -> F) -> Result<T, ClientError>
    where
        F: Future<Output = Result<Response<T>, Status>>,
    {
        let started = Instant::now();
        let pause = |status: &Status, backoff| match self.error(status) {
            _ if started.elapsed() >= PATIENCE => None,
            ClientError::Connection { .. } => backoff,
            _ => Some(retry_after(status)?.min(PATIENCE)),
        };
        let response = call.retry(BACKOFF).adjust(pause).await;
        response.map(Response::into_inner).map_err(|status| self.error(&status))
    }
}

async fn joined<M>(
    pieces: Response<Streaming<M>>,
    data: fn(M) -> Vec<u8>,
) -> Result<Response<Vec<u8>>, Status> {
    let (mut pieces, mut bytes) = (pieces.into_inner(), Vec::new());
    while let Some(piece) = pieces.message().await? {
        bytes.extend(data(piece));
    }
    Ok(Response::new(bytes))
}

fn retry_after(status: &Status) -> Option<Duration> {
    Some(Duration::from_secs(status.metadata().get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?))
}

fn job(job: Option<v1::Job>) -> Result<v1::Job, ClientError> {
    Ok(job.ok_or_else(|| InvalidField::missing("job"))?)
}
