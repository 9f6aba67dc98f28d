//! `JobService`.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, StreamExt};
use plygrid_api::convert::InvalidField;
use plygrid_api::v1;
use plygrid_api::v1::JobState;
use plygrid_api::v1::job_service_server::JobService;
use plygrid_records::{ReaderVersion, Table};
use ring::digest::{SHA256, digest};
use tokio::time::timeout;
use tonic::{Request, Response, Status};

use super::files::{self, numbered};
use super::job::Job;
use super::spec::{self, Spec};
use super::{Jobs, Trouble, ending, output, upload};
use crate::Coordinator;
use crate::access::Caller;

const ID_BYTES: usize = 8;
const PIECE_BYTES: usize = 1 << 20;
/// How long a call to pause waits for the job's output to have all its finished games.
const PAUSE_PATIENCE: Duration = Duration::from_secs(10);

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

    /// Refuses an upload of `bytes` that cannot fit, before any of it is sent.
    pub fn check_room(&self, caller: &Caller, key: &str, bytes: u64) -> Result<(), Status> {
        let jobs = self.jobs()?;
        // What a job has of a repeated upload needs no new room, and is known only chunk by chunk.
        let is_repeat = jobs.lock().contains_key(&id_for(&caller.name, key));
        if is_repeat { Ok(()) } else { jobs.check_room(caller, bytes) }
    }

    /// Waits for more of an upload that comes in one request, which counts as alive meanwhile.
    pub async fn receiving<T>(
        &self,
        caller: &Caller,
        id: &str,
        is_resumable: bool,
        more: impl Future<Output = Result<T, Status>>,
    ) -> Result<T, Status> {
        let job = self.job(caller, id).await?;
        tokio::select! {
            more = more => more,
            never = upload::vouch(&job, is_resumable) => match never {},
        }
    }

    /// Cancels a job whose upload has broken off for good.
    pub async fn abandon(&self, caller: &Caller, id: &str, cause: &str) -> Result<(), Status> {
        let (job, reason) = (self.job(caller, id).await?, format!("its upload broke off: {cause}"));
        Ok(ending::end(&job, JobState::Cancelled, &reason).await?)
    }

    /// A job that has not ended.
    async fn open_job(&self, caller: &Caller, id: &str) -> Result<Arc<Job>, Status> {
        let job = self.job(caller, id).await?;
        match ending::of(&job).await? {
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
        let spec = v1::JobSpec {
            owner: caller.name.to_string(),
            reader_version: ReaderVersion::default().number(),
            ..spec.unwrap_or_default()
        };
        let (id, spec) = (id_for(&caller.name, &key), Spec::try_from(spec)?);
        caller.check_effort(spec.settings.limit)?;
        spec.check_can_run().map_err(Status::failed_precondition)?;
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
        if spelt_out(&job.spec) != spelt_out(&spec) {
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
        upload::accept(&job, &caller, number, chunk).await?;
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
        ending::end(&job, JobState::Cancelled, "a user has cancelled it").await?;
        Ok(Response::new(v1::CancelJobResponse { job: Some(job.status().await) }))
    }

    async fn pause_job(
        &self,
        request: Request<v1::PauseJobRequest>,
    ) -> Reply<v1::PauseJobResponse> {
        let job = self.open_job(&Caller::of(&request)?, &request.get_ref().id).await?;
        job.files.create(files::PAUSED, Vec::new()).await?;
        job.changed.send_replace(());
        let _ = timeout(PAUSE_PATIENCE, job.is_at_rest.subscribe().wait_for(|&rests| rests)).await;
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
        let v1::FetchPartRequest { id, number, format, table, partial } = request.into_inner();
        let (job, name) = (self.job(&caller, &id).await?, numbered(files::RESULTS, number));
        let mut stored = job.files.storage.read(&name).await.map_err(Trouble::from)?;
        if partial && stored.is_none() {
            stored = output::finished_of(&job, number).await?;
        }
        let mut bytes = stored.ok_or_else(|| {
            Status::not_found(format!("part {number} of job {id} is not finished"))
        })?;
        if let Some(format) = spec::format("format", &format, job.spec.settings.game)? {
            let (tables, _) = output::rendered(&job, number, bytes, format).await?;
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

/// The spec with its limit, which one client names and another leaves to the default, and
/// without the reader's version, since an earlier release may have made the job.
fn spelt_out(spec: &Spec) -> v1::JobSpec {
    let mut message = v1::JobSpec { reader_version: 0, ..spec.message.clone() };
    message.settings.get_or_insert_default().limit = Some(spec.settings.limit.into());
    message
}
