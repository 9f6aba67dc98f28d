//! Replies: one JSON value, or a stream.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::{Body, Bytes, to_bytes};
use axum::http::{HeaderName, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tokio_stream::{Stream, StreamExt};

use super::refusal::ErrorBody;
use crate::access::Turn;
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

/// Keeps `turn` until the last byte of a whole reply is sent, so that slow readers cannot pile up
/// large ones. A body would give it up too soon, as it is dropped once its bytes are queued.
pub(super) async fn holding(turn: Turn, response: Response) -> Result<Response, Error> {
    struct Held {
        bytes: Bytes,
        _turn: Turn,
    }
    impl AsRef<[u8]> for Held {
        fn as_ref(&self) -> &[u8] {
            &self.bytes
        }
    }
    let (head, body) = response.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
    Ok(Response::from_parts(head, Bytes::from_owner(Held { bytes, _turn: turn }).into()))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::access::Turns;

    #[tokio::test]
    async fn a_turn_is_held_for_as_long_as_a_replys_bytes_wait_to_be_sent() {
        let turns = Turns::new(1);
        let response = holding(turns.take().await, json(&1)).await.unwrap();
        let queued = to_bytes(response.into_body(), usize::MAX).await.unwrap();
        assert!(queued == "1\n" && turns.try_take().is_none());
        drop(queued);
        assert!(turns.try_take().is_some());
    }
}
