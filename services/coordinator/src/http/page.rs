//! The files that are part of the binary: the web page, and the API's description.

use std::sync::LazyLock;

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use plygrid_web::Asset;
use serde_json::Value;
use tonic::Status;

use super::extract::Name;
use super::{Reply, reply};

/// Even text that slipped into the page as markup could run nothing, and send nothing away.
const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

static DESCRIPTION: LazyLock<Value> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("openapi.yaml")).expect("a test has read the description")
});

pub(super) async fn description() -> Response {
    reply::json(&*DESCRIPTION)
}

pub(super) async fn index(request: HeaderMap) -> Reply {
    asset(Name("index.html".to_owned()), request).await
}

pub(super) async fn asset(Name(path): Name, request: HeaderMap) -> Reply {
    let Asset { bytes, media_type, digest } =
        Asset::find(&path).ok_or_else(|| Status::not_found("the page has no such file"))?;
    let tag = format!("\"{digest}\"");
    let headers = [
        (header::ETAG, tag.as_str()),
        // A browser asks each time, so that it never mixes the files of two releases.
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    if request
        .get(header::IF_NONE_MATCH)
        .is_some_and(|held| held.as_bytes().ends_with(tag.as_bytes()))
    {
        return Ok((StatusCode::NOT_MODIFIED, headers).into_response());
    }
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    Ok((headers, [(header::CONTENT_TYPE, media_type + charset)], bytes).into_response())
}
