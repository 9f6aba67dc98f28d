//! `JobService`.

use std::sync::Arc;

use futures_util::stream::{self, BoxStream, StreamExt};
use plygrid_api::convert::InvalidField;
use plygrid_api::v1::JobState;
use plygrid_api::v1::job_service_server::JobService;
use plygrid_api::{MAX_CHUNK_BYTES, v1};
use plygrid_batch::part::render;
use plygrid_batch::{Credit, Table};
use prost::Message;
use ring::digest::{SHA256, digest};
use tonic::{Request, Response, Status};

use super::files::{self, numbered};
use super::job::Job;
use super::spec::{self, Spec};
use super::{Jobs, Trouble, ingest};
use crate::Coordinator;
use crate::access::Caller;

const ID_BYTES: usize = 8;
const PIECE_BYTES: usize = 1 << 20;

type Reply<T> = Result<Response<T>, Status>;

#[derive(Debug)]
pub(crate) struct JobApi(pub Coordinator);

impl JobApi {
    fn jobs(&self) -> Result<&Arc<Jobs>, Status> {
        let advice = "jobs need Redis: start the coordinator with --redis URL";
        self.0.jobs.as_ref().ok_or_else(|| Status::failed_precondition(advice))
    }

    async fn job(&self, caller: &Caller, id: &str) -> Result<Arc<Job>, Status> {
        let jobs = self.jobs()?;
        let is_id = id.len() == 2 * ID_BYTES && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let job = if is_id { jobs.find(&self.0, id).await? } else { None };
        // Others' jobs look like none, so that their ids cannot be tried out.
        job.filter(|job| caller.sees_job_of(&job.spec.message.owner)).ok_or_else(|| {
            Status::not_found(format!("there is no job {id:.40}; it may have expired"))
        })
    }

    /// Makes sure that a whole upload is the same as any earlier one, whose chunks may be gone.
    pub async fn check_digest(
        &self,
        caller: &Caller,
        id: &str,
        digest: &[u8],
    ) -> Result<(), Status> {
        let files = &self.job(caller, id).await?.files;
        files.create(files::DIGEST, digest.to_vec()).await?;
        match files.storage.read(files::DIGEST).await.map_err(Trouble::from)? {
            Some(held) if held != digest => {
                Err(Status::already_exists(format!("job {id} has another input")))
            }
            _ => Ok(()),
        }
    }

    /// A job that has not ended.
    async fn open_job(&self, caller: &Caller, id: &str) -> Result<Arc<Job>, Status> {
        let job = self.job(caller, id).await?;
        match job.files.storage.size(files::ENDED).await.map_err(Trouble::from)? {
            Some(_) => Err(Status::failed_precondition(format!("job {id} has ended"))),
            None => Ok(job),
        }
    }
}

fn id_for(owner: &str, key: &str) -> String {
    let key = if key.is_empty() { &fastrand::u128(..).to_string() } else { key };
    digest(&SHA256, format!("{}:{owner}{key}", owner.len()).as_bytes()).as_ref()[..ID_BYTES]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

#[tonic::async_trait]
impl JobService for JobApi {
    type FetchPartStream = BoxStream<'static, Result<v1::FetchPartResponse, Status>>;

    async fn create_job(
        &self,
        request: Request<v1::CreateJobRequest>,
    ) -> Reply<v1::CreateJobResponse> {
        let caller = Caller::of(&request)?;
        let v1::CreateJobRequest { key, spec } = request.into_inner();
        let spec = v1::JobSpec { owner: caller.name.to_string(), ..spec.unwrap_or_default() };
        let (id, spec) = (id_for(&caller.name, &key), Spec::try_from(spec)?);
        caller.check_effort(spec.settings.limit)?;
        if !spec.message.stored_files.is_empty() && !caller.sees_all() {
            return Err(Status::permission_denied(
                "spec.stored_files: they need a token with the scope all",
            ));
        }
        // One at a time, or several at once could pass the cap on jobs together.
        let accepting = self.jobs()?.accepting.lock().await;
        self.jobs()?.store(&id, &spec, &caller).await?;
        let job = self.job(&caller, &id).await?;
        drop(accepting);
        if job.spec.message != spec.message {
            return Err(Status::already_exists(format!(
                "job {id} has this key, but another input or other settings"
            )));
        }
        // Where the upload stands must be the storage's word, not a memory of it.
        let next_chunk = job.stored_status().await?.next_chunk;
        Ok(Response::new(v1::CreateJobResponse {
            job: Some(v1::Job { next_chunk, ..job.status().await }),
        }))
    }

    async fn upload_chunk(
        &self,
        request: Request<v1::UploadChunkRequest>,
    ) -> Reply<v1::UploadChunkResponse> {
        let caller = Caller::of(&request)?;
        let v1::UploadChunkRequest { id, number, chunk } = request.into_inner();
        let (job, chunk) =
            (self.job(&caller, &id).await?, chunk.ok_or_else(|| InvalidField::missing("chunk"))?);
        let has = async |name: &str| {
            job.files.storage.size(name).await.map(|size| size.is_some()).map_err(Trouble::from)
        };
        // A client that missed the answer to its last chunk sends it again, and a job with a limit
        // on its games can be done before the rest arrives.
        if has(files::ENDED).await? && job.stored_status().await?.state() == JobState::Cancelled {
            return Err(Status::failed_precondition(format!("job {id} is cancelled")));
        }
        if has(files::UPLOADED).await? || has(files::ENDED).await? {
            return Ok(Response::new(v1::UploadChunkResponse {}));
        }
        if !job.spec.message.stored_files.is_empty() {
            return Err(Status::failed_precondition(format!(
                "job {id} has its input in the storage"
            )));
        }
        if !ingest::unpacked(&chunk).is_ok_and(|data| data.len() <= MAX_CHUNK_BYTES) {
            return Err(InvalidField::new(
                "chunk.data",
                "it is over 4 MiB, or not the zstd that it claims",
            )
            .into());
        }
        match number.checked_sub(1) {
            None if chunk.file.is_empty() => return Err(InvalidField::missing("chunk.file").into()),
            Some(before) if !has(&numbered(files::CHUNKS, before)).await? => {
                return Err(
                    InvalidField::new("number", format_args!("chunk {before} is missing")).into()
                );
            }
            _ => {}
        }
        let name = numbered(files::CHUNKS, number);
        if !job.files.create(&name, chunk.encode_to_vec()).await? {
            let held: v1::Chunk = job.files.expect(&name).await?;
            if ingest::unpacked(&held).ok() != ingest::unpacked(&chunk).ok()
                || held.last != chunk.last
            {
                return Err(Status::already_exists(format!("job {id} has another input")));
            }
        }
        if chunk.last {
            job.files.create(files::UPLOADED, Vec::new()).await?;
        }
        job.changed.send_replace(());
        Ok(Response::new(v1::UploadChunkResponse {}))
    }

    async fn get_job(&self, request: Request<v1::GetJobRequest>) -> Reply<v1::GetJobResponse> {
        let job = self.job(&Caller::of(&request)?, &request.get_ref().id).await?;
        Ok(Response::new(v1::GetJobResponse { job: Some(job.status().await) }))
    }

    async fn list_jobs(
        &self,
        request: Request<v1::ListJobsRequest>,
    ) -> Reply<v1::ListJobsResponse> {
        let (caller, jobs) = (Caller::of(&request)?, self.jobs()?);
        // Without the storage, the known jobs still say what is wrong.
        let mut all = jobs
            .all(&self.0)
            .await
            .or_else(|trouble| Some(jobs.known()).filter(|all| !all.is_empty()).ok_or(trouble))?;
        all.retain(|job| caller.sees_job_of(&job.spec.message.owner));
        let statuses = stream::iter(all).map(|job| async move { job.status().await });
        let mut jobs: Vec<_> = statuses.buffered(16).collect().await;
        jobs.sort_by_key(|job| job.created);
        Ok(Response::new(v1::ListJobsResponse { jobs }))
    }

    async fn cancel_job(
        &self,
        request: Request<v1::CancelJobRequest>,
    ) -> Reply<v1::CancelJobResponse> {
        let job = self.job(&Caller::of(&request)?, &request.get_ref().id).await?;
        job.end(JobState::Cancelled, "a user has cancelled it").await?;
        Ok(Response::new(v1::CancelJobResponse { job: Some(job.status().await) }))
    }

    async fn pause_job(
        &self,
        request: Request<v1::PauseJobRequest>,
    ) -> Reply<v1::PauseJobResponse> {
        let job = self.open_job(&Caller::of(&request)?, &request.get_ref().id).await?;
        job.files.create(files::PAUSED, Vec::new()).await?;
        job.changed.send_replace(());
        Ok(Response::new(v1::PauseJobResponse { job: Some(job.status().await) }))
    }

    async fn resume_job(
        &self,
        request: Request<v1::ResumeJobRequest>,
    ) -> Reply<v1::ResumeJobResponse> {
        let job = self.open_job(&Caller::of(&request)?, &request.get_ref().id).await?;
        job.files.storage.delete(files::PAUSED).await.map_err(Trouble::from)?;
        job.changed.send_replace(());
        Ok(Response::new(v1::ResumeJobResponse { job: Some(job.status().await) }))
    }

    async fn fetch_part(
        &self,
        request: Request<v1::FetchPartRequest>,
    ) -> Reply<Self::FetchPartStream> {
        let caller = Caller::of(&request)?;
        let v1::FetchPartRequest { id, number, format, table } = request.into_inner();
        let (job, name) = (self.job(&caller, &id).await?, numbered(files::RESULTS, number));
        let stored = job.files.storage.read(&name).await.map_err(Trouble::from)?;
        let mut bytes = stored.ok_or_else(|| {
            Status::not_found(format!("part {number} of job {id} is not finished"))
        })?;
        if let Some(format) = spec::format("format", &format, job.spec.settings.game)? {
            let credit = Credit::new(&job.files.expect(files::ENGINE).await?, &job.spec.settings);
            let rendered =
                tokio::task::spawn_blocking(move || render(&bytes, format, credit)).await;
            let (tables, _) = rendered
                .map_err(Trouble::other)?
                .map_err(|cause| job.files.damaged(&name, cause))?;
            let wanted = if table.is_empty() { Table::Moves.name() } else { &table };
            let found = tables.into_iter().find(|(table, _)| table.name() == wanted);
            bytes =
                found.ok_or_else(|| InvalidField::new("table", "the format has no such table"))?.1;
        }
        let pieces: Vec<_> = bytes
            .chunks(PIECE_BYTES)
            .map(|data| v1::FetchPartResponse { data: data.to_vec() })
            .collect();
        Ok(Response::new(stream::iter(pieces).map(Ok).boxed()))
    }
}
