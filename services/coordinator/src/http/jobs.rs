//! `/api/jobs`: `JobService`, with a result in one file.

use std::io::Cursor;

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::TryStreamExt;
use plygrid_api::v1::JobState;
use plygrid_api::v1::job_service_server::JobService;
use plygrid_api::{BatchSettings, v1};
use plygrid_model::EngineId;
use plygrid_records::Provenance;
use plygrid_records::part::{PartReader, StoredGame};
use plygrid_views::cluster::{self, job_state};
use serde::Deserialize;
use serde_json::{Value, json};
use tonic::{Code, Status};

use super::extract::{Name, Parameters};
use super::output::{Output, Shape};
use super::{REJECTED, Reply, reply};
use crate::Coordinator;
use crate::access::Caller;
use crate::jobs::JobApi;

pub(super) fn shown(job: Option<v1::Job>) -> Response {
    reply::json(&cluster::job(&job.unwrap_or_default()))
}

pub(super) async fn list(State(coordinator): State<Coordinator>, caller: Caller) -> Reply {
    let listed = JobApi(coordinator).list_jobs(caller.request(v1::ListJobsRequest {})).await?;
    Ok(reply::json(
        &json!({ "jobs": Value::from_iter(listed.get_ref().jobs.iter().map(cluster::job)) }),
    ))
}

pub(super) async fn get(
    State(coordinator): State<Coordinator>,
    caller: Caller,
    Name(id): Name,
) -> Reply {
    Ok(shown(
        JobApi(coordinator)
            .get_job(caller.request(v1::GetJobRequest { id }))
            .await?
            .into_inner()
            .job,
    ))
}

pub(super) async fn cancel(
    State(coordinator): State<Coordinator>,
    caller: Caller,
    Name(id): Name,
) -> Reply {
    Ok(shown(
        JobApi(coordinator)
            .cancel_job(caller.request(v1::CancelJobRequest { id }))
            .await?
            .into_inner()
            .job,
    ))
}

pub(super) async fn pause(
    State(coordinator): State<Coordinator>,
    caller: Caller,
    Name(id): Name,
) -> Reply {
    Ok(shown(
        JobApi(coordinator)
            .pause_job(caller.request(v1::PauseJobRequest { id }))
            .await?
            .into_inner()
            .job,
    ))
}

pub(super) async fn resume(
    State(coordinator): State<Coordinator>,
    caller: Caller,
    Name(id): Name,
) -> Reply {
    Ok(shown(
        JobApi(coordinator)
            .resume_job(caller.request(v1::ResumeJobRequest { id }))
            .await?
            .into_inner()
            .job,
    ))
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Wanted {
    format: Option<String>,
    table: Option<String>,
    partial: bool,
}

pub(super) async fn result(
    State(coordinator): State<Coordinator>,
    caller: Caller,
    Name(id): Name,
    Parameters(wanted): Parameters<Wanted>,
) -> Reply {
    let api = JobApi(coordinator.clone());
    let job = api.get_job(caller.request(v1::GetJobRequest { id })).await?;
    let job = job.into_inner().job.unwrap_or_default();
    let settings = job.spec.as_ref().and_then(|spec| spec.settings.clone());
    let settings = BatchSettings::try_from(settings.unwrap_or_default())?;
    let shape = Shape::named(wanted.format.as_deref(), wanted.table.as_deref(), settings.game)?;
    let whole = job.size.filter(|_| job.state() == JobState::Done);
    let parts = Parts { api, caller, id: job.id.clone(), whole };
    if whole.is_none() {
        let (id, state) = (&job.id, job_state(&job));
        let reason =
            if job.reason.is_empty() { String::new() } else { format!(" ({})", job.reason) };
        let unfinished =
            |advice| Status::failed_precondition(format!("job {id} is {state}{reason}{advice}"));
        if job.games_done == 0 {
            return Err(unfinished(", and no game is finished").into());
        }
        if !wanted.partial {
            return Err(unfinished("; partial=true takes what is finished").into());
        }
    }
    let name = format!("attachment; filename=\"{}.{}\"", job.id, shape.extension());
    let v1::Engine { title, identity, .. } = job.engine.unwrap_or_default();
    let provenance = Provenance::new(&title, &EngineId::new(identity), &settings);
    let response = shape.respond(&coordinator, provenance, |output| parts.write(output))?;
    Ok((
        [(header::CONTENT_DISPOSITION, name)],
        [(REJECTED, job.totals.unwrap_or_default().rejected)],
        response,
    )
        .into_response())
}

/// A job's finished games, part by part.
struct Parts {
    api: JobApi,
    caller: Caller,
    id: String,
    /// Known if the job is done.
    whole: Option<v1::JobSize>,
}

impl Parts {
    async fn fetch(&self, number: u64) -> Result<Option<Vec<u8>>, Status> {
        let request = v1::FetchPartRequest {
            id: self.id.clone(),
            number,
            partial: self.whole.is_none(),
            ..Default::default()
        };
        match self.api.fetch_part(self.caller.request(request)).await {
            Ok(pieces) => {
                pieces.into_inner().map_ok(|piece| piece.data).try_concat().await.map(Some)
            }
            Err(status) if status.code() == Code::NotFound && self.whole.is_none() => Ok(None),
            Err(status) => Err(status),
        }
    }

    async fn write(self, mut output: Output) -> Result<(), Status> {
        for number in 0..self.whole.map_or(u64::MAX, |size| size.parts) {
            let Some(part) = self.fetch(number).await? else { break };
            let games =
                PartReader::new(Cursor::new(part)).map(|game| game.and_then(StoredGame::restore));
            output = output.put(games).await?;
        }
        if let Some(size) = self.whole.filter(|size| size.games != output.games) {
            return Err(Status::data_loss(format!(
                "the storage is damaged: it has {} of the job's {} games",
                output.games, size.games
            )));
        }
        output.finish().await
    }
}
