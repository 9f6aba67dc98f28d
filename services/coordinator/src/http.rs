//! The plain HTTP routes: health, metrics, and the figure that an autoscaler follows.

use axum::Router;
use axum::extract::{Path, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use plygrid_api::RETRY_AFTER;
use serde_json::{Value, json};
use tonic::{Code, Status};

use crate::Coordinator;
use crate::survey::Survey;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// The first entry for a status is its code in the metrics.
const CODES: &[(Code, StatusCode)] = &[
    (Code::InvalidArgument, StatusCode::BAD_REQUEST),
    (Code::Unauthenticated, StatusCode::UNAUTHORIZED),
    (Code::PermissionDenied, StatusCode::FORBIDDEN),
    (Code::NotFound, StatusCode::NOT_FOUND),
    (Code::Unimplemented, StatusCode::METHOD_NOT_ALLOWED),
    (Code::ResourceExhausted, StatusCode::TOO_MANY_REQUESTS),
    (Code::Unavailable, StatusCode::SERVICE_UNAVAILABLE),
];

pub(crate) fn routes(coordinator: Coordinator) -> Router {
    Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/metrics", get(metrics))
        .route("/api/demand/{pool}", get(demand))
        .with_state(coordinator)
}

/// For a path that nothing serves.
pub(crate) async fn unknown(headers: header::HeaderMap) -> Response {
    if is_grpc(&headers) {
        return Status::unimplemented("this coordinator has no such call").into_http();
    }
    refusal(&Status::not_found("there is no such page"))
}

pub(crate) fn is_grpc(headers: &header::HeaderMap) -> bool {
    headers
        .get(header::CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"))
}

pub(crate) fn code(status: StatusCode) -> Code {
    let otherwise = if status.as_u16() < 400 { Code::Ok } else { Code::Internal };
    CODES.iter().find(|entry| entry.1 == status).map_or(otherwise, |entry| entry.0)
}

pub(crate) fn refusal(status: &Status) -> Response {
    let mut response = as_json(&json!({ "error": status.message() }));
    let known = CODES.iter().find(|entry| entry.0 == status.code());
    *response.status_mut() = known.map_or(StatusCode::INTERNAL_SERVER_ERROR, |entry| entry.1);
    if status.code() == Code::Unauthenticated {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    if let Some(wait) = status.metadata().as_ref().get(RETRY_AFTER) {
        response.headers_mut().insert(header::RETRY_AFTER, wait.clone());
    }
    response
}

fn as_json(value: &Value) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], format!("{value}\n")).into_response()
}

async fn metrics(State(coordinator): State<Coordinator>) -> Response {
    match Survey::take(&coordinator).await {
        Ok(survey) => ([(header::CONTENT_TYPE, OPEN_METRICS)], coordinator.metrics.render(&survey))
            .into_response(),
        Err(status) => refusal(&status),
    }
}

async fn demand(State(coordinator): State<Coordinator>, Path(name): Path<String>) -> Response {
    let pool = Survey::take(&coordinator).await.and_then(|survey| {
        let pool = survey.pools.into_iter().find(|pool| pool.name == name);
        pool.ok_or_else(|| {
            Status::not_found("there is no such pool; `plygrid serve --pool` names them")
        })
    });
    match pool {
        Ok(pool) => as_json(
            &json!({ "pool": pool.name, "slots": pool.slots, "demand_slots": pool.demand_slots }),
        ),
        Err(status) => refusal(&status),
    }
}
