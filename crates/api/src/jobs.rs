//! The client's end of `JobService`. Every call can be repeated, so each outlasts a restart.

use std::time::{Duration, Instant};

use tonic::{Code, Status};

use crate::convert::InvalidField;
use crate::v1::job_service_client::JobServiceClient;
use crate::{Backoff, Client, ClientError, Connection, RETRY_AFTER, v1};

/// How long a call is repeated while the coordinator is away, or asks the client to slow down.
const PATIENCE: Duration = Duration::from_secs(60);

impl Client {
    /// Stores a job, or finds the one that has this `key`.
    pub async fn create_job(&self, key: &str, spec: &v1::JobSpec) -> Result<v1::Job, ClientError> {
        let request = v1::CreateJobRequest { key: key.to_owned(), spec: Some(spec.clone()) };
        job(self
            .repeat(request, |mut jobs, request| async move { jobs.create_job(request).await })
            .await?
            .job)
    }

    pub async fn upload_chunk(
        &self,
        id: &str,
        number: u64,
        chunk: v1::Chunk,
    ) -> Result<(), ClientError> {
        let request = v1::UploadChunkRequest { id: id.to_owned(), number, chunk: Some(chunk) };
        self.repeat(request, |mut jobs, request| async move { jobs.upload_chunk(request).await })
            .await
            .map(drop)
    }

    pub async fn job(&self, id: &str) -> Result<v1::Job, ClientError> {
        let request = v1::GetJobRequest { id: id.to_owned() };
        job(self
            .repeat(request, |mut jobs, request| async move { jobs.get_job(request).await })
            .await?
            .job)
    }

    pub async fn jobs(&self) -> Result<Vec<v1::Job>, ClientError> {
        let request = v1::ListJobsRequest {};
        Ok(self
            .repeat(request, |mut jobs, request| async move { jobs.list_jobs(request).await })
            .await?
            .jobs)
    }

    pub async fn cancel_job(&self, id: &str) -> Result<v1::Job, ClientError> {
        let request = v1::CancelJobRequest { id: id.to_owned() };
        job(self
            .repeat(request, |mut jobs, request| async move { jobs.cancel_job(request).await })
            .await?
            .job)
    }

    pub async fn pause_job(&self, id: &str) -> Result<v1::Job, ClientError> {
        let request = v1::PauseJobRequest { id: id.to_owned() };
        job(self
            .repeat(request, |mut jobs, request| async move { jobs.pause_job(request).await })
            .await?
            .job)
    }

    pub async fn resume_job(&self, id: &str) -> Result<v1::Job, ClientError> {
        let request = v1::ResumeJobRequest { id: id.to_owned() };
        job(self
            .repeat(request, |mut jobs, request| async move { jobs.resume_job(request).await })
            .await?
            .job)
    }

    /// A whole part, or `None` if it is not finished.
    pub async fn fetch_part(
        &self,
        request: v1::FetchPartRequest,
    ) -> Result<Option<Vec<u8>>, ClientError> {
        let fetch = |mut jobs: JobServiceClient<Connection>, request: v1::FetchPartRequest| async move {
            let (mut pieces, mut bytes) =
                (jobs.fetch_part(request).await?.into_inner(), Vec::new());
            while let Some(piece) = pieces.message().await? {
                bytes.extend(piece.data);
            }
            Ok(tonic::Response::new(bytes))
        };
        match self.repeat(request, fetch).await {
            Err(ClientError::Refused { code: Code::NotFound, .. }) => Ok(None),
            fetched => fetched.map(Some),
        }
    }

    async fn repeat<R: Clone, T, F>(
        &self,
        request: R,
        call: impl Fn(JobServiceClient<Connection>, R) -> F,
    ) -> Result<T, ClientError>
    where
        F: Future<Output = Result<tonic::Response<T>, Status>>,
    {
        let (started, mut backoff) = (Instant::now(), Backoff::default());
        loop {
            let status = match call(self.jobs.clone(), request.clone()).await {
                Ok(response) => return Ok(response.into_inner()),
                Err(status) => status,
            };
            let pause = match (self.error(&status), retry_after(&status)) {
                (error, _) if started.elapsed() >= PATIENCE => return Err(error),
                (ClientError::Connection { .. }, _) => backoff.next_pause(),
                (_, Some(pause)) => pause.min(PATIENCE),
                (error, None) => return Err(error),
            };
            tokio::time::sleep(pause).await;
        }
    }
}

fn retry_after(status: &Status) -> Option<Duration> {
    Some(Duration::from_secs(status.metadata().get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?))
}

fn job(job: Option<v1::Job>) -> Result<v1::Job, ClientError> {
    Ok(job.ok_or_else(|| InvalidField::missing("job"))?)
}
