//! The web page's files, which are part of the binary.

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use plygrid_web::Asset;

use super::Reply;
use super::extract::Name;
use crate::error::{Error, ErrorKind};

/// Even text that slipped into the page as markup could run nothing, and send nothing away.
const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'";

pub(super) async fn index(request: HeaderMap) -> Reply {
    asset(Name("index.html".to_owned()), request).await
}

pub(super) async fn asset(Name(path): Name, request: HeaderMap) -> Reply {
    let Asset { bytes, media_type, digest } = Asset::find(&path)
        .ok_or_else(|| Error::new(ErrorKind::NotFound, "the page has no such file"))?;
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
