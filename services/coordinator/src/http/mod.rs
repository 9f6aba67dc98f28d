//! The HTTP API and the web page: a thin layer over the services that gRPC offers.
//!
//! `openapi.yaml` describes every route under `/api`, and tests hold the two together.

mod cloud_eval;
mod cluster;
mod extract;
mod file_query;
mod games;
mod gate;
mod jobs;
mod output;
mod page;
mod position;
mod refusal;
mod reply;
mod rules;
mod upload;

use axum::Router;
use axum::extract::FromRef;
use axum::http::{HeaderMap, Method};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use tonic::Status;

pub(crate) use self::gate::Gate;
pub use self::gate::{HostName, Site, Sites};
use crate::context::Context;
use crate::error::{Error, ErrorKind};
use crate::services::Services;

type Reply = Result<Response, Error>;
#[allow(dead_code)]
type Refusal = Error; // TEMPORARY

impl FromRef<Services> for Context {
    fn from_ref(services: &Services) -> Self {
        services.context.clone()
    }
}

pub(crate) fn routes(services: Services) -> Router {
    Router::new()
        .route("/", get(page::index))
        .route("/assets/{*path}", get(page::asset))
        .route("/healthz", get(async || "ok\n"))
        .route("/metrics", get(cluster::metrics))
        .route("/api/openapi.json", get(page::description))
        .route("/api/position", post(position::analyse))
        .route("/api/position/stream", post(position::stream))
        .route("/api/games", post(games::analyse))
        .route("/api/review", post(games::review))
        .route("/api/cloud-eval", get(cloud_eval::look_up))
        .route("/api/board", post(rules::board))
        .route("/api/explain", post(rules::explain))
        .route("/api/score", post(rules::score))
        .route("/api/jobs", get(jobs::list).post(jobs::submit))
        .route("/api/jobs/{id}", get(jobs::get))
        .route("/api/jobs/{id}/cancel", post(jobs::cancel))
        .route("/api/jobs/{id}/pause", post(jobs::pause))
        .route("/api/jobs/{id}/resume", post(jobs::resume))
        .route("/api/jobs/{id}/result", get(jobs::result))
        .route("/api/info", get(cluster::info))
        .route("/api/status", get(cluster::status))
        .route("/api/demand/{pool}", get(cluster::demand))
        .method_not_allowed_fallback(wrong_method)
        .with_state(services)
}

/// For a path that nothing serves.
pub(crate) async fn unknown(headers: HeaderMap) -> Response {
    if crate::grpc::is_call(&headers) {
        return Status::unimplemented("this coordinator has no such call").into_http();
    }
    Error::new(ErrorKind::NotFound, "there is no such page; /api/openapi.json lists the routes")
        .into_response()
}

async fn wrong_method(method: Method) -> Error {
    Error::new(
        ErrorKind::Unsupported,
        format!("this route takes no {method}; see /api/openapi.json"),
    )
}

/// The error with which the gate has ended a request's body, or else the client's own fault.
#[allow(dead_code)] // TEMPORARY
fn body_error(cause: axum::Error) -> Error {
    match cause.into_inner().downcast::<Status>() {
        Ok(status) => Error::from(*status),
        Err(cause) => Error::invalid("body", cause),
    }
}
