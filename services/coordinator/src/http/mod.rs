//! The HTTP adapter: the JSON API, the web page, and the gate in front of every call.
//!
//! A handler's `utoipa::path` attribute gives both its route and its part of the description.

mod cloud_eval;
mod cluster;
mod database;
mod deep;
mod explore;
mod extract;
mod file_query;
mod games;
mod gate;
mod jobs;
mod judge;
mod openapi;
mod output;
mod page;
mod play;
mod position;
mod reading;
mod refusal;
mod render;
mod reply;
mod rules;
mod upload;

use std::error::Error as _;

use axum::Router;
use axum::body::Bytes;
use axum::extract::FromRef;
use axum::http::{HeaderMap, Method};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use tonic::Status;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub(crate) use self::gate::Gate;
pub use self::gate::{HostName, Site, Sites};
use crate::context::Context;
use crate::error::{Error, ErrorKind};
use crate::services::Services;

type Reply = Result<Response, Error>;

impl FromRef<Services> for Context {
    fn from_ref(services: &Services) -> Self {
        services.context.clone()
    }
}

pub(crate) fn routes(services: Services) -> Router {
    let (api, description) = OpenApiRouter::new()
        .routes(routes!(position::analyse))
        .routes(routes!(position::stream))
        .routes(routes!(position::list))
        .routes(routes!(play::choose))
        .routes(routes!(cloud_eval::look_up))
        .routes(routes!(rules::board))
        .routes(routes!(rules::go_board))
        .routes(routes!(rules::explain))
        .routes(routes!(rules::score))
        .routes(routes!(games::analyse))
        .routes(routes!(games::review))
        .routes(routes!(render::render))
        .routes(routes!(judge::judge))
        .routes(routes!(database::openings))
        .routes(routes!(database::report))
        .routes(routes!(jobs::list, jobs::submit))
        .routes(routes!(jobs::get))
        .routes(routes!(jobs::cancel))
        .routes(routes!(jobs::pause))
        .routes(routes!(jobs::resume))
        .routes(routes!(jobs::result))
        .routes(routes!(jobs::watch))
        .routes(routes!(explore::explore))
        .routes(routes!(deep::start_tree))
        .routes(routes!(deep::read_tree))
        .routes(routes!(deep::start_search))
        .routes(routes!(cluster::info))
        .routes(routes!(cluster::status))
        .routes(routes!(cluster::demand))
        .split_for_parts();
    let description = Bytes::from(reply::line(&openapi::complete(description)));
    api.route("/api/openapi.json", get(|| async { reply::written(description) }))
        .route("/", get(page::index))
        .route("/assets/{*path}", get(page::asset))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(cluster::readiness))
        .route("/metrics", get(cluster::metrics))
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
    let cause = format!("this route takes no {method}; see /api/openapi.json");
    Error::new(ErrorKind::Unsupported, cause)
}

/// The error with which the gate has ended a request's body, or else the client's own fault.
fn body_error(cause: axum::Error) -> Error {
    let mut sources = std::iter::successors(cause.source(), |&error| error.source());
    match sources.find_map(|error| error.downcast_ref::<Status>()) {
        Some(status) => status.clone().into(),
        None => Error::invalid("body", &cause),
    }
}
