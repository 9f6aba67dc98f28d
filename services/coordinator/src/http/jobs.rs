//! `/api/jobs`: a job's input in one request, and its result in one file.

use std::io::Cursor;
use std::sync::Arc;

use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{TryStreamExt, stream};
use plygrid_api::{JobKind, JobSize, JobStatus, MAX_CHUNK_BYTES};
use plygrid_records::Format;
use plygrid_records::part::{PartReader, StoredGame};
use plygrid_tree::TreeFormat;
use plygrid_views::job as view;
use plygrid_views::schema::{described, one_of};
use serde::{Deserialize, Serialize};
use utoipa::openapi::Object;
use utoipa::{IntoParams, ToSchema};

use super::extract::{Name, Parameters};
use super::file_query::FileQuery;
use super::output::{JobResult, Output, Shape, choice, table_names};
use super::reply::{self, REJECTED};
use super::upload::{FileBody, Upload};
use super::{Reply, deep};
use crate::access::Caller;
use crate::batch::unpacking::JOB_INPUT;
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::{GamesSpec, Job, ReceivedChunk, part_format, part_formats};
use crate::services::Services;

/// The job that a route's path names.
#[derive(IntoParams)]
#[into_params(names("id"), parameter_in = Path)]
pub(super) struct PathJob(#[param(value_type = String, pattern = "^[0-9a-f]{16}$")] pub Arc<Job>);

impl FromRequestParts<Services> for PathJob {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, services).await?;
        let Name(id) = Name::from_request_parts(parts, services).await?;
        Ok(Self(services.jobs()?.get(&caller, &id).await?))
    }
}

pub(super) fn shown(status: &JobStatus) -> Response {
    reply::json(&view::Job::from(status))
}

#[derive(Debug, Deserialize, IntoParams)]
pub(super) struct SubmitOptions {
    /// Submitting again with the same key gives the same job, and finishes a broken upload.
    key: Option<String>,
    #[param(schema_with = part_format_names)]
    format: Option<String>,
}

fn part_format_names() -> Object {
    described(
        "Of the parts in the coordinator's storage. The result can be fetched in any.",
        choice(part_formats().map(Format::name), Format::Parquet.name()),
    )
}

/// Submit a file as a job, which goes on without its client
#[utoipa::path(post, path = "/api/jobs", operation_id = "submitJob",
    params(FileQuery<SubmitOptions>),
    request_body(content = inline(FileBody), content_type = "application/octet-stream"),
    responses((status = 201, description = "The job is stored, with all of its input.", body = view::Job, links(
        ("get" = (operation_id = "getJob", parameters(("id" = "$response.body#/id")))),
        ("result" = (operation_id = "fetchJob", parameters(("id" = "$response.body#/id")))),
        ("pause" = (operation_id = "pauseJob", parameters(("id" = "$response.body#/id")))),
        ("resume" = (operation_id = "resumeJob", parameters(("id" = "$response.body#/id")))),
        ("cancel" = (operation_id = "cancelJob", parameters(("id" = "$response.body#/id")))),
    ))))]
pub(super) async fn submit(
    State(services): State<Services>,
    caller: Caller,
    query: FileQuery<SubmitOptions>,
    upload: Upload,
) -> Reply {
    let jobs = Arc::clone(services.jobs()?);
    let key = query.route.key.clone().unwrap_or_default();
    jobs.check_announced(&caller, &key, upload.announced).await?;
    let (ReceivedChunk { bytes, turn }, upload) = next_slice(upload).await?;
    let (batch, head) = query.resolve(&services.context, bytes, JOB_INPUT).await?;
    let mut spec = GamesSpec::new(batch).with_digest_of(&head.bytes);
    if let Some(name) = &query.route.format {
        spec.format = part_format(name, &spec.batch.settings)?;
    }
    let rest = stream::try_unfold(upload, |upload| async { next_slice(upload).await.map(Some) });
    let status = jobs
        .submit(caller, key, spec.into(), ReceivedChunk { bytes: head.bytes, turn }, rest)
        .await?;
    Ok((StatusCode::CREATED, shown(&status)).into_response())
}

async fn next_slice(mut upload: Upload) -> Result<(ReceivedChunk, Upload)> {
    let received = upload.read(MAX_CHUNK_BYTES).await?;
    let turn = upload.limits.storing.take().await;
    Ok((ReceivedChunk { bytes: received.load().await?, turn }, upload))
}

#[derive(Debug, Serialize, ToSchema)]
struct JobList<'a> {
    jobs: Vec<view::Job<'a>>,
}

/// The jobs that the token may see, oldest first
#[utoipa::path(get, path = "/api/jobs", operation_id = "listJobs",
    responses((status = 200, description = "The jobs.", body = JobList)))]
pub(super) async fn list(State(services): State<Services>, caller: Caller) -> Reply {
    let statuses = services.jobs()?.list(&caller).await?;
    Ok(reply::json(&JobList { jobs: statuses.iter().map(Into::into).collect() }))
}

/// A job's progress
#[utoipa::path(get, path = "/api/jobs/{id}", operation_id = "getJob", params(PathJob),
    responses((status = 200, description = "The job.", body = view::Job)))]
pub(super) async fn get(PathJob(job): PathJob) -> Reply {
    Ok(shown(&job.status().await))
}

/// A job's progress, whenever it changes
#[utoipa::path(get, path = "/api/jobs/{id}/watch", operation_id = "watchJob", params(PathJob),
    responses((status = 200, content_type = "application/x-ndjson",
        description = "JSON Lines: a `Job` on each, at most once a second, until the job has ended.")))]
pub(super) async fn watch(PathJob(job): PathJob) -> Reply {
    Ok(reply::json_lines(job.watch().map_ok(|status| reply::line(&view::Job::from(&status)))))
}

/// End a job for good; its finished games stay
#[utoipa::path(post, path = "/api/jobs/{id}/cancel", operation_id = "cancelJob", params(PathJob),
    responses((status = 200, description = "The job.", body = view::Job)))]
pub(super) async fn cancel(PathJob(job): PathJob) -> Reply {
    Ok(shown(&job.cancel().await?))
}

/// Pause a job
#[utoipa::path(post, path = "/api/jobs/{id}/pause", operation_id = "pauseJob", params(PathJob),
    responses((status = 200, description = "The job.", body = view::Job)))]
pub(super) async fn pause(PathJob(job): PathJob) -> Reply {
    Ok(shown(&job.pause().await?))
}

/// Let a paused job go on
#[utoipa::path(post, path = "/api/jobs/{id}/resume", operation_id = "resumeJob", params(PathJob),
    responses((status = 200, description = "The job.", body = view::Job)))]
pub(super) async fn resume(PathJob(job): PathJob) -> Reply {
    Ok(shown(&job.resume().await?))
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct ResultOptions {
    #[param(schema_with = result_formats)]
    format: Option<String>,
    #[param(schema_with = table_names)]
    table: Option<String>,
    /// Take what there is so far: every game that is finished, the tree, or the best answer.
    #[param(default = false)]
    partial: bool,
}

fn result_formats() -> Object {
    let names = Format::all().map(Format::name).chain([TreeFormat::Json.name()]);
    described("For games jsonl by default. A tree is json, the default, or pgn.", one_of(names))
}

/// A job's games in order, its tree, or its search's answer; 409 until it is done
#[utoipa::path(
    get,
    path = "/api/jobs/{id}/result",
    operation_id = "fetchJob",
    params(PathJob, ResultOptions),
    responses(JobResult)
)]
pub(super) async fn result(
    State(services): State<Services>,
    Parameters(ResultOptions { format, table, partial }): Parameters<ResultOptions>,
    PathJob(job): PathJob,
) -> Reply {
    let status = job.status().await;
    if status.spec.kind() != JobKind::Games {
        if table.is_some() {
            return Err(Error::invalid("table", "only a job of games has tables"));
        }
        return deep::result(&job, &status, format.as_deref(), partial).await;
    }
    let settings = job.settings()?;
    let shape = Shape::named(format.as_deref(), table.as_deref(), settings.game, settings.puzzles)?;
    let size = status.size_if_done();
    if size.is_none() && (!partial || status.games_done == 0) {
        let advice = match status.games_done {
            0 => ", and no game is finished",
            _ => "; partial=true takes what is finished",
        };
        let predicate = format!("is {}{advice}", status.describe_state());
        return Err(job.refusal(ErrorKind::Precondition, predicate));
    }
    let name = format!("attachment; filename=\"{}.{}\"", job.id, shape.format().name());
    let provenance = job.provenance().await?;
    let games = shape.respond(&services.context, provenance, |output| write(job, size, output))?;
    let rejected = [(REJECTED, status.totals.rejected)];
    Ok(([(header::CONTENT_DISPOSITION, name)], rejected, games).into_response())
}

/// Writes all the games of a job that is done and has this `size`, or else those that are finished.
async fn write(job: Arc<Job>, size: Option<JobSize>, mut output: Output) -> Result<()> {
    for number in 0..size.map_or(u64::MAX, |size| size.parts) {
        let part = match job.part(number, size.is_none()).await {
            Err(error) if error.kind == ErrorKind::NotFound && size.is_none() => break,
            part => PartReader::new(Cursor::new(part?)),
        };
        output = output.put(part.map(|game| game.and_then(StoredGame::restore))).await?;
    }
    if let Some(JobSize { games, .. }) = size.filter(|size| size.games != output.games) {
        let found = output.games;
        let message = format!("the storage is damaged: it has {found} of the job's {games} games");
        return Err(Error::new(ErrorKind::DataLoss, message));
    }
    output.finish().await
}
