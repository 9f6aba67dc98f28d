//! `JobService`.

use std::sync::Arc;

use futures_util::stream::{self, StreamExt};
use plygrid_api::convert::InvalidField;
use plygrid_api::v1;
use plygrid_api::v1::job_service_server::JobService;
use plygrid_records::Table;
use plygrid_tree::TreeFormat;
use tonic::{Request, Response, Status};

use super::{Reply, Responses, caller, responses};
use crate::jobs::{Job, JobSpec, part_format};
use crate::services::Services;

/// A part is sent in messages of this size.
const MESSAGE_BYTES: usize = 1 << 20;

/// The job of this `id`, if the request's caller may see it.
async fn find<T>(services: &Services, request: &Request<T>, id: &str) -> Result<Arc<Job>, Status> {
    Ok(services.jobs()?.get(&caller(request)?, id).await?)
}

#[tonic::async_trait]
impl JobService for Services {
    type FetchPartStream = Responses<v1::FetchPartResponse>;
    type FetchTreeStream = Responses<v1::FetchTreeResponse>;
    type WatchJobStream = Responses<v1::WatchJobResponse>;

    async fn create_job(
        &self,
        request: Request<v1::CreateJobRequest>,
    ) -> Reply<v1::CreateJobResponse> {
        let caller = caller(&request)?;
        let v1::CreateJobRequest { key, spec } = request.into_inner();
        // The reader's version is not a client's to say, so no value of it is refused.
        let spec =
            JobSpec::decode(v1::JobSpec { reader_version: 0, ..spec.unwrap_or_default() }.into())?;
        let job = self.jobs()?.create(&caller, &key, spec).await?;
        Ok(Response::new(v1::CreateJobResponse { job: Some(job.into()) }))
    }

    async fn upload_chunk(
        &self,
        request: Request<v1::UploadChunkRequest>,
    ) -> Reply<v1::UploadChunkResponse> {
        let caller = caller(&request)?;
        let v1::UploadChunkRequest { id, number, chunk } = request.into_inner();
        let job = self.jobs()?.get(&caller, &id).await?;
        let chunk = chunk.ok_or_else(|| InvalidField::missing("chunk"))?;
        job.accept_chunk(&caller, number, chunk.into()).await?;
        Ok(Response::new(v1::UploadChunkResponse {}))
    }

    async fn get_job(&self, request: Request<v1::GetJobRequest>) -> Reply<v1::GetJobResponse> {
        let job = find(self, &request, &request.get_ref().id).await?.status().await;
        Ok(Response::new(v1::GetJobResponse { job: Some(job.into()) }))
    }

    async fn list_jobs(
        &self,
        request: Request<v1::ListJobsRequest>,
    ) -> Reply<v1::ListJobsResponse> {
        let jobs = self.jobs()?.list(&caller(&request)?).await?;
        Ok(Response::new(v1::ListJobsResponse { jobs: jobs.into_iter().map(Into::into).collect() }))
    }

    async fn cancel_job(
        &self,
        request: Request<v1::CancelJobRequest>,
    ) -> Reply<v1::CancelJobResponse> {
        let job = find(self, &request, &request.get_ref().id).await?.cancel().await?;
        Ok(Response::new(v1::CancelJobResponse { job: Some(job.into()) }))
    }

    async fn pause_job(
        &self,
        request: Request<v1::PauseJobRequest>,
    ) -> Reply<v1::PauseJobResponse> {
        let job = find(self, &request, &request.get_ref().id).await?.pause().await?;
        Ok(Response::new(v1::PauseJobResponse { job: Some(job.into()) }))
    }

    async fn resume_job(
        &self,
        request: Request<v1::ResumeJobRequest>,
    ) -> Reply<v1::ResumeJobResponse> {
        let job = find(self, &request, &request.get_ref().id).await?.resume().await?;
        Ok(Response::new(v1::ResumeJobResponse { job: Some(job.into()) }))
    }

    async fn watch_job(
        &self,
        request: Request<v1::WatchJobRequest>,
    ) -> Reply<Self::WatchJobStream> {
        let statuses = find(self, &request, &request.get_ref().id).await?.watch();
        Ok(Response::new(responses(statuses, |job| v1::WatchJobResponse { job: Some(job.into()) })))
    }

    async fn read_tree(
        &self,
        request: Request<v1::ReadTreeRequest>,
    ) -> Reply<v1::ReadTreeResponse> {
        let job = find(self, &request, &request.get_ref().id).await?;
        let v1::ReadTreeRequest { moves, plies, .. } = request.into_inner();
        let positions = job.read_tree(moves, plies).await?.positions;
        Ok(Response::new(v1::ReadTreeResponse {
            positions: positions.into_iter().map(Into::into).collect(),
        }))
    }

    async fn fetch_tree(
        &self,
        request: Request<v1::FetchTreeRequest>,
    ) -> Reply<Self::FetchTreeStream> {
        let v1::FetchTreeRequest { id, format } = request.get_ref();
        let format =
            if format.is_empty() { Some(TreeFormat::Json) } else { TreeFormat::from_name(format) };
        let format = format.ok_or_else(|| InvalidField::new("format", "expected json or pgn"))?;
        let pieces = find(self, &request, id).await?.fetch_tree(format).await?;
        Ok(Response::new(responses(pieces, |data| v1::FetchTreeResponse { data })))
    }

    async fn fetch_part(
        &self,
        request: Request<v1::FetchPartRequest>,
    ) -> Reply<Self::FetchPartStream> {
        let v1::FetchPartRequest { id, number, format, table, partial } = request.get_ref();
        let job = find(self, &request, id).await?;
        let mut bytes = job.part(*number, *partial).await?;
        if !format.is_empty() {
            let format = part_format(format, job.settings()?)?;
            let (tables, _) = job.render(*number, bytes, format).await?;
            let wanted = if table.is_empty() { Table::Moves.name() } else { table };
            let found = tables.into_iter().find(|(table, _)| table.name() == wanted);
            (_, bytes) =
                found.ok_or_else(|| InvalidField::new("table", "the format has no such table"))?;
        }
        let message = |data: &[u8]| v1::FetchPartResponse { data: data.to_vec() };
        let messages = Vec::from_iter(bytes.chunks(MESSAGE_BYTES).map(message));
        Ok(Response::new(stream::iter(messages).map(Ok).boxed()))
    }
}
