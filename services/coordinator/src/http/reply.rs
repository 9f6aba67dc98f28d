//! Replies: one JSON value, or a stream.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::http::{HeaderName, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tokio_stream::{Stream, StreamExt};

use super::refusal::ErrorBody;
use crate::error::Error;

/// The header that counts a reply's rejected games, for which not every format has a place.
pub(super) const REJECTED: HeaderName = HeaderName::from_static("plygrid-rejected");

/// Proxies drop a connection that is silent for a minute, and some for half of that.
const HEARTBEAT: Duration = Duration::from_secs(15);

pub(super) fn line(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("our JSON has only strings for keys");
    line.push(b'\n');
    line
}

pub(super) fn json(value: &impl Serialize) -> Response {
    written(line(value))
}

/// JSON that is text already.
pub(super) fn written(json: impl Into<Body>) -> Response {
    ([(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")], json.into())
        .into_response()
}

/// Each piece is one or more whole lines, and an error becomes the last line.
pub(super) fn json_lines(
    pieces: impl Stream<Item = Result<Vec<u8>, Error>> + Send + 'static,
) -> Response {
    let pieces = pieces.map(|piece| piece.unwrap_or_else(|error| line(&ErrorBody::from(error))));
    let beats = tokio::time::interval_at(tokio::time::Instant::now() + HEARTBEAT, HEARTBEAT);
    // Every JSON parser skips a space before a value, but not every one an empty line.
    let pieces =
        pieces.timeout_repeating(beats).map(|piece| piece.unwrap_or_else(|_| b" ".to_vec()));
    stream("application/x-ndjson", pieces.map(Ok::<_, Infallible>))
}

/// An error breaks the connection, so that no client takes a part for the whole.
pub(super) fn stream<E: Into<axum::BoxError>>(
    media_type: &'static str,
    pieces: impl Stream<Item = Result<Vec<u8>, E>> + Send + 'static,
) -> Response {
    let headers = [
        ("content-type", media_type),
        // Proxies hold back what they store or compress, and nginx all that it is not told about.
        ("cache-control", "no-store, no-transform"),
        ("x-accel-buffering", "no"),
        ("x-content-type-options", "nosniff"),
    ];
    (headers, Body::from_stream(pieces)).into_response()
}
