//! `/api/trees` and `/api/searches`: jobs about one position, and their results.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use plygrid_api::{JobState, JobStatus, PositionOptions, TreeFields};
use plygrid_tree::{Excerpt, TreeFormat};
use plygrid_views::{job as view, update};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::extract::{Json, Parameters};
use super::jobs::{PathJob, shown};
use super::{Reply, reply};
use crate::access::Caller;
use crate::error::{Error, ErrorKind};
use crate::jobs::{DeepQuery, Job, JobSpec};
use crate::services::Services;

/// Start to explore a position, as a job
#[utoipa::path(post, path = "/api/trees", operation_id = "startTree", request_body = TreeFields,
    responses((status = 201, description = "The job is stored.", body = view::Job, links(
        ("get" = (operation_id = "getJob", parameters(("id" = "$response.body#/id")))),
        ("read" = (operation_id = "readTree", parameters(("id" = "$response.body#/id")))),
        ("result" = (operation_id = "fetchJob", parameters(("id" = "$response.body#/id")))),
    ))))]
pub(super) async fn start_tree(
    State(services): State<Services>,
    caller: Caller,
    Json(mut fields): Json<TreeFields>,
) -> Reply {
    let key = std::mem::take(&mut fields.key);
    start(&services, &caller, &key, DeepQuery::Tree(fields.try_into()?)).await
}

/// A search that goes on without its client.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = SearchQuery, examples(json!({"position": {"moves": ["e4", "c5"], "depth": 8}})))]
pub(super) struct SearchFields {
    /// Starting again with the same key gives the same job.
    #[serde(default)]
    key: String,
    position: PositionOptions,
}

/// Start one long search, as a job
#[utoipa::path(post, path = "/api/searches", operation_id = "startSearch", request_body = SearchFields,
    responses((status = 201, description = "The job is stored.", body = view::Job, links(
        ("get" = (operation_id = "getJob", parameters(("id" = "$response.body#/id")))),
        ("result" = (operation_id = "fetchJob", parameters(("id" = "$response.body#/id")))),
    ))))]
pub(super) async fn start_search(
    State(services): State<Services>,
    caller: Caller,
    Json(SearchFields { key, position }): Json<SearchFields>,
) -> Reply {
    let query = position.try_into().map_err(|error| Error::from(error).within("position"))?;
    start(&services, &caller, &key, DeepQuery::Position(Box::new(query))).await
}

async fn start(services: &Services, caller: &Caller, key: &str, query: DeepQuery) -> Reply {
    let status = services.jobs()?.create(caller, key, JobSpec::deep(query)).await?;
    Ok((StatusCode::CREATED, shown(&status)).into_response())
}

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct ExcerptOptions {
    /// From the root to the position to start at: `e4 c5`, or `e2e4,c7c5`.
    moves: Option<String>,
    /// How far to go below that position.
    #[param(default = 2, maximum = 4294967295u32)]
    plies: Option<u32>,
}

/// A few plies of a job's tree, as far as it has come
#[utoipa::path(get, path = "/api/jobs/{id}/tree", operation_id = "readTree",
    params(PathJob, ExcerptOptions),
    responses((status = 200, body = Excerpt,
        description = "The position that was asked for, and up to 999 below it, nearest first.")))]
pub(super) async fn read_tree(
    Parameters(ExcerptOptions { moves, plies }): Parameters<ExcerptOptions>,
    PathJob(job): PathJob,
) -> Reply {
    let moves = Vec::from_iter(moves.map(|moves| moves.replace(',', " ")));
    Ok(reply::json(&job.read_tree(moves, plies.unwrap_or(2)).await?))
}

/// The result of a tree or a search.
pub(super) async fn result(
    job: &Arc<Job>,
    status: &JobStatus,
    format: Option<&str>,
    partial: bool,
) -> Result<Response, Error> {
    let search = status.spec.search();
    let format = match (format.map_or(Some(TreeFormat::Json), TreeFormat::from_name), &search) {
        (Some(format), None) | (Some(format @ TreeFormat::Json), Some(_)) => format,
        (_, None) => return Err(Error::invalid("format", "a tree is json or pgn")),
        (_, Some(_)) => return Err(Error::invalid("format", "a search's answer is json")),
    };
    if status.state != JobState::Done && !partial {
        let predicate = format!("is {}; partial=true takes what it has", status.describe_state());
        return Err(job.refusal(ErrorKind::Precondition, predicate));
    }
    if let Some(query) = search {
        let nothing = || job.refusal(ErrorKind::Precondition, "has found nothing yet");
        let best = status.best.as_ref().ok_or_else(nothing)?;
        return Ok(reply::written(update::json(&query, best, best.is_final) + "\n"));
    }
    let name = format!("attachment; filename=\"{}.{}\"", job.id, format.name());
    let media_type = match format {
        TreeFormat::Json => "application/json",
        TreeFormat::Pgn => plygrid_records::Format::Native(Default::default()).media_type(),
    };
    let tree = reply::stream(media_type, job.fetch_tree(format).await?);
    Ok(([(header::CONTENT_DISPOSITION, name)], tree).into_response())
}
